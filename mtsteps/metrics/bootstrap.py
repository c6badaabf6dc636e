"""Confidence intervals and paired significance, by resampling lines (Koehn 2004)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Floats
from mtsteps.metrics.statistics import scores

SAMPLES, SAMPLES_AT_ONCE = 1000, 50
SEED = 12345  # the same samples for every system, which pairs them


class Estimate(NamedTuple):
    score: float
    samples: Floats
    lines: int
    runs: int = 1

    @property
    def interval(self) -> tuple[float, float]:
        """The range that holds 95% of the resampled scores."""
        low, high = np.percentile(self.samples, [2.5, 97.5])
        return float(low), float(high)

    def minus(self, other: Estimate) -> Estimate:
        return self._replace(score=self.score - other.score, samples=self.samples - other.samples)

    def p_value(self, other: Estimate) -> float:
        """By sacreBLEU's test, which is in effect one-sided; for a group, by a two-sided one.

        Unlike there, a tie counts, so that identical outputs get 1. Nor is it ever below the chance
        that every line favours one side, which matters for a handful of lines.
        """
        found, gaps, *_ = self.minus(other)
        if self.runs == other.runs == 1:
            by_chance = np.abs(gaps) - np.abs(gaps).mean()
        else:
            by_chance = np.abs(gaps - found)
        share = (np.sum(by_chance >= abs(found) - 1e-9) + 1) / (len(gaps) + 1)
        return max(float(share), 0.5 ** (self.lines - 1))


def estimate(systems: Sequence[Floats]) -> list[dict[str, Estimate]]:
    """Each metric of each system, from its statistics on one set."""
    random, size, every = np.random.default_rng(SEED), len(systems[0]), np.hstack(systems)
    totals = [every.sum(0, keepdims=True)]
    for _ in range(SAMPLES // SAMPLES_AT_ONCE):
        draws = random.choice(size, (SAMPLES_AT_ONCE, size))
        totals.append(np.array([np.bincount(draw, minlength=size) for draw in draws]) @ every)
    return [
        {name: Estimate(float(found[0]), found[1:], size) for name, found in scores(own).items()}
        for own in np.hsplit(np.vstack(totals), len(systems))
    ]


def mean_of(runs: Sequence[Estimate], seed: int) -> Estimate:
    """Of runs that differ by chance. Its samples add the doubt that so few runs leave.

    That follows Student's t: resampling two or three runs would make it far too small.
    """
    if (count := len(runs)) == 1:
        return runs[0]
    own = np.array([run.score for run in runs])
    doubt = (
        np.random.default_rng(seed).standard_t(count - 1, SAMPLES) * own.std(ddof=1) / count**0.5
    )
    samples = np.maximum(np.mean([run.samples for run in runs], 0) + doubt, 0)
    return Estimate(float(own.mean()), samples, runs[0].lines, count)
