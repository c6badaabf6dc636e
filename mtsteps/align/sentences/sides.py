"""The sentences of many documents, laid end to end, as arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Floats, Ints, Ragged, offsets_of
from mtsteps.corpus.bitext import Bitext
from mtsteps.corpus.pairs import Pair
from mtsteps.index import IndexBuilder
from mtsteps.text.profile import ENDINGS, profile_of

# How a sentence ends: its last mark, whether the next has no capital, and whether a paragraph ends.
MARKS = len(ENDINGS) + 1
CLOSINGS = 4 * MARKS


class Sentences(NamedTuple):
    """One side of one document."""

    texts: list[str]
    ends_paragraph: list[bool]
    times: list[float]  # in subtitles, the second at which each ends; else empty


class Side(NamedTuple):
    starts: Ints  # where each document starts, and then where the last ends
    documents: Ints  # by sentence
    ends: Floats  # the characters before each sentence, and then all of them
    closings: Ints
    times: Floats  # NaN where there are none
    stems: Ragged  # ids from 1, shared by the two sides


class Sides(NamedTuple):
    source: Side
    target: Side

    @property
    def vocabulary_size(self) -> int:
        return int(max(side.stems.values.max(initial=0) for side in self)) + 1


def _stem_ids(stems: Ragged, ids: IndexBuilder) -> Ragged:
    return Ragged(ids.add(stems.values.astype(np.int64) >> 1) + 1, stems.offsets)


def _side(documents: Sequence[Sentences], ids: IndexBuilder) -> Side:
    sizes = np.array([len(document.texts) for document in documents])
    profile = profile_of([text for document in documents for text in document.texts])
    ends_paragraph = np.array(
        [end for document in documents for end in document.ends_paragraph], bool
    )
    goes_on = np.roll(profile.texts["starts_upper"] == 0, -1)
    times = [time for d in documents for time in d.times or [np.nan] * len(d.texts)]
    return Side(
        offsets_of(sizes),
        np.repeat(np.arange(len(sizes)), sizes),
        offsets_of(profile.texts["characters"]).astype(float),
        profile.texts["ending"] + MARKS * (goes_on + 2 * ends_paragraph),
        np.array(times, float),
        _stem_ids(profile.stems, ids),
    )


def lay_out(
    documents: Sequence[Sequence[Sentences]], known: Sequence[Pair]
) -> tuple[Sides, Bitext]:
    """The documents' two sides, and some known translations in the same stem ids."""
    ids = IndexBuilder()
    sides = Sides(*(_side([document[side] for document in documents], ids) for side in range(2)))
    stems = [_stem_ids(profile_of([pair[side] for pair in known]).stems, ids) for side in range(2)]
    return sides, Bitext(*stems)
