"""From pairs of documents to pairs of sentences."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice
from typing import NamedTuple

import numpy as np

from mtsteps.align.sentences.aligner import Aligner, Alignment
from mtsteps.align.sentences.band import Path
from mtsteps.align.sentences.search import GAPS
from mtsteps.align.sentences.settings import SentenceAlignmentSettings
from mtsteps.align.sentences.sides import Sentences, Side, Sides
from mtsteps.arrays import Bools, Ints
from mtsteps.corpus.pairs import Document, Pair, Paragraph
from mtsteps.languages import Languages
from mtsteps.parallel import WHOLE, Share
from mtsteps.text.embeddings import Encoder
from mtsteps.text.sentences import join_sentences, split_sentences

SENTENCES_AT_ONCE = 100_000  # the documents that are learnt from together
JUDGED_FROM = 10  # sentences; a shorter document is never called unrelated
LEAST_SCORE, LEAST_CONFIDENCE = 1.0, 0.45  # per sentence; below both, a document is unrelated


class Bead(NamedTuple):
    source: range  # sentence numbers
    target: range
    confidence: float

    def __str__(self) -> str:
        return f"{list(self.source)}:{list(self.target)}"


class Aligned(NamedTuple):
    name: str
    beads: list[Bead]
    pairs: list[tuple[Pair, float]]  # of the beads with both sides, each with its confidence


class Split(NamedTuple):
    document: Document
    sides: list[Sentences]


def _sentences(paragraphs: Sequence[Paragraph], language: str, splitting: bool) -> Sentences:
    sentences = Sentences([], [], [])
    for text, seconds in paragraphs:
        texts = split_sentences(text, language) if splitting else [text]
        sentences.texts.extend(texts)
        sentences.ends_paragraph.extend(
            splitting and i == len(texts) - 1 for i in range(len(texts))
        )
        if seconds:
            rate = (seconds[1] - seconds[0]) / sum(map(len, texts))
            sentences.times.extend(seconds[0] + rate * n for n in accumulate(map(len, texts)))
    return sentences


def _batches(
    documents: Iterable[Document], languages: Languages, splitting: bool
) -> Iterator[list[Split]]:
    batch, size = [], 0
    for document in documents:
        paragraphs = document.source, document.target
        sides = [
            _sentences(p, code, splitting) for p, code in zip(paragraphs, languages, strict=True)
        ]
        batch.append(Split(document, sides))
        if (size := size + len(sides[0].texts)) > SENTENCES_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _all_alone(sizes: Sequence[int]) -> list[Bead]:
    source = [Bead(range(i, i + 1), range(0), 1.0) for i in range(sizes[0])]
    return source + [Bead(range(0), range(j, j + 1), 1.0) for j in range(sizes[1])]


def _owners(sides: Sides, path: Path) -> Ints:
    """The document of each bead: that of its source sentences or, with none, of its target's."""
    by_source, by_target = (
        np.append(side.documents, 0)[cuts[:-1]] for side, cuts in zip(sides, path, strict=True)
    )
    return np.where(np.diff(path.source) > 0, by_source, by_target)


def _beads_by_document(sides: Sides, found: Alignment) -> Iterator[list[Bead]]:
    """Each document's sentences are numbered from 0."""
    path = found.beads.path
    owners = _owners(sides, path)
    order = np.argsort(owners, kind="stable")

    def sentences(side: Side, cuts: Ints) -> Iterator[range]:
        starts, stops = cuts[:-1] - side.starts[owners], cuts[1:] - side.starts[owners]
        return map(range, starts[order].tolist(), stops[order].tolist(), strict=True)

    source, target = sentences(sides.source, path.source), sentences(sides.target, path.target)
    beads = map(Bead, source, target, found.confidences[order].tolist(), strict=True)
    for count in np.bincount(owners, minlength=len(sides.source.starts) - 1).tolist():
        yield list(islice(beads, count))


def _seem_unrelated(sides: Sides, found: Alignment) -> Bools:
    """The documents whose matches score low and are unsure, for as many as they could have."""
    owners, is_match = _owners(sides, found.beads.path), found.beads.shapes >= GAPS
    possible = np.maximum(np.minimum(np.diff(sides.source.starts), np.diff(sides.target.starts)), 1)
    score = np.bincount(owners, found.scores * is_match, len(possible)) / possible
    confidence = np.bincount(owners, found.confidences * is_match, len(possible)) / possible
    return (score < LEAST_SCORE) & (confidence < LEAST_CONFIDENCE)


def _corrected(split: Split, beads: list[Bead], seems_unrelated: bool) -> list[Bead]:
    sizes = [len(side.texts) for side in split.sides]
    if not split.document.is_segment:
        return _all_alone(sizes) if seems_unrelated and min(sizes) >= JUDGED_FROM else beads
    if all(sizes) and not all(bead.source and bead.target for bead in beads):
        # A segment is translated in full, so a sentence left over means a wrong alignment.
        return [Bead(range(sizes[0]), range(sizes[1]), 1.0)]
    return beads


def _aligned(split: Split, beads: list[Bead], languages: Languages, least: float) -> Aligned:
    document, (source, target) = split
    pairs = [
        (
            Pair(
                join_sentences(source.texts[s.start : s.stop], languages.source),
                join_sentences(target.texts[t.start : t.stop], languages.target),
                document.name,
            ),
            confidence,
        )
        for s, t, confidence in beads
        if s and t and confidence >= least
    ]
    return Aligned(document.name, beads, pairs)


def align_batches(
    documents: Iterable[Document],
    languages: Languages,
    settings: SentenceAlignmentSettings,
    known: Sequence[Pair] = (),
    threads: int = 1,
    share: Share = WHOLE,
) -> Iterator[list[Aligned]]:
    """`known` has translations to learn words from: a dictionary, or other corpora."""
    encoder = Encoder(settings.encoder, threads) if settings.method == "embeddings" else None
    least = settings.min_confidence
    for batch in share.of(_batches(documents, languages, settings.split == "sentences")):
        aligner = Aligner(
            [split.sides for split in batch], settings.method, known, encoder, threads
        )
        found = aligner.align()
        by_document = _beads_by_document(aligner.sides, found)
        unrelated = _seem_unrelated(aligner.sides, found) & aligner.is_lexical
        yield [
            _aligned(split, _corrected(split, beads, is_unrelated), languages, least)
            for split, beads, is_unrelated in zip(batch, by_document, unrelated, strict=True)
        ]


def align_documents(
    documents: Iterable[Document],
    languages: Languages,
    settings: SentenceAlignmentSettings,
    known: Sequence[Pair] = (),
    threads: int = 1,
) -> Iterator[Aligned]:
    return chain.from_iterable(align_batches(documents, languages, settings, known, threads))
