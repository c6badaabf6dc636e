"""Sentence alignment in passes: each learns from the beads of the one before."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtsteps.align.sentences import methods
from mtsteps.align.sentences.band import Path, anchors, around, first_radius, widened
from mtsteps.align.sentences.evidence import Evidence, add_evidence
from mtsteps.align.sentences.lengths import Habits, first_habits, learn_habits, length_lattice
from mtsteps.align.sentences.meaning import add_meaning, runs_of
from mtsteps.align.sentences.search import Beads, best_beads, cells_of, confidences
from mtsteps.align.sentences.sides import Sentences, lay_out
from mtsteps.arrays import Floats, Ints
from mtsteps.corpus.bitext import Bitext
from mtsteps.corpus.pairs import Pair
from mtsteps.text.embeddings import Encoder

MOST_WIDENINGS = 8
MANY = 8000  # sentences, from which one pass of learning is enough, and a narrow band
PASSES, RADIUS = 3, 12
SURE = 0.5


class Alignment(NamedTuple):
    beads: Beads
    confidences: Floats
    scores: Floats  # each bead's log-odds


class Aligner:
    def __init__(
        self,
        documents: Sequence[Sequence[Sentences]],
        method: str,
        known: Sequence[Pair] = (),
        encoder: Encoder | None = None,
        threads: int = 1,
    ) -> None:
        self.sides, self._known = lay_out(documents, known)
        self._texts = [[text for sides in documents for text in sides[n].texts] for n in range(2)]
        self._method, self._threads = method, threads
        self.is_lexical = method in ("lexical", "embeddings")
        self._runs = (
            [runs_of(s, encoder.encode(t)) for s, t in zip(self.sides, self._texts, strict=True)]
            if encoder
            else []
        )

    def _pass(
        self, habits: Habits, evidence: Sequence[Evidence], path: Path, radius: Ints
    ) -> Alignment:
        for _ in range(MOST_WIDENINGS):
            band = around(self.sides, path, radius)
            lattice = length_lattice(self.sides, habits, band, self._method == "gale-church")
            for part in evidence:
                add_evidence(lattice, part)
            if self._runs:
                add_meaning(lattice, *self._runs)
            beads = best_beads(lattice)
            if (wider := widened(self.sides, band, beads.path, radius)) is None:
                break
            path, radius = beads.path, wider
        scores = lattice.scores[cells_of(band, beads.path)[1:], beads.shapes]
        return Alignment(beads, confidences(lattice, beads), scores)

    def _learnt_evidence(self, last: Alignment) -> list[Evidence]:
        if self._method == "k-vec":
            return [methods.k_vec(self._texts, last.beads)]
        if self._method == "cognates":
            return [methods.cognates(self._texts, last.beads)]
        if self._method == "char-align":
            return []
        sure = last.confidences > SURE
        return [methods.learnt(self.sides, self._known, last.beads, sure, self._threads)]

    def align(self) -> Alignment:
        rows = len(self.sides.source.ends)
        passes, radius = (1, 3) if rows > MANY else (PASSES, RADIUS)
        first, lasting = [], []  # the evidence of the first pass, and of all the later ones
        if self.is_lexical:
            first = [methods.identical(Bitext(self.sides.source.stems, self.sides.target.stems))]
        if self._method == "char-align" or (self.is_lexical and rows <= MANY):
            lasting = [methods.character_ngrams(self._texts)]
        habits, path = first_habits(self.sides), anchors(self.sides)
        found = self._pass(habits, first or lasting, path, first_radius(path))
        for _ in range(0 if self._method == "gale-church" else passes):
            habits = learn_habits(self.sides, found.beads, found.confidences > SURE, habits)
            evidence = lasting + self._learnt_evidence(found)
            found = self._pass(habits, evidence, found.beads.path, np.full(rows, radius))
        return found
