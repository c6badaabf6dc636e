"""Filling in XLIFF 1.2 and 2. What is added gets a state that asks for review."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mtsteps.corpus.formats.markup import XML_LANG, Element, local_name, unit_texts
from mtsteps.corpus.formats.xliff import declared_languages, marked_segments
from mtsteps.corpus.streams import Input
from mtsteps.errors import UserError
from mtsteps.filling.editing import Edit, check_languages
from mtsteps.filling.filler import Filler
from mtsteps.filling.inline import Content, UnitReader
from mtsteps.filling.tally import Translation
from mtsteps.filling.xml_text import Document
from mtsteps.languages import Languages
from mtsteps.progress import log

_UNTRANSLATED = {"new", "needs-translation", "initial"}
_SETTLED = {"final", "signed-off", "reviewed"}


class Job(NamedTuple):
    """A `trans-unit` of XLIFF 1 or a `segment` of XLIFF 2, and what it lacks."""

    holder: Element
    source: Element  # the `seg-source`, if the target is to follow that
    target: Element | None
    contents: dict[Element, Content]  # of the source, or of its marked sentences
    gaps: dict[Element, Element]  # the target's empty marks, if it has the source's marks


def _is_empty(element: Element | None) -> bool:
    return element is None or not (len(element) or (element.text or "").strip())


def _is_locked(holder: Element) -> bool:
    """By the attributes of memoQ and Phrase."""
    locks = (value for name, value in holder.items() if name.endswith("}locked"))
    return any(value in ("true", "locked") for value in locks)


def _job(holder: Element, reader: UnitReader) -> Job | None:
    source, segmented, target = (
        holder.find(f"{{*}}{n}") for n in ("source", "seg-source", "target")
    )
    if source is None:
        return None
    marks = {} if segmented is None else marked_segments(segmented)
    contents = {part: reader.read(part) for part in marks.values() or [source]}
    contents = {part: content for part, content in contents.items() if content.is_translatable}
    state = holder.get("state") or (None if target is None else target.get("state"))
    if state in _SETTLED or _is_locked(holder):
        return None
    is_copy = (
        state in _UNTRANSLATED and target is not None and len({*unit_texts([source, target])}) == 1
    )
    if is_copy or _is_empty(target):
        return Job(holder, segmented if marks else source, target, contents, {})
    gaps = {
        marks[mid]: mark
        for mid, mark in marked_segments(target).items()
        if marks.get(mid) in contents and _is_empty(mark)
    }
    return Job(holder, segmented, target, {part: contents[part] for part in gaps}, gaps)


def _units(file: Input, root: Element, languages: Languages) -> list[Element]:
    """Parts of the file in other languages are passed over."""
    units, refusals = [], {}
    for unit in root.iterfind("{*}file//*"):
        if local_name(unit) in ("trans-unit", "unit"):
            try:
                check_languages(file, declared_languages(unit), languages)
                units.append(unit)
            except UserError as refusal:
                refusals[str(refusal)] = refusal
    for reason, skipped in refusals.items():
        if not units:
            raise skipped
        log.warning(f"A part is left as it was. {reason}")
    return units


def _target_edits(
    document: Document, job: Job, made: Mapping[Element, Translation], language: str
) -> Iterator[Edit]:
    xml = {part: job.contents[part].xml(translation.text) for part, translation in made.items()}
    origin = "leveraged-tm" if all(t.from_memory for t in made.values()) else "mt-suggestion"
    values = {"state": "needs-review-translation", "state-qualifier": origin}
    if local_name(job.holder) == "segment":
        values = {}
        yield document.setting(job.holder, {"state": "translated", "subState": f"mtsteps:{origin}"})
    elif job.holder.get("approved") == "yes":
        yield document.setting(job.holder, {"approved": "no"})
    if job.gaps:
        yield document.setting(job.target, values)
        yield from (document.filling(job.gaps[part], text, {}) for part, text in xml.items())
        return
    marks = [document.filling(part, text, {}) for part, text in xml.items()]
    content = xml.get(job.source) or document.content_with(job.source, marks)
    if job.target is not None:
        yield document.filling(job.target, content, values)
    else:
        labelled = {"xml:lang": language} if job.source.get(XML_LANG) else {}
        last = [*job.holder.iterchildren("{*}source", "{*}seg-source")][-1]
        yield document.adding(last, "target", content, labelled | values)


def _declaration(document: Document, holder: Element, language: str) -> Edit:
    if local_name(holder) == "segment":
        return document.setting(document.root, {"trgLang": language})
    return document.setting(next(holder.iterancestors("{*}file")), {"target-language": language})


def fill(file: Input, filler: Filler) -> bytes:
    document = Document(file)
    if (root := local_name(document.root)) != "xliff":
        raise UserError(f"{file.name} is not XLIFF: it starts with <{root}>.")
    jobs, total = [], len(list(document.root.iter("{*}trans-unit", "{*}segment")))
    for unit in _units(file, document.root, filler.languages):
        reader = UnitReader(document, unit)
        for holder in list(unit.iterchildren("{*}segment", "{*}ignorable")) or [unit]:
            if (job := _job(holder, reader)) and local_name(holder) != "ignorable":
                jobs.append(job)
    translations = iter(filler.messages([c.message for j in jobs for c in j.contents.values()]))
    edits: set[Edit] = set()
    for job in jobs:
        made = {part: translation for part in job.contents if (translation := next(translations))}
        if made and len(made) == len(job.contents):
            filler.tally.add(made.values())
            total -= 1
            declared = declared_languages(job.holder)[1]
            edits.update(_target_edits(document, job, made, declared or filler.languages.target))
            if not declared:
                edits.add(_declaration(document, job.holder, filler.languages.target))
    filler.tally.left += total
    return document.original.encoded(edits, "xmlcharrefreplace")
