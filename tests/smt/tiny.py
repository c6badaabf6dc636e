"""Corpora of a few words, small enough to search exhaustively."""

from mtsteps.arrays import ragged
from mtsteps.corpus.bitext import Aligned, Bitext
from mtsteps.text.vocabulary import RESERVED

WORDS = [*RESERVED, *"abcd"]


def pack(links):
    return [i << 16 | j for i, j in sorted(links)]


def random_corpus(rng, size, length=3, unlinked=0.0):
    sides = [[rng.choices(range(3, 7), k=length) for _ in range(size)] for _ in range(2)]
    orders = (enumerate(rng.sample(range(length), length)) for _ in range(size))
    links = [pack(link for link in order if rng.random() >= unlinked) for order in orders]
    return Aligned(Bitext(*map(ragged, sides)), ragged(links), [WORDS, WORDS])


def rules_of(table):
    """Each rule's source, target and row."""
    rules = table.rules
    return [
        (tuple(rules.sources.row(i).tolist()), tuple(rules.targets.row(row).tolist()), row)
        for i in range(rules.sources.size)
        for row in range(rules.offsets[i], rules.offsets[i + 1])
    ]
