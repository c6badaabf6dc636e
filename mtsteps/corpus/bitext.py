"""A parallel corpus as integers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Floats, Ints, Ragged, concatenate


class Bitext(NamedTuple):
    source: Ragged
    target: Ragged

    @property
    def size(self) -> int:
        return self.source.size

    def take(self, pairs: Ints) -> "Bitext":
        return Bitext(self.source.take(pairs), self.target.take(pairs))


def joined(corpora: Sequence[Bitext]) -> Bitext:
    return Bitext(*map(concatenate, zip(*corpora, strict=True))) if corpora[1:] else corpora[0]


def pair_weights(weights: Sequence[float], sizes: Sequence[int]) -> Floats | None:
    """From each corpus's weight and number of pairs; none where they all count alike."""
    return np.repeat(np.array(weights, np.float32), sizes) if weights else None


class Aligned(NamedTuple):
    bitext: Bitext
    links: Ragged
    words: Sequence[Sequence[str]]  # each side's spellings, by id
    weights: Floats | None = None  # by pair

    def token_weights(self, side: int) -> Floats | None:
        return None if self.weights is None else np.repeat(self.weights, self.bitext[side].lengths)
