"""An XML document's elements with their places in its text, which lxml does not keep."""

import re
from typing import NamedTuple
from xml.sax.saxutils import escape

from lxml import etree

from mtsteps.corpus.formats.markup import PARSING, Element, well_formed
from mtsteps.corpus.streams import Input
from mtsteps.errors import UserError
from mtsteps.filling.editing import Edit, decode
from mtsteps.text.characters import NOT_IN_XML

_ENCODING = re.compile(rb"""<\?xml[^>]+encoding\s*=\s*["']([\w.-]+)""")
_QUOTED = r"""(?:"[^"]*"|'[^']*')"""
_MARKUP = re.compile(
    rf"""<!--.*?--> | <!\[CDATA\[.*?\]\]> | <\?.*?\?> | <!(?:{_QUOTED}|[^"'>\[])*+
    | (?P<end></[^>]*>) | (?P<start><(?:{_QUOTED}|[^"'>])*+>)""",
    re.VERBOSE | re.DOTALL,
)
_ATTRIBUTE = re.compile(rf"\s+([^\s=]+)\s*=\s*({_QUOTED})")


class Place(NamedTuple):
    start: int
    inside: int  # where the content starts
    closing: int  # where it ends
    end: int


def _places(text: str) -> list[Place]:
    """Of each element, in the order in which they start."""
    places: list[Place] = []
    opened: list[int] = []
    for tag in _MARKUP.finditer(text):
        if tag["start"]:
            opened += [] if tag[0].endswith("/>") else [len(places)]
            places.append(Place(tag.start(), tag.end(), tag.end(), tag.end()))
        elif tag["end"]:
            number = opened.pop()
            places[number] = places[number]._replace(closing=tag.start(), end=tag.end())
    return places


def as_content(text: str) -> str:
    return escape(NOT_IN_XML.sub("", text), {"\r": "&#13;"})


def with_attributes(tag: str, values: dict[str, str]) -> str:
    """A start tag with these attributes changed or added."""
    new = dict(values)

    def changed(old: re.Match[str]) -> str:
        return old[0].removesuffix(old[2]) + f'"{new.pop(old[1])}"' if old[1] in new else old[0]

    tag = _ATTRIBUTE.sub(changed, tag)
    end = len(tag.rstrip("/> \t\r\n"))
    return tag[:end] + "".join(f' {name}="{value}"' for name, value in new.items()) + tag[end:]


def end_tag(start_tag: str) -> str:
    name = re.split(r"[\s/>]", start_tag[1:])[0]
    return f"</{name}>"


class Document:
    def __init__(self, file: Input) -> None:
        data = file.bytes()
        self.original = decode(file, data, m[1].decode() if (m := _ENCODING.match(data)) else None)
        self._text = self.original.text
        with well_formed(file):
            parser = etree.XMLParser(encoding="utf-8", **PARSING)
            self.root = etree.fromstring(self._text.encode(), parser)
        nodes, places = list(self.root.iter()), _places(self._text)
        if len(nodes) != len(places):
            raise UserError(
                f"{file.name} has entities that hold tags. Expand them: xmllint --noent"
            )
        self.places: dict[Element, Place] = dict(zip(nodes, places, strict=True))

    def whole(self, element: Element) -> str:
        return self._text[self.places[element].start : self.places[element].end]

    def start_tag(self, element: Element) -> str:
        return self._text[self.places[element].start : self.places[element].inside]

    def content(self, element: Element) -> str:
        return self._text[self.places[element].inside : self.places[element].closing]

    def setting(self, element: Element, values: dict[str, str]) -> Edit:
        """The edit that gives an element these attributes."""
        return Edit(*self.places[element][:2], with_attributes(self.start_tag(element), values))

    def filling(self, element: Element, content: str, values: dict[str, str]) -> Edit:
        """The edit that gives an element this content, and these attributes."""
        tag = re.sub(r"\s*/>$", ">", with_attributes(self.start_tag(element), values))
        place = self.places[element]
        return Edit(place.start, place.end, tag + content + end_tag(tag))

    def content_with(self, element: Element, edits: list[Edit]) -> str:
        """An element's content as it would be after edits within it."""
        start, pieces = self.places[element].inside, []
        for edit in sorted(edits):
            pieces += [self._text[start : edit.start], edit.text]
            start = edit.end
        return "".join([*pieces, self._text[start : self.places[element].closing]])

    def adding(self, after: Element, name: str, content: str, values: dict[str, str]) -> Edit:
        """The edit that adds a sibling, with the same indentation and namespaces."""
        place, prefix = self.places[after], f"{after.prefix}:" if after.prefix else ""
        before = self._text[self._text.rfind(">", 0, place.start) + 1 : place.start]
        indentation = "\n" + before.rpartition("\n")[2] if "\n" in before else ""
        attributes = _ATTRIBUTE.finditer(self.start_tag(after))
        shared = "".join(a[0] for a in attributes if a[1].startswith(("xmlns", "xml:space")))
        tag = with_attributes(f"<{prefix}{name}{shared}>", values)
        return Edit(place.end, place.end, indentation + tag + content + end_tag(tag))
