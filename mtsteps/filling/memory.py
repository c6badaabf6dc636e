"""Exact matches in users' bilingual files."""

import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

from mtsteps.corpus.faults import Unreadable, is_sound, warn_of
from mtsteps.corpus.formats.po import original_text, parse_catalogue
from mtsteps.corpus.parts import Part, parts_of
from mtsteps.corpus.reading import read_segments
from mtsteps.corpus.settings import ReadSettings
from mtsteps.corpus.streams import Input
from mtsteps.errors import UserError
from mtsteps.languages import Languages
from mtsteps.progress import log
from mtsteps.text.characters import unwrap

Key = tuple[str, str]  # a text, and its variant
Memory = dict[Key, str]


def key_of(text: str, variant: str = "") -> Key:
    return unicodedata.normalize("NFC", unwrap(text)), variant


def variant_of(context: str | None, form: int, forms: int) -> str:
    """What tells a catalogue's messages of one text apart."""
    return f"{form}/{forms} {context or ''}"


def matches(memory: Memory, text: str, variant: str = "") -> Iterator[str]:
    """The best first, each with the text's own spaces and line breaks around it."""
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    for key in dict.fromkeys([key_of(text, variant), key_of(text)]):
        if key in memory:
            yield text[:start] + memory[key] + text[end:]


def _variants(file: Input) -> Iterator[tuple[Key, str]]:
    """A catalogue knows more than its pairs: their contexts, and every plural form."""
    for entry in parse_catalogue(file).translated_entries():
        forms = entry.msgstr_plural or {0: entry.msgstr}
        for text in filter(None, (original_text(entry.msgid, entry.comment), entry.msgid_plural)):
            for form, translation in forms.items():
                yield key_of(text, variant_of(entry.msgctxt, form, len(forms))), translation


def _entries(part: Part, languages: Languages) -> Iterator[tuple[Key, str]]:
    broken: Unreadable = []
    for segment in read_segments(part, languages):
        if is_sound(segment, broken):
            yield key_of(segment.source), segment.targets[0]
    warn_of(broken)
    if part.files[0].suffix in (".po", ".mo"):
        yield from _variants(part.files[0])


def read_memory(paths: Iterable[Path], languages: Languages) -> Memory:
    """An earlier file comes before a later one. Within a file, the last entry is the newest."""
    memory: Memory = {}
    for path in paths:
        if not path.exists():
            raise UserError(f"{path} does not exist.")
        parts = parts_of("", [(path, str(path))], ReadSettings(), languages)
        entries = (entry for part in parts for entry in _entries(part, languages))
        found = {key: text.strip() for key, text in entries if key[0] and text.strip()}
        if not found:
            log.warning(f"There is no translated text in {path}.")
        memory = found | memory
    return memory
