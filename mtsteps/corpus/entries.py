"""Reading a dictionary: lines such as `ship -> Schiff near harbor`, or any bilingual format."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mtsteps.corpus.parts import Part
from mtsteps.corpus.reading import READERS, as_set
from mtsteps.corpus.streams import Input
from mtsteps.errors import UserError
from mtsteps.files import read_json, write_json
from mtsteps.languages import Languages
from mtsteps.progress import log
from mtsteps.text.characters import squash

_ARROW = re.compile(r"<?(?:-{1,2}|=)>|[→↔]")
_CONDITION = re.compile(r'(?:"([^"]*)"|(.*?))(?: near (?!.* near )(.+))?', re.IGNORECASE)
_COMMENT = re.compile(r"^\s*#.*|\s#\s.*")
MOST_TITLE_LINES = 3
ENTRIES_FILE = "entries.json"


class Entry(NamedTuple):
    source: str
    target: str  # may be empty, for a word to be left out
    near: list[str]  # it holds near any of these; with none, anywhere

    def __str__(self) -> str:
        return f"{self.source} -> {self.target}" + f" near {', '.join(self.near)}" * bool(self.near)


def _lines(file: Input) -> Iterator[tuple[int, str]]:
    """Those that say something, with their numbers."""
    lines = (piece for line in file.lines(strict=True) for piece in line.split("\r"))
    for number, line in enumerate(lines, 1):
        if text := " ".join(_COMMENT.sub("", line).split()):
            yield number, text


def _has_arrows(part: Part) -> bool:
    file = part.files[0]
    if file.suffix in {*READERS, ".xml"}:
        return False
    head = [line for _, line in islice(_lines(file), 100)]
    return 2 * sum(bool(_ARROW.search(line)) for line in head) >= len(head)


def _arrow_entries(part: Part) -> Iterator[Entry]:
    file, has_begun = part.files[0], False
    for count, (number, line) in enumerate(_lines(file)):
        source, *rest = map(str.strip, _ARROW.split(line, 1))
        if not (rest or has_begun) and count < MOST_TITLE_LINES:
            log.warning(f"{file.name}, line {number}: taken for a title, since it has no `->`")
            continue
        if not (source and rest and (parsed := _CONDITION.fullmatch(rest[0]))):
            raise UserError(
                f"{file.name}, line {number:,}: write an entry as `ship -> Schiff`, or as "
                "`ship -> Schiff near harbor, sea`. Start a comment with #."
            )
        has_begun = True
        near = filter(None, map(str.strip, re.split("[,;]", parsed[3] or "")))
        yield Entry(source, (parsed[1] or parsed[2] or "").strip(), list(near))


def _is_mapping(text: str) -> bool:
    """Whether it is JSON such as {"ship": "Schiff"}."""
    try:
        given = json.loads(text)
    except ValueError:
        return False
    return isinstance(given, dict) and all(isinstance(value, str) for value in given.values())


def _entries(parts: Iterable[Part], languages: Languages) -> Iterator[Entry]:
    for part in parts:
        if _has_arrows(part):
            yield from _arrow_entries(part)
        elif part.files[0].suffix == ".json" and _is_mapping(given := part.files[0].text()):
            yield from (Entry(squash(s), squash(t), []) for s, t in json.loads(given).items())
        else:
            for source, targets in as_set([part], languages).lines():
                if source.strip() and targets:
                    yield Entry(squash(source), squash(targets[0]), [])


def read_entries(parts: Sequence[Part], languages: Languages) -> list[Entry]:
    if not (entries := list(_entries(parts, languages))):
        raise UserError(f"There are no entries in {parts[0].files[0].name}.")
    return entries


def save_entries(folder: Path, entries: Sequence[Entry]) -> None:
    write_json(folder / ENTRIES_FILE, entries)


def load_entries(folder: Path) -> list[Entry]:
    return [Entry(*entry) for entry in read_json(folder / ENTRIES_FILE)]
