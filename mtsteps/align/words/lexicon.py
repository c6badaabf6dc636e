"""Small, quick lexicons for judging whether two sentences are translations.

The training pairs are cut into folds, and each fold is judged by a lexicon learnt from the others.
So a pair cannot vouch for itself.
"""

from typing import NamedTuple

import numpy as np

from mtsteps.align.words.expectation import IBM1, grid_sizes
from mtsteps.align.words.training import Cells, train
from mtsteps.arrays import Floats, Ints, Ragged, offsets_of
from mtsteps.corpus.bitext import Bitext
from mtsteps.index import split_keys
from mtsteps.parallel import ordered_map

ITERATIONS = 3
MOST_FOLDS = 10
LEAST_PROBABILITY = 0.005


class Lexicon(NamedTuple):
    """One direction: how the words of the other side explain those of this side."""

    translations: Ragged  # of each word of the other side
    chances: Floats  # of each of those, less as that word is less trusted
    frequency: Floats  # by word of this side
    trust: Floats
    trust_in_other: Floats


def grouped(given: Ints, words: Ints, chances: Floats, size: int) -> tuple[Ragged, Floats]:
    """Word pairs and their chances, as each given word's translations."""
    order = np.argsort(given, kind="stable")
    offsets = offsets_of(np.bincount(given, minlength=size))
    return Ragged(words[order].astype(np.int32), offsets), chances[order].astype(np.float64)


def _learn(bitext: Bitext, size: int, doubt: float) -> list[Lexicon]:
    counts = [np.bincount(side.values, minlength=size) for side in bitext]
    trust = [count / (count + doubt) for count in counts]
    model = train(Cells(bitext), [size, size], [IBM1] * ITERATIONS)
    ids, lexicons = split_keys(model.word_pairs.keys), []
    for side, other in ((0, 1), (1, 0)):
        chances = model.translation[:, other] * trust[other][ids[other]]
        kept = np.flatnonzero((chances > LEAST_PROBABILITY) & (ids[0] * ids[1] > 0))
        translations = grouped(ids[other][kept], ids[side][kept], chances[kept], size)
        frequency = (counts[side] + 0.5) / (counts[side].sum() + 1)
        lexicons.append(Lexicon(*translations, frequency, trust[side], trust[other]))
    return lexicons


def fold_count(bitext: Bitext, budget: int) -> int:
    return int(np.clip(budget // max(int(grid_sizes(bitext).sum()), 1), 2, MOST_FOLDS))


def learn_folds(
    bitext: Bitext, size: int, folds: Ints, count: int, budget: int, doubt: float, threads: int
) -> list[list[Lexicon]]:
    """[fold][side], by Model 1 on at most `budget` cells in all.

    Word ids are from 1 to `size`. A word that was seen `doubt` times is half trusted.
    """
    cells = grid_sizes(bitext)

    def learn(fold: int) -> list[Lexicon]:
        others = np.random.default_rng(0).permutation(np.flatnonzero(folds != fold))
        return _learn(bitext.take(others[np.cumsum(cells[others]) <= budget / count]), size, doubt)

    return list(ordered_map(learn, range(count), threads))
