"""Users' files as bytes, text and lines, whatever they are packed in."""

import codecs
import io
import sys
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from xopen import xopen

from mtsteps.corpus.locations import content_suffix
from mtsteps.corpus.settings import ReadSettings
from mtsteps.errors import UserError

LONGEST_LINE = 10_000_000  # characters
LARGEST_WHOLE = 2 * 10**9  # bytes, of a file that is read into memory at once
MOST_EXPANSION, ALWAYS_ALLOWED = 200, 10**8  # real text unpacks to under 20 times its size
ENCODING_ADVICE = "Save the file as UTF-8, or set `encoding`, for instance to cp1252."


def check_unpacked(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(ALWAYS_ALLOWED, MOST_EXPANSION * packed):
        raise UserError(
            f"{name} unpacks to over {MOST_EXPANSION} times its size, which no real text does. "
            "If it is sound, unpack it yourself."
        )


@contextmanager
def unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except UserError, MemoryError:
        raise
    except Exception as error:  # each decompressor has errors of its own
        raise UserError(f"{name} cannot be read: {error}. Is it cut short or damaged?") from None


class _Unpacked(io.RawIOBase):
    def __init__(self, file: BinaryIO, name: str, packed: int) -> None:
        self._file, self._name, self._packed, self._size = file, name, packed, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with unpacking(self._name):
            data = self._file.read(len(buffer))
        self._size += len(data)
        check_unpacked(self._name, self._packed, self._size)
        buffer[: len(data)] = data
        return len(data)


class Input(NamedTuple):
    """A file, or a member of an archive."""

    path: Path
    name: str  # as the user knows it
    settings: ReadSettings
    member: str | None = None

    @property
    def suffix(self) -> str:
        return content_suffix(self.member or self.path.name)

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        with ExitStack() as stack:
            with unpacking(self.name):
                file: Any = stack.enter_context(self.path.open("rb"))
                if self.member:
                    file = stack.enter_context(zipfile.ZipFile(file).open(self.member))
                file = stack.enter_context(xopen(file, "rb", threads=0))
            # A pipe has no size.
            size = self.path.stat().st_size if self.path.is_file() else sys.maxsize
            yield io.BufferedReader(_Unpacked(file, self.name, size), 2**18)

    def bytes(self) -> bytes:
        data = io.BytesIO()
        with self.open() as file:
            while block := file.read(2**24):
                data.write(block)
                if data.tell() > LARGEST_WHOLE:
                    raise UserError(f"{self.name} is over 2 GB. Split it, or save it as TSV.")
        return data.getvalue()

    def zipped(self) -> io.BytesIO:
        """The bytes of a format that is a zip inside."""
        data = io.BytesIO(self.bytes())
        with unpacking(self.name):
            size = sum(entry.file_size for entry in zipfile.ZipFile(data).infolist())
        check_unpacked(self.name, len(data.getbuffer()), size)
        data.seek(0)
        return data

    def text(self) -> str:
        """For formats that Windows programs save, in a code page that they do not declare."""
        import chardet

        data, era = self.bytes(), chardet.EncodingEra.MODERN_WEB
        encoding = (
            self.settings.encoding
            or chardet.detect(data, encoding_era=era, max_bytes=len(data) + 1)["encoding"]
        )
        if not encoding:
            raise UserError(f"{self.name} is not text.")
        try:
            return data.decode(encoding).removeprefix("\ufeff")
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise UserError(
                f"{self.name}, line {line:,}: not {encoding}. {ENCODING_ADVICE}"
            ) from None

    def lines(self, strict: bool = False) -> Iterator[str]:
        with self.open() as file:
            yield from decode_lines(file, self.name, self.settings.encoding, strict)


def is_broken(text: str) -> bool:
    """Whether `decode_lines` met bytes in it that it could not decode."""
    try:
        if not text.isascii():
            text.encode()  # such a byte is a lone surrogate, which UTF-8 refuses
    except UnicodeError:
        return True
    return False


def _raw_lines(file: BinaryIO, name: str, encoding: str | None) -> Iterator[str]:
    buffered = io.BufferedReader(file)  # type: ignore[type-var]
    is_utf16 = buffered.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    encoding = encoding or ("utf-16" if is_utf16 else "utf-8")
    with io.TextIOWrapper(buffered, encoding, "surrogateescape", newline="\n") as text:
        try:
            while line := text.readline(LONGEST_LINE + 1):
                yield line
        except UnicodeError:
            raise UserError(
                f"{name} is not {encoding}, or is cut short. {ENCODING_ADVICE}"
            ) from None


def decode_lines(file: BinaryIO, name: str, encoding: str | None, strict: bool) -> Iterator[str]:
    """Lines end at LF or CRLF alone. The encoding is the byte-order mark's, or else UTF-8.

    Unless `strict`, a line with bad bytes is passed on: see `is_broken`. But where most lines
    beyond ASCII have them, the encoding is wrong. One or two in a long file prove nothing.
    """
    sound = broken = first_broken = number = 0
    for number, line in enumerate(_raw_lines(file, name, encoding), 1):
        if len(line) > LONGEST_LINE:
            raise UserError(f"{name}, line {number:,}: over {LONGEST_LINE:,} characters long.")
        if not line.isascii():
            if is_broken(line):
                broken, first_broken = broken + 1, first_broken or number
                if strict or broken > sound + 1000:
                    break
            else:
                sound += 1
        yield line.removesuffix("\n").removesuffix("\r").removeprefix("\ufeff")
    if broken and (strict or broken > max(sound, min(2, number // 20))):
        raise UserError(
            f"{name}, line {first_broken:,}: not {encoding or 'UTF-8'}. {ENCODING_ADVICE}"
        )
