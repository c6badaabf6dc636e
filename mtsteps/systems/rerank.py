"""The `rerank` system: the best of several systems' n-best lists, as other systems judge them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mtsteps.arrays import Floats, Ints, offsets_of
from mtsteps.metrics.chrf import ChrfReferences, characters, chrf
from mtsteps.smt.features import load_weights
from mtsteps.systems.lines import Composite, Source
from mtsteps.systems.settings import RerankSettings
from mtsteps.systems.stored import Alternative, Application, Translator, open_members
from mtsteps.text.characters import count_words

NEURAL_SHARE = 5  # a neural list costs a beam of its size, and is so many times shorter
SENTENCES_AT_ONCE = 250
LETTERS_IN_A_WORD = 5
SCORE, JUDGEMENT = "score", "judgement"  # of its own list; of any translation


class Candidates(NamedTuple):
    """Sentence after sentence."""

    texts: list[str]
    offsets: Ints
    features: dict[str, Floats]


def _agreement(texts: Sequence[str], others: Sequence[str], lines: Ints) -> Floats:
    """Each text's chrF against its line of the others, from 0 to 10 like a log-probability."""
    references = ChrfReferences([characters(others)], np.ones((len(others), 1), bool))
    return chrf(references.statistics(characters(texts), lines)) / 10


def _as_listed(
    lists: list[list[Alternative]], pooled: list[list[str]], names: list[str]
) -> dict[str, Floats]:
    """A system's score and features, less its best's. What it did not list counts as its last."""
    blocks = []
    for listed, texts in zip(lists, pooled, strict=True):
        places = {alternative.text: place for place, alternative in enumerate(listed)}
        rows = np.array([[own.score, *(own.features.get(n, 0) for n in names)] for own in listed])
        blocks.append(rows[[places.get(text, -1) for text in texts]] - rows[0])
    return dict(zip([SCORE, *names], np.concatenate(blocks).T, strict=True))


class System(Composite):
    def __init__(
        self, manifest: Mapping[str, Any], parts: Mapping[str, Path], threads: int
    ) -> None:
        """Before it is tuned, it has no weights."""
        super().__init__(manifest)
        self._members = open_members(manifest, parts, threads)
        self._proposers = self._members[: manifest["proposers"]]
        self._size = RerankSettings.checked(manifest["search"]).beam
        self.weights = load_weights(parts["weights"]) if "weights" in parts else {}
        self.features = list(self.weights)

    def _judged(
        self, judge: Translator, sources: list[str], texts: list[str], lines: Ints
    ) -> Floats:
        """A system that cannot score a pair translates it, and is compared with."""
        is_forward, repeated = judge.languages == self.languages, [sources[i] for i in lines]
        if judge.is_neural:
            return np.array(judge.score(*(repeated, texts)[:: 1 if is_forward else -1]))
        if is_forward:
            return _agreement(texts, judge.translate(sources), lines)
        return _agreement(judge.translate(texts), sources, lines)

    def candidates(self, sources: list[str]) -> Candidates:
        lists = [
            system.n_best(sources, max(self._size // (NEURAL_SHARE if system.is_neural else 1), 1))
            for system in self._proposers
        ]
        pooled = [
            list(dict.fromkeys(alternative.text for listed in own for alternative in listed))
            for own in zip(*lists, strict=True)
        ]
        texts, counts = [text for own in pooled for text in own], np.array(list(map(len, pooled)))
        lines = np.repeat(np.arange(len(sources)), counts)
        features = {
            "words": np.array(list(map(count_words, texts)), float),
            "letters": np.array(list(map(len, texts))) / LETTERS_IN_A_WORD,
        }
        for number, (system, listed) in enumerate(zip_longest(self._members, lists), 1):
            name = f"{number} {system.type}"
            if listed:
                own = _as_listed(listed, pooled, system.features)
                features |= {f"{name}: {key}": values for key, values in own.items()}
            if not listed or lists[1:]:
                features[f"{name}: {JUDGEMENT}"] = self._judged(system, sources, texts, lines)
        return Candidates(texts, offsets_of(counts), features)

    def in_blocks(self, sources: list[str]) -> Iterator[Candidates]:
        for start in range(0, len(sources), SENTENCES_AT_ONCE):
            yield self.candidates(sources[start : start + SENTENCES_AT_ONCE])

    def list_sentences(self, sentences: Sequence[Source], size: int) -> Iterable[list[Alternative]]:
        for texts, offsets, features in self.in_blocks([sentence.text for sentence in sentences]):
            scores = np.sum([weight * features[name] for name, weight in self.weights.items()], 0)
            for first, stop in pairwise(offsets):
                best = first + np.argsort(-scores[first:stop], stable=True)[:size]
                yield [
                    Alternative(
                        texts[i], float(scores[i]), {n: float(v[i]) for n, v in features.items()}
                    )
                    for i in best
                ]

    def translate_sentences(self, sentences: Sequence[Source]) -> Iterable[str]:
        return [best.text for (best,) in self.list_sentences(sentences, 1)]

    def trace_sentences(self, sentences: Sequence[Source]) -> Iterable[list[Application]]:
        for sentence, (best,) in zip(sentences, self.list_sentences(sentences, 1), strict=True):
            told = ", ".join(f"{name} {value:.3g}" for name, value in best.features.items())
            yield [Application(sentence.text, best.text, told)]
