"""What tells a translation from a pair that is none."""

from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Floats, Ints, Ragged
from mtsteps.clean.lexicon import EVIDENCE, LONE_NAMES, TAIL, TRUST
from mtsteps.kernels import kernel
from mtsteps.text.profile import Profiles, length_scales

SLACK = 8  # characters added to both lengths, since short texts vary the most


class Lengths(NamedTuple):
    """How the sides' lengths usually compare in a corpus."""

    ratio: float  # target characters to a source character
    stem_ratio: float  # source stems to a target stem

    @classmethod
    def usual(cls, profiles: Profiles) -> Lengths:
        source, target = profiles.column("characters")
        if not len(source):
            return cls(1.0, 1.0)
        stems = (profiles.source.stems.lengths + 1) / (profiles.target.stems.lengths + 1)
        return cls(float(np.median(target / source)), float(np.median(stems)))

    def scaled(self, profiles: Profiles) -> Floats:
        """[side, pair], in characters of the wordier language."""
        return profiles.column("characters") * length_scales(self.ratio)[:, None] + SLACK


@kernel
def _count_shared(source: Ragged, target: Ragged, shared: Ints) -> None:
    for pair in range(len(shared)):
        for i in range(source.offsets[pair], source.offsets[pair + 1]):
            for j in range(target.offsets[pair], target.offsets[pair + 1]):
                if source.values[i] >> 1 == target.values[j] >> 1:
                    shared[pair] += 1
                    break


def shared_numbers(profiles: Profiles) -> Ints:
    shared = np.zeros(profiles.source.numbers.size, np.int64)
    _count_shared(profiles.source.numbers, profiles.target.numbers, shared)
    return shared


def lone_number_share(profiles: Profiles) -> Floats:
    """How many of the numbers are on one side only."""
    most = np.maximum(profiles.source.numbers.lengths, profiles.target.numbers.lengths)
    return (most - shared_numbers(profiles)) / (most + 0.5)


def lone_names(lexical: Floats) -> Floats:
    """Whether both sides have capitalised words that the other neither has nor translates."""
    return np.log1p(lexical[:, :, LONE_NAMES].min(1))


def features(profiles: Profiles, lexical: Floats, lengths: Lengths) -> Floats:
    """[pair, feature]. The sides are taken as the shorter and the longer."""
    scaled = lengths.scaled(profiles)
    pairs = np.arange(scaled.shape[1])
    short, long = np.argsort(scaled, 0, kind="stable")
    skew = np.log(scaled[long, pairs] / scaled[short, pairs])
    surprise = skew * np.sqrt(scaled.mean(0) / 100)
    stems = np.stack([side.stems.lengths for side in profiles], 1) + 1
    evidence = lexical[:, :, EVIDENCE] / np.sqrt(stems)
    ending, symbols = profiles.column("ending"), profiles.column("symbols")
    return np.stack(
        [
            evidence[pairs, short],
            evidence[pairs, long],
            np.minimum(evidence.mean(1), 0),
            (lexical[:, :, EVIDENCE] / stems).mean(1),
            (lexical[:, :, TAIL] / np.sqrt(stems))[pairs, long],
            (lexical[:, :, TRUST] / stems).mean(1),
            np.log(stems.mean(1)),
            np.minimum(skew, 0.7),
            np.minimum(surprise, 0.8),
            np.minimum(np.abs(np.log(stems[:, 0] / stems[:, 1]) - np.log(lengths.stem_ratio)), 0.8),
            ending[0] != ending[1],
            np.isin(ending[short, pairs], (0, 5)) & (ending[long, pairs] != ending[short, pairs]),
            np.log1p(np.bitwise_count(symbols[0] ^ symbols[1])),
            np.log1p(shared_numbers(profiles)),
            lone_number_share(profiles),
            np.not_equal(*profiles.column("starts_upper")),
            lone_names(lexical),
        ],
        1,
    )
