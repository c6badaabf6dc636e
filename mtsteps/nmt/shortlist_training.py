"""Learning a shortlist from a corpus, with IBM Model 1."""

import numpy as np

from mtsteps.align.words.expectation import FORWARD, IBM1, grid_sizes
from mtsteps.align.words.training import Cells, train
from mtsteps.arrays import Ragged, best_of_each, offsets_of
from mtsteps.corpus.bitext import Bitext
from mtsteps.index import split_keys
from mtsteps.nmt.shortlist import Shortlist
from mtsteps.text.subwords import END

SIZES = [(100, 20), (150, 40), (300, 80), (600, 160)]  # common subwords, and translations of each
MIN_COVERAGE = 0.995  # of the subwords that the network gets right on dev
MAX_VOCABULARY_FRACTION = 0.3  # of the vocabulary; a longer list saves no time
MAX_CELLS = 30_000_000  # of the pairs that translations are learnt from


def learn_shortlist(bitext: Bitext, vocabulary_size: int, dev_pairs: Bitext) -> Shortlist:
    """Return the smallest shortlist that covers the targets of `dev_pairs`, or an empty one."""
    sample = bitext.take(np.arange(0, bitext.size, grid_sizes(bitext).sum() // MAX_CELLS + 1))
    model = train(Cells(sample), [vocabulary_size] * 2, [IBM1] * 2, agreement=False)
    sources, targets = split_keys(model.word_pairs.keys)
    counts = np.bincount(sample.target.values, minlength=vocabulary_size)
    by_frequency = np.argsort(-counts, stable=True)
    expected_keys = dev_pairs.target.owners * vocabulary_size + dev_pairs.target.values
    for common, translation_count in SIZES if len(expected_keys) else ():
        rare = np.flatnonzero(~np.isin(targets, by_frequency[:common]) & (targets > END))
        selected = rare[
            best_of_each(sources[rare], model.translation[rare, FORWARD], translation_count)
        ]
        offsets = offsets_of(np.bincount(sources[selected], minlength=vocabulary_size))
        shortlist = Shortlist(
            by_frequency[:common], Ragged(targets[selected].astype(np.int32), offsets)
        )
        lists = shortlist.of(dev_pairs.source)
        listed_keys = lists.owners * vocabulary_size + lists.values
        if (
            lists.lengths.mean() < MAX_VOCABULARY_FRACTION * vocabulary_size
            and np.isin(expected_keys, listed_keys).mean() >= MIN_COVERAGE
        ):
            return shortlist
    return Shortlist(by_frequency[:0], Ragged(by_frequency[:0], np.zeros(1, np.int64)))
