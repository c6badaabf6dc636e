"""Batch MIRA (Cherry and Foster 2012): weights under which good translations beat bad ones."""

import math

import numpy as np

from mtsteps.arrays import Floats, Ints
from mtsteps.kernels import inlined, kernel, u64
from mtsteps.metrics.bleu import ORDER
from mtsteps.smt.tuning.pool import Pool

EPOCHS = 20
LARGEST_STEP = 0.005  # the paper's C
BACKGROUND_DECAY = 0.999


@inlined
def _gain(background: Floats, statistics: Ints) -> float:
    """The BLEU of recent translations together with this one, times their references' length."""
    matches = totals = 1.0
    for n in range(2, 2 + ORDER):
        matches *= background[n] + statistics[n]
        totals *= background[n + ORDER] + statistics[n + ORDER]
    length, reference_length = background[0] + statistics[0], background[1] + statistics[1]
    brevity = math.exp(1 - reference_length / length) if length < reference_length else 1.0
    return reference_length * math.sqrt(math.sqrt(matches / totals)) * brevity


@inlined
def _update(pool: Pool, sentence: int, weights: Floats, background: Floats) -> None:
    """Move towards the hope, which scores well and is good, and away from the fear."""
    features = pool.features
    hope = fear = pool.offsets[sentence]
    best_hope = best_fear = -np.inf
    for i in range(pool.offsets[sentence], pool.offsets[sentence + 1]):
        score, quality = 0.0, _gain(background, pool.statistics[u64(i)])
        for k in range(len(weights)):
            score += weights[k] * features[u64(i), k]
        if score + quality > best_hope:
            hope, best_hope = i, score + quality
        if score - quality > best_fear:
            fear, best_fear = i, score - quality
    loss = _gain(background, pool.statistics[hope]) - _gain(background, pool.statistics[fear])
    distance = 0.0
    for k in range(len(weights)):
        loss -= weights[k] * (features[hope, k] - features[fear, k])
        distance += (features[hope, k] - features[fear, k]) ** 2
    if loss > 0 and distance > 0:
        step = min(LARGEST_STEP, loss / distance)
        for k in range(len(weights)):
            weights[k] += step * (features[hope, k] - features[fear, k])
    for n in range(len(background)):
        background[n] = BACKGROUND_DECAY * background[n] + pool.statistics[hope, n]


@kernel
def _learn(pool: Pool, sentences: Ints, weights: Floats, background: Floats, mean: Floats) -> None:
    for i in range(len(sentences)):
        _update(pool, sentences[i], weights, background)
        for k in range(len(weights)):
            mean[k] += weights[k] / len(sentences)


def optimise(pool: Pool, weights: Floats, random: np.random.Generator) -> Floats:
    """The mean of the weights over several passes from `weights`."""
    sentences = np.concatenate([random.permutation(len(pool.offsets) - 1) for _ in range(EPOCHS)])
    mean = np.zeros_like(weights)
    _learn(pool, sentences, weights.copy(), np.ones(pool.statistics.shape[1]), mean)
    return mean
