"""A pair's score for being a translation, and the two rules that follow from it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mtsteps.arrays import Bools, Floats, Ints
from mtsteps.clean.features import Lengths, features, lone_names, lone_number_share
from mtsteps.clean.lexicon import FoldedLexicon
from mtsteps.clean.noise import LEAST_PAIRS, cut_short, learn_detector, mismatched
from mtsteps.clean.rules import Block
from mtsteps.corpus.pairs import Pair
from mtsteps.progress import log
from mtsteps.text.embeddings import Encoder
from mtsteps.text.profile import Profiles

EXAMPLES = 8000  # pairs that the detectors learn from

# What each sign adds to a pair's log-odds. The detectors learn from crude noise, so the signs of a
# web crawl's subtler noise have fixed weights: rounded from a fit to ParaCrawl's labelled samples.
SIGNS = {
    "aligned": 0.7,
    "doubt": 0.3,
    "language": 0.25,
    "lone numbers": -4.0,
    "lone names": -0.5,
    "garbled": -3.0,
    "meaning": 5.0,
}
USUAL_SIMILARITY = 0.8


class Assessment(NamedTuple):
    log_odds: Floats  # of being a translation
    faults: dict[str, Bools]


class Scorer:
    def __init__(
        self, sample: Block, lengths: Lengths, encoder: Encoder | None, threads: int
    ) -> None:
        """`sample` has pairs that break no plain rule."""
        self._lengths, self._encoder = lengths, encoder
        self._lexicon = FoldedLexicon(sample.profiles, threads)
        size = len(sample.pairs)
        examples = sample.take(np.arange(0, size, size // EXAMPLES + 1))
        pairs, folds = examples.pairs, self._lexicon.folds(examples.profiles)
        if encoder:
            encoder.keep([text for pair in pairs for text in pair[:2]])
        corpus = self._features(examples.profiles, folds)

        partners = mismatched(folds, examples.profiles.target.texts["characters"])
        crossed = [
            Pair(pair.source, pairs[i].target) for pair, i in zip(pairs, partners, strict=True)
        ]
        unrelated = self._with_meaning(self._features(Profiles.of(crossed), folds), crossed)
        described = self._with_meaning(corpus, pairs)
        self._misaligned = learn_detector(described, unrelated)
        if len(pairs) >= 10 * LEAST_PAIRS and not self._misaligned.can_tell:
            log.warning("Most pairs look like unrelated sentences. Are the two sides in step?")

        aligned = self._misaligned.log_odds(described) > self._misaligned.threshold
        partial = self._features(Profiles.of(cut_short(pairs)), folds)
        self._cut_short = learn_detector(corpus[aligned], partial[aligned])

    def _features(self, profiles: Profiles, folds: Ints) -> Floats:
        return features(profiles, self._lexicon.measure(profiles, folds), self._lengths)

    def _with_meaning(self, described: Floats, pairs: Sequence[Pair]) -> Floats:
        if not self._encoder:
            return described
        sources, targets = (self._encoder.encode([pair[side] for pair in pairs]) for side in (0, 1))
        return np.column_stack([described, (sources * targets).sum(1)])

    def assess(self, block: Block) -> Assessment:
        profiles = block.profiles
        lexical = self._lexicon.measure(profiles, self._lexicon.folds(profiles))
        plain = features(profiles, lexical, self._lengths)
        described = self._with_meaning(plain, block.pairs)
        aligned, whole = self._misaligned.log_odds(described), self._cut_short.log_odds(plain)
        words = 1 + profiles.column("half_words").mean(0) / 2
        signs: dict[str, Any] = {
            "aligned": aligned / np.sqrt(words),
            "doubt": np.minimum(np.minimum(aligned, whole), 0),
            "language": np.maximum(block.margins, -6).sum(0),
            "lone numbers": lone_number_share(profiles),
            "lone names": lone_names(lexical),
            "garbled": block.garbled,
            "meaning": described[:, -1] - USUAL_SIMILARITY if self._encoder else 0,
        }
        is_long = np.logical_or(*block.is_judged)
        faults = {
            "misaligned": (aligned <= self._misaligned.threshold) & is_long,
            "cut_short": (whole <= self._cut_short.threshold) & is_long,
        }
        return Assessment(np.asarray(sum(SIGNS[name] * signs[name] for name in SIGNS)), faults)
