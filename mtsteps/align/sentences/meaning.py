"""Scoring beads by sentence embeddings, in the manner of Vecalign (Thompson and Koehn 2019).

A run of sentences is the sum of their vectors, so each sentence is encoded only once.
"""

from typing import NamedTuple

import numpy as np

from mtsteps.align.sentences.search import GAPS, LONGEST, SHAPES, Lattice, size_costs
from mtsteps.align.sentences.sides import Side
from mtsteps.arrays import Floats

WEIGHT = 10.0  # of the cosine, for each sentence of a bead
UNRELATED = 0.1  # a cosine that says nothing
MERGING = SPANNING = 1.5
ROWS_AT_ONCE = 64


class Runs(NamedTuple):
    vectors: Floats  # by sentence, longer for longer sentences
    norms: Floats  # [end, sentences]: of the sum of a run's vectors


def runs_of(side: Side, vectors: Floats) -> Runs:
    # What all the sentences share is their language and topic.
    centred = vectors - vectors.sum(0) / (len(vectors) + 20)
    weighted = (centred * (np.diff(side.ends) + 1)[:, None] ** 0.5).astype(np.float32)
    norms, run = np.ones((len(vectors) + 1, LONGEST + 1)), weighted
    for n in range(1, min(LONGEST, len(vectors)) + 1):
        norms[n:, n] = np.linalg.norm(run, axis=1) + 1e-6
        run = run[1:] + weighted[:-n]
    return Runs(weighted, norms)


def add_meaning(lattice: Lattice, source: Runs, target: Runs) -> None:
    band, costs = lattice.band, size_costs(MERGING, SPANNING)
    for first in range(0, len(band.low), ROWS_AT_ONCE):
        stop = min(first + ROWS_AT_ONCE, len(band.low))
        cells = np.arange(band.offsets[first], band.offsets[stop])
        i = np.searchsorted(band.offsets, cells, "right") - 1
        j = cells - band.offsets[i] + band.low[i]
        top, left = max(first - LONGEST, 0), max(band.low[first] - LONGEST, 0)
        products = source.vectors[top : stop - 1] @ target.vectors[left : band.high[stop - 1] - 1].T
        sums = np.pad(products.astype(float).cumsum(0).cumsum(1), ((1, 0), (1, 0)))
        for shape, (m, n) in list(enumerate(SHAPES))[GAPS:]:
            i0, j0 = np.maximum(i - m - top, 0), np.maximum(j - n - left, 0)
            i1, j1 = i - top, j - left
            product = sums[i1, j1] - sums[i0, j1] - sums[i1, j0] + sums[i0, j0]
            cosine = product / (source.norms[i, m] * target.norms[j, n])
            lattice.scores[cells, shape] += WEIGHT * (m + n) * (cosine - UNRELATED) - costs[shape]
