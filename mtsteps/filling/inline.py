"""XLIFF's inline tags: out of a segment's text, and back into its translation."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mtsteps.corpus.formats.markup import (
    AROUND_TEXT,
    CLOSING,
    Element,
    free_placeholders,
    local_name,
)
from mtsteps.filling.message import Message
from mtsteps.filling.xml_text import Document, as_content, end_tag

_OPENING = {"bpt", "bx", "sc", "sm"}
_UNPAIRED = "<fixed>"  # a tag without a partner, so all tags keep their order


class Code(NamedTuple):
    xml: str
    like: str = ""  # the tag that it behaves as, unless it is a value


class Content(NamedTuple):
    message: Message
    codes: dict[str, str]  # the XML of each `{1}`
    is_translatable: bool

    def xml(self, translation: str) -> str:
        pieces = re.split(r"(\{[0-9]+\})", translation)
        return "".join(self.codes.get(piece) or as_content(piece) for piece in pieces)


def _says(element: Element) -> bool | None:
    """Whether an element asks for its text to be translated."""
    if element.get("mtype") == "protected":
        return False
    return {"yes": True, "no": False}.get(element.get("translate"))


class UnitReader:
    """Reads a unit's segments in order, since an `sm` holds until its `em`, in whichever."""

    def __init__(self, document: Document, unit: Element) -> None:
        self._document = document
        said = (_says(element) for element in (unit, *unit.iterancestors()))
        self._wishes: dict[object, bool] = {unit: next((s for s in said if s is not None), True)}
        self._pairs: dict[str, int] = {}

    def _text(self, text: str | None) -> Iterator[str | Code]:
        if text:
            is_wanted = next(reversed(self._wishes.values()))
            yield text if is_wanted or text.isspace() else Code(as_content(text))

    def _like(self, element: Element, closes: bool) -> str:
        if element.get("canReorder", "yes") != "yes":
            return _UNPAIRED
        links = (element.get(key) for key in ("startRef", "rid", "id", "mid", "i"))
        number = self._pairs.setdefault(next(filter(None, links), ""), len(self._pairs))
        return f"<{'/' * closes}t{number}>"

    def _around(self, element: Element) -> Iterator[str | Code]:
        tag, wish = self._document.start_tag(element), _says(element)
        if wish is not None:
            self._wishes[element] = wish
        inner = list(self._pieces(element))
        self._wishes.pop(element, None)
        if tag.endswith("/>") or (wish is False and all(isinstance(p, Code) for p in inner)):
            yield Code(self._document.whole(element))
        else:
            yield Code(tag, self._like(element, False))
            yield from inner
            yield Code(end_tag(tag), self._like(element, True))

    def _alone(self, element: Element) -> Code:
        name, xml = local_name(element), self._document.whole(element)
        if name == "sm" and (wish := _says(element)) is not None:
            self._wishes[element.get("id")] = wish
        elif name == "em":
            self._wishes.pop(element.get("startRef"), None)
        if name in {*_OPENING, *CLOSING, "em"}:
            return Code(xml, self._like(element, name not in _OPENING))
        is_fixed = name == "it" or element.get("canReorder", "yes") != "yes"
        return Code(xml, _UNPAIRED if is_fixed else "")

    def _pieces(self, element: Element) -> Iterator[str | Code]:
        yield from self._text(element.text)
        for child in element:
            if local_name(child) in {*AROUND_TEXT, "mrk"}:
                yield from self._around(child)
            else:
                yield self._alone(child)
            yield from self._text(child.tail)

    def read(self, element: Element) -> Content:
        """Tags are numbered as the readers of memories number them."""
        was_wanted = all(self._wishes.values())
        pieces = list(self._pieces(element))
        literal = "".join(piece for piece in pieces if isinstance(piece, str))
        free = free_placeholders(literal)
        texts = [piece if isinstance(piece, str) else next(free) for piece in pieces]
        codes = {
            t: piece for t, piece in zip(texts, pieces, strict=True) if isinstance(piece, Code)
        }
        message = Message("".join(texts), inline={t: code.like or t for t, code in codes.items()})
        is_translatable = bool(literal.strip() or (was_wanted and codes))
        return Content(message, {t: code.xml for t, code in codes.items()}, is_translatable)
