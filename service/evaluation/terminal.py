"""Prints a report's tables."""

import sys

from rich import box
from rich.console import Console
from rich.table import Table as RichTable

from service.evaluation.report import Report
from service.evaluation.tables import Table, extent_of, tables_of, tracking_tables_of

# Output that goes to a file or a pipe keeps each row on one line.
UNLIMITED_COLUMNS = 10_000
# The ladder's table needs this many columns as it stands.
ROOMY_COLUMNS = 120


def print_report(report: Report) -> None:
    width = None if sys.stdout.isatty() else UNLIMITED_COLUMNS
    console = Console(width=width, markup=False, emoji=False, highlight=False)
    for section in report.sets:
        console.print(f"{section.name}: {extent_of(section)}\n", style="bold")
        for note in section.notes:
            console.print(note, end="\n\n")
        for table in (*tracking_tables_of(section), *tables_of(section)):
            console.print(*_laid_out(table, console.width < ROOMY_COLUMNS), "")


def _laid_out(table: Table, narrow: bool) -> tuple[str, RichTable]:
    """A narrow terminal gets two-line headers, and the labels that every row shares as a title."""
    labels = [{row[column] for row in table.rows} for column in range(table.label_columns)]
    shared = [column for column, own in enumerate(labels) if narrow and len(own) == 1]
    kept = [column for column in range(len(table.headers)) if column not in shared]
    padding = 0, 0, 0, int(not narrow)
    shown = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=padding)
    for column in kept:
        header = table.headers[column]
        if narrow:
            header = "\n".join(header.rsplit(" ", 1))
        if column < table.label_columns:
            shown.add_column(header, overflow="fold")
        else:
            shown.add_column(header, justify="right", no_wrap=True)
    for index, row in enumerate(table.rows):
        style = "red" if index in table.flagged else None
        shown.add_row(*(row[column] for column in kept), style=style)
    return " · ".join([*(table.rows[0][column] for column in shared), table.title]), shown
