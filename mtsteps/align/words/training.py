"""One word alignment model, trained by EM in both directions at once."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from mtsteps.align.words.expectation import (
    CLASSES,
    JUMPS,
    NULL,
    AlignmentModel,
    Chunk,
    Expectation,
    add_counts,
    agree,
    cell_keys,
    expect,
    grid_sizes,
    keep_counts,
)
from mtsteps.align.words.models import LONGEST
from mtsteps.arrays import Floats, Ints, Ragged, chunks, offsets_of
from mtsteps.corpus.bitext import Bitext
from mtsteps.index import MISSING, Index, IndexBuilder, find_all
from mtsteps.kernels import kernel
from mtsteps.parallel import ordered_map
from mtsteps.progress import track

CELLS_PER_CHUNK = 200_000
CHUNKS_PER_WAVE = 8
CELLS_REMEMBERED = 250_000_000  # at 4 bytes each; those of a larger corpus are looked up again
LEAST_COUNT = 1e-3  # a smaller posterior is not counted
SMOOTHING = 1e-4  # added to each count, so that no probability is zero

# On a large corpus EM is stepwise (Liang and Klein 2009): it updates several times in a pass, and
# keeps a share of the counts each time.
STEPS, KEPT = 4, 0.4
CLASS_SMOOTHING = 100  # jumps
JUMP_SMOOTHING = 1e-3  # as a share of all jumps, added to the count of each

Observer = Callable[[int, AlignmentModel, Floats], None]  # the stage, and the log-likelihoods


class Cells:
    """A corpus in chunks that do not depend on the number of threads, its word pairs numbered."""

    def __init__(self, bitext: Bitext, known: Index | None = None, threads: int = 1) -> None:
        lengths = np.stack([side.lengths for side in bitext])
        usable = np.flatnonzero((lengths.min(0) > 0) & (lengths.max(0) <= LONGEST))
        sizes = grid_sizes(bitext)[usable]
        self.groups = [usable[a:b] for a, b in chunks(sizes, CELLS_PER_CHUNK)]
        self.bitext = bitext
        self._remembered: list[Ints] = []
        builder = IndexBuilder(min(int(sizes.sum()) // 16, 2**22))
        is_remembered = sizes.sum() <= CELLS_REMEMBERED
        if known:
            builder.add(known.keys)

        def look_up(pairs: Ints) -> tuple[Ints, Ints, Ints]:
            keys = cell_keys(bitext.take(pairs))
            cells = find_all(builder.build(), keys)
            new = np.flatnonzero(cells == MISSING)
            return cells, new, keys[new]

        # Threads find the pairs that are numbered already; the rest are numbered in order.
        waves = [
            self.groups[i : i + CHUNKS_PER_WAVE]
            for i in range(0, len(self.groups), CHUNKS_PER_WAVE)
        ]
        for wave in track(waves, "collecting word pairs", len(waves)):
            for cells, new, keys in list(ordered_map(look_up, wave, threads)):
                cells[new] = builder.add(keys)
                if is_remembered:
                    self._remembered.append(cells)
        self.word_pairs = builder.build()

    def chunk(self, number: int) -> Chunk:
        words = self.bitext.take(self.groups[number])
        if self._remembered:
            cells = self._remembered[number]
        else:
            cells = find_all(self.word_pairs, cell_keys(words))
        grids = Ragged(cells, offsets_of(grid_sizes(words)))
        return Chunk(words.source.lengths, words.target.lengths, words, grids)


@kernel
def maximise(
    keys: Ints,
    counts: Floats,
    prior: Floats,
    direction: int,
    kept: float,
    totals: Floats,
    translation: Floats,
) -> None:
    """The M-step of one direction. It leaves the share `kept` of that direction's counts."""
    given_shift, shift = (32, 0) if direction == 0 else (0, 32)
    for i in range(len(keys)):
        if (keys[i] >> shift) & 0xFFFFFFFF != NULL:
            totals[(keys[i] >> given_shift) & 0xFFFFFFFF] += (
                counts[i, direction] + prior[i if len(prior) > 1 else 0]
            )
    for i in range(len(keys)):
        if (keys[i] >> shift) & 0xFFFFFFFF != NULL:
            translation[i, direction] = (
                counts[i, direction] + prior[i if len(prior) > 1 else 0]
            ) / totals[(keys[i] >> given_shift) & 0xFFFFFFFF]
        else:
            translation[i, direction] = 0
        counts[i, direction] *= kept


def _first_model(cells: Cells, sizes: Sequence[int]) -> AlignmentModel:
    translation = np.empty((len(cells.word_pairs.keys), 2), np.float32)
    translation[:] = 1 / np.array(sizes[::-1])
    nearness = 1 / (1 + np.abs(np.arange(JUMPS) - LONGEST - 1))  # the next word is the likeliest
    classes = np.zeros((2, max(sizes)), np.int8)
    for side, words in enumerate(cells.bitext):
        commonest = np.argsort(-np.bincount(words.values), kind="stable")[: CLASSES - 1]
        classes[side, commonest] = np.arange(1, len(commonest) + 1)
    jumps = np.tile(nearness, (2, CLASSES, 1))
    return AlignmentModel(cells.word_pairs, translation, jumps, jumps.cumsum(-1), classes)


def _update_jumps(model: AlignmentModel, counts: Floats) -> None:
    """Each class's counts, smoothed with those of all."""
    pooled = counts.sum(1, keepdims=True)
    model.jumps[:] = counts + CLASS_SMOOTHING * (
        pooled / pooled.sum(-1, keepdims=True) + JUMP_SMOOTHING
    )
    np.cumsum(model.jumps, -1, out=model.jump_sums)


def _expect_chunk(
    model: AlignmentModel, cells: Cells, stage: int, agreement: bool, least: float, number: int
) -> tuple[Ints, Expectation]:
    """The E-step of one chunk. The first posteriors are those of the word pairs returned."""
    chunk = cells.chunk(number)
    expectation = expect(model, chunk, stage)
    if agreement:
        agree(chunk, expectation.posteriors)
    word_pairs = np.empty_like(chunk.cells.values)
    count = keep_counts(chunk.cells.values, expectation.posteriors, least, word_pairs)
    return word_pairs[:count], expectation


def train(
    cells: Cells,
    sizes: Sequence[int],
    stages: Sequence[int],
    agreement: bool = True,
    prior: Floats | None = None,
    threads: int = 1,
    observer: Observer | None = None,
) -> AlignmentModel:
    """An iteration for each of `stages`. `sizes` are the vocabularies'; `prior` adds to counts."""
    model = _first_model(cells, sizes)
    keys, translation = model.word_pairs.keys, model.translation
    added = np.float32(SMOOTHING) + (np.zeros(1, np.float32) if prior is None else prior)
    counts = np.zeros_like(translation)
    steps, kept = (STEPS, KEPT) if agreement and len(cells.groups) >= 16 * STEPS else (1, 0.0)

    def update(numbers: range, stage: int, least: float) -> Floats:
        """An E-step over these chunks, and then an M-step."""
        expect_chunk = partial(_expect_chunk, model, cells, stage, agreement, least)
        jump_counts, log_likelihood = np.zeros(model.jumps.shape), np.zeros(2)
        for word_pairs, expectation in ordered_map(expect_chunk, numbers, threads):
            add_counts(word_pairs, expectation.posteriors, counts)
            jump_counts += expectation.jump_counts
            log_likelihood += expectation.log_likelihood
        for direction in range(2):
            maximise(keys, counts, added, direction, kept, np.zeros(max(sizes)), translation)
        if jump_counts.any():
            _update_jumps(model, jump_counts)
        return log_likelihood

    for iteration, stage in enumerate(track(stages, "EM", len(stages))):
        least = LEAST_COUNT if iteration and agreement else 0.0
        parts = steps if iteration else 1
        shares = [range(part, len(cells.groups), parts) for part in range(parts)]
        log_likelihood = np.sum([update(numbers, stage, least) for numbers in shares], 0)
        if observer:
            observer(stage, model, log_likelihood)
    return model
