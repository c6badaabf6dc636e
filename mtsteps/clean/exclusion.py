"""Finding dev and test text in training text."""

import re
from collections.abc import Iterable

from mtsteps.clean.repair import repair
from mtsteps.corpus.pairs import Pair, TestSet
from mtsteps.languages import Languages
from mtsteps.text.characters import fingerprint, has_letters
from mtsteps.text.sentences import split_sentences

_FORMATTING = re.compile(r"\{\d+\}|</?[A-Za-z][^<>]{0,300}>")


def fingerprints(text: str, language: str) -> set[str]:
    """Those of the whole text, and of each of its sentences."""
    # The other copy may have been repaired by cleaning, or be formatted otherwise.
    text = repair(text)
    text = _FORMATTING.sub("", text).strip() or text
    sentences = split_sentences(text, language)
    if len(sentences) < 2:
        return set(map(fingerprint, sentences))
    return {fingerprint(part) for part in [text, *filter(has_letters, sentences)]}


class KnownText:
    """A set of sentences, in which case and punctuation do not count, nor the side."""

    def __init__(self, languages: Languages, sets: Iterable[TestSet] = ()) -> None:
        self._languages = languages
        self._known: set[str] = set()
        for test_set in sets:
            self.add_set(test_set, languages)

    def add_set(self, test_set: TestSet, languages: Languages) -> None:
        for source, references in test_set.lines():
            for reference in references or [""]:
                self._known |= self._of(Pair(source, reference), languages)

    def _of(self, pair: Pair, languages: Languages | None = None) -> set[str]:
        source, target = languages or self._languages
        return fingerprints(pair.source, source) | fingerprints(pair.target, target)

    def add(self, pair: Pair) -> None:
        self._known |= self._of(pair)

    def touches(self, pair: Pair) -> bool:
        return bool(self._known) and not self._known.isdisjoint(self._of(pair))

    def shared_with(self, pairs: Iterable[Pair]) -> KnownText:
        """The part of this text that the pairs have too."""
        shared = KnownText(self._languages)
        for pair in pairs:
            shared._known |= self._known & self._of(pair)
        return shared


def overlap(test_set: TestSet, training: Iterable[Pair], languages: Languages) -> int:
    """How many of a set's lines share a sentence with the training pairs."""
    shared = KnownText(languages, [test_set]).shared_with(training)
    return sum(
        any(shared.touches(Pair(source, reference)) for reference in references or [""])
        for source, references in test_set.lines()
    )
