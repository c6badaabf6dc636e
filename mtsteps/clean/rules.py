"""The rules that need no lexicon. Each marks the pairs of a block that break it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Bools, Floats, Ints
from mtsteps.clean.features import Lengths, shared_numbers
from mtsteps.clean.repair import is_suspect, mend
from mtsteps.clean.settings import CleanSettings
from mtsteps.corpus.pairs import Pair
from mtsteps.languages import Languages
from mtsteps.text.identification import margins
from mtsteps.text.profile import Profiles

JUDGED_FROM = 4  # words; the language and script of less are anyone's guess
USUAL_SCRIPT = 0.2  # the share of a side's texts that have it
LANGUAGE_MARGIN = 4.0  # by which another language must lead, at least
HESITANT_SHARE = 0.03  # of a side's texts; so many double that margin


class Block(NamedTuple):
    pairs: Sequence[Pair]
    profiles: Profiles
    margins: Floats  # [side, pair]: how far the right language is ahead of the best other
    garbled: Bools  # whether a side had been decoded wrongly

    @classmethod
    def of(cls, given: Sequence[Pair], languages: Languages, repairing: bool) -> Block:
        pairs, garbled = list(given), np.zeros(len(given), bool)
        for i, (source, target, document) in enumerate(given if repairing else ()):
            if is_suspect(source) or is_suspect(target):
                (source, first), (target, second) = mend(source), mend(target)
                pairs[i], garbled[i] = Pair(source, target, document), first or second
        leads = [margins([pair[side] for pair in pairs], languages[side]) for side in range(2)]
        return cls(pairs, Profiles.of(pairs), np.stack(leads), garbled)

    def take(self, chosen: Ints) -> Block:
        pairs = [self.pairs[i] for i in chosen]
        return Block(
            pairs, self.profiles.take(chosen), self.margins[:, chosen], self.garbled[chosen]
        )

    @property
    def is_judged(self) -> Bools:
        return self.profiles.column("half_words") >= 2 * JUDGED_FROM


class Norms(NamedTuple):
    """What is usual in a corpus."""

    lengths: Lengths
    scripts: Ints  # a bit set for each side
    margins: Floats  # for each side, by how much another language must lead

    @classmethod
    def of(cls, sample: Block) -> Norms:
        profiles = sample.profiles.take(np.flatnonzero(~empty(sample) & ~untranslated(sample)))
        bits = 1 << np.arange(63)
        counts = [
            [np.count_nonzero(side & bit) for bit in bits] for side in profiles.column("scripts")
        ]
        is_usual = np.array(counts) >= USUAL_SCRIPT * np.max(counts, 1, keepdims=True)
        # Where the identifier often hesitates, over names or loan words, it has to be surer.
        hesitant = sample.is_judged & (sample.margins < 0) & (sample.margins > -LANGUAGE_MARGIN)
        share = hesitant.sum(1, keepdims=True) / (sample.is_judged.sum(1, keepdims=True) + 100)
        needed = LANGUAGE_MARGIN * np.minimum(1 + share / HESITANT_SHARE, 4)
        return cls(Lengths.usual(profiles), (is_usual * bits).sum(1, keepdims=True), needed)


def empty(block: Block) -> Bools:
    return (block.profiles.column("characters") == 0).any(0)


def untranslated(block: Block) -> Bools:
    return np.equal(*block.profiles.column("fingerprint")) & ~empty(block)


def wrong_script(block: Block, norms: Norms) -> Bools:
    scripts = block.profiles.column("scripts")
    return (block.is_judged & (scripts != 0) & (scripts & norms.scripts == 0)).any(0)


def wrong_language(block: Block, norms: Norms) -> Bools:
    return np.logical_or(*(block.is_judged & (block.margins < -norms.margins)))


def different_numbers(block: Block) -> Bools:
    """Both sides have a number of two digits or more, and they have no number in common."""
    sides = (side.numbers for side in block.profiles)
    source, target = (np.bincount(n.owners, n.values & 1, n.size) > 0 for n in sides)
    return source & target & (shared_numbers(block.profiles) == 0)


def plain_faults(block: Block, norms: Norms, settings: CleanSettings) -> dict[str, Bools]:
    lengths = norms.lengths.scaled(block.profiles)
    return {
        "empty": empty(block),
        "untranslated": untranslated(block),
        "too_long": (block.profiles.column("half_words") > 2 * settings.max_words).any(0),
        "wrong_script": wrong_script(block, norms),
        "wrong_language": wrong_language(block, norms),
        "length_ratio": (lengths.max(0) > settings.max_ratio * lengths.min(0)) & ~empty(block),
        "numbers": different_numbers(block),
    }
