"""Which files, and which members of archives, are read together."""

import fnmatch
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from mtsteps.corpus.locations import ARCHIVES, DOCUMENTS, content_suffix, pair_up
from mtsteps.corpus.settings import ReadSettings
from mtsteps.corpus.streams import Input, check_unpacked, unpacking
from mtsteps.errors import UserError, suggest
from mtsteps.languages import Languages, closeness
from mtsteps.text.characters import squash


class Part(NamedTuple):
    """One bilingual file, or a source file and its translations."""

    name: str
    files: Sequence[Input]


def _members(path: Path, name: str, settings: ReadSettings) -> list[Input]:
    with unpacking(name), zipfile.ZipFile(path) as archive:
        sizes = {
            entry.filename: entry.file_size
            for entry in archive.infolist()
            if not entry.is_dir() and not PurePath(entry.filename).name.startswith(".")
        }
    pattern = settings.member or "*"
    wanted = sorted(m for m in sizes if m == pattern or fnmatch.fnmatchcase(m, pattern))
    if not wanted:
        raise UserError(f"{name} has no {pattern}. {suggest(pattern, sizes, or_list=False)}")
    check_unpacked(name, path.stat().st_size, sum(sizes[member] for member in wanted))
    return [Input(path, f"{name}: {member}", settings, member) for member in wanted]


def _paired(sides: Sequence[list[Input]], languages: Languages) -> list[list[Input]]:
    """Members belong together if their paths are the same but for the languages' codes."""
    if all(len(side) == 1 for side in sides):
        return [[side[0] for side in sides]]

    def name_of(file: Input) -> str:
        pieces = re.split(r"[/._]", file.member or "")
        return "/".join(p for p in pieces if not any(closeness(p, code) for code in languages))

    named = [{name_of(file): file for file in side} for side in sides]
    if list(map(len, named)) != list(map(len, sides)):
        raise UserError(f"{sides[0][0].name} has more than one partner. Choose with `member`.")
    may_skip = sides[0][0].suffix in DOCUMENTS
    return list(pair_up(named, lambda file: file.name, may_skip).values())


def _within_one_archive(name: str, members: list[Input], languages: Languages) -> list[list[Input]]:
    """A file per language, as OPUS packs them, or else bilingual files."""
    sides = [[m for m in members if closeness(m.suffix[1:], language)] for language in languages]
    if all(sides) and sides[0] != sides[1]:
        return _paired(sides, languages)
    if members[0].settings.member is None and len({m.suffix for m in members}) > 1:
        examples = ", ".join(str(m.member) for m in members[:5])
        raise UserError(f"{name} holds {len(members):,} files ({examples}). Choose with `member`.")
    return [[member] for member in members]


def parts_of(
    name: str, files: Sequence[tuple[Path, str]], settings: ReadSettings, languages: Languages
) -> Iterator[Part]:
    """The parts in files that belong together, each given as its path and its name for the user."""
    sides = [
        _members(path, shown, settings)
        if content_suffix(path.name) in ARCHIVES
        else [Input(path, shown, settings)]
        for path, shown in files
    ]
    if len(sides) == 1 and len(sides[0]) > 1:
        groups = _within_one_archive(files[0][1], sides[0], languages)
    else:
        groups = _paired(sides, languages)
    for group in groups:
        member = PurePath(group[0].member or "").name
        yield Part(squash("/".join(filter(None, [name, member]))), group)
