"""Text in capitals, put in the case that a system knows its words in."""

from collections.abc import Mapping
from functools import cached_property

from mtsteps.text.characters import WORD
from mtsteps.text.protect import Masked, Protector, mask, unmask


class Capitals:
    def __init__(self, counts: Mapping[str, int]) -> None:
        self._counts = counts

    @cached_property
    def _usual(self) -> dict[str, str]:
        """Each word's commonest form, by its form in capitals."""
        return {word.upper(): word for word in sorted(self._counts, key=self._counts.__getitem__)}

    def mask(self, text: str, protector: Protector) -> Masked:
        """Mask a sentence; one in capitals, as if it were not. Acronyms alone are left be."""
        masked = mask(text, protector)
        if masked.text != masked.text.upper() or not (plain := mask(text)).text.isupper():
            return masked
        words = WORD.findall(plain.text)
        if not words[1:] and self._usual.keys().isdisjoint(words):
            return masked
        usual = WORD.sub(lambda word: self._usual.get(word[0], word[0].capitalize()), plain.text)
        if usual == plain.text:
            return masked
        lowered = mask(unmask(_opening(usual), plain), protector)
        spans = [span.upper() if span.upper() in words else span for span in lowered.spans]
        return Masked(lowered.text, spans, in_capitals=True)


def _opening(text: str) -> str:
    return WORD.sub(lambda word: word[0][0].title() + word[0][1:], text, count=1)
