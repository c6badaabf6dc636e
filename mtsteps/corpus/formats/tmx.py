"""TMX translation memories, in and out."""

from collections.abc import Iterable, Iterator
from importlib.metadata import version
from xml.sax.saxutils import escape

from lxml import etree

from mtsteps.corpus.formats.markup import (
    XML_LANG,
    Element,
    elements,
    local_name,
    unit_texts,
)
from mtsteps.corpus.formats.segment import Segment
from mtsteps.corpus.pairs import Pair
from mtsteps.corpus.streams import Input
from mtsteps.errors import located
from mtsteps.languages import Languages, choose_labels, label_code
from mtsteps.progress import log
from mtsteps.text.characters import NOT_IN_XML, squash


def _variants(unit: Element) -> dict[str, Element]:
    """A unit's first segment in each language."""
    variants: dict[str, Element] = {}
    for variant in unit.iterchildren("{*}tuv"):
        label = label_code(variant.get(XML_LANG) or variant.get("lang") or "")
        for segment in variant.iterchildren("{*}seg"):
            variants.setdefault(label, segment)
    return variants


def _labels(file: Input, languages: Languages) -> Languages:
    labels: set[str] = set()
    for unit in elements(file, "tu"):
        labels.update(_variants(unit))
        if labels.issuperset(languages):
            break
    with located(file.name):
        return choose_labels(labels, languages) if labels else languages


def _units(file: Input, languages: Languages) -> Iterator[tuple[Element, list[Element], list[str]]]:
    """Each unit, with its two segments and their texts if it has text in both languages."""
    labels = _labels(file, languages)
    for unit in elements(file, "tu"):
        variants = _variants(unit)
        segments = [variants[label] for label in labels if label in variants]
        texts = unit_texts(segments)
        yield unit, segments, texts if len(texts) == 2 and all(map(squash, texts)) else []


def read_tmx(file: Input, languages: Languages) -> Iterator[Segment]:
    lacking = 0
    for _, _, texts in _units(file, languages):
        lacking += not texts
        if texts:
            yield Segment(texts[0], (texts[1],))
    if lacking:
        log.warning(f"{file.name}: {lacking:,} units lack `{'` or `'.join(languages)}`")


def kept_units(
    files: Iterable[Input], languages: Languages, choices: Iterator[Pair | None]
) -> Iterator[str]:
    """Memories' own units, with their tags and notes, less those whose pair was not chosen.

    `choices` has an item for each pair of `read_tmx`: None, or the pair, perhaps repaired.
    Units without both languages were not judged, and stay.
    """
    for file in files:
        for unit, segments, texts in _units(file, languages):
            if texts:
                if (pair := next(choices)) is None:
                    continue
                for segment, text, repaired in zip(segments, texts, pair[:2], strict=True):
                    # A translation tool needs entities in a segment as they are.
                    if squash(text) != repaired and not len(segment) and "&" not in text:
                        segment.text = NOT_IN_XML.sub("", repaired)
            yield etree.tostring(unit, encoding="unicode", with_tail=False)


def new_unit(pair: Pair, languages: Languages) -> str:
    variants = (
        f'<tuv xml:lang="{language}"><seg>{escape(NOT_IN_XML.sub("", text))}</seg></tuv>'
        for language, text in zip(languages, pair[:2], strict=True)
    )
    return f"<tu>{''.join(variants)}</tu>"


def new_header(languages: Languages) -> str:
    return (
        f'<header creationtool="mtsteps" creationtoolversion="{version("mtsteps")}" o-tmf="tsv" '
        f'segtype="sentence" adminlang="en" srclang="{languages.source}" datatype="plaintext"/>'
    )


def header_of(file: Input) -> str:
    first = next(elements(file, "header", "tu"), None)
    is_header = first is not None and local_name(first) == "header"
    return etree.tostring(first, encoding="unicode", with_tail=False) if is_header else ""


def tmx_lines(unit_lines: Iterable[str], header: str) -> Iterator[str]:
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n{header}\n<body>'
    yield from unit_lines
    yield "</body>\n</tmx>"
