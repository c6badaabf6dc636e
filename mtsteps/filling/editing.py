"""A file's text, changed in places and otherwise kept byte for byte."""

import codecs
from collections.abc import Iterable
from typing import NamedTuple

from mtsteps.corpus.streams import ENCODING_ADVICE, Input
from mtsteps.errors import UserError
from mtsteps.languages import Languages, choose_label, label_code, standard_code

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Original(NamedTuple):
    text: str
    encoding: str = "utf-8"
    mark: bytes = b""  # of the byte order

    def edited(self, edits: Iterable[Edit]) -> str:
        """The edits' lines end as the file's first line does."""
        is_windows = self.text.partition("\n")[0].endswith("\r")
        pieces, done = [], 0
        for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
            new = text.replace("\r\n", "\n").replace("\n", "\r\n") if is_windows else text
            pieces += [self.text[done:start], new]
            done = end
        return "".join([*pieces, self.text[done:]])

    def encoded(self, edits: Iterable[Edit], errors: str = "strict") -> bytes:
        return self.mark + self.edited(edits).encode(self.encoding, errors)


def byte_order_mark(data: bytes) -> bytes:
    return next(filter(data.startswith, _MARKS), b"")


def decode(file: Input, data: bytes, declared: str | None) -> Original:
    mark = byte_order_mark(data)
    encoding = _MARKS.get(mark) or file.settings.encoding or declared or "utf-8"
    try:
        return Original(data[len(mark) :].decode(encoding), encoding.removesuffix("-sig"), mark)
    except LookupError:
        raise UserError(f"{file.name}: `{encoding}` is no encoding. {ENCODING_ADVICE}") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise UserError(f"{file.name}, line {line:,}: not {encoding}. {ENCODING_ADVICE}") from None


def names_language(label: str, language: str) -> bool:
    try:
        return bool(choose_label([label_code(label)], language))
    except UserError:
        return False


def check_languages(file: Input, declared: tuple[str, str], languages: Languages) -> None:
    """A label that is missing, or is no language code, says nothing."""
    for side, label, language in zip(("from", "into"), declared, languages, strict=True):
        if standard_code(label_code(label)) and not names_language(label, language):
            raise UserError(
                f"{file.name} is to be translated {side} `{label}`, but the system translates "
                f"`{languages.source}` into `{languages.target}`. "
                "Use another system, or correct the language that the file declares."
            )
