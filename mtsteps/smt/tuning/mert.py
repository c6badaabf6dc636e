"""Minimum error rate training (Och 2003): the weights that pick the best BLEU from n-best lists."""

import numpy as np

from mtsteps.arrays import Floats, Ints
from mtsteps.kernels import kernel
from mtsteps.metrics.bleu import bleu
from mtsteps.smt.tuning.pool import Pool

LEAST_GAIN = 0.01  # BLEU, for a round of line searches
MOST_ROUNDS = 5
WIDEST_STEP = 1.0  # beside weights whose magnitudes sum to 1


@kernel
def _weigh(features: Floats, weights: Floats, scores: Floats) -> None:
    """A matrix product in a fixed order, which gives the same bits on every machine."""
    for feature in range(len(features)):
        if weights[feature]:
            for i in range(len(scores)):
                scores[i] += weights[feature] * features[feature, i]


def weigh(pool: Pool, weights: Floats) -> Floats:
    scores = np.zeros(len(pool.statistics))
    _weigh(pool.features, weights, scores)
    return scores


@kernel
def _envelopes(offsets: Ints, scores: Floats, slopes: Floats, steps: Floats, swaps: Ints) -> int:
    """Follow each sentence's best line, score + step * slope, from the lowest step to the highest.

    Notes each step where the best changes, with the old best and the new. A sentence's first
    best is noted at the lowest step, with -1 as the old. Returns the number of notes.
    """
    count = 0
    for sentence in range(len(offsets) - 1):
        first, stop = offsets[sentence], offsets[sentence + 1]
        old, new, step = -1, first, -WIDEST_STEP
        for i in range(first, stop):
            if scores[i] + step * slopes[i] > scores[new] + step * slopes[new]:
                new = i
        while new != old:
            steps[count], swaps[count, 0], swaps[count, 1] = step, old, new
            count += 1
            old, step = new, WIDEST_STEP
            for i in range(first, stop):
                steeper, behind = slopes[i] - slopes[old], scores[old] - scores[i]
                if steeper > 0 and behind < step * steeper:
                    new, step = i, behind / steeper
    return count


def line_search(pool: Pool, scores: Floats, slopes: Floats) -> tuple[float, float]:
    """The best step along a direction, and its BLEU."""
    steps, swaps = np.empty(len(scores)), np.empty((len(scores), 2), np.int64)
    count = _envelopes(pool.offsets, scores, slopes, steps, swaps)
    order = np.argsort(steps[:count], kind="stable")
    edges, (old, new) = np.append(steps[order], WIDEST_STEP), swaps[order].T
    changes = pool.statistics[new] - pool.statistics[old] * (old >= 0)[:, None]
    values = np.where(np.diff(edges) > 1e-7, bleu(changes.cumsum(0)), -1).round(9)
    middles = (edges[:-1] + edges[1:]) / 2
    best = np.lexsort((np.abs(middles), -values))[0]  # among equals, the shortest step
    return float(middles[best]), float(values[best])


def fit_one(pool: Pool, weights: Floats, feature: int) -> Floats:
    """The best value of one weight. Where BLEU is low, MIRA alone leaves translations too long."""
    pool, direction = pool._replace(features=pool.features.T.copy()), np.eye(len(weights))[feature]
    step, _ = line_search(pool, weigh(pool, weights), weigh(pool, direction))
    return weights + step * direction


def normalised(weights: Floats) -> Floats:
    return weights / np.abs(weights).sum()


def optimise(pool: Pool, weights: Floats, random: np.random.Generator) -> Floats:
    """Climb from `weights`, along each feature's axis and as many random directions."""
    pool = pool._replace(features=pool.features.T.copy())  # a feature's values side by side
    weights, size, scale = normalised(weights), len(weights), np.abs(weights).sum()
    _, value = line_search(pool, weigh(pool, weights), np.zeros(len(pool.statistics)))
    for _ in range(MOST_ROUNDS):
        start, scores = value, weigh(pool, weights)
        directions = np.vstack([np.eye(size), *map(normalised, random.normal(size=(size, size)))])
        for direction in random.permutation(directions):
            slopes = weigh(pool, direction)
            step, new_value = line_search(pool, scores, slopes)
            if new_value > value:
                weights = weights + step * direction
                scores = scores + step * slopes
                value = new_value
        weights = normalised(weights)
        if value - start < LEAST_GAIN:
            break
    return weights * scale
