"""Rules' probabilities in both directions, with Kneser-Ney smoothing (Foster et al. 2006).

A rule is discounted by how often it was seen, and then scaled by its corpora's weights.
"""

import numpy as np

from mtsteps.arrays import Floats, Ints
from mtsteps.index import IndexBuilder, find_all, number
from mtsteps.lm.kneser_ney import discounts
from mtsteps.smt.rules.counting import Counted
from mtsteps.smt.rules.occurrences import SOURCE, TARGET

ORIENTATION_PRIOR = 1.0  # in observations, shared out as among all rules


class Totals:
    """What scoring one shard needs to know of all of them."""

    def __init__(self) -> None:
        self._targets = IndexBuilder()
        self._sums = np.zeros((3, 0), np.float32)  # by target: see `_add_up`
        self._discounts: Floats | None = None
        self._orientations = np.ones(6)
        self.rules = 0

    def _add_up(self, sums: Floats, phrases: Ints, shard: Counted) -> None:
        """For each phrase: its count, its rules, and what is taken off their counts."""
        assert self._discounts is not None
        taken = self._discounts[np.minimum(shard.counts, 3)]
        values = shard.counts * shard.weights, np.ones(len(taken)), taken * shard.weights
        for row, value in zip(sums, values, strict=True):
            np.add.at(row, phrases, value.astype(np.float32))

    def add(self, shard: Counted) -> None:
        if self._discounts is None:  # a shard is a fair sample
            self._discounts = discounts(shard.counts)
        targets = self._targets.add(shard.examples["hash"][:, TARGET].copy())
        if (room := self._sums.shape[1]) < self._targets.size:
            self._sums = np.pad(self._sums, ((0, 0), (0, self._targets.size * 5 // 4 - room)))
        self._add_up(self._sums, targets, shard)
        self._orientations += shard.orientations.sum(0)
        self.rules += len(shard.counts)

    def probabilities(self, shard: Counted) -> tuple[Floats, Floats]:
        """log p(target | source) and log p(source | target)."""
        assert self._discounts is not None
        hashes = shard.examples["hash"]
        sources, index = number(hashes[:, SOURCE].copy())
        self._add_up(by_source := np.zeros((3, len(index.keys)), np.float32), sources, shard)
        source = by_source[:, sources]
        target = self._sums[:, find_all(self._targets.build(), hashes[:, TARGET].copy())]
        kept = (shard.counts - self._discounts[np.minimum(shard.counts, 3)]) * shard.weights

        def smoothed(given: Floats, generated: Floats) -> Floats:
            return np.log((kept + given[2] * generated[1] / self.rules) / given[0])

        return smoothed(source, target), smoothed(target, source)

    def reordering(self, shard: Counted) -> Floats:
        """The lexicalised reordering model (Koehn 2010, section 5.4.2)."""
        prior = self._orientations / self._orientations[:3].sum()
        total = shard.counts[:, None] + ORIENTATION_PRIOR
        return np.log((shard.orientations + ORIENTATION_PRIOR * prior) / total)
