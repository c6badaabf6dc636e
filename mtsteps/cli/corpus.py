"""Reading the corpus that a command names, into a temporary folder."""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from mtsteps.align.sentences.documents import align_documents
from mtsteps.align.sentences.settings import SentenceAlignmentSettings
from mtsteps.align.sentences.tally import Tally
from mtsteps.corpus.download import check_digest, download, remote_location, sha256_of, shown
from mtsteps.corpus.faults import Unreadable
from mtsteps.corpus.formats.tmx import new_header, new_unit, tmx_lines
from mtsteps.corpus.locations import DOCUMENTS, expand, format_suffix, pair_up
from mtsteps.corpus.pairs import Pair, read_documents, write_pairs
from mtsteps.corpus.parts import Part, parts_of
from mtsteps.corpus.reading import is_documents, read_into
from mtsteps.corpus.settings import LanguageSettings, ReadSettings
from mtsteps.languages import Languages
from mtsteps.progress import log


class Request(NamedTuple):
    locations: Sequence[str | None]
    source: str
    target: str
    reading: Mapping[str, str | None]
    align: bool = False
    sha256: Sequence[str] | None = None


class Corpus(NamedTuple):
    folder: Path  # with its pairs
    languages: Languages
    parts: list[Part]
    is_aligned: bool  # whether its pairs are of our making
    broken: Unreadable


def _files(
    text: str, sha256: str | None, languages: Languages, folder: Path
) -> dict[str, tuple[Path, str]]:
    """What one argument names: each file's path, and its name for messages."""
    folder = Path(tempfile.mkdtemp(dir=folder))
    if location := remote_location(text, sha256, languages):
        return {"": (download(location, sha256, languages, folder), shown(location))}
    if text == "-" or Path(text).is_fifo():  # some formats are read twice
        with (
            (folder / "input").open("wb") as copy,
            sys.stdin.buffer if text == "-" else Path(text).open("rb") as pipe,
        ):
            shutil.copyfileobj(pipe, copy)
        return {"": (folder / "input", "standard input" if text == "-" else text)}
    paths = expand(text)
    if sha256:
        for path in paths.values():
            check_digest(str(path), sha256_of(path), sha256)
    return {name: (path, str(path)) for name, path in paths.items()}


@contextmanager
def opened(request: Request, documents: bool = False, by_line: bool = False) -> Iterator[Corpus]:
    """The whole corpus is read first, so that a fault late in a file leaves no partial output.

    The folder has its pairs or, if `documents`, those.
    """
    locations = [text for text in request.locations if text is not None]
    codes = LanguageSettings.checked({"source": request.source, "target": request.target})
    languages = Languages(codes.source, codes.target)
    settings = ReadSettings.checked(request.reading)
    with tempfile.TemporaryDirectory(prefix="mtsteps-") as temporary:
        folder = Path(temporary)
        digests = zip_longest(locations, (request.sha256 or [])[: len(locations)])
        sides = [_files(text, digest, languages, folder) for text, digest in digests]
        align = documents or request.align
        align |= any(format_suffix(name) in DOCUMENTS for _, name in sides[0].values())
        groups = pair_up(sides, lambda file: file[1], may_skip=align)
        parts = [
            p for name, files in groups.items() for p in parts_of(name, files, settings, languages)
        ]
        align |= any(map(is_documents, parts))
        count, broken = read_into(folder, parts, languages, align, by_line)
        if align and not documents:
            count = _align(folder, languages)
        if not count:
            log.warning(f"There is no translated text in {shown(locations[0])}.")
        yield Corpus(folder, languages, parts, align, broken)


def _align(folder: Path, languages: Languages) -> int:
    tally = Tally()
    documents = align_documents(read_documents(folder), languages, SentenceAlignmentSettings())
    count = write_pairs(
        folder, (pair for aligned in tally.count(documents) for pair, _ in aligned.pairs)
    )
    tally.report()
    return count


def pair_lines(pairs: Iterator[Pair], languages: Languages, as_tmx: bool) -> Iterator[str]:
    if as_tmx:
        return tmx_lines((new_unit(pair, languages) for pair in pairs), new_header(languages))
    return (f"{pair.source}\t{pair.target}" for pair in pairs)
