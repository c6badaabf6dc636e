"""Any system, made to use a glossary's terms.

The system's own translation stands if it has them; else the best of its alternatives that does.
Failing that, the terms that it lacks go through it as protected spans, which always come out.
"""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path

from mtsteps.corpus.entries import Entry, load_entries, read_entries
from mtsteps.corpus.parts import parts_of
from mtsteps.corpus.settings import ReadSettings
from mtsteps.errors import UserError
from mtsteps.systems.lines import Composite, Source
from mtsteps.systems.stored import Alternative, Application, SoftAlignment, Translator
from mtsteps.systems.terms import Glossary, Term, lacking, opening
from mtsteps.text.characters import count_words, squash
from mtsteps.text.protect import slot

ALTERNATIVES, NEURAL_ALTERNATIVES = 50, 8


def _hidden(sentence: str, terms: Iterable[Term]) -> tuple[str, dict[str, str]]:
    """The sentence with a mark for each term, and what each mark is to become."""
    marks, targets = (mark for mark in map(slot, count()) if mark not in sentence), {}
    text = sentence
    for term, mark in zip(sorted(terms, reverse=True), marks, strict=False):
        text, targets[mark] = text[: term.start] + mark + text[term.end :], term.target
    return text, targets


def _filled(translation: str, targets: Mapping[str, str], source: str) -> str:
    is_capitalised = not next(filter(str.isalpha, source), "").islower()
    for mark, target in sorted(targets.items(), key=lambda item: translation.find(item[0])):
        is_first = is_capitalised and not any(map(str.isalnum, translation.partition(mark)[0]))
        translation = translation.replace(mark, opening(target) if is_first else target)
    return translation


class WithGlossary(Composite):
    def __init__(self, system: Translator, entries: Sequence[Entry]) -> None:
        super().__init__({"type": system.type, **system.languages._asdict()})
        self.system, self.entries = system, entries
        self._glossary = Glossary(entries, self.languages)
        self.features, self.attends, self.is_neural = (
            system.features,
            system.attends,
            system.is_neural,
        )
        self._searched = NEURAL_ALTERNATIVES if system.is_neural else ALTERNATIVES

    def _pieces(self, line: str, whole: Container[int] = ()) -> list[str]:
        """A term such as `Dr. Who` is not cut in two."""
        terms = self._glossary.find(line := squash(line))
        return super()._pieces(line, {i for t in terms for i in range(t.start + 1, t.end)})

    def _lists(self, sentences: Sequence[str], size: int) -> list[list[Alternative]]:
        """Each round hides more of a sentence's terms, until a translation has them all."""
        terms = [list(self._glossary.find(sentence)) for sentence in sentences]
        hidden: dict[int, list[Term]] = {i: [] for i in range(len(sentences))}
        done: dict[int, list[Alternative]] = {}
        filled: list[int] = []
        while hidden:
            marked = [_hidden(sentences[i], own) for i, own in hidden.items()]
            lists = self.system.n_best([text for text, _ in marked], max(size, self._searched))
            for i, (_, targets), listed in zip(list(hidden), marked, lists, strict=True):
                listed = [a._replace(text=_filled(a.text, targets, sentences[i])) for a in listed]
                fitting = [a for a in listed if not lacking(terms[i], a.text)]
                more = [t for t in lacking(terms[i], listed[0].text) if t not in hidden[i]]
                hidden[i] += more
                if fitting or not more:
                    done[i] = fitting or listed
                    filled += [i] * bool(targets)
                    del hidden[i]
        if self.is_neural:
            done |= zip(
                filled, self._rescored([(sentences[i], done[i]) for i in filled]), strict=True
            )
        return [done[i][:size] for i in range(len(sentences))]

    def _rescored(
        self, lists: Sequence[tuple[str, list[Alternative]]]
    ) -> Iterator[list[Alternative]]:
        """By the network, now that it can see which words must agree with the terms."""
        pairs = [(source, own.text) for source, listed in lists for own in listed]
        scores = iter(self.system.score((s for s, _ in pairs), (t for _, t in pairs)))
        for _, listed in lists:
            rescored = [
                own._replace(score=next(scores) / (count_words(own.text) + 1)) for own in listed
            ]
            yield sorted(rescored, key=lambda own: -own.score)

    def _revised(self, sentences: list[str], outputs: list[str]) -> list[str]:
        pairs = zip(sentences, outputs, strict=True)
        wrong = [s for s, output in pairs if lacking(list(self._glossary.find(s)), output)]
        better = {s: best.text for s, (best,) in zip(wrong, self._lists(wrong, 1), strict=True)}
        return list(map(better.get, sentences, outputs, strict=True))

    def translate_sentences(self, sentences: Sequence[Source]) -> Iterable[str]:
        texts = [sentence.text for sentence in sentences]
        return self._revised(texts, self.system.translate(texts))

    def list_sentences(self, sentences: Sequence[Source], size: int) -> Iterable[list[Alternative]]:
        return self._lists([sentence.text for sentence in sentences], size)

    def trace_sentences(self, sentences: Sequence[Source]) -> Iterable[list[Application]]:
        """The system's own rules, and then what the glossary changed."""
        texts = [sentence.text for sentence in sentences]
        outputs = self.system.translate(texts)
        rows = zip(
            texts, outputs, self._revised(texts, outputs), self.system.trace(texts), strict=True
        )
        for text, output, revised, trace in rows:
            entries = (str(term.entry) for term in lacking(list(self._glossary.find(text)), output))
            yield trace + [Application(text, revised, f"glossary: {'; '.join(entries)}")] * (
                revised != output
            )

    def attention(self, lines: Iterable[str]) -> list[list[SoftAlignment]]:
        return self.system.attention(lines)

    def score(self, sources: Iterable[str], targets: Iterable[str]) -> list[float]:
        return self.system.score(sources, targets)


def stored(system: Translator, folder: Path) -> Translator:
    return WithGlossary(system, load_entries(folder))


def given(system: Translator, file: Path) -> Translator:
    """With a user's file of terms, which take the place of the system's own for the same words."""
    if not file.is_file():
        raise UserError(f"There is no glossary {file}.")
    parts = parts_of("", [(file, str(file))], ReadSettings(), system.languages)
    entries = read_entries(list(parts), system.languages)
    if not isinstance(system, WithGlossary):
        return WithGlossary(system, entries)
    taken = {entry.source.casefold() for entry in entries if not entry.near}
    kept = (entry for entry in system.entries if entry.source.casefold() not in taken)
    return WithGlossary(system.system, [*entries, *kept])
