"""The cells that the search visits, so that time and memory are linear in the documents' length.

Cell (i, j) is the place after i source and j target sentences. All documents are laid end to end.
"""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from mtsteps.align.sentences.sides import Sides
from mtsteps.arrays import Bools, Ints, offsets_of

MOST_CELLS, CELLS_PER_SENTENCE = 3_000_000, 19  # whichever allows more
SMALL_DOCUMENT = 250_000  # cells: searched whole, if there is room
FREE_ROWS = 600  # between anchors further apart, the first search keeps near the diagonal
RARE = 3  # the most times that an anchor's word occurs on each side


class Band(NamedTuple):
    """Row i has the cells low[i] <= j < high[i]."""

    low: Ints
    high: Ints
    offsets: Ints


class Path(NamedTuple):
    """Cells in order, from the first to the last."""

    source: Ints
    target: Ints


def band_of(low: Ints, high: Ints) -> Band:
    return Band(low, high, offsets_of(high - low))


def transposed(band: Band) -> Band:
    columns = np.arange(band.high[-1])
    return band_of(*(np.searchsorted(edge, columns, "right") for edge in (band.high, band.low)))


def _around(sides: Sides, path: Path, radius: Ints) -> Band:
    source, target = (side.ends + np.arange(len(side.ends)) for side in sides)
    rows, columns = np.arange(len(source)), np.arange(len(target))
    centre = np.interp(np.interp(source, source[path.source], target[path.target]), target, columns)
    low = np.append(0, centre[:-1]).astype(np.int64) - radius
    high = np.append(centre[1:], columns[-1]).astype(np.int64) + radius + 2
    documents, starts = sides.source.documents, sides.target.starts
    low = np.maximum(low, np.append(0, starts[documents]))
    high = np.minimum(high, np.append(starts[documents + 1], columns[-1]) + 1)
    arrival = path.target[np.searchsorted(path.source, rows, "right") - 1]  # the path stays inside
    departure = path.target[np.searchsorted(path.source, rows)]
    on_path = np.isin(rows, path.source)
    low = np.where(on_path, np.minimum(low, departure), low)
    high = np.where(on_path, np.maximum(high, arrival + 1), high)
    return band_of(np.minimum.accumulate(low[::-1])[::-1].copy(), np.maximum.accumulate(high))


def around(sides: Sides, path: Path, radius: Ints) -> Band:
    """Each row's cells within its radius of the path, the widest cut down until they fit."""
    room = max(MOST_CELLS, CELLS_PER_SENTENCE * sum(len(side.ends) for side in sides) // 2)
    while (band := _around(sides, path, radius)).offsets[-1] > room and radius.max() > 4:
        radius = np.minimum(radius, radius.max() * 2 // 3)
    return band


def _longest_chain(values: list[int]) -> list[int]:
    """The places of a longest increasing subsequence."""
    tails: list[int] = []
    ends: list[int] = []
    before = []
    for place, value in enumerate(values):
        length = bisect_left(tails, value)
        before.append(ends[length - 1] if length else -1)
        tails[length : length + 1], ends[length : length + 1] = [value], [place]
    chain = ends[-1:]
    while chain and before[chain[-1]] >= 0:
        chain.append(before[chain[-1]])
    return chain[::-1]


def _rare_pairs(sides: Sides, most: int) -> tuple[Ints, Ints]:
    """For each side, the sentences of the words that both have equally often, `most` times or less.

    A word's n-th occurrence on one side is paired with its n-th on the other.
    """
    size, places = sides.vocabulary_size, []
    counts = [np.bincount(side.stems.values, minlength=size) for side in sides]
    is_rare = (counts[0] == counts[1]) & (counts[0] <= most)
    for side in sides:
        found = np.flatnonzero(is_rare[side.stems.values])
        found = found[np.argsort(side.stems.values[found], kind="stable")]
        places.append(np.searchsorted(side.stems.offsets, found, "right") - 1)
    return places[0], places[1]


def _in_step(sides: Sides, i: Ints, j: Ints) -> Bools:
    """The cells of a chain that are about as far from a neighbour on both sides."""
    if len(i) <= 2:
        return np.zeros(len(i), bool)
    steps = np.diff(i) * len(sides.target.ends) / len(sides.source.ends)
    is_even = np.abs(steps - np.diff(j)) <= np.minimum(2 + steps / 4, 20)
    return np.append(is_even, False) | np.append(False, is_even)


def anchors(sides: Sides) -> Path:
    """The documents' ends and, in long ones, a chain of rare words that both sides have."""
    sizes = np.diff(sides.source.starts) * np.diff(sides.target.starts)
    is_long = sizes > (SMALL_DOCUMENT if sizes.sum() < MOST_CELLS else 2500)
    i, j = _rare_pairs(sides, RARE * max(1, int(is_long.sum())))
    documents = sides.source.documents[i]
    fit = (documents == sides.target.documents[j]) & is_long[documents]
    i, j = i[fit], j[fit]
    order = np.lexsort((-j, i))
    chain = order[_longest_chain(j[order].tolist())]
    kept = chain[_in_step(sides, i[chain], j[chain])]
    return Path(
        np.sort(np.append(i[kept], sides.source.starts)),
        np.sort(np.append(j[kept], sides.target.starts)),
    )


def first_radius(path: Path) -> Ints:
    """For each row, enough for whatever may lie between the anchors before and after it."""
    rows, columns = np.diff(path.source), np.diff(path.target)
    surplus = np.abs(rows - columns)
    free = np.where(rows < FREE_ROWS, np.maximum(rows, columns), surplus + FREE_ROWS) // 2 + 4
    is_even = surplus < 3 + rows // 20  # so no long passage is missing
    radius = np.where(is_even, np.minimum(free, 4 + rows // 4), free + surplus // 2)
    return np.append(np.repeat(radius, rows), 4)


def widened(sides: Sides, band: Band, path: Path, radius: Ints) -> Ints | None:
    """The radii, doubled near wherever the path has met the band's edge; None if it has not."""
    i, j = path
    low, high = band.low[i], band.high[i] - 1
    is_edge = ~np.isin(low, sides.target.starts) & (j <= low)
    is_edge |= ~np.isin(high, sides.target.starts) & (j >= high)
    if not is_edge.any():
        return None
    rows, reach = i[is_edge], 8 * radius[i[is_edge]]
    marks = np.bincount(np.maximum(rows - reach, 0), minlength=len(radius) + 1)
    marks -= np.bincount(np.minimum(rows + reach, len(radius)), minlength=len(radius) + 1)
    return np.where(np.cumsum(marks)[:-1] > 0, 2 * radius, radius)
