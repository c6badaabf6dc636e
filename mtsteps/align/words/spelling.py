"""Words by their spelling: prefixes, and cognates."""

from collections.abc import Sequence

import numpy as np
from anyascii import anyascii

from mtsteps.arrays import Floats, Ints, Ragged, offsets_of
from mtsteps.kernels import kernel
from mtsteps.text.characters import is_unspaced
from mtsteps.text.tokens import JOINER

LONGEST = 24  # letters compared


def plain(word: str) -> str:
    """In lower case and, where the script is an alphabet, in Latin letters without accents."""
    word = word.strip(JOINER).lower() or word
    if word.isascii() or not word[0].isalpha() or is_unspaced(word[0]):
        return word
    return anyascii(word).lower().replace("'", "") or word


def prefix(word: str, letters: int) -> str:
    """For 0, the word as it is. Numbers stay whole."""
    if not letters:
        return word
    word = plain(word)
    return word if word[0].isdigit() else word[:letters]


def spellings(words: Sequence[str]) -> Ragged:
    texts = [plain(word)[:LONGEST] for word in words]
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    return Ragged(
        np.frombuffer("".join(texts).encode("utf-32-le"), np.int32).copy(), offsets_of(lengths)
    )


@kernel
def _common_length(first: Ints, second: Ints) -> int:
    """Of the longest common subsequence, by the bit-vector method of Crochemore et al. 2001."""
    row = -1
    for i in range(len(first)):
        matches = 0
        for j in range(len(second)):
            matches |= (first[i] == second[j]) << j
        row = (row + (row & matches)) | (row & ~matches)
    length = 0
    for j in range(len(second)):
        length += 1 - (row >> j & 1)
    return length


@kernel
def _compare(source: Ragged, target: Ragged, sources: Ints, targets: Ints, ratios: Floats) -> None:
    for pair in range(len(ratios)):
        first = source.values[source.offsets[sources[pair]] : source.offsets[sources[pair] + 1]]
        second = target.values[target.offsets[targets[pair]] : target.offsets[targets[pair] + 1]]
        longer, shorter = max(len(first), len(second)), min(len(first), len(second))
        if 2 * shorter > longer:
            common = _common_length(first, second)
            is_number = first[0] <= ord("9")
            ratios[pair] = (
                common / longer if common == longer or (common > 2 and not is_number) else 0
            )


def likeness(source: Ragged, target: Ragged, sources: Ints, targets: Ints) -> Floats:
    """Melamed's longest common subsequence ratio of some pairs of `spellings`.

    It is 0 where it would mean little: for different numbers, and under three letters in common.
    """
    ratios = np.zeros(len(sources), np.float32)
    _compare(source, target, sources, targets, ratios)
    return ratios
