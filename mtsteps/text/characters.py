"""What counts as a space, a word and the same text, in any script."""

import re
import unicodedata

import regex

# The inside of a character class: scripts with no spaces between words, and their punctuation.
UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
    r"\u3001-\u303f\u30fb\u30fc\uff01-\uff0f\uff1a-\uff20"
)

_UNSPACED = regex.compile(f"[{UNSPACED}]")
_UNSPACED_RUN = regex.compile(f"[{UNSPACED}]+")
_UNSPACED_BREAK = regex.compile(rf"(?<=[{UNSPACED}])[ \t\r]*+\n\s*+(?=[{UNSPACED}])")
_SPACES = re.compile(r"(?:[^\S\xa0\u202f\u2007\u3000]|\0)+")
_NOT_WORDS = regex.compile(r"[^\p{L}\p{M}\p{N}]+")
NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# In a script with spaces.
WORD = regex.compile(rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]{{2,}}+", regex.V1)
_PLAIN_WORDS = (
    regex.compile(r"\n|[\p{L}\p{N}]\p{M}*+"),
    regex.compile(r"\n|[\p{L}\p{M}\p{N}\u200c]++"),
)
_LETTER = regex.compile(r"\p{L}")


def squash(text: str) -> str:
    """The text on one line, with single spaces. No-break and ideographic spaces are kept."""
    if text.isprintable() and "  " not in text:
        return text.strip()
    return _SPACES.sub(" ", text).strip()


def unwrap(text: str) -> str:
    """The same, where a line break within a script without spaces stands for no space."""
    return squash(_UNSPACED_BREAK.sub("", text) if "\n" in text else text)


def is_unspaced(character: str) -> bool:
    return character >= "\u0e00" and _UNSPACED.match(character) is not None


def has_letters(text: str) -> bool:
    return _LETTER.search(text) is not None


def count_words(text: str) -> int:
    """Roughly, since two characters of a script without spaces count as a word."""
    if text.isascii():
        return len(text.split())
    spaced = _UNSPACED_RUN.sub(" ", text)
    return len(spaced.split()) + (len(text) - len(spaced) + 1) // 2


def plain_words(text: str, is_spaced: bool) -> list[str]:
    """Words in lower case, or else letters, and line breaks: the same units for any system."""
    return _PLAIN_WORDS[is_spaced].findall(unicodedata.normalize("NFC", text).lower())


def fingerprint(text: str) -> str:
    """What stays the same when case, punctuation, spacing or Unicode form changes."""
    return _NOT_WORDS.sub("", unicodedata.normalize("NFKC", text).casefold()) or text.strip()
