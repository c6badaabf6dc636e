"""Translation edit rate (Snover et al. 2006).

The fewest edits are too hard to find, so TER is defined by tercom's greedy search, with its limits
and its ways of breaking ties. Those here give sacreBLEU's counts. Statistics are the edits, and the
references' mean length.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mtsteps.arrays import Bools, Floats, Ints, Ragged
from mtsteps.kernels import i64, inlined, kernel

LONGEST_SHIFTED, FARTHEST_SHIFT, MOST_TRIED = 10, 50, 1000
BAND = 25  # the distance table is filled this far from its diagonal
NEVER, KEEP = 2**29, -1


class Room(NamedTuple):
    """For one hypothesis and one reference."""

    words: Ints  # the hypothesis, as shifted so far
    trial: Ints  # with one shift more
    lows: Ints  # the first column of each row of the distance table
    table: Ints  # [row, column - low], flat
    rows: Ints  # [2, column]: the rows being worked on
    partners: Ints  # for each reference word, the hypothesis word at or before it
    is_missed: Ints  # for each reference word
    is_wrong: Ints  # for each hypothesis word


@inlined
def _cell(room: Room, width: int, i: int, j: int) -> int:
    """The edit distance of the first i words from the reference's first j."""
    if i == 0:
        return j
    return room.table[i * width + j - room.lows[i]] if 0 <= j - room.lows[i] < width else NEVER


@kernel
def _distance(words: Ints, reference: Ints, room: Room, width: int, same: int) -> int:
    """Levenshtein's. The first `same` words are as in the table; with KEEP, it is filled anew."""
    keep, same = same == KEEP, max(same, 0)
    size, low, high = len(reference), 0, len(reference) + 1
    if same:
        low, high = max(room.lows[same], 0), min(room.lows[same] + width, size + 1)
    for j in range(low, high):
        room.rows[same & 1, j] = _cell(room, width, same, j)
    for i in range(same + 1, len(words) + 1):
        above, row, first = room.rows[~i & 1], room.rows[i & 1], room.lows[i]
        start, stop = max(first, 0), min(first + width, size + 1)
        for j in range(high, stop):
            above[j] = NEVER
        left, corner = NEVER, above[start - 1] if start > low else NEVER
        for j in range(start, stop):
            differs = j == 0 or words[i - 1] != reference[j - 1]
            left = min(corner + differs, above[j] + 1, left + 1)
            row[j], corner = left, above[j]
            if keep:
                room.table[i * width + j - first] = left
        low, high = start, stop
    return room.rows[len(words) & 1, size]


@inlined
def _align(words: Ints, reference: Ints, room: Room, width: int) -> None:
    i, j = len(words), len(reference)
    while i or j:
        cost = _cell(room, width, i, j)
        differs = i > 0 and j > 0 and words[i - 1] != reference[j - 1]
        if i > 0 and j > 0 and cost == _cell(room, width, i - 1, j - 1) + differs:
            i, j = i - 1, j - 1
            room.partners[j], room.is_missed[j], room.is_wrong[i] = i, differs, differs
        elif i > 0 and cost == _cell(room, width, i - 1, j) + 1:
            i -= 1
            room.is_wrong[i] = True
        else:
            j -= 1
            room.partners[j], room.is_missed[j] = i - 1, True


@inlined
def _shift(words: Ints, start: int, length: int, place: int, shifted: Ints) -> None:
    """Move a run of words to before `place`."""
    to = min(place - length if place > start + length else place, len(words) - length)
    for i in range(len(words)):
        rest = i if i < to else i - length  # its number among the words that stay
        stays = rest if rest < start else rest + length
        shifted[i] = words[start + i - to if to <= i < to + length else stays]


@kernel
def _best_shift(
    words: Ints, reference: Ints, room: Room, width: int, tried: int
) -> tuple[tuple[int, int, int, int], int]:
    """The best (gain, length, -start, -place), and the number of shifts tried so far.

    A run may move if it is wrong where it is, to where the reference misses it.
    """
    before, trial = _distance(words, reference, room, width, i64(KEEP)), room.trial[: len(words)]
    _align(words, reference, room, width)
    best = i64(0), i64(0), i64(0), i64(0)
    for start in range(len(words)):
        for there in range(max(start - FARTHEST_SHIFT, 0), start + FARTHEST_SHIFT + 1):
            wrong = missed = 0
            for last in range(min(LONGEST_SHIFTED, len(words) - start, len(reference) - there)):
                if words[start + last] != reference[there + last]:
                    break
                wrong += room.is_wrong[start + last]
                missed += room.is_missed[there + last]
                if not wrong or not missed or start <= room.partners[there] <= start + last:
                    continue
                place = -1
                for after in range(there - 1, there + last + 1):
                    previous, place = place, room.partners[after] + 1 if after >= 0 else 0
                    if place != previous:
                        _shift(words, start, last + 1, place, trial)
                        cost = _distance(trial, reference, room, width, min(start, place))
                        found = before - cost, last + 1, -start, -place
                        best = found if found > best else best
                        tried += 1
                if tried >= MOST_TRIED:
                    return best, tried
    return best, tried


@kernel
def _count_edits(hypotheses: Ragged, references: Ragged, room: Room, edits: Ints) -> None:
    for line in range(len(edits)):
        given = hypotheses.values[hypotheses.offsets[line] : hypotheses.offsets[line + 1]]
        reference = references.values[references.offsets[line] : references.offsets[line + 1]]
        if not len(given) or not len(reference):
            edits[line] = len(given) + len(reference)
            continue
        words, slope = room.words[: len(given)], len(reference) / len(given)
        reach = math.ceil(slope / 2 + BAND) if slope > 2 * BAND else BAND
        for i in range(len(given)):
            words[i], room.lows[i + 1] = given[i], math.floor((i + 1) * slope) - reach
        tried = i64(0)
        while True:
            (gain, length, start, place), tried = _best_shift(
                words, reference, room, 2 * reach, tried
            )
            if gain <= 0 or tried >= MOST_TRIED:
                break
            _shift(words, -start, length, -place, room.trial)
            for i in range(len(words)):
                words[i] = room.trial[i]
            edits[line] += 1
        edits[line] += _cell(room, 2 * reach, len(words), len(reference))


def count_edits(hypotheses: Ragged, references: Ragged) -> Ints:
    size = max(hypotheses.lengths.max(), references.lengths.max()) + 1
    words, trial, lows, partners, is_missed, is_wrong = np.zeros((6, size), np.int64)
    table, rows = np.empty((2 * BAND + 4) * size, np.int64), np.empty((2, size), np.int64)
    room = Room(words, trial, lows, table, rows, partners, is_missed, is_wrong)
    _count_edits(hypotheses, references, room, edits := np.zeros(hypotheses.size, np.int64))
    return edits


class TerReferences:
    def __init__(self, references: Sequence[Ragged], present: Bools) -> None:
        self._references, self._present = references, present

    def statistics(self, hypotheses: Ragged, lines: Ints) -> Floats:
        """Each line's, against its closest reference."""
        references, present = [r.take(lines) for r in self._references], self._present[lines]
        edits = np.column_stack([count_edits(hypotheses, reference) for reference in references])
        length = sum(reference.lengths for reference in references) / present.sum(1)
        return np.column_stack([np.where(present, edits, NEVER).min(1), length])


def ter(statistics: Any) -> Floats:
    """The score of each row of summed statistics."""
    edits, length = statistics[..., 0], statistics[..., 1]
    return 100 * np.where(length > 0, edits / np.maximum(length, 1e-9), edits > 0)
