"""Reversible tokenising: `detokenise(tokenise(text)) == squash(text)`.

A joiner on a token's side says that no space stood there. It goes on the punctuation, so that a
word is the same token wherever it stands: `(dog),` is `(￭ dog ￭) ￭,`. Scripts without spaces
are cut into characters, which need no joiners between them; there a space is a token.
"""

from collections.abc import Iterable, Sequence

import regex

from mtsteps.text.characters import UNSPACED, is_unspaced, squash
from mtsteps.text.protect import SLOT

JOINER = "￭"
_ESCAPE = "％"  # with a code point after it, stands for a joiner or a space in the text

_WORD = rf"[[\p{{L}}\p{{N}}]--[{UNSPACED}]][[\p{{L}}\p{{N}}\p{{M}}\u200c\u200d\xad]--[{UNSPACED}]]*"
_TOKEN = regex.compile(
    rf"( ?)(?:({_WORD})|(\p{{Katakana}}[\p{{Katakana}}\u30fc]*|[\s{JOINER}]|.\p{{M}}*))",
    regex.V1 | regex.DOTALL,
)
_MOSES = str.maketrans(
    {"&": "&amp;", "|": "&#124;", "<": "&lt;", ">": "&gt;", "[": "&#91;", "]": "&#93;"}
    | {"'": "&apos;", '"': "&quot;"}
)


def _escape(token: str) -> str:
    return f"{_ESCAPE}{ord(token):04X}" if token == JOINER or token.isspace() else token


def _unescape(token: str) -> str:
    escaped = len(token) == 5 and token[0] == _ESCAPE and token[1:].isascii()
    return chr(int(token[1:], 16)) if escaped else token


def tokenise(text: str) -> list[str]:
    tokens: list[str] = []
    after_unspaced = after_punctuation = False
    for space, word, other in _TOKEN.findall(squash(text)):
        token = word or _escape(other)
        unspaced = not word and is_unspaced(other[0])
        if unspaced and after_unspaced:
            if space:
                tokens.append(_escape(space))
        elif tokens and not space:
            is_enclosed = after_punctuation and SLOT.match(token)  # as a word in quotes is
            if unspaced or ((word or is_enclosed) and not after_unspaced):
                tokens[-1] += JOINER
            else:
                token = JOINER + token
        tokens.append(token)
        after_unspaced, after_punctuation = unspaced, not (word or SLOT.match(token))
    return tokens


def spans_of(tokens: Iterable[str], text: str) -> list[tuple[int, int]]:
    """Where each token of a squashed text starts and ends in it."""
    spans, end = [], 0
    for token in tokens:
        start = text.index(plain := _unescape(token.strip(JOINER)), end)
        spans.append((start, end := start + len(plain)))
    return spans


def as_copied(tokens: Sequence[str]) -> list[str]:
    """Tokens to go among other words: without joiners that they owe to a script without spaces."""
    if JOINER not in "".join(tokens):
        return list(tokens)
    unspaced = [False, *(is_unspaced(token.lstrip(JOINER)[0]) for token in tokens), False]
    copies = (t.lstrip(JOINER) if unspaced[i] else t for i, t in enumerate(tokens))
    return [t.rstrip(JOINER) if unspaced[i + 2] else t for i, t in enumerate(copies)]


def joined_like(tokens: Sequence[str], replaced: Sequence[str]) -> list[str]:
    """Tokens that cling to their neighbours as those did whose place they take."""
    joined, old = list(tokens), as_copied(replaced)
    if joined:
        joined[0] = JOINER * old[0].startswith(JOINER) + joined[0]
        joined[-1] += JOINER * old[-1].endswith(JOINER)
    return joined


def detokenise(tokens: Iterable[str]) -> str:
    pieces = []
    joined, after_unspaced = True, False
    for token in tokens:
        text = _unescape(token.strip(JOINER))
        unspaced = is_unspaced(text[0])
        if not (joined or token[0] == JOINER or (unspaced and after_unspaced)):
            pieces.append(" ")
        pieces.append(text)
        joined, after_unspaced = token[-1] == JOINER, unspaced
    return squash("".join(pieces))


def as_plain_word(token: str) -> str:
    """For a model that was made elsewhere, to which a slot had best look like a number."""
    return SLOT.sub("10", token.strip(JOINER))


def moses_escaped(token: str) -> str:
    """A token without the characters that Moses's files reserve, spelt as its tokeniser does."""
    return token.translate(_MOSES)
