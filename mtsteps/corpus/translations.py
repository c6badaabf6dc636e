"""Files that have a line for each line of a test set: outputs, references and post-edits."""

from collections.abc import Sequence
from pathlib import Path

from mtsteps.corpus.settings import ReadSettings
from mtsteps.corpus.streams import Input
from mtsteps.errors import UserError


def read_translations(path: Path, name: str, encoding: str | None = None) -> list[str]:
    return list(Input(path, name, ReadSettings.checked({"encoding": encoding})).lines(strict=True))


def in_step(lines: list[str], name: str, others: Sequence[str], other_name: str) -> list[str]:
    """As many lines as the others. Only blank lines at the end of either are no mismatch."""
    if any(line.strip() for line in (*lines[len(others) :], *others[len(lines) :])):
        raise UserError(
            f"{name} has {len(lines):,} lines but {other_name} has {len(others):,}. "
            "It needs a line for each, even if blank."
        )
    return (lines + [""] * len(others))[: len(others)]
