"""Truecasing: a sentence's first word loses a capital that it owes only to its place."""

from collections.abc import Mapping, Sequence

from mtsteps.text.protect import SLOT
from mtsteps.text.tokens import JOINER


def first_word(tokens: Sequence[str]) -> int | None:
    """The position of the first token that is not punctuation."""
    for position, token in enumerate(tokens):
        start = token.lstrip(JOINER)[0]
        if start.isalnum() or SLOT.match(start):
            return position
    return None


def capitalised(word: str) -> str:
    return word[0].title() + word[1:] if word.islower() else word


def truecase(word: str, inner_counts: Mapping[str, int]) -> str:
    """A first word in lower case, if that is commoner inside sentences and can be undone."""
    lower = word.lower()
    commoner = inner_counts.get(lower, 0) > inner_counts.get(word, 0)
    return lower if commoner and capitalised(lower) == word else word


def starts_in_lower_case(tokens: Sequence[str]) -> bool:
    first = first_word(tokens)
    return first is not None and tokens[first][0].islower()


def recase(tokens: Sequence[str]) -> list[str]:
    """Give the first word its capital back."""
    first = first_word(tokens)
    return [capitalised(token) if i == first else token for i, token in enumerate(tokens)]
