"""Prints a report's tables."""

import sys

from rich import box
from rich.console import Console
from rich.table import Column, Table

from service.evaluation.report import Report
from service.evaluation.tables import extent_of, tables_of

# Output that goes to a file or a pipe keeps each row on one line.
UNLIMITED_COLUMNS = 10_000


def print_report(report: Report) -> None:
    width = None if sys.stdout.isatty() else UNLIMITED_COLUMNS
    console = Console(width=width, markup=False, emoji=False, highlight=False)
    for section in report.sets:
        console.print(f"{section.name}: {extent_of(section)}\n", style="bold")
        for table in tables_of(section):
            columns = [
                Column(
                    header, justify="left" if at < table.label_columns else "right", overflow="fold"
                )
                for at, header in enumerate(table.headers)
            ]
            shown = Table(
                *columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1)
            )
            for index, row in enumerate(table.rows):
                shown.add_row(*row, style="red" if index in table.flagged else None)
            console.print(table.title, shown, "")
