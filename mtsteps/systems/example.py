"""The `example` system: the nearest pair in the training data, repaired."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mtsteps.arrays import load_arrays
from mtsteps.parallel import ordered_map
from mtsteps.progress import track
from mtsteps.smt.lexicon import Lexicon, look_up
from mtsteps.smt.memory import Memory, Piece, nearest, repair
from mtsteps.systems.lines import SentenceTranslator, Source
from mtsteps.systems.stored import Application
from mtsteps.text.capitals import Capitals
from mtsteps.text.protect import show_slots
from mtsteps.text.tokens import detokenise
from mtsteps.text.vocabulary import UNKNOWN
from mtsteps.text.wording import Sentence, Wording


class Repaired(NamedTuple):
    sentence: Sentence
    example: int
    match: float
    pieces: list[tuple[Piece, list[str]]]  # each with its words


class System(SentenceTranslator):
    def __init__(
        self, manifest: Mapping[str, Any], parts: Mapping[str, Path], threads: int
    ) -> None:
        super().__init__(manifest)
        self._wording = Wording.load(parts["words"])
        self.capitals = Capitals(self._wording.source.inner_counts)
        self._lexicon = load_arrays(parts["lexicon"], Lexicon)
        self._memory = load_arrays(parts["memory"], Memory)
        self._threads = threads

    def _repair(self, source: Source) -> Repaired:
        wording, sentence = self._wording, self._wording.read(source.text)
        words = [wording.source.ids.get(word, UNKNOWN) for word in sentence.words]
        example, match = nearest(self._memory, np.array(words, np.int32))
        pieces = repair(self._memory, example, words) if match else [Piece(None, 0, len(words))]
        found = look_up(self._lexicon, wording, sentence)

        def spell(piece: Piece) -> list[str]:
            if piece.kept is not None:
                return [wording.target.words[piece.kept]]
            return [word for made in found[piece.start : piece.end] for word in made]

        return Repaired(sentence, example, match, [(piece, spell(piece)) for piece in pieces])

    def _repaired(self, sentences: Sequence[Source]) -> Iterable[Repaired]:
        repaired = ordered_map(self._repair, sentences, self._threads)
        return track(repaired, "translating", len(sentences))

    def translate_sentences(self, sentences: Sequence[Source]) -> Iterable[str]:
        for sentence, _, _, pieces in self._repaired(sentences):
            yield self._wording.write([word for _, words in pieces for word in words], sentence)

    def _show(self, example: int) -> str:
        sides = zip((self._wording.source, self._wording.target), self._memory.bitext, strict=True)
        texts = (detokenise(known.words[w] for w in side.row(example)) for known, side in sides)
        return show_slots(" -> ".join(texts))

    def trace_sentences(self, sentences: Sequence[Source]) -> Iterable[list[Application]]:
        for sentence, example, match, pieces in self._repaired(sentences):
            new = [(sentence.copies[p.start : p.end], w) for p, w in pieces if p.kept is None]
            trace = [Application(detokenise(a), detokenise(b), "learnt lexicon") for a, b in new]
            if match:
                kept = (word for p, w in pieces for word in (["…"] if p.kept is None else w))
                rule = f"{match:.0%} match: {self._show(example)}"
                trace.insert(0, Application(detokenise(sentence.copies), detokenise(kept), rule))
            yield trace
