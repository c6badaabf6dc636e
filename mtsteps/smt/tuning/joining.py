"""Our tokens put together into those that BLEU will count.

`l'eau` is three tokens to the decoder and one to BLEU. Tuning on the three would reward
apostrophes, and misjudge how long a translation should be.
"""

import string
import zlib

import numpy as np

from mtsteps.arrays import Ragged
from mtsteps.smt.decoder import TargetWords
from mtsteps.text.characters import is_unspaced
from mtsteps.text.tokens import JOINER

SPLIT_OFF = frozenset(string.punctuation) - set("'-")  # by sacreBLEU's 13a


def _describe(token: str) -> tuple[int, bool, bool, bool]:
    """Its hash, whether it joins to the left, to the right, and whether it stays apart anyway."""
    text = token.strip(JOINER)
    is_apart = text in SPLIT_OFF or is_unspaced(text[0])
    return zlib.crc32(text.encode()) >> 1, token[0] == JOINER, token[-1] == JOINER, is_apart


def as_counted(text: Ragged, words: TargetWords) -> Ragged:
    """Each row as hashes of those tokens."""
    if not len(ids := text.values[: text.offsets[-1]]):
        return text
    present, table = np.flatnonzero(np.bincount(ids)), np.zeros((4, ids.max() + 1), np.int32)
    table[:, present] = np.array(list(map(_describe, words.spell(present.tolist())))).T
    joins_left, joins_right, is_apart = (flags.astype(bool)[ids] for flags in table[1:])
    is_start = np.ones(len(ids) + 1, bool)
    is_start[1:-1] = ~(joins_right[:-1] | joins_left[1:]) | is_apart[:-1] | is_apart[1:]
    is_start[text.offsets] = True
    starts = np.flatnonzero(is_start)
    hashes = np.add.reduceat(table[0][ids], starts[:-1], dtype=np.int32)
    return Ragged(hashes, np.searchsorted(starts, text.offsets))
