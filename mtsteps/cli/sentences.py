"""What `mtsteps align-sentences` prints."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePath

from mtsteps.align.sentences.documents import Aligned, align_documents
from mtsteps.align.sentences.evaluation import Named, evaluate, parse_beads
from mtsteps.align.sentences.settings import SentenceAlignmentSettings
from mtsteps.align.sentences.tally import Tally
from mtsteps.cli.corpus import Corpus, Request, opened, pair_lines
from mtsteps.cli.output import emit
from mtsteps.corpus.locations import expand
from mtsteps.corpus.pairs import Pair, read_documents, read_pairs
from mtsteps.corpus.settings import ReadSettings
from mtsteps.corpus.streams import Input
from mtsteps.errors import UserError, located
from mtsteps.progress import log


def known_pairs(files: Sequence[str], source: str, target: str) -> list[Pair]:
    known: list[Pair] = []
    for file in files:
        with opened(Request([file], source, target, {})) as corpus:
            known += read_pairs(corpus.folder)
    return known


def _file_names(corpus: Corpus) -> dict[str, str]:
    """What each document is called: its source file's name, or its path where names repeat."""
    paths = {p.name or "document": p.files[0].member or p.files[0].name for p in corpus.parts}
    names = {document: PurePath(path).name for document, path in paths.items()}
    return names if len(set(names.values())) == len(names) else paths


def _gold(pattern: str, names: dict[str, str]) -> set[Named]:
    beads: set[Named] = set()
    for part, path in expand(pattern).items():
        document = next(iter(names.values())) if len(names) == 1 else names.get(part, part)
        with located(str(path)):
            beads |= parse_beads(
                Input(path, str(path), ReadSettings()).lines(strict=True), document
            )
    if strangers := {name for name, _, _ in beads} - set(names.values()):
        raise UserError(
            f"{pattern} has beads of `{min(strangers)}`, which is none of the documents."
        )
    return beads


def print_aligned(
    corpus: Corpus,
    settings: SentenceAlignmentSettings,
    known: Sequence[Pair],
    gold: str | None,
    style: str,
    with_confidence: bool,
    output: Path | None,
    threads: int,
) -> None:
    names, tally = _file_names(corpus), Tally()
    right = _gold(gold, names) if gold else set()
    renamed = (d._replace(name=names.get(d.name, d.name)) for d in read_documents(corpus.folder))
    documents: Iterable[Aligned] = tally.count(
        align_documents(renamed, corpus.languages, settings, known, threads)
    )
    documents = list(documents) if gold else documents

    def rows() -> Iterator[tuple[str, float]]:
        for name, beads, pairs in documents:
            if style == "beads":
                yield from ((f"{name}\t{bead}", bead.confidence) for bead in beads)
            else:
                yield from ((f"{pair.source}\t{pair.target}", sure) for pair, sure in pairs)

    if style == "tmx":
        emit(pair_lines((p for d in documents for p, _ in d.pairs), corpus.languages, True), output)
    else:
        emit((f"{row}\t{sure:.3f}" if with_confidence else row for row, sure in rows()), output)
    tally.report()
    if gold:
        judged = {name for name, _, _ in right}
        found = {
            (d.name, tuple(b.source), tuple(b.target))
            for d in documents
            if d.name in judged
            for b in d.beads
        }
        log.info("precision {:.3f}, recall {:.3f}, F1 {:.3f}".format(*evaluate(found, right)))
