"""The command line and the Markdown tables of a benchmark that has several parts."""

import argparse
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path


def command_line(description: str | None, names: Collection[str]) -> argparse.ArgumentParser:
    """Takes the data folder as `data`, and as `names` the parts to run, which default to all."""

    def known(name: str) -> str:
        if name not in names:
            raise argparse.ArgumentTypeError(f"'{name}' is none of {', '.join(names)}")
        return name

    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", type=known, default=[*names], help=", ".join(names))
    return parser


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Each row is printed as soon as it is made."""
    print(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
