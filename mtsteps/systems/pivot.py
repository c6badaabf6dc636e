"""The `pivot` system: one system into a third language, and another out of it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from mtsteps.systems.lines import Composite, Source
from mtsteps.systems.stored import Alternative, Application, open_members


class System(Composite):
    def __init__(
        self, manifest: Mapping[str, Any], parts: Mapping[str, Path], threads: int
    ) -> None:
        super().__init__(manifest)
        self._first, self._second = open_members(manifest, parts, threads, **manifest["search"])
        self.features = self._second.features

    def _halfway(self, sentences: Sequence[Source]) -> list[str]:
        return self._first.translate(sentence.text for sentence in sentences)

    def translate_sentences(self, sentences: Sequence[Source]) -> Iterable[str]:
        return self._second.translate(self._halfway(sentences))

    def list_sentences(self, sentences: Sequence[Source], size: int) -> Iterable[list[Alternative]]:
        return self._second.n_best(self._halfway(sentences), size)

    def trace_sentences(self, sentences: Sequence[Source]) -> Iterable[list[Application]]:
        firsts = self._first.trace(sentence.text for sentence in sentences)
        seconds = self._second.trace(self._halfway(sentences))
        return [first + second for first, second in zip(firsts, seconds, strict=True)]
