"""Filling in a gettext catalogue or template. What is added is flagged `fuzzy`."""

import re
from collections.abc import Mapping

from mtsteps.corpus.formats.po import original_text
from mtsteps.corpus.streams import Input
from mtsteps.errors import UserError
from mtsteps.filling.editing import Edit, decode
from mtsteps.filling.filler import Filler
from mtsteps.filling.memory import variant_of
from mtsteps.filling.message import Message
from mtsteps.filling.placeholders import syntaxes_of
from mtsteps.filling.plurals import Plurals, forms_of
from mtsteps.filling.po_entries import Entry, is_wrapped, read_entries, written
from mtsteps.filling.po_header import Header
from mtsteps.filling.tally import Translation
from mtsteps.progress import log

_CHARSET = re.compile(rb'(?mi)^[^#\n]*"Content-Type:[^"\n]*charset=(?!CHARSET)([\w.:-]+)')
_CREDITS = {"translator-credits", "translator_credits", "Your names", "Your emails"}


def _singular(entry: Entry) -> Message:
    message = Message(entry["msgid"], syntaxes_of(entry.flags))
    text = original_text(message.text, entry.extracted_comment)
    if text != message.text and text.strip() and message.admits(text):
        return message._replace(text=message.text.replace(message.text.strip(), text.strip()))
    return message


def _wanted(entry: Entry, plurals: Plurals) -> dict[int, Message]:
    """The message to translate for each form that the entry lacks."""
    if not entry["msgid"] or entry["msgid"] in _CREDITS:
        return {}
    forms = [singular := _singular(entry)]
    if "msgid_plural" in entry.fields:
        plural = singular._replace(text=entry["msgid_plural"] or singular.text)
        forms = forms_of(singular, plural, plurals)
    present = {number for number, form in enumerate(entry.forms) if form.text}
    return {
        number: message._replace(variant=variant_of(entry["msgctxt"], number, len(forms)))
        for number, message in enumerate(forms)
        if number not in present
    }


def _edits(entry: Entry, made: Mapping[int, Translation], count: int, wraps: bool) -> list[Edit]:
    """`count` is the language's number of forms: a template has two, whatever that is."""
    forms, edits = entry.forms, entry.made_fuzzy()
    for number, translation in made.items():
        keyword = f"msgstr[{number}]" if "msgid_plural" in entry.fields else "msgstr"
        field = written(keyword, translation.text, wraps and "no-wrap" not in entry.flags)
        if number < len(forms):
            edits.append(Edit(forms[number].start, forms[number].end, field))
        else:
            edits.append(Edit(forms[-1].end, forms[-1].end, f"\n{field}"))
    if count and forms[count:] and not any(form.text for form in forms[count:]):
        edits.append(Edit(forms[count - 1].end, forms[-1].end, ""))
    return edits


def fill(file: Input, filler: Filler) -> bytes:
    data = file.bytes()
    declared = found[1].decode() if (found := _CHARSET.search(data)) else None
    original = decode(file, data, declared)
    if not (entries := list(read_entries(file.name, original))):
        raise UserError(f"{file.name} has no entries: no line starts with msgid.")
    header, wraps = Header(file, entries, filler.languages), is_wrapped(original.text)
    wanted = [(entry, _wanted(entry, header.plurals)) for entry in entries if not entry.is_header]
    translations = iter(filler.messages([m for _, forms in wanted for m in forms.values()]))
    edits = []
    for entry, forms in wanted:
        made = {number: translation for number in forms if (translation := next(translations))}
        is_whole = made and len(made) == len(forms)
        filler.tally.add(made.values() if is_whole else [])
        if is_whole:
            edits += _edits(entry, made, len(header.plurals), wraps)
    if not edits and not header.is_template:
        return data
    if declared and not original.mark and not file.settings.encoding:
        try:
            return original.encoded([*header.edits(declared), *edits])
        except UnicodeEncodeError:
            log.warning(f"{declared} cannot hold the translations, so the output is in UTF-8.")
    return original.edited([*header.edits("UTF-8"), *edits]).encode()  # msgfmt refuses a BOM
