"""chrF (Popović 2015), with sacreBLEU's defaults.

Statistics have, for each order: the hypothesis's n-grams, the reference's, and the matches.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mtsteps.arrays import Bools, Floats, Ints, Ragged, offsets_of
from mtsteps.metrics.matches import count_matches, index_references, ngram_counts

ORDER, BETA = 6, 2


def characters(lines: Sequence[str]) -> Ragged:
    """Less the white space."""
    joined = ["".join(line.split()) for line in lines]
    values = np.frombuffer(bytearray("".join(joined), "utf-32-le", "surrogatepass"), "<i4")
    return Ragged(values, offsets_of(np.array([len(line) for line in joined], np.int64)))


class ChrfReferences:
    def __init__(self, references: Sequence[Ragged], present: Bools) -> None:
        self._ngrams = [index_references([reference], ORDER) for reference in references]
        self._totals = [ngram_counts(reference.lengths, ORDER) for reference in references]
        self._present = present

    def statistics(self, hypotheses: Ragged, lines: Ints) -> Ints:
        """Each line's, against the reference that scores it highest."""
        own, against = ngram_counts(hypotheses.lengths, ORDER), []
        for ngrams, totals in zip(self._ngrams, self._totals, strict=True):
            matches, theirs = count_matches(hypotheses, lines, ngrams, ORDER), totals[lines]
            against.append(np.dstack([own * (theirs > 0), theirs, matches]).reshape(len(own), -1))
        each = np.stack(against, 1)
        return each[np.arange(len(own)), np.where(self._present[lines], chrf(each), -1).argmax(1)]


def chrf(statistics: Any) -> Floats:
    """The score of each row of summed statistics. Orders that a side lacks are left out."""
    own, theirs, matches = (statistics[..., column::3] for column in range(3))
    orders = np.maximum(((own > 0) & (theirs > 0)).sum(-1), 1)
    precision, recall = ((matches / np.maximum(n, 1)).sum(-1) / orders for n in (own, theirs))
    balance = np.maximum(BETA**2 * precision + recall, 1e-300)
    return 100 * ((1 + BETA**2) * precision * recall / balance)
