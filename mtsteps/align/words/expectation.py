"""The E-step over many sentence pairs, in both directions.

A pair has a grid of cells, (source length + 1) by (target length + 1), whose row 0 and column 0
are the NULL words. Each cell's word pair is looked up once and serves both directions.
"""

from typing import NamedTuple

import numpy as np

from mtsteps.align.words.models import LONGEST, TOTALS, Trellis, hmm, model1, model2, new_trellis
from mtsteps.arrays import Floats, Ints, Ragged
from mtsteps.corpus.bitext import Bitext
from mtsteps.index import Index, pair_key
from mtsteps.kernels import kernel
from mtsteps.text.vocabulary import UNKNOWN

NULL = UNKNOWN  # an id that no word of a training corpus has
FORWARD, REVERSE = 0, 1  # the source generates the target; the target generates the source
STAGES = ("ibm1", "ibm2", "hmm")
IBM1, IBM2, HMM = range(3)
CLASSES = 100
JUMPS = 2 * LONGEST + 1


class AlignmentModel(NamedTuple):
    word_pairs: Index  # keyed by source word and target word
    translation: Floats  # [word pair, direction]: t(target | source) and t(source | target)
    jumps: Floats  # [direction, class, LONGEST + distance]
    jump_sums: Floats
    classes: Ints  # [side, word]: the commonest words have their own; the others share class 0


class Chunk(NamedTuple):
    """Some sentence pairs."""

    rows: Ints  # their source lengths
    columns: Ints
    words: Bitext
    cells: Ragged  # the word pair in each cell of each one's grid


class Expectation(NamedTuple):
    posteriors: Floats  # [cell, direction]
    jump_counts: Floats
    log_likelihood: Floats  # [direction]


def grid_sizes(bitext: Bitext) -> Ints:
    return (bitext.source.lengths + 1) * (bitext.target.lengths + 1)


@kernel
def _fill_keys(bitext: Bitext, keys: Ints) -> None:
    source, target = bitext
    cell = 0
    for pair in range(len(source.offsets) - 1):
        source_start, target_start = source.offsets[pair], target.offsets[pair]
        for i in range(source_start - 1, source.offsets[pair + 1]):
            source_word = source.values[i] if i >= source_start else NULL
            for j in range(target_start - 1, target.offsets[pair + 1]):
                keys[cell] = pair_key(source_word, target.values[j] if j >= target_start else NULL)
                cell += 1


def cell_keys(bitext: Bitext) -> Ints:
    keys = np.empty(grid_sizes(bitext).sum(), np.int64)
    _fill_keys(bitext, keys)
    return keys


@kernel
def orient(direction: int, rows: int, columns: int) -> tuple[int, int, int, int]:
    """A grid as a direction sees it: the two sentences' lengths, given first, and their strides."""
    if direction == FORWARD:
        return rows, columns, columns + 1, 1
    return columns, rows, 1, columns + 1


@kernel
def _classify(words: Ragged, pair: int, classes: Ints, trellis: Trellis) -> None:
    for i in range(words.offsets[pair + 1] - words.offsets[pair]):
        word = words.values[words.offsets[pair] + i]
        trellis.classes[i + 1] = classes[word] if word < len(classes) else 0


@kernel
def _expect_pair(
    stage: int,
    chunk: Chunk,
    pair: int,
    model: AlignmentModel,
    trellis: Trellis,
    result: Expectation,
) -> None:
    """Replace a grid's translation probabilities with its posteriors."""
    rows, columns = chunk.rows[pair], chunk.columns[pair]
    grid = result.posteriors[chunk.cells.offsets[pair] :]
    for direction in range(2):
        given, length, i_stride, j_stride = orient(direction, rows, columns)
        for j in range(1, length + 1):
            for i in range(given + 1):
                trellis.emission[j, i] = grid[np.uint64(i * i_stride + j * j_stride), direction]
        jumps, counts = model.jumps[direction], result.jump_counts[direction]
        if stage == HMM:
            words = chunk.words.source if direction == FORWARD else chunk.words.target
            _classify(words, pair, model.classes[direction], trellis)
            hmm(trellis, given, length, jumps, model.jump_sums[direction], counts)
        elif stage == IBM2:
            model2(trellis, given, length, jumps[0], counts[0])
        else:
            model1(trellis, given, length)
        chance = 1.0
        for j in range(1, length + 1):
            for i in range(given + 1):
                grid[np.uint64(i * i_stride + j * j_stride), direction] = trellis.posterior[j, i]
            chance *= trellis.vectors[TOTALS, j]
            if j % 8 == 0 or j == length:
                result.log_likelihood[direction] += np.log(chance)
                chance = 1.0


@kernel
def _expect(
    stage: int, chunk: Chunk, model: AlignmentModel, trellis: Trellis, result: Expectation
) -> None:
    cells, offsets = chunk.cells
    for cell in range(len(cells)):  # in a loop of its own, many of these cache misses overlap
        word_pair = np.uint32(cells[cell])
        result.posteriors[cell, FORWARD] = model.translation[word_pair, FORWARD]
        result.posteriors[cell, REVERSE] = model.translation[word_pair, REVERSE]
    for pair in range(len(offsets) - 1):
        _expect_pair(stage, chunk, pair, model, trellis, result)


def expect(model: AlignmentModel, chunk: Chunk, stage: int) -> Expectation:
    posteriors = np.empty((len(chunk.cells.values), 2), np.float32)
    result = Expectation(posteriors, np.zeros(model.jumps.shape, np.float32), np.zeros(2))
    _expect(
        stage, chunk, model, new_trellis(int(max(chunk.rows.max(), chunk.columns.max()))), result
    )
    return result


@kernel
def agree(chunk: Chunk, posteriors: Floats) -> None:
    """Count a link by the product of its two posteriors (Liang et al. 2006)."""
    offsets = chunk.cells.offsets
    for pair in range(len(offsets) - 1):
        width = chunk.columns[pair] + 1
        nulls = posteriors[offsets[pair] :]
        for start in range(offsets[pair] + width, offsets[pair + 1], width):
            row, unlinked = posteriors[start:], np.float32(1)
            for j in range(1, width):
                forward, reverse = row[j, FORWARD], row[j, REVERSE]
                row[j, FORWARD] = row[j, REVERSE] = forward * reverse
                nulls[j, FORWARD] *= np.float32(1) - reverse
                unlinked *= np.float32(1) - forward
            row[0, REVERSE] *= unlinked


@kernel
def keep_counts(cells: Ints, posteriors: Floats, least: float, kept: Ints) -> int:
    """Move the posteriors over `least` to the front, note their word pairs, and count them."""
    count = np.uint64(0)
    for cell in range(len(cells)):
        forward, reverse = posteriors[cell, FORWARD], posteriors[cell, REVERSE]
        kept[count] = cells[cell]
        posteriors[count, FORWARD] = forward
        posteriors[count, REVERSE] = reverse
        count += np.uint64(forward + reverse > least)
    return count  # type: ignore[return-value]


@kernel
def add_counts(word_pairs: Ints, posteriors: Floats, counts: Floats) -> None:
    for i in range(len(word_pairs)):
        counts[word_pairs[i], FORWARD] += posteriors[i, FORWARD]
        counts[word_pairs[i], REVERSE] += posteriors[i, REVERSE]
