"""Where a system does well: by a line's length, by a word's frequency, and phrase by phrase."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Floats, Ints
from mtsteps.metrics.bleu import ORDER
from mtsteps.metrics.coverage import ngrams
from mtsteps.metrics.statistics import scores

LENGTH_GROUPS, LEAST_LINES = 6, 20  # in a group
FREQUENCIES = {0: "0", 1: "1", 2: "2–4", 5: "5–9", 10: "10–99", 100: "100–999", 1000: "1000+"}
LEAST_WORDS = 10  # of the reference, in a band of frequencies
PHRASE_ORDER, PHRASES_LISTED, PRIOR = 3, 10, 5

Lines = Sequence[Sequence[str]]  # of words


class Phrase(NamedTuple):
    words: tuple[str, ...]
    own: int
    other: int


def length_groups(lengths: Ints) -> dict[str, Ints]:
    """The lines in each range of lengths; the ranges hold about equally many."""
    count = min(LENGTH_GROUPS, len(lengths) // LEAST_LINES)
    starts = np.quantile(lengths, np.linspace(0, 1, count + 1)[:-1], method="lower")
    cuts = [lengths.min(), *starts[starts > ORDER + 1]]  # BLEU means little without some 4-grams
    groups: dict[str, Ints] = {}
    for low, high in pairwise([*np.unique(cuts).tolist(), lengths.max() + 1]):
        name = f"{low}" if high == low + 1 else f"{low}–{high - 1}"
        groups[name] = np.flatnonzero((low <= lengths) & (lengths < high))
    return groups


def bleu_of(lines: Ints, runs: Sequence[Floats]) -> float:
    return float(np.mean([scores(statistics[lines].sum(0))["bleu"] for statistics in runs]))


def _matched(outputs: Lines, references: Lines, order: int) -> Counter[tuple[str, ...]]:
    """How often each n-gram is in both a line and its reference."""
    matched = Counter[tuple[str, ...]]()
    for output, reference in zip(outputs, references, strict=True):
        matched.update(Counter(ngrams(output, order)) & Counter(ngrams(reference, order)))
    return matched


def word_accuracy(outputs: Lines, references: Lines, counts: Mapping[str, int]) -> dict[str, float]:
    """The F-measure of the words in each band of training frequencies (Neubig et al. 2019)."""
    starts, totals = list(FREQUENCIES), np.zeros((3, len(FREQUENCIES)))
    matched = {word: count for (word,), count in _matched(outputs, references, 1).items()}
    written, wanted = (
        Counter(w for line in lines for w in line) for lines in (outputs, references)
    )
    for row, tally in zip(totals, (matched, written, wanted), strict=True):
        for word, count in tally.items():
            row[bisect_right(starts, counts.get(word, 0)) - 1] += count
    return {
        name: 200 * both / (own + theirs)
        for name, (both, own, theirs) in zip(FREQUENCIES.values(), totals.T.tolist(), strict=True)
        if theirs >= LEAST_WORDS
    }


def telling_phrases(first: Lines, second: Lines, references: Lines) -> list[list[Phrase]]:
    """For each of two systems, the phrases that it gets right most clearly more often."""
    tallies = [Counter[tuple[str, ...]](), Counter[tuple[str, ...]]()]
    for tally, outputs in zip(tallies, (first, second), strict=True):
        for order in range(1, PHRASE_ORDER + 1):
            tally.update(_matched(outputs, references, order))
    lists = []
    for own, other in (tallies, tallies[::-1]):
        phrases = [Phrase(w, n, other[w]) for w, n in own.items() if n > other[w] + 1]
        phrases.sort(key=lambda p: ((p.other + PRIOR) / (p.own + PRIOR), -len(p.words)))
        listed: list[Phrase] = []
        for phrase in phrases:
            is_new = all(set(phrase.words).isdisjoint(shown.words) for shown in listed)
            if is_new and len(listed) < PHRASES_LISTED:
                listed.append(phrase)
        lists.append(listed)
    return lists
