"""Gettext catalogues, PO and MO."""

import gettext
import re
import struct
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import polib

from mtsteps.corpus.formats.segment import Segment, runs_backwards
from mtsteps.corpus.streams import ENCODING_ADVICE, Input
from mtsteps.errors import UserError
from mtsteps.languages import Languages

_DEFAULT = re.compile(r'^Default: "(.*)"$', re.MULTILINE | re.DOTALL)


def parse_catalogue(file: Input) -> Any:
    compiled = file.suffix == ".mo"
    with tempfile.TemporaryDirectory() as folder:  # polib finds the declared charset in files only
        path = Path(folder, "catalogue")
        path.write_bytes(file.bytes())
        encoding = file.settings.encoding or polib.detect_encoding(str(path), compiled)
        try:
            return (polib.mofile if compiled else polib.pofile)(str(path), encoding=encoding)
        except UnicodeError:
            raise UserError(f"{file.name} is not {encoding}. {ENCODING_ADVICE}") from None
        except (OSError, struct.error) as error:
            cause = str(error).replace(f"{path} ", "")
            raise UserError(f"{file.name}: {cause}. Check it with `msgfmt --check`.") from None


def original_text(msgid: str, comment: str | None) -> str:
    """Zope's catalogues have a key as the msgid, and the text in a comment."""
    default = _DEFAULT.search(comment or "")
    return polib.unescape(default[1]) if default else msgid


def plural_rule(field: str) -> Callable[[int], int]:
    """A Plural-Forms field's form for each number. Raises ValueError if it has no rule."""
    return gettext.c2py(field.partition("plural=")[2].partition(";")[0])


def _plural_forms(catalogue: polib.POFile) -> tuple[int, int]:
    """Which of the language's forms are for one thing, and for several."""
    try:
        form = plural_rule(catalogue.metadata.get("Plural-Forms", ""))
        return form(1), form(7)
    except ValueError, ZeroDivisionError:  # a template's header has no rule yet
        return 0, 1


def read_po(file: Input, languages: Languages) -> Iterator[Segment]:
    """The translated entries: not the fuzzy ones, nor the obsolete."""
    catalogue = parse_catalogue(file)
    is_reversed = runs_backwards(file, "", catalogue.metadata.get("Language", ""), languages)
    one, several = _plural_forms(catalogue)
    for entry in catalogue.translated_entries():
        singular = (
            original_text(entry.msgid, entry.comment),
            entry.msgstr or entry.msgstr_plural.get(one, ""),
        )
        plural = entry.msgid_plural, entry.msgstr_plural.get(several, "")
        for pair in filter(all, (singular, plural)):
            source, target = reversed(pair) if is_reversed else pair
            yield Segment(source, (target,))
