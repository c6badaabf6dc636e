"""The table of scores on a terminal."""

import csv
import io
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Column, Table

Row = Mapping[str, str]

UNLIMITED_WIDTH = 1000
INTERVAL = "95% interval"
SCORES = {
    "BLEU": "{bleu:.1f}",
    INTERVAL: "{bleu_low:.1f} - {bleu_high:.1f}",
    "chrF": "{chrf:.1f}",
    "TER": "{ter:.1f}",
    "HTER": "{hter:.1f}",
    "mTER": "{mter:.1f}",
    "p": "{p_value:.3f}",
}
BLEU_PARTS = {
    "n-gram precisions": " / ".join(f"{{precision_{n}:.1f}}" for n in range(1, 5)),
    "brevity penalty": "{brevity_penalty:.3f}",
}
SIGNATURES = {"BLEU": "signature", "chrF": "chrf_signature", "TER": "ter_signature"}


class _Numbers(dict[str, str]):
    def __getitem__(self, column: str) -> float:  # type: ignore[override]
        return float(self.get(column) or "nan")


def _rows(text: str) -> list[Row]:
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


def _table(rows: Sequence[Row], names: Sequence[str], formats: Mapping[str, str]) -> Table:
    """Columns with nothing in them are left out."""
    cells = {
        title: [form.format_map(_Numbers(row)).replace("nan", "") for row in rows]
        for title, form in formats.items()
    }
    cells = {title: column for title, column in cells.items() if any(column)}
    numbers = (Column(title, justify="right", no_wrap=True) for title in cells)
    table = Table(*(Column(name, overflow="fold") for name in names), *numbers, box=box.SIMPLE)
    for row, *own in zip(rows, *cells.values(), strict=True):
        table.add_row(*(row[name] for name in names), *own)
    return table


def _console() -> Console:
    width = None if sys.stdout.isatty() else UNLIMITED_WIDTH  # in a log, no name is folded
    return Console(markup=False, highlight=False, emoji=False, width=width)


def _print_table(rows: Sequence[Row], names: Sequence[str], formats: Mapping[str, str]) -> None:
    """Print a table in full or, in a narrow terminal, compactly. No name or number is cut."""
    console = _console()
    unlimited = console.options.update_width(UNLIMITED_WIDTH)
    table = _table(rows, names, formats)
    if console.measure(table, options=unlimited).maximum > console.width:
        table = _table(rows, names, {k: v for k, v in formats.items() if k != INTERVAL})
        table.padding = (0, 0, 0, 1)
        table.pad_edge = table.show_edge = False
        table.width = console.measure(table, options=unlimited).maximum
    console.print(table, crop=False)


def print_scores(scores: Path, report: Path) -> None:
    if scores.exists():
        _print_table(_rows(scores.read_text("utf-8")), ["system", "test"], SCORES)
    if report.exists():
        _console().print(f"The report is {report}", soft_wrap=True)


def print_details(scores: str) -> None:
    """Of systems on one set."""
    rows = _rows(scores)
    for formats in (SCORES, BLEU_PARTS):
        _print_table(rows, ["system"], formats)
    for metric, column in SIGNATURES.items():
        _console().print(f"{metric}: {rows[0][column]}", soft_wrap=True)
