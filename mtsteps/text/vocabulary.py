"""Words as integers: how one side of a corpus is tokenised, truecased and numbered."""

from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Ragged, RaggedBuilder
from mtsteps.files import read_json, write_json
from mtsteps.text.casing import first_word, starts_in_lower_case, truecase
from mtsteps.text.segmentation import Segmenter
from mtsteps.text.tokens import tokenise

UNKNOWN, START, END = 0, 1, 2
RESERVED = ("<unk>", "<s>", "</s>")  # no text tokenises to these


def _segment(tokens: Sequence[str], segmenter: Segmenter | None) -> Sequence[str]:
    return segmenter.segment(tokens) if segmenter else tokens


class Vocabulary:
    def __init__(
        self, inner_counts: dict[str, int], capitalises: bool, segmenter: Segmenter | None
    ) -> None:
        self.segmenter = segmenter
        self.inner_counts = inner_counts  # every word, in id order: its count as no first word
        self.capitalises = capitalises  # whether the corpus's sentences start with capitals
        self.words = list(inner_counts)
        self.ids = {word: id_ for id_, word in enumerate(self.words)}

    def __len__(self) -> int:
        return len(self.words)

    def segment(self, tokens: Sequence[str]) -> Sequence[str]:
        return _segment(tokens, self.segmenter)

    def tokenise(self, text: str) -> Sequence[str]:
        return self.segment(tokenise(text))

    def truecased(self, tokens: Sequence[str]) -> list[str]:
        words = list(tokens)
        if (first := first_word(tokens)) is not None:
            words[first] = truecase(words[first], self.inner_counts)
        return words

    def save(self, stem: Path) -> None:
        fields = {"capitalises": self.capitalises, "inner_counts": self.inner_counts}
        write_json(stem.with_suffix(".json"), fields | {"is_segmented": bool(self.segmenter)})
        if self.segmenter:
            stem.with_suffix(".model").write_bytes(self.segmenter.model)

    @classmethod
    def load(cls, stem: Path) -> Vocabulary:
        fields, model = read_json(stem.with_suffix(".json")), stem.with_suffix(".model")
        segmenter = Segmenter(model.read_bytes()) if fields.pop("is_segmented") else None
        return cls(**fields, segmenter=segmenter)


class Vocabularies(NamedTuple):
    source: Vocabulary
    target: Vocabulary

    def save(self, folder: Path) -> None:
        for name, side in self._asdict().items():
            side.save(folder / name)

    @classmethod
    def load(cls, folder: Path) -> Vocabularies:
        return cls(*(Vocabulary.load(folder / name) for name in cls._fields))


class Numbering(dict[str, int]):
    """Gives each new word the next id."""

    @classmethod
    def of(cls, words: Sequence[str]) -> Numbering:
        return cls({word: id_ for id_, word in enumerate(words)})

    def __missing__(self, word: str) -> int:
        self[word] = len(self)
        return self[word]


class CorpusEncoder:
    """Takes sentences one at a time, and ends with their vocabulary and their ids."""

    def __init__(self, segmenter: Segmenter | None = None) -> None:
        self._segmenter = segmenter
        self._ids = Numbering.of(RESERVED)
        self._corpus = RaggedBuilder()
        self._first_words = array("q")  # positions in the corpus
        self._length = 0
        self._lower_case_starts = 0

    def add(self, sentence: str) -> None:
        tokens = _segment(tokenise(sentence), self._segmenter)
        if (first := first_word(tokens)) is not None:
            self._first_words.append(self._length + first)
        self._lower_case_starts += starts_in_lower_case(tokens)
        self._corpus.add(map(self._ids.__getitem__, tokens))
        self._length += len(tokens)

    def finish(self) -> tuple[Vocabulary, Ragged]:
        corpus, places = self._corpus.build(), np.array(self._first_words, np.int64)
        counts = np.bincount(corpus.values, minlength=len(self._ids))
        counts -= np.bincount(corpus.values[places], minlength=len(self._ids))
        inner_counts = dict(zip(self._ids, counts.tolist(), strict=True))
        truecased = np.array([self._ids[truecase(word, inner_counts)] for word in inner_counts])
        corpus.values[places] = truecased[corpus.values[places]]
        capitalises = self._lower_case_starts < 0.9 * corpus.size
        return Vocabulary(inner_counts, capitalises, self._segmenter), corpus
