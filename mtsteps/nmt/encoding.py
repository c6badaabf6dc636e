"""Pairs as subword ids."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from mtsteps.arrays import RaggedBuilder
from mtsteps.corpus.bitext import Bitext
from mtsteps.corpus.pairs import Pair
from mtsteps.text.names import Names, shared_word
from mtsteps.text.protect import mask_pair
from mtsteps.text.subwords import Subwords

LONGEST = 256  # subwords in a training sentence
PAIRS_AT_ONCE = 10_000
LESSONS = 0.02  # as a share of the pairs: those that are to have a slot, at least


def masked_pairs(
    pairs: Iterable[Pair], names: Names, teach: bool = False
) -> Iterator[tuple[str, str]]:
    """To `teach` slots where they are rare, a pair comes again with one for a shared word."""
    owed = 0.0
    for source, target, _ in pairs:
        masked = mask_pair(source, target, names.protector())
        yield masked
        owed += LESSONS - (masked[0] != source)
        if teach and owed >= 1 and masked[0] == source and (word := shared_word(source, target)):
            yield mask_pair(source, target, names.protector(word))
            owed -= 1


def encode_pairs(
    masked: Iterator[tuple[str, str]], subwords: Subwords, threads: int, tags: Sequence[int] = ()
) -> tuple[Bitext, int]:
    """The pairs that can be trained on, and the number of those that cannot."""
    sources, targets, skipped = RaggedBuilder(), RaggedBuilder(), 0
    while block := list(islice(masked, PAIRS_AT_ONCE)):
        sides = (subwords.encode(side, threads) for side in zip(*block, strict=True))
        for source, target in zip(*sides, strict=True):
            if 0 < len(source) <= LONGEST and 0 < len(target) <= LONGEST:
                sources.add([*tags, *source])
                targets.add(target)
            else:
                skipped += 1
    return Bitext(sources.build(), targets.build()), skipped
