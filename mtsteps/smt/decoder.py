"""A statistical model, and decoding with it: matches, options, search, n-best."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Floats, Ints, chunks, ragged
from mtsteps.smt.features import COUNTS, STRUCTURE, Weights
from mtsteps.smt.language_models import LanguageModels
from mtsteps.smt.rules.table import Table
from mtsteps.smt.search import chart, stacks
from mtsteps.smt.search.graph import Problem
from mtsteps.smt.search.nbest import Translations, listed, new_lister
from mtsteps.smt.search.options import Candidates, Matches, Options, choose_options, match
from mtsteps.text.vocabulary import UNKNOWN, Vocabulary
from mtsteps.text.wording import Sentence, Wording

TOKENS_AT_ONCE, TOKENS_AT_ONCE_WITH_GAPS = 6000, 1500


class TargetWords:
    """The target vocabulary, with further ids for the words that a batch brings."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._known, self._words = vocabulary.ids, vocabulary.words
        self._new: list[str] = []
        self._new_ids: dict[str, int] = {}

    def _add(self, token: str) -> int:
        if token not in self._new_ids:
            self._new_ids[token] = len(self._words) + len(self._new)
            self._new.append(token)
        return self._new_ids[token]

    def number(self, tokens: Iterable[str]) -> list[int]:
        return [self._known.get(token) or self._add(token) for token in tokens]

    def spell(self, ids: Iterable[int]) -> list[str]:
        known, size = self._words, len(self._words)
        return [known[i] if i < size else self._new[i - size] for i in ids]


class Batch(NamedTuple):
    """Sentences with their rules: all that does not depend on the weights."""

    offsets: Ints
    walls: Ints
    words: TargetWords
    matches: Matches
    candidates: Candidates


class Decoded(NamedTuple):
    found: Translations
    options: Options
    words: TargetWords

    def spell(self, translation: int) -> list[str]:
        return self.words.spell(self.found.words.row(translation).tolist())


class Search(NamedTuple):
    beam: int
    reach: int  # the distortion limit; or, with gaps, the widest span of a rule


class Model(NamedTuple):
    wording: Wording
    table: Table
    lms: LanguageModels

    @classmethod
    def load(cls, parts: Mapping[str, Path]) -> Model:
        wording, table = Wording.load(parts["words"]), Table.load(parts["rules"])
        return cls(wording, table, LanguageModels.load(parts["lm"]))

    @property
    def initial_weights(self) -> Weights:
        return {**self.table.weights, **self.lms.weights}

    @property
    def features(self) -> list[str]:
        """The decoder's vector."""
        return [*STRUCTURE, *self.lms.weights, *self.table.columns, *COUNTS]

    def vector(self, weights: Weights) -> Floats:
        return np.array([weights.get(name, 0) for name in self.features], np.float32)

    def batches(self, sentences: Sequence[Sentence], size: int = 1) -> list[slice]:
        """Fewer sentences at once, where over a hundred translations of each are wanted."""
        budget = TOKENS_AT_ONCE_WITH_GAPS if self.table.has_gaps else TOKENS_AT_ONCE
        lengths = np.array([len(sentence.words) for sentence in sentences], np.int64)
        return [slice(*bounds) for bounds in chunks(lengths, budget * 100 // max(size, 100))]

    def prepare(self, sentences: Sequence[Sentence], search: Search) -> Batch:
        """Each sentence has at least one word."""
        ids, words = self.wording.source.ids, TargetWords(self.wording.target)
        source = ragged([ids.get(word, UNKNOWN) for word in s.words] for s in sentences)
        copies = np.array(words.number(c for s in sentences for c in s.copies), np.int32)
        width = search.reach if self.table.has_gaps else self.table.longest
        starts = source.offsets.tolist()
        places = [start + i for start, s in zip(starts, sentences, strict=False) for i in s.walls]
        stops, tokens = np.array([*places, len(copies)]), np.arange(len(copies))
        walls = stops[np.searchsorted(stops, tokens)] - tokens
        matched = match(self.table, self.lms.automata, source, copies, walls, width)
        return Batch(source.offsets, walls, words, *matched)

    def decode(self, batch: Batch, weights: Weights, search: Search, size: int = 1) -> Decoded:
        """Up to `size` translations of each sentence, with the features that `weights` names."""
        vector, models = self.vector(weights), self.lms.automata
        options = choose_options(batch.candidates, vector, len(models.roots))
        problem = Problem(
            options, batch.matches, models, vector, batch.offsets, batch.walls, *search
        )
        lister = new_lister(problem, size)
        (chart if self.table.has_gaps else stacks).decode(problem, lister)
        found, columns = listed(lister), list(map(self.features.index, weights))
        return Decoded(
            found._replace(features=found.features.take(columns, 1)), options, batch.words
        )
