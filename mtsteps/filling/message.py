"""A text to translate, and what its translation has to keep."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from mtsteps.filling.placeholders import Syntax


class Message(NamedTuple):
    text: str
    syntaxes: tuple[Syntax, ...] = ()
    # The file's own markup: `{1}` in the text, and here a like tag, or `{1}` again for a value.
    inline: Mapping[str, str] = MappingProxyType({})
    variant: str = ""  # tells messages of one text apart in a memory
    digit: int | None = None  # a number that this plural form is used for
    is_label: bool = True  # whether it may have an accelerator

    def admits(self, translation: str) -> bool:
        """Whether a translation has the text's placeholders, and its markup well nested."""
        if any(s.arguments(self.text) != s.arguments(translation) for s in self.syntaxes):
            return False
        if any(translation.count(code) != 1 for code in self.inline):
            return False
        before, after = (
            [self.inline[code] for code in sorted(self.inline, key=text.index)]
            for text in (self.text, translation)
        )
        return may_reorder(before, after)


def _is_balanced(tags: Sequence[str]) -> bool:
    opened: list[str] = []
    for tag in tags:
        if not tag.startswith("</"):
            opened.append(tag[1:])
        elif not opened or opened.pop() != tag[2:]:
            return False
    return not opened


def may_reorder(before: Sequence[str], after: Sequence[str]) -> bool:
    """Values may go anywhere. Tags may move if each has its partner, and they still nest."""
    old, new = ([code for code in codes if code[0] == "<"] for codes in (before, after))
    return sorted(before) == sorted(after) and (old == new or all(map(_is_balanced, (old, new))))
