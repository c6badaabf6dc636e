"""Text in the target language alone. It is kept as pairs without a source."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from pathlib import Path

from mtsteps.corpus.faults import Unreadable, is_sound, warn_of
from mtsteps.corpus.formats.documents import read_paragraphs
from mtsteps.corpus.formats.segment import Segment
from mtsteps.corpus.locations import DOCUMENTS
from mtsteps.corpus.pairs import Pair, write_pairs
from mtsteps.corpus.parts import Part
from mtsteps.corpus.reading import READERS, SGML, SWAP_SAMPLE, check_formats
from mtsteps.corpus.streams import Input
from mtsteps.errors import UserError
from mtsteps.languages import Languages, closeness
from mtsteps.progress import log, track
from mtsteps.text.characters import unwrap
from mtsteps.text.identification import likeliest
from mtsteps.text.sentences import split_sentences

NARROWEST = 40  # characters, that text is wrapped at
_ENDS = re.compile(r"[.!?。！？][\"'”’»)]*\s*$")


def _paragraphs(file: Input) -> Iterator[str]:
    if file.suffix in {*READERS, *SGML, ".xml"}:
        raise UserError(
            f"{file.name} is in a format for two languages. Monolingual text is plain text, with a "
            "sentence or a paragraph a line, or documents such as HTML."
        )
    if file.suffix in DOCUMENTS:
        return (paragraph.text for paragraph in read_paragraphs(file))
    lines = file.lines()
    head = list(islice(lines, SWAP_SAMPLE))
    return (
        _unwrapped(chain(head, lines))
        if _is_wrapped(head)
        else filter(str.strip, chain(head, lines))
    )


def _is_wrapped(lines: Sequence[str]) -> bool:
    """Whether most lines stop only because the next word would not have fitted."""
    width = max(map(len, lines), default=0)
    breaks = [(a, b.split()[0]) for a, b in pairwise(lines) if a.strip() and b.strip()]
    forced = sum(len(a) + len(word) >= width and not _ENDS.search(a) for a, word in breaks)
    return width >= NARROWEST and forced > len(breaks) / 2


def _unwrapped(lines: Iterable[str]) -> Iterator[str]:
    paragraph: list[str] = []
    for line in chain(lines, [""]):
        if line.strip():
            paragraph.append(line)
        if paragraph and (not line.strip() or _ENDS.search(line)):
            yield unwrap("\n".join(paragraph))
            paragraph = []


def _sentences(parts: Iterable[Part], languages: Languages, broken: Unreadable) -> Iterator[Pair]:
    for part in parts:
        check_formats(part)
        for text in _paragraphs(part.files[-1]):  # of an archive with both languages, the target's
            if is_sound(Segment("", (text,)), broken):
                yield from (Pair("", s, part.name) for s in split_sentences(text, languages.target))


def read_monolingual(
    folder: Path, parts: Iterable[Part], languages: Languages
) -> tuple[int, Unreadable]:
    """Write the sentences. Returns their number, and the lines that could not be read."""
    broken: Unreadable = []
    sentences = _sentences(parts, languages, broken)
    head = list(islice(sentences, SWAP_SAMPLE))
    found = likeliest([pair.target for pair in head]) or ""
    if closeness(found, languages.source) and not closeness(found, languages.target):
        raise UserError(
            f"It seems to be in `{languages.source}`. Monolingual text is in the target language, "
            f"`{languages.target}`."
        )
    if found and not closeness(found, languages.target):
        log.warning(f"It looks like `{found}`, and should be in `{languages.target}`.")
    count = write_pairs(folder, track(chain(head, sentences), "sentences read"))
    warn_of(broken)
    return count, broken
