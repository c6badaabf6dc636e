"""Scoring beads by their words: how much likelier each is as a translation than by chance."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtsteps.align.sentences.band import Band, band_of, transposed
from mtsteps.align.sentences.search import GAPS, LONGEST, SHAPES, Lattice, size_costs
from mtsteps.align.words.lexicon import Lexicon
from mtsteps.arrays import Floats, Ints, Ragged
from mtsteps.corpus.bitext import Bitext
from mtsteps.kernels import kernel

EXPLAINED = 0.7  # the share of a translation's well-known words that a lexicon accounts for
LEAST_ODDS, MOST_ODDS = 0.2, 60.0  # of one word
MOST_TOKENS = 100  # of a sentence, so that their odds do not overflow


class Evidence(NamedTuple):
    tokens: Bitext
    lexicons: Sequence[Sequence[Lexicon]]  # [fold][side]
    folds: Sequence[Ints]  # [side][sentence]
    weight: float


class Explained(NamedTuple):
    band: Band
    odds: Floats  # [cell (i, j), n - 1]: log-odds of sentence j - 1, given the n sentences before i


@kernel
def _spread(lexicon: Lexicon, given: Ragged, i: int, chances: Floats, sign: float) -> None:
    """Add sentence i's translations to its column of `chances`, or with sign 0 take them out."""
    translations, column = lexicon.translations, i % LONGEST
    for position in range(given.offsets[i], given.offsets[i + 1]):
        word = given.values[position]
        for k in range(translations.offsets[word], translations.offsets[word + 1]):
            translation = np.uint32(translations.values[k])
            chances[translation, column] = sign * (
                chances[translation, column] + lexicon.chances[k]
            )


@kernel
def _explain_row(
    lexicon: Lexicon,
    given: Ragged,
    words: Ragged,
    i: int,
    chances: Floats,
    work: Floats,
    result: Explained,
) -> None:
    shares, known, odds = work[0], work[1], work[2]
    count, trust = 0, 0.0
    for n in range(LONGEST):
        if i - n > 0:
            count += given.offsets[i - n] - given.offsets[i - n - 1]
            for position in range(given.offsets[i - n - 1], given.offsets[i - n]):
                trust += lexicon.trust_in_other[given.values[position]]
        shares[n], known[n] = EXPLAINED / max(count, 1), EXPLAINED * trust / max(count, 1)
    band = result.band
    for j in range(max(band.low[i], 1), band.high[i]):
        for n in range(LONGEST):
            odds[n] = 1
        for position in range(
            words.offsets[j - 1], min(words.offsets[j], words.offsets[j - 1] + MOST_TOKENS)
        ):
            word, chance = np.uint32(words.values[position]), 0.0
            rarity, expected = 1 / lexicon.frequency[word], lexicon.trust[word]
            for n in range(LONGEST):
                chance += chances[word, np.uint64(i - 1 - n + LONGEST) % np.uint64(LONGEST)]
                ratio = 1 - expected * known[n] + chance * rarity * shares[n]
                odds[n] *= min(max(ratio, LEAST_ODDS), MOST_ODDS)
        for n in range(LONGEST):
            result.odds[band.offsets[i] + j - band.low[i], n] = math.log(odds[n])


@kernel
def _explain(
    lexicon: Lexicon,
    given: Ragged,
    words: Ragged,
    rows: Ints,
    chances: Floats,
    work: Floats,
    result: Explained,
) -> None:
    """`chances` holds the translations of the last few sentences, a column for each."""
    first = stop = 0
    for row in range(len(rows) + 1):
        i = rows[row] if row < len(rows) else len(given.offsets) + LONGEST
        while first < min(stop, i - LONGEST):
            _spread(lexicon, given, first, chances, 0.0)
            first += 1
        if row < len(rows):
            first = max(first, i - LONGEST)
            for sentence in range(max(stop, first), i):
                _spread(lexicon, given, sentence, chances, 1.0)
            stop = i
            _explain_row(lexicon, given, words, i, chances, work, result)


def _explained(evidence: Evidence, side: int, band: Band) -> Explained:
    """One side's sentences, given the other's, which are the band's rows."""
    band = band_of(np.maximum(band.low - LONGEST + 1, 0), band.high)
    result = Explained(band, np.zeros((band.offsets[-1], LONGEST), np.float32))
    given, words = evidence.tokens[1 - side], evidence.tokens[side]
    for fold, lexicons in enumerate(evidence.lexicons):
        rows = np.flatnonzero(evidence.folds[1 - side] == fold) + 1
        chances = np.zeros((len(lexicons[side].trust), LONGEST), np.float32)
        _explain(lexicons[side], given, words, rows, chances, np.empty((3, LONGEST)), result)
    return result


@kernel
def _add(source: Explained, target: Explained, weight: float, lattice: Lattice) -> None:
    band = lattice.band
    for i in range(1, len(band.low)):
        for j in range(max(band.low[i], 1), band.high[i]):
            in_source = source.band.offsets[j] + i - source.band.low[j]
            in_target = target.band.offsets[i] + j - target.band.low[i]
            for shape in range(GAPS, len(SHAPES)):
                m, n, total = SHAPES[shape, 0], SHAPES[shape, 1], 0.0
                for back in range(min(m, i)):
                    total += source.odds[in_source - back, n - 1]
                for back in range(min(n, j)):
                    total += target.odds[in_target - back, m - 1]
                lattice.scores[band.offsets[i] + j - band.low[i], shape] += weight * total


def add_evidence(lattice: Lattice, evidence: Evidence) -> None:
    source = _explained(evidence, 0, transposed(lattice.band))
    target = _explained(evidence, 1, lattice.band)
    _add(source, target, evidence.weight, lattice)
    lattice.scores[:] -= size_costs(0, evidence.weight)
