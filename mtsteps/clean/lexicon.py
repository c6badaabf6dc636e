"""How well the words of a pair explain each other, by a lexicon learnt from the corpus itself.

A pair's fold is chosen by its source text, so that its duplicates cannot vouch for it either.
"""

from typing import NamedTuple

import numpy as np

from mtsteps.align.words.lexicon import Lexicon, fold_count, learn_folds
from mtsteps.arrays import Floats, Ints, Ragged
from mtsteps.corpus.bitext import Bitext
from mtsteps.index import find_all, number
from mtsteps.kernels import kernel
from mtsteps.text.profile import Profiles

CELLS = 16_000_000  # the work of training, over all folds
DOUBT = 2.0
UNEXPLAINED = 0.3  # the share of a true translation's words that the lexicon does not account for
SAME_STEM = 0.3  # the chance that a stem is translated as itself
MOST_EVIDENCE = 3.0  # from one word

# Sums over a side's words: their log-odds, how well they are known, the log-odds of the last
# third, and the capitalised ones that nothing explains.
EVIDENCE, TRUST, TAIL, LONE_NAMES = MEASURES = range(4)


class Side(NamedTuple):
    words: Ints
    stems: Ints  # also of the words that the lexicon lacks
    offsets: Ints


@kernel
def _weigh(
    lexicon: Lexicon, this: Side, other: Side, pair: int, chances: Floats, sums: Floats
) -> None:
    """Add up each word's log-odds of being there as a translation, and not by chance."""
    start, stop = this.offsets[pair], this.offsets[pair + 1]
    others = other.stems[other.offsets[pair] : other.offsets[pair + 1]]
    translations, doubt = lexicon.translations, 0.0
    for i in range(start, stop):
        chances[this.words[i]] = 0
    for j in range(other.offsets[pair], other.offsets[pair + 1]):
        given = other.words[j]
        doubt += 1 - lexicon.trust_in_other[given]
        for k in range(translations.offsets[given], translations.offsets[given + 1]):
            chances[translations.values[k]] += lexicon.chances[k]
    for i in range(start, stop):
        word, is_copied = this.words[i], False
        for j in range(len(others)):
            is_copied |= others[j] >> 1 == this.stems[i] >> 1
        chance = max(chances[word], SAME_STEM * is_copied) / lexicon.frequency[word]
        odds = UNEXPLAINED + (1 - UNEXPLAINED) * (chance + doubt) / max(len(others), 1)
        evidence = min(np.log(odds), MOST_EVIDENCE) * (1 if is_copied else lexicon.trust[word])
        sums[EVIDENCE] += evidence
        sums[TRUST] += lexicon.trust[word]
        sums[TAIL] += evidence * (3 * (i + 1 - start) > 2 * (stop - start))
        sums[LONE_NAMES] += this.stems[i] & 1 and not is_copied and chances[word] < 0.1


@kernel
def _measure(
    lexicon: Lexicon, this: Side, other: Side, pairs: Ints, chances: Floats, sums: Floats
) -> None:
    for i in range(len(pairs)):
        _weigh(lexicon, this, other, pairs[i], chances, sums[pairs[i]])


class FoldedLexicon:
    def __init__(self, sample: Profiles, threads: int) -> None:
        stems = np.concatenate([side.stems.values >> 1 for side in sample]).astype(np.int64)
        self._stems = number(stems)[1]
        words = self._words(sample)
        self.fold_count, size = fold_count(words, CELLS), len(self._stems.keys) + 1
        self._lexicons = learn_folds(
            words, size, self.folds(sample), self.fold_count, CELLS, DOUBT, threads
        )

    def _words(self, profiles: Profiles) -> Bitext:
        """Ids from 1; 0 is for a stem that the sample does not have."""
        sides = []
        for stems, offsets in (side.stems for side in profiles):
            sides.append(Ragged(find_all(self._stems, stems.astype(np.int64) >> 1) + 1, offsets))
        return Bitext(*sides)

    def folds(self, profiles: Profiles) -> Ints:
        return (profiles.source.texts["fingerprint"] >> 8) % self.fold_count

    def measure(self, profiles: Profiles, folds: Ints) -> Floats:
        """[pair, side, measure]"""
        words = self._words(profiles)
        sides = [Side(w.values, *p.stems) for w, p in zip(words, profiles, strict=True)]
        sums = np.zeros((2, words.size, len(MEASURES)))
        chances = np.zeros(len(self._stems.keys) + 1)
        for fold, lexicons in enumerate(self._lexicons):
            pairs = np.flatnonzero(folds == fold)
            for side, lexicon in enumerate(lexicons):
                _measure(lexicon, sides[side], sides[1 - side], pairs, chances, sums[side])
        return sums.swapaxes(0, 1)
