"""The mark of a label's keyboard shortcut: `&File`, `Save _As`."""

import regex

from mtsteps.text.characters import is_unspaced
from mtsteps.text.protect import PROTECTED

MOST_WORDS = 8

_MARK = regex.compile(
    r"""(?<![&\p{Lu}]) & (?=\p{L}) (?!\w+[;=])             # not &&, R&D, an entity or a query
      | (?<=\b\p{Lu}) & (?=\p{Ll})
      | (?<=(?:^|[\s(-])\p{Lu}\p{Ll}*) _ (?=\p{Ll}+\b)     # E_xit, but not user_id
      | (?<!\w) _ (?=\p{Lu}\p{Ll}*\b|OK\b)
      | (?<=^\p{Lu}.*\ ) _ (?=\p{Ll}+\b)""",
    regex.VERBOSE,
)
_ENDING = regex.compile(r"[\s.…:：]*$")


def take(label: str) -> tuple[str, str]:
    """The label without its mark, and the mark with its letter, if it has just one."""
    marks = list(_MARK.finditer(label))
    if len(marks) != 1 or len(label.split()) > MOST_WORDS:
        return label, ""
    at = marks[0].start()
    return label[:at] + label[at + 1 :], label[at : at + 2]


def put(label: str, accelerator: str) -> str:
    """Mark the same letter, at a word's start if possible, or else the first letter.

    A script that is not typed a letter at a time gets `(&F)` after it.
    """
    if not accelerator:
        return label
    mark, letter = accelerator[0], accelerator[1]
    label = regex.sub(rf"{mark}(?=\p{{L}})", "", label)  # the system's own
    free = PROTECTED.sub(lambda span: " " * len(span[0]), label)
    if not any(map(is_unspaced, free)) and not regex.search(r"\p{Hangul}", free):
        for pattern in (rf"\b{letter}", letter, r"\p{L}"):
            if found := regex.search(pattern, free, regex.IGNORECASE):
                return label[: found.start()] + mark + label[found.start() :]
    return _ENDING.sub(lambda end: f"({mark}{letter.upper()}){end[0]}", label, count=1)
