"""Beads against gold beads, by the strict measure of Sennrich and Volk (2010)."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from mtsteps.errors import UserError

_BEAD = re.compile(r"(?:(.*)\t)?\[([\d, ]*)\]:\[([\d, ]*)\](?:[:\t].*)?")

Named = tuple[str, tuple[int, ...], tuple[int, ...]]  # a document's name, and a bead's sentences


class Quality(NamedTuple):
    precision: float
    recall: float
    f1: float


def parse_beads(lines: Iterable[str], document: str) -> set[Named]:
    """Lines such as `[0, 1]:[0]`, which may start with another document's name and a tab."""
    beads = set()
    for number, line in enumerate(map(str.strip, lines), 1):
        if match := _BEAD.fullmatch(line):
            source, target = (
                tuple(map(int, re.findall(r"\d+", part))) for part in match.groups()[1:]
            )
            beads.add((match[1] or document, source, target))
        elif line:
            raise UserError(f"line {number:,} is no bead such as [0, 1]:[0].")
    return beads


def evaluate(found: set[Named], gold: set[Named]) -> Quality:
    """Precision is over all beads found, and recall over the gold beads that have both sides."""
    matched = {bead for bead in gold if bead[1] and bead[2]}
    precision = len(found & gold) / max(len(found), 1)
    recall = len(found & matched) / max(len(matched), 1)
    return Quality(precision, recall, 2 * precision * recall / (precision + recall or 1))
