"""A model's word pairs as a table."""

from collections.abc import Iterator

import numpy as np

from mtsteps.align.words.aligner import View
from mtsteps.index import split_keys

HEADER = "source\ttarget\tp(target|source)\tp(source|target)"
LEAST_LISTED = 0.01  # in both directions
WHOLE_UP_TO = 2000  # word pairs: a table to learn from


def lexicon_rows(view: View) -> Iterator[str]:
    """Each source word's likeliest first."""
    (source_words, target_words), (word_pairs, translation, *_) = view
    least = LEAST_LISTED if len(translation) > WHOLE_UP_TO else 0
    listed = np.flatnonzero(np.minimum(translation[:, 0], translation[:, 1]) >= least)
    sources, targets = split_keys(word_pairs.keys[listed])
    for i in np.lexsort((-translation[listed, 0], sources)):
        if sources[i] or targets[i]:
            forward, reverse = translation[listed[i]]
            source, target = source_words[sources[i]], target_words[targets[i]]
            yield f"{source}\t{target}\t{forward:.4f}\t{reverse:.4f}"
