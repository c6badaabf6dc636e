"""From users' files to pairs, documents and test sets."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from pathlib import Path

from mtsteps.corpus.faults import FAULTS, Unreadable, fault_of, is_sound, warn_of
from mtsteps.corpus.formats.documents import read_paragraphs
from mtsteps.corpus.formats.markup import root_name
from mtsteps.corpus.formats.parallel import read_parallel
from mtsteps.corpus.formats.po import read_po
from mtsteps.corpus.formats.records import read_json_lines, read_parquet
from mtsteps.corpus.formats.segment import Segment
from mtsteps.corpus.formats.tables import read_csv, read_delimited, read_spreadsheet
from mtsteps.corpus.formats.tmx import read_tmx
from mtsteps.corpus.formats.wmt import read_sgml, read_wmt_xml
from mtsteps.corpus.formats.xliff import read_xliff
from mtsteps.corpus.locations import DOCUMENTS
from mtsteps.corpus.pairs import Document, Pair, Paragraph, TestSet, write_documents, write_pairs
from mtsteps.corpus.parts import Part
from mtsteps.corpus.streams import Input, is_broken
from mtsteps.errors import UserError
from mtsteps.languages import Languages, closeness
from mtsteps.progress import track
from mtsteps.text.characters import squash
from mtsteps.text.identification import likeliest
from mtsteps.text.sentences import split_paragraphs

Reader = Callable[[Input, Languages], Iterator[Segment]]

# The bilingual formats. A file of any other suffix is read as lines with tabs or `|||`.
READERS: dict[str, Reader] = {
    ".csv": read_csv,
    ".parquet": read_parquet,
    ".tmx": read_tmx,
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], read_json_lines),
    **dict.fromkeys([".mo", ".po"], read_po),
    **dict.fromkeys([".ods", ".xls", ".xlsm", ".xlsx"], read_spreadsheet),
    **dict.fromkeys([".mqxliff", ".mxliff", ".sdlxliff", ".xlf", ".xliff"], read_xliff),
}
XML_READERS: dict[str, Reader] = {"tmx": read_tmx, "xliff": read_xliff, "dataset": read_wmt_xml}
SGML = {".sgm", ".sgml"}
UNREADABLE = {".doc", ".odt", ".pdf", ".rtf", ".tar", ".tgz"}
SWAP_SAMPLE = 100  # lines or paragraphs
SWAP_DOCUMENTS = 10  # so many are looked at, and then one in so many


def reader_of(file: Input) -> Reader:
    if file.suffix == ".xml":
        if (root := root_name(file)) not in XML_READERS:
            raise UserError(
                f"{file.name} is neither TMX, XLIFF nor WMT's XML: it starts with <{root}>."
            )
        return XML_READERS[root]
    if file.suffix in DOCUMENTS | SGML:
        raise UserError(f"{file.name} holds one language. Give it as `source`, with a `target`.")
    return READERS.get(file.suffix, read_delimited)


def check_formats(part: Part) -> None:
    for file in part.files:
        if file.suffix in UNREADABLE:
            raise UserError(f"{file.name}: {file.suffix} is not read. Convert or unpack it first.")
        if len(part.files) > 1 and file.suffix in {*READERS, ".xml"}:
            raise UserError(f"{file.name} is in a format that holds both languages. Give it alone.")


def _refuse_swap(
    files: Sequence[Input], samples: Sequence[Sequence[str]], languages: Languages
) -> None:
    """By the files' text or, where that says nothing, by suffixes such as `.de`."""
    for labels in (
        [likeliest(texts) or "" for texts in samples],
        [f.suffix[1:] for f in files[:2]],
    ):
        given, swapped = (
            sum(map(closeness, labels, order, strict=False))
            for order in (languages, languages[::-1])
        )
        if swapped and not given:
            raise UserError(
                f"{files[0].name} is given as `{languages.source}` and {files[1].name} as "
                f"`{languages.target}`, but they seem to be the other way round. "
                "Swap the files, or the languages."
            )
        if given:
            return


def is_documents(part: Part) -> bool:
    return len(part.files) > 1 and any(file.suffix in DOCUMENTS for file in part.files)


def read_segments(part: Part, languages: Languages) -> Iterator[Segment]:
    check_formats(part)
    if len(part.files) == 1:
        return reader_of(part.files[0])(part.files[0], languages)
    if is_documents(part):
        raise UserError(
            f"{part.files[0].name} is a document: it needs `align: true`, and is no test set."
        )
    segments = (read_sgml if part.files[0].suffix in SGML else read_parallel)(part.files)
    head = list(islice(segments, SWAP_SAMPLE))
    _refuse_swap(part.files, [[s.source for s in head], [s.targets[0] for s in head]], languages)
    return chain(head, segments)


def as_pairs(parts: Iterable[Part], languages: Languages, broken: Unreadable) -> Iterator[Pair]:
    """Pairs that cannot be read for sure go to `broken`. Empty rows are no pairs."""
    for part in parts:
        for segment in read_segments(part, languages):
            pair = Pair(squash(segment.source), squash(segment.targets[0]), part.name)
            if (pair.source or pair.target) and is_sound(segment, broken):
                yield pair


def as_documents(
    parts: Iterable[Part], languages: Languages, broken: Unreadable, by_line: bool
) -> Iterator[Document]:
    """A file per language is one document. In a bilingual file, each segment is one."""
    swaps, judged = [], 0
    for place, part in enumerate(parts):
        if len(part.files) == 1 or part.files[0].suffix in SGML:
            for number, segment in enumerate(read_segments(part, languages), 1):
                if is_sound(segment, broken):
                    source, target = (
                        [Paragraph(p) for p in split_paragraphs(t)]
                        for t in (segment.source, segment.targets[0])
                    )
                    yield Document(f"{part.name}#{number}", source, target, is_segment=True)
            continue
        check_formats(part)
        sides = [read_paragraphs(file, by_line) for file in part.files]
        if place < SWAP_DOCUMENTS or place % SWAP_DOCUMENTS == 0:
            judged += 1
            samples = [[paragraph.text for paragraph in side[:SWAP_SAMPLE]] for side in sides]
            try:
                _refuse_swap(part.files, samples, languages)
            except UserError as swap:  # one page among many may be untranslated, or misjudged
                swaps.append(swap)
        yield Document(part.name or "document", sides[0], sides[1], is_segment=False)
    if len(swaps) > judged / 2:
        raise swaps[0]


def read_into(
    folder: Path,
    parts: Iterable[Part],
    languages: Languages,
    documents: bool,
    by_line: bool = False,
) -> tuple[int, Unreadable]:
    """Write the pairs or documents. Returns their number, and the pairs that could not be read."""
    broken: Unreadable = []
    if documents:
        count = write_documents(
            folder, track(as_documents(parts, languages, broken, by_line), "documents read")
        )
    else:
        count = write_pairs(folder, track(as_pairs(parts, languages, broken), "pairs read"))
    warn_of(broken)
    return count, broken


def as_set(parts: Iterable[Part], languages: Languages) -> TestSet:
    """Nothing is filtered or normalised, except that a segment has to fit on a line."""
    rows = []
    for part in parts:
        for number, segment in enumerate(read_segments(part, languages), 1):
            rows.append([squash(t) if "\n" in t else t for t in (segment.source, *segment.targets)])
            if fault := fault_of(segment):
                side = next((i for i, text in enumerate(rows[-1]) if is_broken(text)), 0)
                name = part.files[min(side, len(part.files) - 1)].name
                raise UserError(f"{name}, pair {number:,}: {FAULTS[fault]}")
    if not any(row[0].strip() and "".join(row[1:]).strip() for row in rows):
        raise UserError("There are no translated sentences in it.")
    sources, *references = map(list, zip_longest(*rows, fillvalue=""))
    return TestSet(sources, references)
