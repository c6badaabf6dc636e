"""Tags for a network that never learnt any: taken out of the source, and put back by attention."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Floats
from mtsteps.text.characters import is_unspaced, squash
from mtsteps.text.subwords import SPACE, Subwords

LEAST_TAGGED = 300  # training pairs, for the network to be left to place tags


class Tag(NamedTuple):
    slot: str
    before: str  # the text before it, without tags
    opens: bool  # no word runs into it
    stands_alone: bool


def take_out(text: str, slots: str) -> tuple[str, list[Tag]]:
    tags, plain = [], ""
    for i, character in enumerate(text):
        if character in slots:
            opens = not plain[-1:].strip()
            tags.append(Tag(character, squash(plain), opens, opens and text[i + 1 : i + 2] == " "))
        else:
            plain += character
    return squash(plain), tags


def in_order(rows: int, columns: int) -> Floats:
    """Weights for a network without attention."""
    return np.eye(columns)[np.arange(rows) * columns // rows]


def put_back(
    tags: Sequence[Tag], target: Sequence[int], weights: Floats, subwords: Subwords
) -> str:
    """Each tag goes between words, where the least attention crosses it. They keep their order."""
    firsts = [subwords.pieces[id_][0] for id_ in target]
    is_break = [c == SPACE or not c.isalnum() or is_unspaced(c) for c in firsts[1:]]
    cuts, places = np.flatnonzero([True, *is_break, True]), [0]
    for before in subwords.encode([tag.before for tag in tags]):
        leaning = weights[:, : len(before)].sum(1) - weights[:, len(before) :].sum(1)
        cuts = cuts[cuts >= places[-1]]
        places.append(cuts[np.append(0, leaning.cumsum())[cuts].argmax()])
    text = subwords.decode(target)
    ends = [len(subwords.decode(target[:place])) for place in places[1:]]
    pieces, done = [], 0
    for tag, end in zip(tags, ends, strict=True):
        end = max(done, end + (tag.opens and text[end : end + 1] == " "))
        pieces += [text[done:end], f" {tag.slot} " if tag.stands_alone else tag.slot]
        done = end
    return "".join([*pieces, text[done:]])
