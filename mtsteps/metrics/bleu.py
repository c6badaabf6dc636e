"""BLEU (Papineni et al. 2002).

Statistics are laid out as sacreBLEU's are: the hypothesis's length, the reference's, the matches
of each order, and the n-grams of each order.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mtsteps.arrays import Bools, Floats, Ints, Ragged
from mtsteps.metrics.matches import count_matches, index_references, ngram_counts

ORDER = 4
MISSING_LENGTH = 2**30


class BleuReferences:
    def __init__(self, references: Sequence[Ragged], present: Bools) -> None:
        """`present` is [line, reference]."""
        self._ngrams = index_references(references, ORDER)
        lengths = np.column_stack([reference.lengths for reference in references])
        self._lengths = np.sort(np.where(present, lengths, MISSING_LENGTH))

    def statistics(self, hypotheses: Ragged, lines: Ints) -> Ints:
        lengths, theirs = hypotheses.lengths[:, None], self._lengths[lines]
        closest = np.take_along_axis(theirs, np.abs(lengths - theirs).argmin(1)[:, None], 1)
        matches = count_matches(hypotheses, lines, self._ngrams, ORDER)
        totals = ngram_counts(hypotheses.lengths, ORDER)
        return np.hstack([lengths, closest, matches, totals], dtype=np.int32)


def precisions(statistics: Any) -> Floats:
    """Of each order, with sacreBLEU's default smoothing."""
    matches, totals = statistics[..., 2 : 2 + ORDER], statistics[..., 2 + ORDER :]
    smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, -1))
    return np.where((matches[..., :1] > 0) & (totals > 0), smoothed / np.maximum(totals, 1), 0)


def brevity_penalty(statistics: Any) -> Floats:
    length, reference_length = statistics[..., 0], statistics[..., 1]
    return np.exp(np.minimum(1 - reference_length / np.maximum(length, 1e-9), 0))


def bleu(statistics: Any) -> Floats:
    """The score of each row of summed statistics."""
    return 100 * brevity_penalty(statistics) * precisions(statistics).prod(-1) ** (1 / ORDER)
