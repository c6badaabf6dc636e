"""Clipped n-gram matches between hypotheses and their references, over ids of words or letters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Ints, Ragged
from mtsteps.index import MISSING, Index, IndexBuilder, extend_hash, find
from mtsteps.kernels import kernel


class References(NamedTuple):
    ngrams: Index  # an n-gram's key starts from its line's number
    counts: Ints  # the most times that any one reference has each


def ngram_counts(lengths: Ints, order: int) -> Ints:
    """[line, order]"""
    return np.maximum(lengths[:, None] - np.arange(order), 0)


@kernel
def _hash_ngrams(text: Ragged, order: int, hashes: Ints) -> None:
    count = 0
    for line in range(len(text.offsets) - 1):
        stop = text.offsets[line + 1]
        for start in range(text.offsets[line], stop):
            key = extend_hash(0, line)
            for i in range(start, min(start + order, stop)):
                hashes[count] = key = extend_hash(key, text.values[i])
                count += 1


def index_references(references: Sequence[Ragged], order: int) -> References:
    """Each reference has a row for every line."""
    builder, ids = IndexBuilder(), []
    for reference in references:
        hashes = np.empty(ngram_counts(reference.lengths, order).sum(), np.int64)
        _hash_ngrams(reference, order, hashes)
        ids.append(builder.add(hashes))
    index = builder.build()
    counts = [np.bincount(own, minlength=len(index.keys)) for own in ids]
    return References(index, np.max(counts, 0))


@kernel
def _count_matches(
    hypotheses: Ragged, lines: Ints, references: References, used: Ints, matches: Ints
) -> None:
    """`used` has, for each n-gram, the last row that matched it, and how often."""
    for row in range(len(matches)):
        stop = hypotheses.offsets[row + 1]
        for start in range(hypotheses.offsets[row], stop):
            key = extend_hash(0, lines[row])
            for order in range(min(matches.shape[1], stop - start)):
                key = extend_hash(key, hypotheses.values[start + order])
                ngram = find(references.ngrams, key)
                if ngram == MISSING:
                    break
                used[ngram, 1] = used[ngram, 1] + 1 if used[ngram, 0] == row else 1
                used[ngram, 0] = row
                matches[row, order] += used[ngram, 1] <= references.counts[ngram]


def count_matches(hypotheses: Ragged, lines: Ints, references: References, order: int) -> Ints:
    """[hypothesis, order]. `lines` says which line each hypothesis translates."""
    matches = np.zeros((hypotheses.size, order), np.int64)
    used = np.zeros((len(references.counts), 2), np.int32)
    _count_matches(hypotheses, lines, references, used, matches)
    return matches
