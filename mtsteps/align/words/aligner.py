"""The word aligner: a model for each length of word prefix, whose posteriors are averaged."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtsteps.align.words.expectation import IBM1, STAGES, AlignmentModel, expect
from mtsteps.align.words.links import best_links
from mtsteps.align.words.models import LONGEST
from mtsteps.align.words.settings import WordAlignmentSettings
from mtsteps.align.words.spelling import likeness, prefix, spellings
from mtsteps.align.words.training import Cells, train
from mtsteps.arrays import Floats, Ragged, concatenate, load_arrays, offsets_of, ragged, save_arrays
from mtsteps.corpus.bitext import Bitext
from mtsteps.errors import UserError
from mtsteps.files import read_json, write_json
from mtsteps.index import Index, split_keys
from mtsteps.parallel import ordered_map
from mtsteps.progress import log, track
from mtsteps.text.vocabulary import Numbering

FORMAT = 1
NULL_WORD = "<no word>"  # with a space, it is no token
LARGE = 1_000_000  # tokens a side
# By the most tokens a side. On a huge corpus, a prefix keeps the table of word pairs in memory.
PREFIXES = [(150_000, [3, 4, 5, 0]), (LARGE, [4, 0]), (20 * LARGE, [0]), (np.inf, [6])]
LEAST_LIKENESS = 0.5
COGNATE_COUNT = 0.3  # what is added to the count of two words that are spelt the same
UNSEEN = 1e-6  # the probability of a word pair that training did not meet

Words = Sequence[Sequence[str]]  # each side's words, by id; id 0 is NULL's


class View(NamedTuple):
    """A model of words cut to some length."""

    words: list[list[str]]
    model: AlignmentModel


# Called after each iteration, with the model's name and its log-likelihoods.
Tracer = Callable[[str, View, Floats], None]


def _tokens(bitext: Bitext) -> int:
    return sum(len(side.values) for side in bitext) // 2


def resolved(settings: WordAlignmentSettings, bitext: Bitext) -> WordAlignmentSettings:
    """Little text needs prefixes and cognates; much text needs neither."""
    tokens = _tokens(bitext)
    is_textbook = settings.model != "hmm"
    chosen = {
        "iterations": 4,
        "prefixes": [0] if is_textbook else next(p for most, p in PREFIXES if tokens <= most),
        "cognates": not is_textbook and tokens < LARGE,
        "threshold": 0.4 if tokens < LARGE else 0.5,
    }
    return settings.model_copy(
        update={k: v for k, v in chosen.items() if getattr(settings, k) == "auto"}
    )


def _prefixes(settings: WordAlignmentSettings) -> list[int]:
    assert not isinstance(settings.prefixes, str)
    return settings.prefixes


def _cut(
    bitext: Bitext, words: Words, letters: int, known: Words
) -> tuple[Bitext, list[list[str]]]:
    """The corpus in prefixes, numbered from those known already, and their spellings."""
    sides, prefixes = [], []
    for side, side_words, side_known in zip(bitext, words, known, strict=True):
        ids = Numbering.of(side_known)
        renumbered = np.array(
            [0, *(ids[prefix(word, letters)] for word in side_words[1:])], np.int32
        )
        sides.append(Ragged(renumbered[side.values], side.offsets))
        prefixes.append(list(ids))
    return Bitext(*sides), prefixes


def _cognate_prior(word_pairs: Index, words: Words) -> Floats:
    sources, targets = split_keys(word_pairs.keys)
    ratios = likeness(spellings(words[0]), spellings(words[1]), sources, targets)
    return COGNATE_COUNT * (np.maximum(ratios - LEAST_LIKENESS, 0) / (1 - LEAST_LIKENESS)) ** 2


class Aligner(NamedTuple):
    settings: WordAlignmentSettings  # with nothing left on `auto`
    views: list[View]

    def _links(
        self, all_cells: Sequence[Cells], models: Sequence[AlignmentModel], size: int, threads: int
    ) -> Ragged:
        stage, groups = STAGES.index(self.settings.model), all_cells[0].groups

        def link(number: int) -> Ragged:
            chunks = [cells.chunk(number) for cells in all_cells]
            first, *others = (
                expect(m, c, stage).posteriors for m, c in zip(models, chunks, strict=True)
            )
            mean = sum(others, first) / np.float32(len(models)) if others else first
            return best_links(
                chunks[0], mean, self.settings.symmetrise, float(self.settings.threshold)
            )

        parts = list(track(ordered_map(link, range(len(groups)), threads), "linking", len(groups)))
        lengths = np.zeros(size, np.int64)
        for pairs, part in zip(groups, parts, strict=True):
            lengths[pairs] = part.lengths
        if skipped := size - sum(map(len, groups)):
            log.warning(
                f"{skipped:,} pairs have no links: a side is empty or over {LONGEST} tokens"
            )
        return Ragged(concatenate([ragged([]), *parts]).values, offsets_of(lengths))

    def align(self, bitext: Bitext, words: Words, threads: int = 1) -> Ragged:
        """The links of new text, a row for every pair."""
        all_cells, models = [], []
        for letters, (known, model) in zip(_prefixes(self.settings), self.views, strict=True):
            cut, prefixes = _cut(bitext, words, letters, known)
            all_cells.append(cells := Cells(cut, model.word_pairs, threads))
            new = Index(cells.word_pairs.slots, cells.word_pairs.keys[len(model.translation) :])
            chances = UNSEEN + _cognate_prior(new, prefixes)
            translation = np.vstack(
                [model.translation, np.stack([chances, chances], 1)], dtype=np.float32
            )
            models.append(model._replace(word_pairs=cells.word_pairs, translation=translation))
        return self._links(all_cells, models, bitext.size, threads)

    def save(self, folder: Path) -> None:
        for number, view in enumerate(self.views):
            save_arrays(folder / str(number), view.model)
        words = [view.words for view in self.views]
        write_json(
            folder / "aligner.json",
            {"format": FORMAT, "settings": self.settings.model_dump(), "words": words},
        )

    @classmethod
    def load(cls, folder: Path) -> Aligner:
        try:
            saved = read_json(folder / "aligner.json")
            if saved["format"] > FORMAT:
                raise UserError(f"{folder} was made by a later mtsteps. Upgrade to open it.")
            views = [
                View(w, load_arrays(folder / str(n), AlignmentModel))
                for n, w in enumerate(saved["words"])
            ]
            return cls(WordAlignmentSettings(**saved["settings"]), views)
        except (OSError, EOFError, ValueError, KeyError) as error:
            raise UserError(
                f"{folder} is not a whole model, as --save writes it: {error}"
            ) from None


def train_and_align(
    bitext: Bitext,
    words: Words,
    settings: WordAlignmentSettings,
    threads: int = 1,
    tracer: Tracer | None = None,
) -> tuple[Aligner, Ragged]:
    """The aligner, and the corpus's links: a row for every pair. `tracer` follows the last view."""
    settings = resolved(settings, bitext)
    last = STAGES.index(settings.model)
    iterations = int(settings.iterations)
    stages = [last] * iterations
    if last != IBM1:
        warm_up = min(iterations, 2) if _tokens(bitext) > LARGE else iterations
        stages = [IBM1] * warm_up + stages

    def train_view(letters: int, tracer: Tracer | None) -> tuple[Cells, View]:
        cut, prefixes = _cut(bitext, words, letters, [[NULL_WORD], [NULL_WORD]])
        cells = Cells(cut, threads=threads)
        prior = _cognate_prior(cells.word_pairs, prefixes) if settings.cognates else None

        def observe(stage: int, model: AlignmentModel, log_likelihood: Floats) -> None:
            if tracer:
                tracer(STAGES[stage], View(prefixes, model), log_likelihood)

        sizes = [len(side) for side in prefixes]
        model = train(cells, sizes, stages, settings.agreement, prior, threads, observe)
        return cells, View(prefixes, model)

    final = len(settings.prefixes) - 1
    trained = [
        train_view(n, tracer if i == final else None) for i, n in enumerate(_prefixes(settings))
    ]
    aligner = Aligner(settings, [view for _, view in trained])
    models = [view.model for view in aligner.views]
    return aligner, aligner._links([cells for cells, _ in trained], models, bitext.size, threads)
