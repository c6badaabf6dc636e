"""Finding a glossary's terms in a sentence, and their translations in its translation."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from mtsteps.corpus.entries import Entry
from mtsteps.languages import Languages, base_language
from mtsteps.smt.dictionary import Dictionary
from mtsteps.text.characters import UNSPACED
from mtsteps.text.inflections import CAPITALISE_NOUNS
from mtsteps.text.protect import PROTECTED
from mtsteps.text.tokens import spans_of, tokenise

_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}_]--[{UNSPACED}]]"
_SPACES = str.maketrans("\xa0\u202f\u2007", "   ")
_IS_LETTER = regex.compile(_LETTER, regex.V1).match


class Term(NamedTuple):
    start: int  # in characters
    end: int
    target: str
    entry: Entry


def opening(text: str) -> str:
    """As it starts a sentence. A name such as iPhone keeps its case."""
    return text[:1].title() + text[1:] if text.split()[0].islower() else text


@lru_cache(2**14)
def _pattern(target: str) -> regex.Pattern[str]:
    forms = "|".join(regex.escape(form) for form in {target, opening(target)})
    before, after = (_LETTER if _IS_LETTER(target[i]) else "(?!)" for i in (0, -1))
    return regex.compile(f"(?<!{before})(?:{forms})(?!{after})", regex.V1)


def lacking(terms: Sequence[Term], translation: str) -> list[Term]:
    """The terms that the translation does not have, as whole words and as often as it should."""
    found = Counter({t.target: len(_pattern(t.target).findall(translation)) for t in terms})
    wanted = Counter(term.target for term in terms)
    return [term for term in terms if found[term.target] < wanted[term.target]]


class Glossary:
    def __init__(self, entries: Iterable[Entry], languages: Languages) -> None:
        self._dictionary = Dictionary(
            e._replace(source=e.source.translate(_SPACES)) for e in entries if e.target
        )
        self._reads_nouns, self._writes_nouns = (
            base_language(c) in CAPITALISE_NOUNS for c in languages
        )

    def _is_other_word(self, entry: Entry, found: str) -> bool:
        """As `it` is for `IT`, and in German the verb `essen` for the noun `Essen`."""
        if entry.source.isupper():
            return not found.isupper()
        return self._reads_nouns and found.islower() and not entry.source.islower()

    def _cased(self, entry: Entry, found: str, sentence: str) -> str:
        """An entry such as `Order,Commande` has its capitals only from being in a list."""
        if sentence.isupper() and found.isupper() and not entry.source.isupper():
            return entry.target.upper()
        is_listed = all(text == text.capitalize() != text.lower() for text in entry[:2])
        is_lowered = is_listed and found.islower() and not self._writes_nouns
        return entry.target.lower() if is_lowered else entry.target

    def find(self, sentence: str) -> Iterator[Term]:
        """Not inside a tag, a placeholder or a name_like_this."""
        tokens = tokenise(sentence.translate(_SPACES))
        matches = self._dictionary.find(tokens)
        spans = spans_of(tokens, sentence) if matches else []
        for first, stop, entry in matches:
            start, end = spans[first][0], spans[stop - 1][1]
            protected = (span.span() for span in PROTECTED.finditer(sentence))
            is_inside = any(a < end and start < b and (a < start or end < b) for a, b in protected)
            is_joined = "_" in sentence[max(start - 1, 0) : start] + sentence[end : end + 1]
            found = sentence[start:end]
            if not (is_inside or is_joined or self._is_other_word(entry, found)):
                yield Term(start, end, self._cased(entry, found, sentence), entry)
