"""What the system is given for a message, and how its answers become the translation.

A draft is the message with a slot for each placeholder and tag, cut into passages at its layout.
The system sees `{1}` for a placeholder and `<x1>` for a tag, which every system copies.
"""

from collections.abc import Iterator, Mapping
from enum import Enum, auto
from functools import cache

import regex

from mtsteps.filling import accelerators
from mtsteps.filling.dealing import deal
from mtsteps.filling.message import Message, may_reorder
from mtsteps.filling.placeholders import UNDECLARED, Syntax
from mtsteps.text.characters import has_letters, squash, unwrap
from mtsteps.text.protect import (
    CODE,
    SLOT,
    SLOT_COUNT,
    TAG,
    Masked,
    Protector,
    mask,
    pairs_of_tags,
    slot,
    unmask,
)

# Terminal colours, control characters, a command's options, and identifiers.
_VERBATIM = rf"""\x1b\[[0-9;]*[A-Za-z] | [\x00-\x08\x0e-\x1f\ue000-\uf8ff] | &&
    | (?<![^\s\[(|,'"`]) -[A-Za-z]\b | {CODE}"""
_CHOICE = r"\{\s*\w+\s*,\s*(?:plural|select|selectordinal)\s*,\s*(?:offset:\d+\s*)?=?\w+\s*\{"
_SKELETON = rf"{_CHOICE} | \}}\s*\}} | \}}\s*=?\w+\s*\{{"  # of ICU's messages
_WRAP = r"(?<=[^\n]{25}[\w,\ue000-\uf8ff])[ ]?\r?\n[ \t]*(?=\p{Ll})"  # within a sentence
_LAYOUT = rf"{_WRAP}(*SKIP)(*FAIL)|\s*[\n\r\t\v\f|]\s*|\s{{2,}}"
_STAND_IN = regex.compile(r"\{[0-9]+\}|</?x[0-9]+>")
_INVENTED = regex.compile(rf"{UNDECLARED.pattern}|{TAG}|{SLOT.pattern}", regex.VERBOSE | regex.V1)
_COUNT = regex.compile(r"%[^(]*[diun>]|.*\b(?:n|num|number|count\w*)\b.*|%\(.*\)d")


class Way(Enum):
    """From the best translation to the safest."""

    COUNTED = auto()  # a digit stands for a plural's number, so that the words agree with it
    WHOLE = auto()
    PIECEMEAL = auto()  # the words between the slots, which stay where they are


@cache
def _protector(syntaxes: tuple[Syntax, ...], has_choices: bool) -> Protector:
    values = "\n|".join([*(s.pattern for s in (*syntaxes, UNDECLARED)), _VERBATIM])
    quoted = rf"(?<![\w'])[`'](?=%)(?:{values})'"  # a tokeniser cannot tell which way they face
    value = rf"(?:[0-9]+(?=%%)|(?<!\S)--?(?=%))?(?:{values})(?:%%)?"
    patterns = [_SKELETON, r"\#"] * has_choices + [TAG, quoted, value]
    return Protector(regex.compile("\n|".join(patterns), regex.VERBOSE | regex.V1))


def _stand_ins(masked: Masked, inline: Mapping[str, str]) -> dict[str, str]:
    shaped = Masked(masked.text, [inline.get(span, span) for span in masked.spans])
    tags = shaped.tags
    openers = {closer: opener for opener, closer in pairs_of_tags(tags, shaped)}
    names: dict[str, str] = {}
    for number in range(len(masked.spans)):
        one = slot(number)
        name = f"<x{number + 1}>" if one in tags else f"{{{number + 1}}}"
        names[one] = names[openers[one]].replace("<", "</") if one in openers else name
    return names


class Draft:
    def __init__(self, message: Message, way: Way) -> None:
        self._message = message
        has_choices = bool(regex.search(_CHOICE, message.text))
        self._masked = mask(message.text, _protector(message.syntaxes, has_choices))
        self._names = _stand_ins(self._masked, message.inline)
        self._escapes = dict(pair for syntax in message.syntaxes for pair in syntax.escapes)
        self._count = self._counter() if way is Way.COUNTED else ""
        text = self._masked.text.replace("''", "'") if "'" in self._escapes else self._masked.text
        text, self._accelerator = accelerators.take(text) if message.is_label else (text, "")
        walls = [
            one
            for one, span in zip(self._names, self._masked.spans, strict=True)
            if way is Way.PIECEMEAL or (has_choices and regex.fullmatch(f"(?x){_SKELETON}", span))
        ]
        around = [rf"\s*[{''.join(walls)}]\s*"] if walls else []
        # Passages, and between them what stays as it is.
        self._parts = regex.split(f"({'|'.join([*around, _LAYOUT])}|^\\s|\\s$)", text)

    def _counter(self) -> str:
        """The slot of the plural's number, if it is clear which that is."""
        spans = zip(self._names, self._masked.spans, strict=True)
        found = [one for one, span in spans if span[0] in "%{$" and _COUNT.fullmatch(span)]
        is_free = self._message.digit is not None and not regex.search("[0-9]", self._masked.text)
        return found[0] if is_free and len(found) == 1 else ""

    def _line(self, passage: str) -> str:
        names = self._names | {self._count: str(self._message.digit)}
        return SLOT.sub(lambda one: names.get(one[0], ""), unwrap(passage))

    def lines(self) -> Iterator[str]:
        """What the system has to translate."""
        return (self._line(passage) for passage in self._parts[::2] if has_letters(passage))

    def _passage(self, passage: str, answer: str) -> str | None:
        """The answer with slots again, on the passage's lines, if it has each slot once."""
        slots = {self._names[one]: one for one in SLOT.findall(passage)}
        pieces = regex.split(f"({_STAND_IN.pattern})", answer)
        pieces[::2] = [_INVENTED.sub("", piece) for piece in pieces[::2]]
        pieces[1::2] = [slots.get(name, "") for name in pieces[1::2]]
        text = squash("".join(pieces))
        if self._count and self._count in passage:
            text = regex.sub(rf"(?<![0-9]){self._message.digit}(?![0-9])", self._count, text)
        if not text or not may_reorder(list(slots), [self._names[s] for s in SLOT.findall(text)]):
            return None
        lines = regex.split(r"(\s*\n\s*)", passage)
        dealt = zip(["", *lines[1::2]], deal(text, lines[::2]), strict=True)
        return "".join(line_break + line for line_break, line in dealt if line)

    def _spans(self, text: str) -> list[str] | None:
        """The spans to put in the slots: numbered, where those that go by order have moved."""
        spans = self._masked.spans
        for syntax in self._message.syntaxes or [UNDECLARED]:
            order = [one for one in SLOT.findall(text) if syntax.in_turn(unmask(one, self._masked))]
            if order != sorted(order):
                if (numbered := syntax.numbered(spans)) is None:
                    return None
                spans = numbered
        return spans

    def finish(self, answers: Mapping[str, str]) -> str | None:
        """The translation, or None if the answers to `lines` do not make a sound one."""
        if len(self._masked.spans) >= SLOT_COUNT:
            return None
        parts = list(self._parts)
        for number, passage in enumerate(self._parts):
            if number % 2 == 0 and has_letters(passage):
                if (made := self._passage(passage, answers[self._line(passage)])) is None:
                    return None
                parts[number] = made
        text = accelerators.put("".join(parts), self._accelerator)
        if (spans := self._spans(text)) is None:
            return None
        text = unmask(text.translate(str.maketrans(self._escapes)), Masked(text, spans))
        return text if self._message.admits(text) else None
