"""WMT's test sets: XML, and the SGML of the years before 2021."""

import html
import re
from collections.abc import Iterator, Sequence

from mtsteps.corpus.formats.markup import Element, elements
from mtsteps.corpus.formats.segment import Segment
from mtsteps.corpus.streams import Input
from mtsteps.errors import UserError, located
from mtsteps.languages import Languages, choose_labels, label_code

# Not XML, and no parser takes it: a bare & or < is common in its text.
_SGML = re.compile(r"<doc\b([^>]*)>|<seg\b([^>]*)>(.*?)(?:</seg>|(?=<seg\b)|\Z)", re.I | re.S)
_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\w+);")

Texts = dict[tuple[str, str], str]  # by document and segment


def _in_rows(sources: Texts, references: Sequence[Texts]) -> Iterator[Segment]:
    for key, source in sources.items():
        if any(key in reference for reference in references):
            yield Segment(source, tuple(reference.get(key, "") for reference in references))


def _segments(document: int, side: Element) -> Texts:
    return {(str(document), seg.get("id")): "".join(seg.itertext()) for seg in side.iter("seg")}


def read_wmt_xml(file: Input, languages: Languages) -> Iterator[Segment]:
    """Each translator's references; not the systems' outputs, nor sources without a reference."""
    texts: dict[str, dict[str, Texts]] = {}  # by language and translator
    for number, document in enumerate(elements(file, "doc")):
        for side in document.iterchildren("src", "ref"):
            versions = texts.setdefault(label_code(side.get("lang", "")), {})
            name = side.get("translator", "") if side.tag == "ref" else "source"
            versions.setdefault(name, {}).update(_segments(number, side))
    with located(file.name):
        source, target = choose_labels(texts, languages)
    sources: Texts = {}
    for name in sorted(texts[source], key=lambda name: name != "source"):
        sources |= {key: text for key, text in texts[source][name].items() if key not in sources}
    return _in_rows(sources, [texts[target][name] for name in sorted(texts[target])])


def _sgml_versions(file: Input) -> list[Texts]:
    """The file's texts: a set for each `sysid`."""
    versions: dict[str, Texts] = {}
    document: dict[str, str] = {}
    for match in _SGML.finditer("\n".join(file.lines(strict=True))):
        found = _ATTRIBUTE.findall(match[1] or match[2] or "")
        attributes = {name.lower(): "".join(values) for name, *values in found}
        if match[1] is not None:
            document = attributes
            continue
        texts = versions.setdefault(document.get("sysid", ""), {})
        key = document.get("docid", ""), attributes.get("id", str(len(texts)))
        if key in texts:
            raise UserError(f"{file.name} has segment {key[1]} of document {key[0]} twice.")
        texts[key] = _ENTITY.sub(lambda entity: html.unescape(entity[0]), match[3]).strip()
    if not versions:
        raise UserError(f"{file.name} has no <seg> elements.")
    return list(versions.values())


def read_sgml(files: Sequence[Input]) -> Iterator[Segment]:
    sources = _sgml_versions(files[0])[0]
    references = [version for file in files[1:] for version in _sgml_versions(file)]
    if unpaired := set(sources).symmetric_difference(set().union(*references)):
        document, segment = min(unpaired)
        raise UserError(
            f"Segment {segment} of document {document} is in only one of {files[0].name} and "
            f"{files[1].name}. Are they of the same test set?"
        )
    return _in_rows(sources, references)
