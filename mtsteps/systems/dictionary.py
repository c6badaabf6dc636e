"""The `dictionary` system: word for word."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from mtsteps.arrays import load_arrays
from mtsteps.corpus.entries import load_entries
from mtsteps.smt.dictionary import Dictionary
from mtsteps.smt.lexicon import Lexicon, look_up
from mtsteps.systems.lines import SentenceTranslator, Source
from mtsteps.systems.stored import Application
from mtsteps.text.capitals import Capitals
from mtsteps.text.casing import first_word
from mtsteps.text.tokens import as_copied, detokenise, joined_like, tokenise
from mtsteps.text.wording import Wording

Part = tuple[Sequence[str], list[str], str]  # source tokens, their translation, and by what


class System(SentenceTranslator):
    def __init__(
        self, manifest: Mapping[str, Any], parts: Mapping[str, Path], threads: int
    ) -> None:
        super().__init__(manifest)
        self._wording = Wording.load(parts["words"])
        self.capitals = Capitals(self._wording.source.inner_counts)
        self._lexicon = load_arrays(parts["lexicon"], Lexicon) if "lexicon" in parts else None
        self._dictionary = Dictionary(
            load_entries(parts["dictionary"]) if "dictionary" in parts else []
        )

    def _learnt(self, tokens: Sequence[str], is_opening: bool) -> Iterator[Part]:
        if self._lexicon is None:
            yield from (([token], [token], "copied") for token in as_copied(tokens))
            return
        sentence = self._wording.read_tokens(self._wording.source.segment(tokens), is_opening)
        found = look_up(self._lexicon, self._wording, sentence)
        for copy, made in zip(sentence.copies, found, strict=True):
            yield [copy], made, "copied" if made == [copy] else "learnt lexicon"

    def _parts(self, tokens: Sequence[str]) -> Iterator[Part]:
        done, first = 0, first_word(tokens) or 0
        for start, end, entry in self._dictionary.find(tokens):
            yield from self._learnt(tokens[done:start], done <= first)
            yield (
                tokens[start:end],
                joined_like(tokenise(entry.target), tokens[start:end]),
                str(entry),
            )
            done = end
        yield from self._learnt(tokens[done:], done <= first)

    def translate_sentences(self, sentences: Sequence[Source]) -> Iterable[str]:
        for tokens in (tokenise(sentence.text) for sentence in sentences):
            words = [word for _, made, _ in self._parts(tokens) for word in made]
            yield self._wording.write(words, self._wording.read_tokens(tokens))

    def trace_sentences(self, sentences: Sequence[Source]) -> Iterable[list[Application]]:
        for parts in map(self._parts, (tokenise(sentence.text) for sentence in sentences)):
            yield [Application(detokenise(old), detokenise(new), by) for old, new, by in parts]
