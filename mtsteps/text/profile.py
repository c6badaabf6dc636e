"""What cleaning and sentence alignment need to know of many texts, found in one pass."""

import threading
import unicodedata
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtsteps.arrays import Floats, Ints, Ragged, concatenate, offsets_of
from mtsteps.index import extend_hash
from mtsteps.kernels import kernel
from mtsteps.text.characters import fingerprint, is_unspaced

STEM = 4  # letters of a word that stand for all its forms
TEXTS_AT_ONCE = 10_000
MOST_STEMS = 200  # of one text

UNSEEN, SPACE, SYMBOL, MARK, DIGIT, LETTER, UNSPACED = range(7)
SCRIPTS = (  # as the names of their letters begin; any other script counts as one more
    "LATIN CYRILLIC GREEK ARABIC HEBREW CJK HANGUL DEVANAGARI BENGALI GURMUKHI "
    "GUJARATI ORIYA TAMIL TELUGU KANNADA MALAYALAM SINHALA THAI LAO TIBETAN MYANMAR KHMER GEORGIAN "
    "ARMENIAN ETHIOPIC THAANA TIFINAGH CHEROKEE CANADIAN MONGOLIAN"
)
ENDINGS = (".。।۔።։…", "?؟", "!", ":", ",;、،")  # 0 stands for none of them
QUOTES = "\"'“”„‘’‚«»‹›「」『』"

CHARACTER = np.dtype(
    [
        ("folded", "i4"),  # without case
        ("plain", "i4"),  # without accents too; for a digit, its value
        ("kind", "i1"),
        ("group", "i1"),  # a letter's script, or a symbol's bit
        ("ending", "i1"),  # -1 where it is passed over, as a closing quote is
        ("is_upper", "i1"),
    ]
)
TEXT = np.dtype(
    [
        ("fingerprint", "i8"),
        ("scripts", "i8"),  # bit sets
        ("symbols", "i8"),
        ("characters", "i4"),
        ("half_words", "i4"),  # a character of a script without spaces is half a word
        ("letters", "i4"),
        ("ending", "i4"),
        ("starts_upper", "i4"),
    ]
)

_characters = np.zeros(0x110000, CHARACTER)  # filled in as they are met
_describing = threading.Lock()


class Profile(NamedTuple):
    texts: NDArray[Any]
    stems: Ragged  # a hash; then a bit for a capital that is not the text's first
    # A number's digits other than 0, which survive most ways of writing it; then a bit for
    # whether it has two digits or more.
    numbers: Ragged


def _describe(character: str) -> tuple[int, ...]:
    category, folded = unicodedata.category(character), fingerprint(character)
    plain = unicodedata.normalize("NFKD", folded or character)[0]
    if is_unspaced(character) or "\uac00" <= character <= "\ud7a3":
        plain = character
    if category == "Nd":
        digit = unicodedata.digit(character)
        return digit + 1, digit, DIGIT, 0, 0, 0
    if category[0] in "LMN":
        script = unicodedata.name(plain, "").partition(" ")[0].partition("-")[0]
        script = "CJK" if script in ("HIRAGANA", "KATAKANA", "IDEOGRAPHIC") else script
        group = [*SCRIPTS.split(), script].index(script)
        kind = MARK if category[0] == "M" else UNSPACED if is_unspaced(character) else LETTER
        return zlib.crc32(folded.encode()) >> 1, ord(plain), kind, group, 0, character.isupper()
    if character.isspace() or category == "Cf":
        return 0, 0, SPACE if character.isspace() else MARK, 0, -1, 0
    ending = next((i for i, marks in enumerate(ENDINGS, 1) if plain in marks), 0)
    is_quote = character in QUOTES
    group = 0 if is_quote else ending or 6 + ord("-" if category == "Pd" else plain) % 57
    return 0, 0, SYMBOL, group, -1 if is_quote or category == "Pe" else ending, 0


@kernel
def _count(codes: Ints, table: NDArray[Any], text: Any) -> None:
    previous = SPACE
    for i in range(len(codes)):
        character = table[codes[i]]
        kind = character.kind
        if character.folded:
            text.fingerprint = extend_hash(text.fingerprint, character.folded)
        if character.ending >= 0:
            text.ending = character.ending
        if kind >= LETTER:
            text.starts_upper |= character.is_upper and not text.letters
            text.letters += 1
            text.scripts |= 1 << character.group
        elif kind == SYMBOL:
            text.symbols |= 1 << character.group
        if kind == UNSPACED:
            text.half_words += 1
        elif kind in (LETTER, DIGIT) and previous in (SPACE, UNSPACED):
            text.half_words += 2
        if kind not in (SYMBOL, MARK):
            previous = kind


@kernel
def _stems(codes: Ints, table: NDArray[Any], stems: Ints) -> int:
    """A stem is a word's first letters, a run of digits, or a character of an unspaced script."""
    count = length = key = is_name = 0
    previous = SPACE
    for i in range(len(codes)):
        character = table[codes[i]]
        if character.kind == MARK:
            continue
        if character.kind >= DIGIT:
            if character.kind != previous or previous == UNSPACED:
                if count == MOST_STEMS:
                    break
                count, length, key, is_name = count + 1, 0, 0, character.is_upper * (count > 0)
            if length < STEM or character.kind == DIGIT:
                length, key = length + 1, extend_hash(key, character.plain)
                stems[count - 1] = key >> 34 << 1 | is_name
        previous = character.kind
    return count


@kernel
def _numbers(codes: Ints, table: NDArray[Any], numbers: Ints) -> int:
    """Each run of digits, and each whole number of several runs such as 1,250 or 17h30."""
    count = run = whole = digits = 0
    for i in range(len(codes)):
        kind, digit = table[codes[i]].kind, table[codes[i]].plain
        if kind != DIGIT:
            continue
        if digit:
            run, whole = run % 10**7 * 10 + digit, whole % 10**7 * 10 + digit
        digits += 1
        if i + 1 < len(codes) and table[codes[i + 1]].kind == DIGIT:
            continue
        goes_on = False
        if i + 2 < len(codes):
            goes_on = (table[codes[i + 1]].kind != UNSPACED) & (table[codes[i + 2]].kind == DIGIT)
        for value in (run, 0 if goes_on or whole == run else whole):
            if value and count < MOST_STEMS:
                numbers[count] = 2 * value + (digits > 1)
                count += 1
        run = 0
        if not goes_on:
            whole = digits = 0
    return count


@kernel
def _profile(codes: Ints, offsets: Ints, table: NDArray[Any], profile: Profile) -> None:
    stems, numbers = profile.stems, profile.numbers
    for i in range(len(profile.texts)):
        text = codes[offsets[i] : offsets[i + 1]]
        _count(text, table, profile.texts[i])
        start = stems.offsets[i]
        stems.offsets[i + 1] = start + _stems(text, table, stems.values[start:])
        start = numbers.offsets[i]
        numbers.offsets[i + 1] = start + _numbers(text, table, numbers.values[start:])


@kernel
def _next_unseen(codes: Ints, table: NDArray[Any], start: int) -> int:
    while start < len(codes) and table[codes[start]].kind != UNSEEN:
        start += 1
    return start


def _profile_of(texts: Sequence[str]) -> Profile:
    codes = np.frombuffer("".join(texts).encode("utf-32-le"), np.int32)
    place = 0
    with _describing:
        while (place := _next_unseen(codes, _characters, place)) < len(codes):
            _characters[codes[place]] = _describe(chr(codes[place]))
    records = np.zeros(len(texts), TEXT)
    records["characters"] = list(map(len, texts))
    lists = [
        Ragged(np.empty(len(codes), np.int32), np.zeros(len(texts) + 1, np.int64)) for _ in "sn"
    ]
    _profile(codes, offsets_of(records["characters"]), _characters, Profile(records, *lists))
    return Profile(records, *(Ragged(r.values[: r.offsets[-1]].copy(), r.offsets) for r in lists))


def profile_of(texts: Sequence[str]) -> Profile:
    starts = range(0, max(len(texts), 1), TEXTS_AT_ONCE)
    records, stems, numbers = zip(
        *(_profile_of(texts[i : i + TEXTS_AT_ONCE]) for i in starts), strict=True
    )
    return Profile(np.concatenate(records), concatenate(stems), concatenate(numbers))


def length_scales(ratio: float) -> Floats:
    """For each side, what turns its lengths into those of the wordier language."""
    return np.array([max(ratio, 1), max(1 / ratio, 1)])


class Profiles(NamedTuple):
    """Of the two sides of some pairs."""

    source: Profile
    target: Profile

    @classmethod
    def of(cls, pairs: Sequence[Sequence[str]]) -> Profiles:
        return cls(*(profile_of([pair[side] for pair in pairs]) for side in range(2)))

    def column(self, name: str) -> Ints:
        """[side, pair]"""
        return np.stack([side.texts[name] for side in self])

    def take(self, pairs: Ints) -> Profiles:
        return Profiles(
            *(Profile(s.texts[pairs], s.stems.take(pairs), s.numbers.take(pairs)) for s in self)
        )
