"""What must be copied and not translated: tags, placeholders, URLs, identifiers, numbers and emoji.

Each such span is replaced by a slot, a private-use character that says which span it is. Systems
are trained on slots and translate slots, and the spans are put back afterwards.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

import regex

from mtsteps.text.characters import UNSPACED, has_letters, is_unspaced, squash

FIRST_SLOT, SLOT_COUNT = 0xE000, 6400
SLOT = re.compile("[\ue000-\uf8ff]")

TAG = r"""</?[A-Za-z][\w:.-]*+ (?:\s++[\w:-]++=(?:"[^"<>]*+"|'[^'<>]*+'|[^\s<>]++))*+ \s*+/?>"""
PLACEHOLDER = r"""(?:
    %\(\w++\) [-+\#\d.]*+ [a-zA-Z]                                  # %(name)s
  | %(?:\d++\$)? [-+\#\d.]*+ l{0,2}[sdifux@] (?![a-z])              # %s, %1$d
  | \{\{ [^{}]{0,100}+ \}\} | [$%]?\{ [\w.:!,\[\]]*+ \}             # {{ a }}, {a}, ${a}
)"""
CODE = r"""(?<![^\s\[(|,'"`]) --[A-Za-z][A-Za-z0-9_-]*+                # --dry-run
  | (?<![A-Za-z0-9_]) [a-z][a-z0-9]*+ (?:_[a-z0-9]++)++ (?![A-Z_])      # max_size
"""
_NUMBER = r"[0-9](?:[.,:/–-]?[0-9])++"  # one digit is a word: it governs plurals
_VALUE = f"(?:{PLACEHOLDER}|{_NUMBER})"
_PROTECTED = rf"""
    {TAG}
  | &(?:[A-Za-z]\w{{1,30}}|\#x?[0-9A-Fa-f]{{1,8}});
  | (?:(?:https?|ftp)://|www\.) [^\s<>"{UNSPACED}]* [[\w/=\#&%}}-]--[{UNSPACED}]]
  | (?<![A-Za-z0-9_.+-]) [A-Za-z0-9_.+-]++ @ [A-Za-z0-9-]++ (?:\.[A-Za-z0-9-]++)++
  | {_VALUE} (?:[:/_–-]{_VALUE})*+
  | {CODE}
  | \b[A-Z]++-[0-9]++\b                               # COVID-19
  | (?:[\p{{Extended_Pictographic}}\p{{Regional_Indicator}}]
       [\p{{Emoji_Modifier}}\ufe0f\u200d\U000e0020-\U000e007f]*+)++
  | [\ue000-\uf8ff\u2581]                             # what would pass for a slot, or a space
"""
_IS_TAG = regex.compile(TAG, regex.VERBOSE).fullmatch
_TOUCHING = re.compile(f"({SLOT.pattern})(?=({SLOT.pattern}))")


@cache
def protected_pattern(*also: str) -> regex.Pattern[str]:
    """The pattern of protected spans, and of any others that a system cannot translate."""
    return regex.compile("\n|".join([_PROTECTED, *also]), regex.VERBOSE | regex.V1)


PROTECTED = protected_pattern()


class Protector(NamedTuple):
    pattern: regex.Pattern[str] = PROTECTED
    # Judges a match of the pattern's group `word`, given whether that starts the text.
    accepts: Callable[[str, bool], bool] = lambda *_: True

    def _protects(self, match: regex.Match[str]) -> bool:
        return match.lastgroup != "word" or self.accepts(match[0], match.start() <= 1)

    def find(self, text: str) -> list[str]:
        return [match[0] for match in filter(self._protects, self.pattern.finditer(text))]

    def replace(self, text: str, by: Callable[[str], str]) -> str:
        return self.pattern.sub(lambda m: by(m[0]) if self._protects(m) else m[0], text)


USUAL = Protector()


class Masked(NamedTuple):
    text: str
    spans: list[str]  # by slot number
    in_capitals: bool = False  # it was, and its translation is to be

    @property
    def tags(self) -> str:
        """The slots that stand for tags."""
        return "".join(slot(n) for n, span in enumerate(self.spans) if _IS_TAG(span))


def slot(number: int) -> str:
    return chr(FIRST_SLOT + number)


def show_slots(text: str) -> str:
    """Slots in a form that people can read: ⟦1⟧, ⟦2⟧."""
    return SLOT.sub(lambda match: f"⟦{ord(match[0]) - FIRST_SLOT + 1}⟧", text)


def mask(text: str, protector: Protector = USUAL) -> Masked:
    spans: list[str] = []

    def replace(span: str) -> str:
        spans.append(span)
        return slot(len(spans) - 1) if len(spans) <= SLOT_COUNT else span

    return Masked(protector.replace(text, replace), spans[:SLOT_COUNT])


def mask_like(text: str, spans: list[str], protector: Protector = USUAL) -> str:
    """Mask those spans of a text that are among another text's, with that text's slots."""
    free: dict[str, list[str]] = defaultdict(list)
    for number in reversed(range(len(spans))):
        free[spans[number]].append(slot(number))
    return protector.replace(text, lambda span: free[span].pop() if free[span] else span)


def mask_pair(source: str, target: str, protector: Protector = USUAL) -> tuple[str, str]:
    """Mask the spans that both sides of a training pair have, so that slots are always copied."""
    if not (found := protector.find(source)):
        return source, target
    shared = Counter(protector.find(target))
    spans = []
    for span in found[:SLOT_COUNT]:
        if shared[span]:
            shared[span] -= 1
            spans.append(span)
    return mask_like(source, spans, protector), mask_like(target, spans, protector)


def unmask(text: str, source: Masked) -> str:
    """Any part of a sentence or of its translation, with spans for slots."""

    def span(match: re.Match[str]) -> str:
        number = ord(match[0]) - FIRST_SLOT
        return source.spans[number] if number < len(source.spans) else ""

    return SLOT.sub(span, text)


def restore(translation: str, source: Masked) -> str:
    """Put each span in the translation exactly once, whatever the system did with its slot."""
    missing = dict.fromkeys(map(slot, range(len(source.spans))), True)
    translation = SLOT.sub(lambda m: m[0] if missing.pop(m[0], False) else "", translation)
    for lost in missing:
        share = source.text.index(lost) / max(len(source.text) - 1, 1)
        translation = _insert(translation, lost, share)
    if source.spans[1:]:
        translation = _not_emptied(_nested(_apart(translation, source), source), source)
    return unmask(squash(translation.upper() if source.in_capitals else translation), source)


def _apart(translation: str, source: Masked) -> str:
    """Two numbers that touched would be another number."""
    tags = source.tags

    def part(match: re.Match[str]) -> str:
        may_touch = match[1] + match[2] in source.text or match[1] in tags or match[2] in tags
        return match[1] if may_touch else f"{match[1]} "

    return _TOUCHING.sub(part, translation)


def pairs_of_tags(order: Iterable[str], source: Masked) -> set[tuple[str, str]]:
    """Which of these slots open and close each other, when they come in this order."""
    opened: list[tuple[str, str]] = []
    pairs = set()
    tags = [(one, unmask(one, source)) for one in order]
    names = {one: re.split(r"[\s/>]", tag.lstrip("</"))[0] for one, tag in tags}
    closed = {names[one] for one, tag in tags if tag[1] == "/"}  # <br> never is
    for one, tag in tags:
        if tag[1] != "/" and names[one] in closed:
            opened.append((one, names[one]))
        elif tag[1] == "/" and opened and opened[-1][1] == names[one]:
            pairs.add((opened.pop()[0], one))
    return pairs


def _nested(translation: str, source: Masked) -> str:
    """Tags that no longer open and close as they did are put in the source's order."""
    tags = source.tags
    order = [one for one in SLOT.findall(translation) if one in tags]
    if pairs_of_tags(order, source) == pairs_of_tags(tags, source):
        return translation
    return translation.translate(str.maketrans("".join(order), tags))


def _not_emptied(translation: str, source: Masked) -> str:
    """Tags that enclosed words and now enclose none get the word before them, or else after."""
    for opener, closer in sorted(pairs_of_tags(source.tags, source)):
        if has_letters(source.text.partition(opener)[2].partition(closer)[0]):
            empty, word, gap = f"{opener} ?{closer}", r"([\p{L}\p{M}\p{N}]++)", r"([\p{P} ]*+)"
            translation = regex.sub(word + gap + empty, rf"{opener}\1{closer}\2", translation)
            translation = regex.sub(empty + gap + word, rf"\1{opener}\2{closer}", translation)
    return translation


def _insert(text: str, word: str, share: float) -> str:
    """Insert a word at the word boundary nearest to `share` of the way through the text."""
    gaps = [i for i, character in enumerate(text) if character == " " or is_unspaced(character)]
    gap = min([0, *gaps, len(text)], key=lambda i: abs(i - share * len(text)))
    return f"{text[:gap]} {word} {text[gap:]}"
