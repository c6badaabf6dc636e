"""Random changes to a training batch, which leave its pairs translations of each other."""

import numpy as np

from mtsteps.arrays import Ints, Ragged, offsets_of
from mtsteps.corpus.bitext import Bitext
from mtsteps.text.subwords import FIRST_SLOT, SLOTS

RENUMBERED = 0.3  # of the pairs: few corpora have enough spans to teach the later slots


def split_subwords(side: Ragged, halves: Ints, rate: float, random: np.random.Generator) -> Ragged:
    """Undo each subword's last merge with this chance, twice over (after Provilkov et al. 2020).

    `halves` has the two parts of each subword, or -1.
    """
    for _ in range(2):
        is_split = (halves[side.values, 0] >= 0) & (random.random(len(side.values)) < rate)
        places, values = offsets_of(1 + is_split), np.repeat(side.values, 1 + is_split)
        values[places[:-1][is_split, None] + np.arange(2)] = halves[side.values[is_split]]
        side = Ragged(values, places[side.offsets])
    return side


def vary(pairs: Bitext, halves: Ints, rate: float, random: np.random.Generator) -> Bitext:
    shifts = random.integers(len(SLOTS), size=pairs.size) * (random.random(pairs.size) < RENUMBERED)

    def varied(side: Ragged) -> Ragged:
        slots = side.values - FIRST_SLOT
        shifted = FIRST_SLOT + (slots + np.repeat(shifts, side.lengths)) % len(SLOTS)
        is_slot = (slots >= 0) & (slots < len(SLOTS))
        side = side._replace(values=np.where(is_slot, shifted, side.values))
        return split_subwords(side, halves, rate, random) if rate else side

    return Bitext(*map(varied, pairs))
