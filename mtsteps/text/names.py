"""Names that training did not meet, which a neural system is to copy and not to spell."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from mtsteps.files import read_json, write_json
from mtsteps.languages import base_language
from mtsteps.text.casing import truecase
from mtsteps.text.characters import WORD
from mtsteps.text.compounds import Splitter, links_of
from mtsteps.text.inflections import CAPITALISE_NOUNS, known_form, learn_changes
from mtsteps.text.protect import Protector, mask, protected_pattern

LEAST_LEARNT = 5  # times that a word must have been copied, for the network to have learnt it
SAMPLED_LETTERS, COMMON = 20, 0.002  # of each sentence; and as a share of those
_WORD = f"(?P<word>{WORD.pattern})"
_CAPITALISED = r"(?<![\p{Ll}\p{Lu}\p{M}\p{Nd}])(?=\p{Ll}*+[\p{Lu}\p{N}])"


def shared_word(source: str, target: str) -> str:
    """The longest word of four letters or more that both have, or nothing."""
    shared = set(WORD.findall(source)).intersection(WORD.findall(target))
    return max((word for word in sorted(shared) if len(word) > 3), key=len, default="")


def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


class Seen(NamedTuple):
    """What training met."""

    counts: dict[str, int]  # of the source's words
    changes: Sequence[Sequence[str]]  # of their endings
    letters: str  # the target's common ones: a name in another script is not for copying
    language: str  # of the source
    tagged: int  # pairs with tags


class Names:
    """A name has a capital or a digit, is unseen, and is no form or compound of a known word."""

    FILE = "words.json"

    def __init__(self, seen: Seen) -> None:
        self.seen, self._scripts = seen, set(map(_script, filter(str.isalpha, seen.letters)))
        self._nouns = base_language(seen.language) in CAPITALISE_NOUNS
        self._splitter = Splitter(seen.counts, links_of(seen.language), (), self._nouns)
        self._is_name = lru_cache(2**16)(self._is_name)  # type: ignore[method-assign]

    def _is_name(self, word: str, is_first: bool) -> bool:
        counts, changes, *_ = self.seen
        if word.lower() in counts or word.capitalize() in counts:
            return False
        if not self._scripts.issuperset(map(_script, filter(str.isalpha, word))):
            return False
        forms = [word, word.lower()] if is_first else [word]
        known = (known_form(form, changes, counts, (), self._nouns) for form in forms)
        return not any(form in counts or self._splitter.split(form)[1:] for form in known)

    def protector(self, word: str = "", also: Sequence[str] = ()) -> Protector:
        """Of the usual spans, those that match `also`, and names; or in their stead one word."""
        if word:
            return Protector(
                protected_pattern(*also, _WORD),
                lambda found, _: found == word,
            )
        return Protector(protected_pattern(*also, _CAPITALISED + _WORD), self._is_name)

    def save(self, folder: Path) -> None:
        write_json(folder / self.FILE, self.seen)

    @classmethod
    def load(cls, folder: Path) -> Names:
        return cls(Seen(*read_json(folder / cls.FILE)))


def merged(seen: Sequence[Seen], language: str) -> Names:
    """What any of several trainings met, for text in a language."""
    counts = sum((Counter(own.counts) for own in seen[1:]), Counter(seen[0].counts))
    letters = "".join(sorted({letter for own in seen for letter in own.letters}))
    return Names(Seen(counts, seen[0].changes, letters, language, max(own.tagged for own in seen)))


def learn_names(pairs: Iterable[Sequence[str]], language: str) -> Names:
    counts, copied, letters = Counter[str](), Counter[str](), Counter[str]()
    firsts, tagged = Counter[str](), 0
    for source, target, *_ in pairs:
        tagged += "<" in source and bool(mask(source).tags)
        words = WORD.findall(source)
        copies = [word for word in words if not word.islower() and word in target]
        counts.update(words[1:])
        firsts.update(words[:1])
        copied.update(copies)
        letters.update(target[:SAMPLED_LETTERS])
    for word, count in [(truecase(word, counts), count) for word, count in firsts.items()]:
        counts[word] += count
    learnt = {word: n for word, n in counts.items() if n > copied[word] or n >= LEAST_LEARNT}
    common = "".join(sorted(c for c, n in letters.items() if n >= COMMON * letters.total()))
    return Names(Seen(learnt, learn_changes(learnt), common, language, tagged))
