"""Hierarchical rules: phrase pairs with one or two smaller ones taken out (Chiang 2007, 3.2)."""

from functools import partial
from typing import Any

import numpy as np

from mtsteps.align.words.links import link_positions
from mtsteps.arrays import Ints, Ragged, Records, offsets_of
from mtsteps.corpus.bitext import Bitext
from mtsteps.kernels import i64, inlined, kernel
from mtsteps.smt.rules.occurrences import SOURCE, TARGET
from mtsteps.smt.rules.phrases import collect, extract_phrases

MOST_SYMBOLS = 5  # words and gaps, in the source of a rule with gaps
MOST_TARGET_WORDS = 7


@inlined
def _end(phrase: Any, side: int) -> int:
    return i64(phrase.start[side]) + phrase.length[side]


@inlined
def _take_out(rule: Any, gap: int, inner: Any) -> None:
    for side in range(2):
        rule.gap_start[gap, side] = inner.start[side] - rule.start[side]
        rule.gap_length[gap, side] = inner.length[side]


@inlined
def _add_rule(
    phrases: Records, linked: Ints, outer: int, inner: tuple[int, int], found: Records, count: int
) -> int:
    """Count the rule if it is short enough and keeps a link. The second gap may be the first."""
    whole, gaps = phrases[outer], 1 + (inner[0] != inner[1])
    symbols, target_words = i64(whole.length[SOURCE]), i64(whole.length[TARGET])
    links = linked[_end(whole, SOURCE)] - linked[whole.start[SOURCE]]
    for gap in range(gaps):
        part = phrases[inner[gap]]
        symbols = symbols - part.length[SOURCE] + 1
        target_words -= part.length[TARGET]
        links -= linked[_end(part, SOURCE)] - linked[part.start[SOURCE]]
    if symbols > MOST_SYMBOLS or target_words > MOST_TARGET_WORDS or not links:
        return count
    if count < len(found):
        found[count] = whole
        for gap in range(gaps):
            _take_out(found[count], gap, phrases[inner[gap]])
    return count + 1


@kernel
def _subtract(phrases: Records, starts: Ints, linked: Ints, least: int, found: Records) -> int:
    """`starts` has the first phrase at each source position; `linked`, the links before it."""
    count = 0
    for outer in range(len(phrases)):
        start, end = phrases[outer].start[SOURCE], _end(phrases[outer], SOURCE)
        for one in range(starts[start], starts[min(start + MOST_SYMBOLS, end)]):
            middle = _end(phrases[one], SOURCE)
            if middle > end or phrases[one].length[SOURCE] < least:
                continue
            count = _add_rule(phrases, linked, outer, (one, one), found, count)
            last = min(middle + MOST_SYMBOLS - 1, end)
            for other in range(starts[min(middle + 1, last)], starts[last]):
                if _end(phrases[other], SOURCE) <= end and phrases[other].length[SOURCE] >= least:
                    count = _add_rule(phrases, linked, outer, (one, other), found, count)
    return count


def extract_gapped(bitext: Bitext, links: Ragged, span: int, least_gap: int) -> Records:
    """The rules with gaps, from the phrase pairs that have a link at each of their edges."""
    phrases = extract_phrases(bitext, links, (span, 2 * span))
    places = link_positions(bitext, links)
    counts = [np.bincount(p, minlength=len(s.values)) for p, s in zip(places, bitext, strict=True)]
    is_tight = np.ones(len(phrases), bool)
    for side, count in enumerate(counts):
        first = phrases["start"][:, side]
        is_tight &= (count[first] > 0) & (count[first + phrases["length"][:, side] - 1] > 0)
    phrases = phrases.compress(is_tight)
    starts = offsets_of(np.bincount(phrases["start"][:, SOURCE], minlength=len(counts[SOURCE])))
    fill = partial(_subtract, phrases, starts, offsets_of(counts[SOURCE]), least_gap)
    return collect(fill, 15 * len(phrases))
