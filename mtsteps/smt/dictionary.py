"""A user's dictionary, whose entries may hold only near certain words."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from unicodedata import normalize

from mtsteps.corpus.entries import Entry
from mtsteps.text.tokens import JOINER, tokenise

_ALIKE = str.maketrans("’\u2011", "'-")
NEAR = 10  # tokens, on either side

Key = tuple[str, ...]


class Found(NamedTuple):
    start: int
    end: int
    entry: Entry


def _plain(tokens: Iterable[str]) -> Key:
    return tuple(normalize("NFC", token.strip(JOINER)).translate(_ALIKE) for token in tokens)


def _key(tokens: Iterable[str]) -> Key:
    return tuple(token.casefold() for token in _plain(tokens))


class Dictionary:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._entries: dict[Key, list[Entry]] = defaultdict(list)
        for entry in entries:
            self._entries[_key(tokenise(entry.source))].append(entry)
        self._longest = max(map(len, self._entries), default=0)

    def _choose(self, tokens: Sequence[str], keys: Key, start: int, end: int) -> Entry | None:
        """The entry whose condition is nearest, else one with none; then, in the text's case."""

        def distance(entry: Entry) -> int:
            places = (
                max(start - i - len(near) + 1, i - end + 1)
                for near in (_key(tokenise(words)) for words in entry.near)
                for i in range(max(start - NEAR - len(near) + 1, 0), end + NEAR)
                if keys[i : i + len(near)] == near
            )
            return min((d for d in places if d > 0), default=NEAR + 1 + bool(entry.near))

        def differs(entry: Entry) -> tuple[bool, bool]:
            own, texts = tokenise(entry.source), tokens[start:end]
            return _plain(own) != _plain(texts), not entry.source.islower()

        fitting = [e for e in self._entries.get(keys[start:end], ()) if distance(e) <= NEAR + 1]
        return min(fitting, key=lambda entry: (distance(entry), differs(entry)), default=None)

    def find(self, tokens: Sequence[str]) -> list[Found]:
        """From left to right, the longest entry that fits. Letter case does not count."""
        keys, found, start = _key(tokens), [], 0
        while start < len(tokens):
            for end in range(min(start + self._longest, len(tokens)), start, -1):
                if keys[start:end] in self._entries and (
                    entry := self._choose(tokens, keys, start, end)
                ):
                    found.append(Found(start, end, entry))
                    start = end - 1
                    break
            start += 1
        return found
