"""The phrase pairs that are consistent with a word alignment (Koehn 2010, section 5.2.3)."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from mtsteps.align.words.models import LONGEST
from mtsteps.arrays import Bools, Ints, Ragged, Records
from mtsteps.corpus.bitext import Bitext
from mtsteps.kernels import inlined, kernel
from mtsteps.smt.features import DISCONTINUOUS, MONOTONE, SWAP
from mtsteps.smt.rules.occurrences import OCCURRENCE, SOURCE, TARGET


class Alignment(NamedTuple):
    """One pair's links. Positions count from 1; the sentences' two ends count as linked."""

    lengths: Ints  # [side]
    starts: Ints  # [side]: the corpus position of the word before the first
    grid: Bools  # [source, target]
    first: Ints  # [side, position]: its first partner
    last: Ints  # [side, position]: its last partner, or 0 if it has none


@inlined
def _load(bitext: Bitext, links: Ragged, pair: int, alignment: Alignment) -> None:
    for side in range(2):
        offsets = bitext.source.offsets if side == SOURCE else bitext.target.offsets
        alignment.starts[side] = offsets[pair] - 1
        alignment.lengths[side] = offsets[pair + 1] - offsets[pair]
        for i in range(alignment.lengths[side] + 1):
            alignment.first[side, i], alignment.last[side, i] = LONGEST + 1, 0
    rows, columns = alignment.lengths[SOURCE], alignment.lengths[TARGET]
    for i in range(rows + 2):
        for j in range(columns + 2):
            alignment.grid[i, j] = False
    alignment.grid[0, 0] = alignment.grid[rows + 1, columns + 1] = True
    for link in range(links.offsets[pair], links.offsets[pair + 1]):
        i, j = (links.values[link] >> 16) + 1, (links.values[link] & 0xFFFF) + 1
        alignment.grid[i, j] = True
        for side, word, partner in ((SOURCE, i, j), (TARGET, j, i)):
            alignment.first[side, word] = min(alignment.first[side, word], partner)
            alignment.last[side, word] = max(alignment.last[side, word], partner)


@inlined
def _orientation(in_order: bool, swapped: bool) -> int:
    if in_order == swapped:
        return DISCONTINUOUS
    return MONOTONE if in_order else SWAP


@inlined
def _record(alignment: Alignment, i0: int, i1: int, j0: int, j1: int, found: Any) -> None:
    """Note source words i0..i1 with target words j0..j1, oriented by the links at its corners."""
    grid = alignment.grid
    found.start[SOURCE], found.length[SOURCE] = alignment.starts[SOURCE] + i0, i1 - i0 + 1
    found.start[TARGET], found.length[TARGET] = alignment.starts[TARGET] + j0, j1 - j0 + 1
    found.orientation[0] = _orientation(grid[i0 - 1, j0 - 1], grid[i1 + 1, j0 - 1])
    found.orientation[1] = _orientation(grid[i1 + 1, j1 + 1], grid[i0 - 1, j1 + 1])


@inlined
def _extract_pair(alignment: Alignment, longest: Ints, found: Records, count: int) -> int:
    """Add to `found` while there is room. Returns the new count, room or no room."""
    first, last, most = alignment.first, alignment.last, longest[TARGET]
    rows, columns = alignment.lengths[SOURCE], alignment.lengths[TARGET]
    for i0 in range(1, rows + 1):
        low, high = columns + 1, 0  # the target words that i0..i1 are linked to
        for i1 in range(i0, min(i0 + longest[SOURCE], rows + 1)):
            low, high = min(low, first[SOURCE, i1]), max(high, last[SOURCE, i1])
            consistent = high > 0 and high - low < most
            for j in range(low, high + 1 if consistent else 0):
                consistent &= first[TARGET, j] >= i0 and last[TARGET, j] <= i1
            j0 = low
            while consistent and j0 > max(0, high - most) and (j0 == low or not last[TARGET, j0]):
                j1 = high  # the target may also take in unlinked words on either side
                while j1 <= min(columns, j0 + most - 1) and (j1 == high or not last[TARGET, j1]):
                    if count < len(found):
                        _record(alignment, i0, i1, j0, j1, found[count])
                    count += 1
                    j1 += 1
                j0 -= 1
    return count


@kernel
def _extract(bitext: Bitext, links: Ragged, longest: Ints, work: Alignment, found: Records) -> int:
    count = 0
    for pair in range(len(links.offsets) - 1):
        if links.offsets[pair + 1] > links.offsets[pair]:
            _load(bitext, links, pair, work)
            count = _extract_pair(work, longest, found, count)
    return count


def collect(fill: Callable[[Records], int], room: int) -> Records:
    """The occurrences from a kernel that counts them all, and notes those that it has room for."""
    found = np.zeros(room, OCCURRENCE)
    count = fill(found)
    return found[:count] if count <= room else collect(fill, count)


def extract_phrases(bitext: Bitext, links: Ragged, longest: tuple[int, int]) -> Records:
    """Every occurrence of a phrase pair, in the order of their starts in the source."""
    room = LONGEST + 2
    (lengths, starts), (first, last) = np.empty((2, 2), np.int64), np.empty((2, 2, room), np.int64)
    work = Alignment(lengths, starts, np.empty((room, room), bool), first, last)
    fill = partial(_extract, bitext, links, np.array(longest), work)
    return collect(fill, 2 * longest[SOURCE] * len(bitext.source.values))
