"""A back-off n-gram model as a list: what is estimated, and what an ARPA file holds."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Floats, Ints

EMPTY = 0  # the id of the n-gram of no words. The unigram of word w has the id w + 1.


class Ngrams(NamedTuple):
    """Ordered by length, then by context. Every n-gram's context and suffix are there too."""

    context: Ints  # the n-gram without its last word
    word: Ints  # its last word
    suffix: Ints  # the n-gram without its first word
    score: Floats  # log p(word | context), a natural logarithm
    backoff: Floats  # its own log-weight, as a context
    starts: Ints  # the n-grams of n words have the ids from [n - 1] up to [n]

    @classmethod
    def blank(cls, room: int, order: int) -> Ngrams:
        context, word, suffix = (np.zeros(room, np.int32) for _ in range(3))
        score, backoff = (np.zeros(room, np.float32) for _ in range(2))
        return cls(context, word, suffix, score, backoff, np.ones(order + 1, np.int64))

    def trimmed(self) -> Ngrams:
        context, word, suffix, score, backoff, starts = self
        used = slice(starts[-1])
        return Ngrams(context[used], word[used], suffix[used], score[used], backoff[used], starts)

    @property
    def orders(self) -> list[slice]:
        return [slice(*bounds) for bounds in pairwise(self.starts.tolist())]
