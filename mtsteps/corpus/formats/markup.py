"""What the XML formats share: safe streaming, and inline tags as numbered placeholders."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

from lxml import etree

from mtsteps.corpus.streams import Input
from mtsteps.errors import UserError

Element = Any
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
PARSING = {
    "resolve_entities": "internal",
    "load_dtd": False,
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
}

AROUND_TEXT = {"g", "pc", "hi"}  # their content is text, where that of other tags is native code
CLOSING = {"ept", "ex", "ec"}
_UNSEEN = {"mrk", "sm", "em"}  # annotations


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


@contextmanager
def well_formed(file: Input) -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        cause = re.sub(r",? line \d+, column \d+$", "", error.msg).strip()
        raise UserError(
            f"{file.name}, line {error.lineno:,}: malformed XML: {cause}. "
            "Mend that line, or export the file again."
        ) from None


def elements(file: Input, *names: str, event: str = "end") -> Iterator[Element]:
    """Stream the elements of these names. No external entity or DTD is ever loaded."""
    if encoding := file.settings.encoding:
        encoding = encoding.removesuffix("-sig").replace("_", "-")  # as libxml2 spells it
    with file.open() as stream:
        parser = etree.iterparse(
            stream,
            events=(event,),
            tag=[f"{{*}}{name}" for name in names] or None,
            encoding=encoding,
            **PARSING,
        )
        with well_formed(file):
            for _, element in parser:
                yield element
                if event == "end":
                    element.clear(keep_tail=True)
                    while element.getprevious() is not None:
                        del element.getparent()[0]


def root_name(file: Input) -> str:
    return local_name(next(elements(file, event="start")))


def _pieces(
    element: Element, seen: Counter[str], openers: dict[str, str]
) -> Iterator[str | tuple[str, bool]]:
    """Text, and for each tag what identifies it on both sides and whether it closes a pair."""
    yield element.text or ""
    for child in element:
        if not isinstance(child.tag, str):
            raise UserError(f"Line {child.sourceline}: the entity {child.text} is not defined.")
        name = local_name(child)
        if name in _UNSEEN:
            yield from _pieces(child, seen, openers)
        elif name == "cp":
            yield " "  # a character that XML cannot hold: a control character
        else:
            seen[name] += 1
            links = (child.get(key) for key in ("x", "startRef", "rid", "id", "i"))
            identity = next(filter(None, links), f"{name} {seen[name]}")
            if name in ("bpt", "ept") and child.get("i"):  # TMX pairs by i, and matches by x
                identity = openers.setdefault(child.get("i"), identity)
            yield identity, name in CLOSING
            if name in AROUND_TEXT:
                yield from _pieces(child, seen, openers)
                yield identity, True
        yield child.tail or ""


def free_placeholders(literal: str) -> Iterator[str]:
    """`{1}`, `{2}` and so on, less those that the text has of its own."""
    return (f"{{{n}}}" for n in count(1) if f"{{{n}}}" not in literal)


def unit_texts(sides: Sequence[Element]) -> list[str]:
    """The texts of a unit's sides. A tag is `{1}`, `{2}` and so on, alike on all sides."""
    if not any(map(len, sides)):
        return [side.text or "" for side in sides]
    pieces = [list(_pieces(side, Counter(), {})) for side in sides]
    literal = "".join(piece for side in pieces for piece in side if isinstance(piece, str))
    tags = dict.fromkeys(piece for side in pieces for piece in side if isinstance(piece, tuple))
    placeholders = dict(zip(tags, free_placeholders(literal), strict=False))
    return ["".join(p if isinstance(p, str) else placeholders[p] for p in side) for side in pieces]
