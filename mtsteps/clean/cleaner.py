"""Cleaning a corpus: learn what is usual from a sample, then judge it block by block."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Bools, Floats, Ints
from mtsteps.clean.custom import load_rule
from mtsteps.clean.rules import Block, Norms, plain_faults
from mtsteps.clean.scorer import Scorer
from mtsteps.clean.settings import CleanSettings, RuleSwitches
from mtsteps.corpus.pairs import Pair
from mtsteps.index import IndexBuilder
from mtsteps.languages import Languages
from mtsteps.parallel import WHOLE, Share, ordered_map
from mtsteps.text.embeddings import Encoder

SAMPLE_CHARACTERS = 12_000_000
BLOCK_CHARACTERS, BLOCK_PAIRS = 1_000_000, 10_000
BROKEN_RULE = 10  # what breaking a rule takes off a pair's log-odds
DUPLICATES = ("duplicate", "near_duplicate")
SOFTNESS = 4  # keeps scores apart that log-odds would press against 0 or 1


class Verdict(NamedTuple):
    pair: Pair  # repaired
    rule: str | None  # the first that it breaks
    score: float  # from 0 to 1


class Judged(NamedTuple):
    """A block, by all rules but those on duplicates."""

    pairs: Sequence[Sequence[str]]
    rules: list[str | None]
    scores: list[float]
    fingerprints: list[int]


def rule_names(settings: CleanSettings) -> list[str]:
    """The rules in force, in order. Duplicates come last, for they are judged among pairs kept."""
    own = [name for name in RuleSwitches.model_fields if getattr(settings, name)]
    return sorted([*own, *settings.custom], key=DUPLICATES.__contains__)


def _sample(pairs: Iterable[Pair]) -> list[Pair]:
    """Every n-th pair, with n doubled until they fit."""
    sample, size, stride = [], 0, 1
    for number, pair in enumerate(pairs):
        if number % stride == 0:
            sample.append(pair)
            size += len(pair.source) + len(pair.target) + 50
            if size > SAMPLE_CHARACTERS and len(sample) > 1:
                sample, stride = sample[::2], 2 * stride
                size = sum(len(pair.source) + len(pair.target) + 50 for pair in sample)
    return sample


def _blocks(pairs: Iterable[Pair]) -> Iterator[list[Pair]]:
    pairs = iter(pairs)
    while True:
        block, size = [], 0
        for pair in islice(pairs, BLOCK_PAIRS):
            block.append(pair)
            size += len(pair.source) + len(pair.target)
            if size > BLOCK_CHARACTERS:
                break
        if not block:
            return
        yield block


class Seen:
    """The hashes of the pairs kept so far."""

    def __init__(self) -> None:
        self._index = IndexBuilder()

    def repeats(self, keys: Ints, candidates: Bools) -> Bools:
        """Which of the candidates have a key that came before. They all count as seen from now."""
        known = self._index.size
        ids = self._index.add(keys[candidates])
        repeats = np.zeros(len(keys), bool)
        repeats[candidates] = ids <= np.maximum.accumulate(np.append(known - 1, ids))[:-1]
        return repeats


def _fingerprints(block: Block) -> Ints:
    source, target = block.profiles.column("fingerprint")
    return source * 3 + target


class Cleaner:
    def __init__(
        self, corpus: Iterable[Pair], languages: Languages, settings: CleanSettings, threads: int
    ) -> None:
        self._languages, self._settings, self._threads = languages, settings, threads
        self._custom = {name: load_rule(name) for name in settings.custom}
        encoder = Encoder(settings.embeddings, threads) if settings.embeddings else None
        sample = self._block(_sample(corpus))
        self._norms = Norms.of(sample)
        sound = ~self._any_of(plain_faults(sample, self._norms, settings))
        sound &= ~Seen().repeats(_fingerprints(sample), sound)
        self._scorer = Scorer(
            sample.take(np.flatnonzero(sound)), self._norms.lengths, encoder, threads
        )

    def _block(self, pairs: Sequence[Pair]) -> Block:
        return Block.of(pairs, self._languages, self._settings.repair)

    def _any_of(self, faults: dict[str, Bools]) -> Bools:
        in_force = [marks for name, marks in faults.items() if getattr(self._settings, name)]
        return np.any([faults["empty"], *in_force], 0)

    def _assess(self, pairs: Sequence[Pair]) -> tuple[Block, dict[str, Bools], Floats]:
        block = self._block(pairs)
        log_odds, faults = self._scorer.assess(block)
        faults |= plain_faults(block, self._norms, self._settings)
        log_odds = log_odds - BROKEN_RULE * self._any_of(faults)
        return block, faults, (1 + np.tanh(log_odds / (2 * SOFTNESS))) / 2

    def judge(self, corpus: Iterable[Pair], share: Share = WHOLE) -> Iterator[Judged]:
        names = [name for name in rule_names(self._settings) if name not in DUPLICATES]
        blocks = share.of(_blocks(corpus))
        for block, faults, scores in ordered_map(self._assess, blocks, self._threads):
            faults |= {name: rule(block.pairs) for name, rule in self._custom.items()}
            rules = np.full(len(scores), None)
            for name in reversed(names):
                rules[faults[name]] = name
            yield Judged(
                block.pairs, rules.tolist(), scores.tolist(), _fingerprints(block).tolist()
            )


def verdicts(blocks: Iterable[Judged], settings: CleanSettings) -> Iterator[Verdict]:
    """Duplicates are found last, in one pass over all the blocks in order."""
    seen = {name: Seen() for name in DUPLICATES if getattr(settings, name)}
    for rows, found, scores, fingerprints in blocks:
        pairs, rules = list(map(Pair._make, rows)), np.array(found, object)
        for name, earlier in seen.items():
            keys = [hash(pair[:2]) for pair in pairs] if name == "duplicate" else fingerprints
            rules[earlier.repeats(np.array(keys), ~rules.astype(bool))] = name
        yield from map(Verdict, pairs, rules.tolist(), scores, strict=True)


def judge(
    read: Callable[[], Iterable[Pair]],
    languages: Languages,
    settings: CleanSettings,
    threads: int = 1,
) -> Iterator[Verdict]:
    """A verdict on each of the pairs that `read` gives each time it is called."""
    return verdicts(Cleaner(read(), languages, settings, threads).judge(read()), settings)
