"""Links against gold links (Och and Ney 2003, section 5)."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from mtsteps.arrays import Ragged
from mtsteps.errors import UserError

_LINK = re.compile(r"(\d+)([-?p])(\d+)")


class Quality(NamedTuple):
    precision: float
    recall: float
    error_rate: float


def evaluate(links: Ragged, gold: Iterable[str], first: int = 0) -> Quality:
    """`gold` has a line for each pair from `first` on: `i-j` is sure, `i?j` or `ipj` possible."""
    found = sure = found_sure = found_possible = 0
    for pair, line in enumerate(gold, first):
        matches = [_LINK.fullmatch(link) for link in line.split()]
        if not all(matches):
            raise UserError(f"line {pair - first + 1:,} is not links such as `0-0 1?2`.")
        if pair >= links.size:
            raise UserError(f"it has more lines than the corpus, which has {links.size:,}.")
        marks = [(int(m[1]) << 16 | int(m[3]), m[2]) for m in filter(None, matches)]
        possible = {link for link, _ in marks}
        certain = {link for link, mark in marks if mark == "-"}
        ours = links.row(pair).tolist()
        found += len(ours)
        sure += len(certain)
        found_sure += sum(link in certain for link in ours)
        found_possible += sum(link in possible for link in ours)
    error_rate = 1 - (found_sure + found_possible) / max(found + sure, 1)
    return Quality(found_possible / max(found, 1), found_sure / max(sure, 1), error_rate)
