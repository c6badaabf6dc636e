"""Splitting compounds by the frequency of their parts (Koehn and Knight 2003)."""

import math
from collections.abc import Container, Mapping, Sequence
from functools import lru_cache

from mtsteps.languages import base_language

# What may stand between the parts, in the languages that write compounds as one word.
LINKS = {
    **dict.fromkeys(["de", "lb"], ("", "s", "es", "n", "en", "e")),
    **dict.fromkeys(["nl", "af", "fy"], ("", "s", "e", "en")),
    **dict.fromkeys(["da", "no", "nb", "nn", "sv"], ("", "s", "e")),
    **dict.fromkeys(["is", "fo"], ("", "s", "a", "ar", "u")),
    **dict.fromkeys(["fi", "et", "hu"], ("",)),
}
SHORTEST_PART, LONGEST_WORD = 3, 60  # letters
LEAST_PART_COUNT = 3
MOST_SPLIT_COUNT = 5  # a commoner word is learnt well enough whole


def links_of(language: str) -> Sequence[str]:
    return LINKS.get(base_language(language), ())


def _is_noun(parts: Sequence[str]) -> bool:
    """Many a name falls into short words: Dort-mund, Ein-stein. A noun's are nouns, or long."""
    return not parts[-1].islower() and all(not p.islower() or len(p) > 4 for p in parts)


class Splitter:
    """`names` are words that the other language has too. They are neither split nor parts."""

    def __init__(
        self, counts: Mapping[str, int], links: Sequence[str], names: Container[str], nouns: bool
    ) -> None:
        self._counts, self._links, self._names = counts, links, names
        self._nouns = nouns  # whether they have capitals
        self._splits = lru_cache(2**16)(self._splits)  # type: ignore[method-assign]

    def _part(self, letters: str) -> tuple[int, str]:
        """The count and the spelling of the word, in its commoner case."""
        forms = (letters, letters.capitalize())
        count, word = max((self._counts.get(form, 0), form) for form in forms)
        is_name = word != letters and word in self._names
        return (count if count >= LEAST_PART_COUNT and not is_name else 0), word

    def _splits(self, letters: str) -> dict[int, tuple[float, list[str]]]:
        """For each number of parts, the highest sum of log-counts, and those parts."""
        count, word = self._part(letters)
        best = {1: (math.log(count), [word])} if count else {}
        for cut in range(SHORTEST_PART, len(letters) - SHORTEST_PART + 1):
            if not (rests := self._splits(letters[cut:])):
                continue
            head = letters[:cut]
            stems = (head.removesuffix(link) for link in self._links if head.endswith(link))
            parts = (self._part(stem) for stem in stems if len(stem) >= SHORTEST_PART)
            count, word = max(parts, default=(0, ""))
            for size, (score, rest) in rests.items() if count else ():
                split = score + math.log(count), [word, *rest]
                best[size + 1] = max(best.get(size + 1, split), split)
        return best

    def split(self, word: str) -> list[str]:
        """The parts whose counts have the highest geometric mean; perhaps the word itself."""
        is_plain = word.isalpha() and word[1:].islower() and len(word) <= LONGEST_WORD
        is_plain &= word.islower() or self._nouns  # else it is a name
        if not is_plain or self._counts.get(word, 0) > MOST_SPLIT_COUNT or word in self._names:
            return [word]
        splits = (
            s for s in self._splits(word.lower()).values() if word.islower() or _is_noun(s[1])
        )
        _, parts = max(((score / len(parts), parts) for score, parts in splits), default=(0, []))
        return parts if len(parts) > 1 else [word]
