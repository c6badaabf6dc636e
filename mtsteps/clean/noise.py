"""Learning what noise looks like in a corpus, from pairs that we spoil ourselves.

A logistic regression tells the corpus's pairs from spoilt ones (as in Sánchez-Cartagena et al.
2018). How many of the corpus's pairs score like the spoilt ones says how noisy it is, and that
sets the threshold: in a clean corpus only the plainest cases go.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Floats, Ints
from mtsteps.corpus.pairs import Pair

RIDGE = 0.003
LEAST_PAIRS = 200  # to set a threshold by
PLAINEST = 0.6  # the share of spoilt pairs that score lower than nearly any sound one
LENIENCE = 1.2  # in log-odds: to remove a sound pair is worse than to keep a bad one
ROUNDS, DOUBTFUL = 4, 2.2  # each round learns without the pairs this near the last threshold


class Detector(NamedTuple):
    weights: Floats
    bias: float
    can_tell: bool = False  # whether most of the corpus is clearly apart from spoilt pairs
    threshold: float = -np.inf

    def log_odds(self, features: Floats) -> Floats:
        """Of being a sound pair."""
        return ((features * self.weights).sum(1) + self.bias).round(6)


def mismatched(folds: Ints, lengths: Ints) -> Ints:
    """For each pair, another of its fold to lend its target: a neighbour, or one as long."""
    partners = np.empty(len(folds), np.int64)
    for parity, keys in enumerate([(folds,), (lengths, folds)]):
        order = np.lexsort(keys)
        partners[order] = np.where(order % 2 == parity, np.roll(order, 1), partners[order])
    return partners


def cut_short(pairs: Sequence[Pair]) -> list[Pair]:
    """Each pair with the end of one side cut off. One in four keeps its last character."""
    random, spoilt = np.random.default_rng(0), []
    for number, (pair, share) in enumerate(
        zip(pairs, random.uniform(0.25, 0.7, len(pairs)), strict=True)
    ):
        texts = list(pair[:2])
        text = texts[number % 2]
        start = text[: int(share * len(text)) + 1]
        start = start.rpartition(" ")[0] if start.count(" ") > len(start) / 20 else start
        texts[number % 2] = start + (text[-1] if number % 8 < 2 and not text[-1].isalnum() else "")
        spoilt.append(Pair(*texts))
    return spoilt


def _regression(sound: Floats, spoilt: Floats) -> Detector:
    """By Newton's method, on standardised features, with the two classes weighing the same."""
    features = np.vstack([sound, spoilt])
    mean, spread = features.mean(0), features.std(0) + 0.05
    inputs = np.column_stack([(features - mean) / spread, np.ones(len(features))])
    sizes = [len(sound), len(spoilt)]
    labels, shares = np.repeat([1, 0], sizes), np.repeat(0.5 / np.array(sizes), sizes)
    weights, ridge = np.zeros(inputs.shape[1]), RIDGE + 1 / len(features)
    for _ in range(12):
        chances = (1 + np.tanh(inputs @ weights / 2)) / 2
        gradient = inputs.T @ (shares * (chances - labels)) + ridge * weights
        curvature = (inputs.T * (shares * chances * (1 - chances))) @ inputs
        weights -= np.linalg.solve(curvature + ridge * np.eye(len(weights)), gradient)
    slopes = weights[:-1] / spread
    return Detector(slopes, float(weights[-1] - slopes @ mean))


def _threshold(corpus: Floats, spoilt: Floats) -> float:
    """The log-odds below which a pair is more likely noise than not, given how common noise is."""
    share = min(float(np.mean(corpus <= np.quantile(spoilt, PLAINEST))) / PLAINEST, 0.5)
    return math.log(share / (1 - share)) - LENIENCE if share else -math.inf


def learn_detector(corpus: Floats, spoilt: Floats) -> Detector:
    """From the features of a corpus's pairs, some of which may be noise, and of spoilt ones."""
    if not len(corpus):
        return Detector(np.zeros(corpus.shape[1]), 0.0)
    sound = corpus
    for _ in range(ROUNDS):
        detector = _regression(sound, spoilt)
        scores, spoilt_scores = detector.log_odds(corpus), detector.log_odds(spoilt)
        if len(corpus) < LEAST_PAIRS or np.median(scores) <= np.quantile(spoilt_scores, 0.9):
            break
        detector = detector._replace(can_tell=True, threshold=_threshold(scores, spoilt_scores))
        sound = corpus[scores > detector.threshold + DOUBTFUL]
    return detector
