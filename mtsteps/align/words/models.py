"""The E-steps of IBM Models 1 and 2 and of the HMM, for one sentence pair in one direction.

A sentence of `given` words generates one of `length` words. Positions count from 1, and given
position 0 is the NULL word. Each model reads t(word j | given word i) from `emission[j, i]`, and
writes P(j is aligned to i) to `posterior[j, i]`.
"""

from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Floats, Ints
from mtsteps.kernels import kernel

LONGEST = 400  # words in a sentence
NULL_PROBABILITY = 0.2
NEGLIGIBLE = 1e-3

TOTALS, LEAVING, ARRIVING, BACKWARD = VECTORS = range(4)


class Trellis(NamedTuple):
    """Room for the work on one pair."""

    emission: Floats  # [word, given position]
    posterior: Floats
    forward: Floats
    vectors: Floats  # TOTALS is left with each word's probability, given those before
    places: Ints
    classes: Ints  # of each given word, for the HMM


def new_trellis(longest: int) -> Trellis:
    emission, posterior, forward = np.empty((3, longest + 1, longest + 1))
    vectors = np.empty((len(VECTORS), longest + 1))
    places, classes = np.zeros((2, longest + 1), np.int64)
    return Trellis(emission, posterior, forward, vectors, places, classes)


@kernel
def _normalise(trellis: Trellis, given: int, length: int) -> None:
    totals = trellis.vectors[TOTALS]
    for j in range(1, length + 1):
        row, total = trellis.posterior[j], 0.0
        for i in range(given + 1):
            total += row[i]
        totals[j], share = total, 1 / total
        for i in range(given + 1):
            row[i] *= share


@kernel
def model1(trellis: Trellis, given: int, length: int) -> None:
    """Every position is as likely as any other (Brown et al. 1993, section 4.1)."""
    chance = 1 / (given + 1)
    for j in range(1, length + 1):
        for i in range(given + 1):
            trellis.posterior[j, i] = chance * trellis.emission[j, i]
    _normalise(trellis, given, length)


@kernel
def model2(trellis: Trellis, given: int, length: int, weights: Floats, counts: Floats) -> None:
    """A position's chance depends on its distance from the diagonal (Vogel et al. 1996, section 3).

    `weights` and `counts` are by distance, as they are by jump in `hmm`.
    """
    for j in range(1, length + 1):
        start = LONGEST - (2 * j * given + length) // (2 * length)
        total = 0.0
        for i in range(1, given + 1):
            total += weights[start + i]
        trellis.posterior[j, 0] = NULL_PROBABILITY * trellis.emission[j, 0]
        for i in range(1, given + 1):
            chance = (1 - NULL_PROBABILITY) * weights[start + i] / total
            trellis.posterior[j, i] = chance * trellis.emission[j, i]
    _normalise(trellis, given, length)
    for j in range(1, length + 1):
        start = LONGEST - (2 * j * given + length) // (2 * length)
        for i in range(1, given + 1):
            counts[start + i] += trellis.posterior[j, i]


@kernel
def _forward(trellis: Trellis, given: int, length: int, jumps: Floats, jump_sums: Floats) -> None:
    """forward[j, i] = P(the last real position is i | words 1..j).

    `posterior` is left with the part of that in which word j is not NULL's.
    """
    forward, leaving, totals = trellis.forward, trellis.vectors[LEAVING], trellis.vectors[TOTALS]
    for i in range(given + 1):
        sums = jump_sums[trellis.classes[i]]
        reachable = sums[LONGEST + given - i] - sums[LONGEST - i]
        leaving[i], forward[0, i] = (1 - NULL_PROBABILITY) / reachable, i == 0
    for j in range(1, length + 1):
        real, emission, before = trellis.posterior[j], trellis.emission[j], forward[j - 1]
        for i in range(given + 1):
            real[i] = 0
        for i in range(given + 1):
            if before[i] > NEGLIGIBLE:
                mass, moves = before[i] * leaving[i], jumps[trellis.classes[i], LONGEST - i :]
                for k in range(given + 1):
                    real[k] += mass * moves[k]
        real[0], total = 0, 0.0
        for i in range(given + 1):
            real[i] *= emission[i]
            total += real[i]
        totals[j] = total + NULL_PROBABILITY * emission[0]
        share = 1 / totals[j]
        staying = NULL_PROBABILITY * emission[0] * share
        for i in range(given + 1):
            real[i] *= share
            forward[j, i] = real[i] + before[i] * staying


@kernel
def hmm(
    trellis: Trellis, given: int, length: int, jumps: Floats, jump_sums: Floats, counts: Floats
) -> None:
    """Forward-backward (Vogel et al. 1996), with NULL states as in Och and Ney 2003.

    A jump of d from a word of class c has the weight `jumps[c, LONGEST + d]` (He 2007), and its
    expected count is added to `counts`. `jump_sums` has the weights' running sums.
    Positions of negligible probability are not followed, which is most of them.
    """
    _forward(trellis, given, length, jumps, jump_sums)
    leaving, totals = trellis.vectors[LEAVING], trellis.vectors[TOTALS]
    backward = trellis.vectors[BACKWARD]
    arriving = trellis.vectors[ARRIVING]
    places = trellis.places
    for i in range(given + 1):
        backward[i] = 1
    for j in range(length, 0, -1):
        posterior, emission, share = trellis.posterior[j], trellis.emission[j], 1 / totals[j]
        linked, likely = 0.0, 0
        for i in range(1, given + 1):
            posterior[i] *= backward[i]
            linked += posterior[i]
            places[likely], arriving[likely] = i, emission[i] * backward[i] * share
            likely += posterior[i] > NEGLIGIBLE
        posterior[0] = max(1 - linked, 0.0)
        staying = NULL_PROBABILITY * emission[0] * share
        for i in range(given + 1):
            backward[i] *= staying
            if trellis.forward[j - 1, i] > NEGLIGIBLE:
                kind = np.uint64(trellis.classes[i])
                for n in range(likely):
                    jump = np.uint64(LONGEST + places[n] - i)
                    onward = leaving[i] * jumps[kind, jump] * arriving[n]
                    backward[i] += onward
                    counts[kind, jump] += trellis.forward[j - 1, i] * onward
