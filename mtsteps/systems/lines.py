"""What every system does around its model: split, protect, translate, restore and join."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from heapq import nlargest
from typing import Any, NamedTuple

from mtsteps.errors import UserError
from mtsteps.languages import Languages, writes_spaces
from mtsteps.systems.stored import Alternative, Application, SoftAlignment
from mtsteps.text.capitals import Capitals
from mtsteps.text.characters import has_letters
from mtsteps.text.protect import USUAL, Masked, restore, unmask
from mtsteps.text.sentences import chop, join_sentences, split_sentences

LONGEST = 600  # characters of spaced text translated in one piece
MOST_ALTERNATIVES = 1000


class Source(NamedTuple):
    """A masked sentence, as far as its translation depends on it."""

    text: str
    tags: str  # those of its slots that are tags


class SentenceTranslator(ABC):
    def __init__(self, manifest: Mapping[str, Any]) -> None:
        self.languages, self.type = (
            Languages(manifest["source"], manifest["target"]),
            manifest["type"],
        )
        self.protector, self.capitals = USUAL, Capitals({})
        self.features: list[str] = []
        self.attends = self.is_neural = False

    @abstractmethod
    def translate_sentences(self, sentences: Sequence[Source]) -> Iterable[str]:
        """Translate masked sentences, none of them empty."""

    def list_sentences(self, sentences: Sequence[Source], size: int) -> Iterable[list[Alternative]]:
        """A system that weighs no alternatives has just its one."""
        return ([Alternative(text, 0.0, {})] for text in self.translate_sentences(sentences))

    @abstractmethod
    def trace_sentences(self, sentences: Sequence[Source]) -> Iterable[list[Application]]: ...

    def score(self, sources: Iterable[str], targets: Iterable[str]) -> list[float]:
        raise UserError(f"Only a neural system scores given pairs, and this is `{self.type}`.")

    def attention(self, lines: Iterable[str]) -> list[list[SoftAlignment]]:
        raise UserError(f"Only a neural system has attention, and this is `{self.type}`.")

    def _pieces(self, line: str, whole: Container[int] = ()) -> list[str]:
        limit = LONGEST if writes_spaces(self.languages.source) else LONGEST // 3
        sentences = split_sentences(line, self.languages.source, whole)
        return [piece for sentence in sentences for piece in chop(sentence, limit)]

    def _mask(self, sentence: str) -> Masked:
        return self.capitals.mask(sentence, self.protector)

    def _restore(self, translation: str, masked: Masked) -> str:
        return restore(translation, masked)

    def _by_line[T](
        self, lines: Iterable[str], work: Callable[[Sequence[Source]], Iterable[T]]
    ) -> list[list[tuple[Masked, T | None]]]:
        """Each line's sentences, with what `work` makes of those that have letters."""
        if isinstance(lines, str):
            raise TypeError("a system takes a list of lines, not one string")
        masked = [list(map(self._mask, self._pieces(line))) for line in lines]
        sources = [[Source(m.text, m.tags) for m in line] for line in masked]
        sentences = list(dict.fromkeys(s for line in sources for s in line if has_letters(s.text)))
        made = dict(zip(sentences, work(sentences), strict=True))
        pairs = zip(masked, sources, strict=True)
        return [list(zip(line, map(made.get, own), strict=True)) for line, own in pairs]

    def _join(self, sentences: Iterable[str]) -> str:
        return join_sentences(sentences, self.languages.target)

    def translate(self, lines: Iterable[str]) -> list[str]:
        return [
            self._join(self._restore(text or m.text, m) for m, text in line)
            for line in self._by_line(lines, self.translate_sentences)
        ]

    def _combine(
        self, line: Sequence[tuple[Masked, list[Alternative] | None]], size: int
    ) -> list[Alternative]:
        """The best ways to follow one sentence's alternatives with the next one's."""
        best = [Alternative("", 0.0, {})]
        for masked, found in line:
            found = found or [Alternative("", 0.0, {})]
            pairs = ((a, b) for i, a in enumerate(best, 1) for b in found[: size // i])
            joined: dict[str, Alternative] = {}
            for a, b in nlargest(size, pairs, key=lambda pair: pair[0].score + pair[1].score):
                text = self._join([a.text, self._restore(b.text or masked.text, masked)])
                features = {k: a.features.get(k, 0) + v for k, v in b.features.items()}
                joined.setdefault(
                    text, Alternative(text, a.score + b.score, features or a.features)
                )
            best = list(joined.values())
        return best

    def n_best(self, lines: Iterable[str], size: int) -> list[list[Alternative]]:
        if not 1 <= size <= MOST_ALTERNATIVES:
            raise UserError(f"An n-best list has from 1 to {MOST_ALTERNATIVES:,} translations.")
        listed = self._by_line(lines, lambda sentences: self.list_sentences(sentences, size))
        return [self._combine(line, size) for line in listed]

    def trace(self, lines: Iterable[str]) -> list[list[Application]]:
        return [
            [
                Application(*(unmask(text, masked) for text in application))
                for masked, applied in line
                for application in applied or [Application(masked.text, masked.text, "copied")]
            ]
            for line in self._by_line(lines, self.trace_sentences)
        ]


class Composite(SentenceTranslator):
    """A system that hands each sentence as it is to others, which protect its spans."""

    def _mask(self, sentence: str) -> Masked:
        return Masked(sentence, [])

    def _restore(self, translation: str, masked: Masked) -> str:
        return translation
