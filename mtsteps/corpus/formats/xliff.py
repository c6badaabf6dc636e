"""XLIFF 1.2 and 2."""

from collections.abc import Iterator
from functools import cache

from mtsteps.corpus.formats.markup import Element, elements, unit_texts
from mtsteps.corpus.formats.segment import Segment, runs_backwards
from mtsteps.corpus.streams import Input
from mtsteps.errors import UserError
from mtsteps.languages import Languages
from mtsteps.progress import log


def declared_languages(unit: Element) -> tuple[str, str]:
    """The source and target languages, from XLIFF 1's `file` or XLIFF 2's root."""
    for ancestor in unit.iterancestors("{*}file", "{*}xliff"):
        for source, target in (("source-language", "target-language"), ("srcLang", "trgLang")):
            if ancestor.get(source) or ancestor.get(target):
                return ancestor.get(source, ""), ancestor.get(target, "")
    return "", ""


def marked_segments(side: Element) -> dict[str, Element]:
    """The sentences that a tool has marked in a `seg-source` or a `target`, by their ids."""
    return {mark.get("mid"): mark for mark in side.iterfind(".//{*}mrk[@mtype='seg']")}


def _sides(unit: Element) -> list[list[Element]]:
    """A unit's source and target or, where a tool has marked its sentences, theirs."""
    source, segmented, target = (unit.find(f"{{*}}{n}") for n in ("source", "seg-source", "target"))
    if source is None or target is None:
        return []
    if segmented is not None:
        originals, translations = marked_segments(segmented), marked_segments(target)
        if originals and originals.keys() == translations.keys():
            return [[originals[mid], translations[mid]] for mid in originals]
    return [[source, target]]


def read_xliff(file: Input, languages: Languages) -> Iterator[Segment]:
    """The units that have a translation. Parts of the file in other languages are passed over."""
    refusals, found = [], False

    @cache
    def direction(original: str, translation: str) -> int:
        try:
            return -1 if runs_backwards(file, original, translation, languages) else 1
        except UserError as refusal:
            refusals.append(refusal)
            return 0

    for unit in elements(file, "trans-unit", "segment"):
        if step := direction(*declared_languages(unit)):
            found = True
            for source, target in (unit_texts(sides)[::step] for sides in _sides(unit)):
                if source.strip() and target.strip():
                    yield Segment(source, (target,))
    if refusals and not found:
        raise refusals[0]
    for skipped in refusals:
        log.warning(f"A part is left out. {skipped}")
