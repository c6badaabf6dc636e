"""The dynamic programme that every method shares: the best beads, and how sure each one is."""

import math
from typing import NamedTuple

import numpy as np

from mtsteps.align.sentences.band import Band, Path
from mtsteps.arrays import Floats, Ints
from mtsteps.kernels import kernel

# The sentences on each side of a bead. The first two are gaps; the first six are Gale and Church's.
SHAPES = np.array(
    [
        (1, 0),
        (0, 1),
        (1, 1),
        (2, 1),
        (1, 2),
        (2, 2),
        (3, 1),
        (1, 3),
        (3, 2),
        (2, 3),
        (4, 1),
        (1, 4),
        (5, 1),
        (1, 5),
        (3, 3),
    ]
)
GAPS, LONGEST = 2, 5
NEVER = -1e30


class Lattice(NamedTuple):
    band: Band
    scores: Floats  # [cell, shape]: of the bead that ends there; NEVER if it leaves the band
    opening: float  # what a gap scores besides, unless it follows another


def size_costs(merging: float, spanning: float) -> Floats:
    """By shape: a cost for each sentence beyond one on both sides, and for each beyond two in all.

    Noisy evidence evens out over more sentences, so without these it favours large beads.
    """
    return np.maximum(
        merging * (SHAPES.min(1) - 1) + spanning * (SHAPES.sum(1) - 2), 0, dtype=np.float32
    )


@kernel
def _combine(first: float, second: float, summing: bool) -> float:
    best, gap = max(first, second), abs(first - second)
    return best + math.log1p(math.exp(-gap)) if summing and gap < 9 and best > NEVER else best


@kernel
def _start_of(band: Band, i: int, j: int, shape: int) -> int:
    row = i - SHAPES[shape, 0]
    return band.offsets[row] + j - SHAPES[shape, 1] - band.low[row]


@kernel
def _forward(lattice: Lattice, summing: bool, values: Floats) -> None:
    """values[cell]: the score of getting there, and that score for one about to take a gap."""
    band, scores = lattice.band, lattice.scores
    for i in range(len(band.low)):
        for j in range(band.low[i], band.high[i]):
            cell = band.offsets[i] + j - band.low[i]
            by_match, by_gap = (NEVER if cell else 0.0), NEVER
            for shape in range(scores.shape[1]):
                if scores[cell, shape] > NEVER / 2:
                    start = _start_of(band, i, j, shape)
                    if shape < GAPS:
                        by_gap = _combine(by_gap, values[start, 1] + scores[cell, shape], summing)
                    else:
                        by_match = _combine(
                            by_match, values[start, 0] + scores[cell, shape], summing
                        )
            values[cell, 0] = _combine(by_match, by_gap, summing)
            values[cell, 1] = _combine(by_match + lattice.opening, by_gap, summing)


@kernel
def _backward(lattice: Lattice, values: Floats) -> None:
    """values[cell]: the summed score of the rest, if it starts with a match, and with a gap."""
    band, scores = lattice.band, lattice.scores
    values[len(values) - 1, 0] = 0
    for i in range(len(band.low) - 1, -1, -1):
        for j in range(band.high[i] - 1, band.low[i] - 1, -1):
            cell = band.offsets[i] + j - band.low[i]
            after_gap = _combine(values[cell, 0], values[cell, 1], True)
            after_match = _combine(values[cell, 0], values[cell, 1] + lattice.opening, True)
            values[cell, 0], values[cell, 1] = after_match, after_gap
            for shape in range(scores.shape[1]):
                if scores[cell, shape] > NEVER / 2:
                    start, is_gap = _start_of(band, i, j, shape), int(shape < GAPS)
                    rest = scores[cell, shape] + values[cell, is_gap]
                    values[start, is_gap] = _combine(values[start, is_gap], rest, True)


@kernel
def _trace(lattice: Lattice, values: Floats, shapes: Ints) -> int:
    """Note the best path's shapes from last to first, and return their number."""
    band, scores = lattice.band, lattice.scores
    i, j, count = len(band.low) - 1, band.high[-1] - 1, 0
    while i or j:
        cell, best, chosen = band.offsets[i] + j - band.low[i], -np.inf, 0
        opening = lattice.opening if count and shapes[count - 1] < GAPS else 0.0
        for shape in range(scores.shape[1]):
            if scores[cell, shape] > NEVER / 2:
                before = values[_start_of(band, i, j, shape), int(shape < GAPS)]
                score = before + scores[cell, shape] + (opening if shape >= GAPS else 0.0)
                if score > best:
                    best, chosen = score, shape
        shapes[count], count = chosen, count + 1
        i, j = i - SHAPES[chosen, 0], j - SHAPES[chosen, 1]
    return count


class Beads(NamedTuple):
    path: Path
    shapes: Ints


def best_beads(lattice: Lattice) -> Beads:
    values, band = np.empty((len(lattice.scores), 2)), lattice.band
    _forward(lattice, False, values)
    shapes = np.empty(len(band.low) + band.high[-1], np.int64)
    shapes = shapes[: _trace(lattice, values, shapes)][::-1]
    return Beads(Path(*np.vstack([(0, 0), SHAPES[shapes]]).cumsum(0).T), shapes)


def cells_of(band: Band, path: Path) -> Ints:
    return band.offsets[path.source] + path.target - band.low[path.source]


def confidences(lattice: Lattice, beads: Beads) -> Floats:
    """Each bead's posterior probability."""
    forward, backward = np.empty((len(lattice.scores), 2)), np.full((len(lattice.scores), 2), NEVER)
    _forward(lattice, True, forward)
    _backward(lattice, backward)
    cells, is_gap = cells_of(lattice.band, beads.path), (beads.shapes < GAPS).astype(int)
    scores = forward[cells[:-1], is_gap] + lattice.scores[cells[1:], beads.shapes]
    return np.exp(np.minimum(scores + backward[cells[1:], is_gap] - forward[-1, 0], 0))
