"""Pairs, documents and test sets, and how each is kept in a step's folder."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mtsteps.files import read_lines, write_lines, writing
from mtsteps.languages import Languages

PAIRS_FILE = "pairs.tsv"
DOCUMENTS_FILE = "paragraphs.txt"
REMOVED_FILE = "removed.tsv"  # the rule, the source and the target
SOURCE_FILE, REFERENCE_FILE = "source", "reference"


class Pair(NamedTuple):
    """Each side is one line, without tabs. The folder that a pair is in is its corpus."""

    source: str
    target: str
    document: str = ""


class Paragraph(NamedTuple):
    text: str
    seconds: tuple[float, float] | None = None  # when it starts and ends, in subtitles


class Document(NamedTuple):
    name: str
    source: list[Paragraph]
    target: list[Paragraph]
    is_segment: bool  # a unit of a bilingual file, and so known to be translated in full


class TestSet(NamedTuple):
    sources: list[str]
    references: list[list[str]]  # [reference][line]; a blank one is missing

    def lines(self) -> Iterator[tuple[str, list[str]]]:
        """Each source with the references that it has."""
        for source, *references in zip(self.sources, *self.references, strict=True):
            yield source, [reference for reference in references if reference.strip()]


def write_pairs(folder: Path, pairs: Iterable[Pair]) -> int:
    with writing(folder / "documents.txt") as documents:

        def lines() -> Iterator[str]:
            for source, target, document in pairs:
                documents.write(document + "\n")
                yield f"{source}\t{target}"

        return write_lines(folder / PAIRS_FILE, lines())


def read_pairs(*folders: Path) -> Iterator[Pair]:
    for folder in folders:
        lines, documents = read_lines(folder / PAIRS_FILE), read_lines(folder / "documents.txt")
        for line, document in zip(lines, documents, strict=True):
            source, target = line.split("\t")
            yield Pair(source, target, document)


def turned(pairs: Iterable[Pair], own: Sequence[str], wanted: Languages) -> Iterator[Pair]:
    """Pairs in the `own` languages, as pairs in the wanted ones. A side that they lack is empty."""
    source, target = (own.index(code) if code in own else None for code in wanted)
    for pair in pairs:
        texts = ["" if side is None else pair[side] for side in (source, target)]
        yield Pair(texts[0], texts[1], pair.document)


def write_documents(folder: Path, documents: Iterable[Document]) -> int:
    """A line for each document, and after it a line for each of its paragraphs."""
    count = 0
    with writing(folder / DOCUMENTS_FILE) as file:
        for name, source, target, is_segment in documents:
            file.write(json.dumps([name, len(source), len(target), is_segment]) + "\n")
            file.writelines(
                f"{text}\t{' '.join(map(str, seconds or ()))}\n"
                for text, seconds in source + target
            )
            count += 1
    return count


def _paragraph(line: str) -> Paragraph:
    text, _, times = line.partition("\t")
    start, _, end = times.partition(" ")
    return Paragraph(text, (float(start), float(end)) if times else None)


def read_documents(folder: Path) -> Iterator[Document]:
    lines = read_lines(folder / DOCUMENTS_FILE)
    for line in lines:
        name, *sizes, is_segment = json.loads(line)
        source, target = (list(map(_paragraph, islice(lines, size))) for size in sizes)
        yield Document(name, source, target, is_segment)


def reference_file(number: int) -> str:
    return REFERENCE_FILE + (f".{number + 1}" if number else "")


def write_set(folder: Path, test_set: TestSet) -> None:
    write_lines(folder / SOURCE_FILE, test_set.sources)
    for number, lines in enumerate(test_set.references):
        write_lines(folder / reference_file(number), lines)


def read_set(folder: Path) -> TestSet:
    count = len(list(folder.glob(f"{REFERENCE_FILE}*")))
    references = [list(read_lines(folder / reference_file(number))) for number in range(count)]
    return TestSet(list(read_lines(folder / SOURCE_FILE)), references)
