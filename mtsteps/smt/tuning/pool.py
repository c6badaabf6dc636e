"""The translations of the dev set that tuning has seen so far."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Floats, Ints, offsets_of
from mtsteps.index import extend_hash, number
from mtsteps.kernels import kernel


class Pool(NamedTuple):
    """Sentence after sentence."""

    features: Floats  # [translation, feature]
    statistics: Ints  # [translation, BLEU's statistics]
    offsets: Ints


@kernel
def _hash_rows(rows: Ints, keys: Ints) -> None:
    for i in range(len(rows)):
        for k in range(rows.shape[1]):
            keys[i] = keys[i] * 1_099_511_628_211 + rows[i, k]
        keys[i] = extend_hash(keys[i], 0)


def concatenate_pools(pools: Sequence[Pool]) -> Pool:
    """The sentences of one after those of another."""
    features = np.concatenate([pool.features for pool in pools])
    statistics = np.concatenate([pool.statistics for pool in pools])
    sizes = np.concatenate([np.diff(pool.offsets) for pool in pools])
    return Pool(features, statistics, offsets_of(sizes))


def merge_pools(old: Pool, new: Pool) -> Pool:
    """Each sentence's translations in either, once."""
    features, statistics, offsets = concatenate_pools([old, new])
    sentences = np.repeat(np.arange(len(offsets) - 1) % (len(new.offsets) - 1), np.diff(offsets))
    _hash_rows(features.view(np.int32), keys := sentences.copy())
    distinct = np.flatnonzero(np.diff(np.maximum.accumulate(number(keys)[0]), prepend=-1))
    kept = distinct[np.argsort(sentences[distinct], stable=True)]
    sizes = np.bincount(sentences[kept])
    return Pool(features.take(kept, 0), statistics.take(kept, 0), offsets_of(sizes))
