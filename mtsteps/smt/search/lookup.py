"""Where the table's sources occur in some sentences."""

from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Ints, Ragged, Records
from mtsteps.index import MISSING, Index, extend_hash, find
from mtsteps.kernels import inlined, kernel
from mtsteps.smt.rules.gaps import MOST_SYMBOLS
from mtsteps.smt.rules.occurrences import GAP
from mtsteps.smt.rules.table import Table

# `span` is the first token times the widest span, plus the length, less one. Gaps count from the
# match's start, and are empty where there is none.
MATCH = np.dtype([("span", "i4"), ("source", "i4"), ("gap_start", "u1", 2), ("gap_end", "u1", 2)])


class Finder(NamedTuple):
    sources: Index
    words: Ints
    width: int  # of the widest span
    longest: int  # words in a source without gaps
    found: Records
    total: Ints  # one number, which may pass the room in `found`


@inlined
def _look_up(
    finder: Finder, key: int, start: int, end: int, gaps: tuple[int, int, int, int]
) -> None:
    source = find(finder.sources, key)
    if source != MISSING and finder.total[0] < len(finder.found):
        match = finder.found[finder.total[0]]
        match.span, match.source = start * finder.width + end - start - 1, source
        for gap in range(2):
            match.gap_start[gap] = gaps[2 * gap] - start
            match.gap_end[gap] = gaps[2 * gap + 1] - start
    finder.total[0] += source != MISSING


@inlined
def _after_gap(finder: Finder, key: int, start: int, gap: tuple[int, int], stop: int) -> None:
    """Follow a first gap with words, then with a second gap, and then with words again."""
    room = MOST_SYMBOLS - (gap[0] - start) - 1
    for second in range(gap[1], min(gap[1] + room, stop) + 1):
        if second > gap[1]:
            key = extend_hash(key, finder.words[second - 1])
        _look_up(finder, key, start, second, (gap[0], gap[1], start, start))
        left = room - (second - gap[1]) - 1
        for resume in range(second + 1, stop + 1 if second > gap[1] and left >= 0 else 0):
            longer = extend_hash(key, GAP - 1)
            for end in range(resume, min(resume + left, stop) + 1):
                if end > resume:
                    longer = extend_hash(longer, finder.words[end - 1])
                _look_up(finder, longer, start, end, (gap[0], gap[1], second, resume))


@kernel
def _find_phrases(finder: Finder, stops: Ints) -> None:
    for start in range(len(stops)):
        key = 0
        for end in range(start + 1, min(stops[start], start + finder.longest) + 1):
            key = extend_hash(key, finder.words[end - 1])
            _look_up(finder, key, start, end, (start, start, start, start))


@kernel
def _find_gapped(finder: Finder, stops: Ints) -> None:
    for start in range(len(stops)):
        key = 0
        for gap in range(start, min(start + MOST_SYMBOLS, stops[start])):
            for resume in range(gap + 1, stops[start] + 1):
                _after_gap(finder, extend_hash(key, GAP), start, (gap, resume), stops[start])
            key = extend_hash(key, finder.words[gap])


def find_matches(table: Table, sentences: Ragged, width: int, per_word: int = 0) -> Records:
    """The matches of at most `width` words, in no order."""
    tokens = len(sentences.values)
    stops = np.minimum(
        np.repeat(sentences.offsets[1:], sentences.lengths), np.arange(tokens) + width
    )
    found = np.empty(tokens * (per_word or (width**2 if table.has_gaps else width)), MATCH)
    count = np.zeros(1, np.int64)
    finder = Finder(table.rules.keys, sentences.values, width, table.longest, found, count)
    _find_phrases(finder, stops)
    if table.has_gaps:
        _find_gapped(finder, stops)
    if count[0] > len(found):
        return find_matches(table, sentences, width, int(count[0]) // tokens + 1)
    return found[: count[0]]
