"""A rule's occurrence in the corpus: what every kind of extraction yields."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from mtsteps.arrays import Floats, Ints, Ragged, Records, offsets_of
from mtsteps.corpus.bitext import Bitext
from mtsteps.index import extend_hash, number, pair_keys
from mtsteps.kernels import inlined, kernel
from mtsteps.text.protect import SLOT

SOURCE, TARGET = 0, 1
GAP = -2  # among a rule's words, its first gap in the source's order; GAP - 1 is its second

OCCURRENCE = np.dtype(
    [
        ("hash", "i8", 2),  # [side]
        ("lexical", "f4", 2),  # the sum of its words' weights
        ("start", "u4", 2),  # in the corpus's flat arrays
        ("length", "u1", 2),  # with the gaps
        ("gap_start", "u1", (2, 2)),  # [gap, side], from the rule's start
        ("gap_length", "u1", (2, 2)),  # 0 where there is no gap
        ("orientation", "u1", 2),  # after the previous target phrase, and before the next
    ]
)
Extractor = Callable[[Bitext, Ragged], Records]  # from some sentence pairs and their links


class Side(NamedTuple):
    """What rules are described by, on one side of some sentence pairs."""

    words: Ints
    weights: Floats  # by token
    marks: Ints  # by word: a number that stands for the protected span that it is, or 0


def without_gaps(starts: tuple[Ints, Ints], lengths: tuple[Ints | int, Ints | int]) -> Records:
    found = np.zeros(len(starts[SOURCE]), OCCURRENCE)
    for side in (SOURCE, TARGET):
        found["start"][:, side], found["length"][:, side] = starts[side], lengths[side]
    return found


@inlined
def _symbol(words: Ints, found: Any, side: int, position: int) -> tuple[int, int]:
    """The word or gap at a position of the rule, and the position after it."""
    for gap in range(2):
        if found.gap_length[gap, side] and found.gap_start[gap, side] == position:
            return GAP - gap, position + found.gap_length[gap, side]
    return words[found.start[side] + position], position + 1


@kernel
def _describe(known: Side, side: int, occurrences: Records, marks: Ints) -> None:
    for i in range(len(occurrences)):
        found, key, lexical, position = occurrences[i], 0, 0.0, 0
        while position < found.length[side]:
            symbol, position = _symbol(known.words, found, side, position)
            key = extend_hash(key, symbol)
            if symbol >= 0:
                lexical += known.weights[found.start[side] + position - 1]
                marks[i] += known.marks[symbol]
        found.hash[side], found.lexical[side] = key, lexical


def described(occurrences: Records, sides: Sequence[Side]) -> Records:
    """With their hashes and weights; less those that drop, add or change a protected span."""
    marks = np.zeros((2, len(occurrences)), np.int64)
    for side, known in enumerate(sides):
        _describe(known, side, occurrences, marks[side])
    return occurrences.compress(marks[SOURCE] == marks[TARGET])


@kernel
def _spell(words: Ints, side: int, occurrences: Records, symbols: Ints) -> None:
    count = 0
    for i in range(len(occurrences)):
        position = 0
        while position < occurrences[i].length[side]:
            symbols[count], position = _symbol(words, occurrences[i], side, position)
            count += 1


def spell(bitext: Bitext, side: int, occurrences: Records) -> Ragged:
    gaps = occurrences["gap_length"][:, :, side].astype(np.int64)
    offsets = offsets_of(occurrences["length"][:, side] - np.maximum(gaps - 1, 0).sum(1))
    symbols = np.empty(offsets[-1], np.int32)
    _spell(bitext[side].values, side, occurrences, symbols)
    return Ragged(symbols, offsets)


def slot_marks(words: Sequence[str]) -> Ints:
    """For each word, a number such that different sets of slots all but surely sum differently."""
    slots = map(SLOT.search, words)
    return np.array([ord(slot[0]) ** 3 % 1_000_003 if slot else 0 for slot in slots], np.int64)


def conditional(given: Ints, seen: Ints, weights: Floats | None = None) -> Floats:
    """For each event, the relative frequency of what was seen among those with the same given."""
    events, _ = number(pair_keys(given, seen))
    return (
        np.bincount(events, weights).astype(np.float32)[events]
        / np.bincount(given, weights).astype(np.float32)[given]
    )


def word_weights(
    words: Ints, linked: Ints, partners: Ints, weights: Floats | None = None
) -> Floats:
    """Each word's term of the lexical weight (Koehn et al. 2003): log mean w(word | partner).

    `linked` has each link's position in `words`, and `partners` the word at its other end. A
    rule holds all of its words' links, so the term is the same in every rule.
    """
    link_counts = np.bincount(linked, minlength=len(words)).astype(np.int32)
    unlinked = np.flatnonzero(link_counts == 0)
    places = np.concatenate([linked, unlinked])
    given = np.concatenate([partners + 1, np.zeros(len(unlinked), np.int32)])  # 0 is NULL
    shares = conditional(given, words[places], None if weights is None else weights[places])
    total = np.bincount(places, shares, len(words))
    return np.log(total / np.maximum(link_counts, 1)).astype(np.float32)
