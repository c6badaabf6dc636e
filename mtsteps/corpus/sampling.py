"""A part of a corpus, for learning curves."""

import hashlib
from collections.abc import Iterable

import numpy as np

from mtsteps.arrays import Bools
from mtsteps.corpus.pairs import Pair
from mtsteps.progress import log


def _rank(pair: Pair) -> bytes:
    return hashlib.blake2b(f"{pair.source}\t{pair.target}".encode(), digest_size=8).digest()


def sample(corpora: Iterable[Iterable[Pair]], size: float) -> list[Bools]:
    """Which of each corpus's pairs are among so many of all, or below 1 that share.

    A larger sample holds a smaller one.
    """
    each = [np.fromiter(map(_rank, pairs), "S8") for pairs in corpora]
    ranks = np.concatenate(each)
    count = max(1, round(size * len(ranks))) if size < 1 else int(size)
    if count > len(ranks):
        log.warning(f"`train_size` is {count:,}, but there are only {len(ranks):,} pairs")
    is_chosen = np.zeros(len(ranks), bool)
    is_chosen[np.argsort(ranks, stable=True)[:count]] = True
    return np.split(is_chosen, np.cumsum(list(map(len, each)))[:-1])
