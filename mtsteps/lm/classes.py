"""Word classes, by the exchange algorithm (Kneser and Ney 1993; Martin et al. 1998)."""

import math
from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Floats, Ints, Ragged, offsets_of
from mtsteps.index import number, pair_keys, split_keys
from mtsteps.kernels import inlined, kernel, u64
from mtsteps.lm.kneser_ney import with_sentence_ends
from mtsteps.text.vocabulary import RESERVED

ROUNDS = 6
MOST_TOKENS = 10_000_000  # beyond these, words are classed by a sample of their bigrams
TABULATED = 2**16


class Bigrams(NamedTuple):
    """By [2 * word + side]: the words seen after it (side 0) or before it, and how often."""

    neighbours: Ragged
    counts: Ints


class Clustering(NamedTuple):
    classes: Ints  # by word
    pairs: Ints  # [side, class of a neighbour on that side, class]: bigram counts
    sizes: Ints  # tokens in each class
    around: Ints  # [side, class]: the neighbours of the word being moved
    gains: Floats
    n_log_n: Floats


@inlined
def _n_log_n(table: Floats, n: int) -> float:
    return table[u64(n)] if n < TABULATED else n * math.log(n)


@inlined
def _add(clustering: Clustering, class_: int, sign: int, repeats: int, count: int) -> None:
    """Put the word in a class, or take it out. `repeats` are its bigrams with itself."""
    _, pairs, sizes, around, _, _ = clustering
    sizes[class_] += sign * count
    for side in range(2):
        pairs[side, class_, class_] += sign * repeats
        for other in range(len(sizes)):
            pairs[side, other, class_] += sign * around[side, other]
            pairs[1 - side, class_, other] += sign * around[side, other]


@inlined
def _best_class(clustering: Clustering, repeats: int, count: int) -> int:
    """Where the word adds most to the likelihood of the class bigram model."""
    _, pairs, sizes, around, gains, table = clustering
    for c in range(len(sizes)):
        within, after, before = pairs[0, c, c], around[0, c], around[1, c]
        gains[c] = 2 * (_n_log_n(table, sizes[c]) - _n_log_n(table, sizes[c] + count))
        gains[c] += _n_log_n(table, within + after + before + repeats) + _n_log_n(table, within)
        gains[c] -= _n_log_n(table, within + after) + _n_log_n(table, within + before)
    for side in range(2):
        for other in range(len(sizes)):
            for c in range(len(sizes) if around[side, other] else 0):
                old = pairs[side, other, c]
                gains[c] += _n_log_n(table, old + around[side, other]) - _n_log_n(table, old)
    best = len(RESERVED)
    for c in range(best, len(sizes)):
        best = c if gains[c] > gains[best] + 1e-6 else best
    return best


@kernel
def _exchange(bigrams: Bigrams, words: Ints, clustering: Clustering) -> None:
    (neighbours, offsets), around = bigrams.neighbours, clustering.around
    for k in range(len(words)):
        word, repeats, count = words[k], 0, 0
        for side in range(2):
            for c in range(around.shape[1]):
                around[side, c] = 0
            for i in range(offsets[2 * word + side], offsets[2 * word + side + 1]):
                count += side * bigrams.counts[i]
                if neighbours[i] == word:
                    repeats = bigrams.counts[i]
                else:
                    around[side, clustering.classes[neighbours[i]]] += bigrams.counts[i]
        for sign in (-1, 1):
            if sign > 0:
                clustering.classes[word] = _best_class(clustering, repeats, count)
            _add(clustering, clustering.classes[word], sign, repeats, count)


def induce_classes(corpus: Ragged, vocabulary_size: int, count: int) -> Ints:
    """Each word's class. The reserved words keep their ids; the `count` classes come after."""
    text = with_sentence_ends(
        corpus.take(np.arange(0, corpus.size, len(corpus.values) // MOST_TOKENS + 1))
    )
    ids, index = number(pair_keys(text[:-1], text[1:]))
    (left, right), counts = split_keys(index.keys), np.bincount(ids)
    rows = np.concatenate([2 * left, 2 * right + 1])
    order = np.argsort(rows, stable=True)
    offsets = offsets_of(np.bincount(rows, minlength=2 * vocabulary_size))
    bigrams = Bigrams(Ragged(np.append(right, left)[order], offsets), np.tile(counts, 2)[order])

    frequency = np.bincount(text[1:], minlength=vocabulary_size)
    first, size = len(RESERVED), len(RESERVED) + count
    words = first + np.argsort(-frequency[first:], stable=True)
    classes = np.arange(vocabulary_size, dtype=np.int32)
    classes[words] = first + np.minimum(np.arange(len(words)), count - 1)
    pairs = np.bincount(classes[right] * size + classes[left], counts, size**2).reshape(size, size)
    n = np.arange(TABULATED, dtype=np.float64)
    clustering = Clustering(
        classes,
        np.stack([pairs, pairs.T]).astype(np.int64, order="C"),
        pairs.sum(1).astype(np.int64),
        np.empty((2, size), np.int64),
        np.empty(size),
        n * np.log(np.maximum(n, 1)),
    )
    for _ in range(ROUNDS):
        _exchange(bigrams, words[frequency[words] > 0], clustering)
    return classes
