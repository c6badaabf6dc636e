"""A translation memory: the nearest sentence by fuzzy match, and the repair of its translation."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Ints, Ragged, offsets_of
from mtsteps.corpus.bitext import Aligned, Bitext
from mtsteps.index import pair_keys, split_keys
from mtsteps.kernels import inlined, kernel


class Memory(NamedTuple):
    bitext: Bitext
    links: Ragged
    postings: Ragged  # by source word: the sentences that have it


class Piece(NamedTuple):
    """Of a repaired translation: a word kept from the example, or else a stretch of the input."""

    kept: int | None
    start: int = 0
    end: int = 0


def index_memory(corpus: Aligned) -> Memory:
    """Pairs without links, which could not be repaired, are never found."""
    bitext, links, (known, _), _ = corpus
    sentences = np.repeat(np.arange(bitext.size, dtype=np.int32), bitext.source.lengths)
    keys = pair_keys(bitext.source.values, sentences)[links.lengths[sentences] > 0]
    keys.sort()
    words, holders = split_keys(keys[np.diff(keys, prepend=-1) > 0])
    offsets = offsets_of(np.bincount(words, minlength=len(known)))
    return Memory(bitext, links, Ragged(holders.astype(np.int32), offsets))


@inlined
def _edit_distance(one: Ints, other: Ints, row: Ints) -> int:
    for j in range(len(one) + 1):
        row[j] = j
    for i in range(len(other)):
        diagonal, row[0] = row[0], i + 1
        for j in range(len(one)):
            best = min(diagonal + (one[j] != other[i]), min(row[j], row[j + 1]) + 1)
            diagonal, row[j + 1] = row[j + 1], best
    return row[len(one)]


@kernel
def _nearest(
    memory: Memory, words: Ints, rarest: Ints, ranks: Ints, row: Ints
) -> tuple[int, float]:
    """Try the sentences that have the rarest word, then the next, while any could still win.

    `ranks` has each word's first place in `rarest`, from 1, or else 0.
    """
    (values, offsets), best, best_match = memory.bitext.source, -1, 0.0
    for k in range(len(rarest)):
        word, most_shared = rarest[k], len(words) - k
        if most_shared <= best_match * len(words):
            break
        stop = memory.postings.offsets[word + 1] if ranks[word] == k + 1 else 0
        for i in range(memory.postings.offsets[word], stop):
            sentence = memory.postings.values[i]
            other = values[offsets[sentence] : offsets[sentence + 1]]
            longer, shared, is_new = max(len(words), len(other)), 0, True
            for j in range(len(other) if min(most_shared, len(other)) > best_match * longer else 0):
                shared += ranks[other[j]] > 0
                is_new &= not 0 < ranks[other[j]] <= k
            if is_new and shared > best_match * longer:
                match = 1 - _edit_distance(words, other, row) / longer
                if match > best_match:
                    best, best_match = sentence, match
    return best, best_match


def nearest(memory: Memory, words: Ints) -> tuple[int, float]:
    """The sentence with the highest match, 1 - edit distance / the longer length; or -1 and 0."""
    frequency = memory.postings.offsets[words + 1] - memory.postings.offsets[words]
    rarest, ranks = words[np.lexsort((words, frequency))], np.zeros(memory.postings.size, np.int16)
    distinct, firsts = np.unique(rarest, return_index=True)
    ranks[distinct] = firsts + 1
    return _nearest(memory, words, rarest, ranks, np.empty(len(words) + 1, np.int64))


def repair(memory: Memory, example: int, words: Sequence[int]) -> list[Piece]:
    """The example's translation, with the input's own words where the two differ.

    Target words that are linked only to differing words go, and so do unlinked ones before them.
    """
    source, target = (side.row(example).tolist() for side in memory.bitext)
    partners: list[list[int]] = [[] for _ in source]
    for link in memory.links.row(example).tolist():
        partners[link >> 16].append(link & 0xFFFF)
    linked, kept, place = {j for found in partners for j in found}, set(), 0
    insertions: list[tuple[int, Piece]] = []
    for kind, i0, i1, start, end in SequenceMatcher(None, source, words, False).get_opcodes():
        places = [j for found in partners[i0:i1] for j in found]
        if kind == "equal":
            kept.update(places)
            place = max(places, default=place - 1) + 1
        elif start < end:
            insertions.append((min(places, default=place), Piece(None, start, end)))
    for left, right in pairwise([-1, *sorted(linked), len(target)]):
        is_last = right >= len(target) - 1  # such as a full stop, which the words do not belong to
        after = right in kept if right in linked else source[-1] == words[-1]
        if after and (left in kept or not is_last):
            kept.update(range(left + 1, right))
    pieces = [*insertions, *((j, Piece(target[j])) for j in kept)]
    return [piece for _, piece in sorted(pieces, key=lambda placed: placed[0])]
