"""A reranker's weights: those that pick the best BLEU from its lists on dev."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Floats, best_of_each
from mtsteps.corpus.pairs import TestSet
from mtsteps.errors import UserError
from mtsteps.metrics.bleu import bleu
from mtsteps.metrics.scoring import list_statistics
from mtsteps.smt.features import Weights
from mtsteps.smt.tuning import mert, mira
from mtsteps.smt.tuning.pool import Pool, concatenate_pools
from mtsteps.systems.lines import LONGEST
from mtsteps.systems.rerank import JUDGEMENT, SCORE, SENTENCES_AT_ONCE, System

MOST_LINES = 2000
ROUNDS = 3  # of MIRA


class Tuned(NamedTuple):
    weights: Weights
    bleu_before: float  # of the first system's own choices
    bleu_after: float


def _bleu(pool: Pool, scores: Floats) -> float:
    lines = np.repeat(np.arange(len(pool.offsets) - 1), np.diff(pool.offsets))
    return round(float(bleu(pool.statistics[best_of_each(lines, scores)].sum(0))), 2)


def _pool(system: System, lines: Sequence[tuple[str, list[str]]]) -> tuple[Pool, list[str]]:
    texts, offsets, features = system.candidates([source for source, _ in lines])
    references = [references for _, references in lines]
    statistics = list_statistics(texts, offsets, references, system.languages.target)
    return Pool(np.stack(list(features.values()), 1, dtype=np.float32), statistics, offsets), list(
        features
    )


def fit(pool: Pool, names: list[str], seed: int) -> Floats:
    """From an even mixture of the systems."""
    weights = np.array([0.3 * name.endswith((SCORE, JUDGEMENT)) for name in names])
    random = np.random.default_rng(seed)
    for _ in range(ROUNDS):
        weights = mert.fit_one(pool, mira.optimise(pool, weights, random), names.index("words"))
    return weights


def tune(system: System, dev: TestSet, seed: int) -> Tuned:
    lines = [(s, refs) for s, refs in dev.lines() if refs and 0 < len(s.strip()) <= LONGEST]
    if not (lines := lines[:: len(lines) // MOST_LINES + 1]):
        raise UserError(f"The dev set has no line of at most {LONGEST} characters to tune on.")
    starts = range(0, len(lines), SENTENCES_AT_ONCE)
    pools, (names, *_) = zip(
        *(_pool(system, lines[i : i + SENTENCES_AT_ONCE]) for i in starts), strict=True
    )
    weights = fit(pool := concatenate_pools(pools), names, seed)
    before, after = _bleu(pool, np.zeros(len(pool.features))), _bleu(pool, pool.features @ weights)
    return Tuned(dict(zip(names, weights.tolist(), strict=True)), before, after)
