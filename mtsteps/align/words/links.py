"""From posteriors to links, and the merging of the two directions (Koehn et al. 2005).

A corpus's links are a `Ragged` with a row per pair, each value being `source << 16 | target`.
"""

from collections.abc import Iterator

import numpy as np

from mtsteps.align.words.expectation import FORWARD, REVERSE, Chunk, orient
from mtsteps.align.words.models import LONGEST
from mtsteps.arrays import Bools, Floats, Ints, Ragged, chunks, offsets_of
from mtsteps.corpus.bitext import Bitext
from mtsteps.kernels import kernel

# A cell's marks: 1 << direction for each direction that chose it, and whether it is kept.
IN_BOTH, KEPT = 3, 4

# Which of the marked links a pass keeps.
BOTH, NEIGHBOURS, TWO_NEW_WORDS, ONE_NEW_WORD, ALL, FORWARDS, REVERSES = range(7)
PASSES = {
    "intersection": [BOTH],
    "grow-diag": [BOTH, NEIGHBOURS],
    "grow-diag-final-and": [BOTH, NEIGHBOURS, TWO_NEW_WORDS],
    "grow-diag-final": [BOTH, NEIGHBOURS, ONE_NEW_WORD],
    "union": [ALL],
    "forward": [FORWARDS],
    "reverse": [REVERSES],
}


@kernel
def _mark_best(posteriors: Floats, rows: int, columns: int, marks: Ints) -> None:
    """In each direction, link each word to its likeliest partner, unless that is NULL."""
    for direction in range(2):
        given, length, i_stride, j_stride = orient(direction, rows, columns)
        for j in range(1, length + 1):
            best = null = j * j_stride
            for cell in range(null + i_stride, null + (given + 1) * i_stride, i_stride):
                if posteriors[cell, direction] > posteriors[best, direction]:
                    best = cell
            if best != null:
                marks[best] |= 1 << direction


@kernel
def _has_kept_neighbour(marks: Ints, rows: int, columns: int, i: int, j: int) -> bool:
    for row in range(i - 1, min(i + 1, rows) + 1):
        for column in range(j - 1, min(j + 1, columns) + 1):
            if marks[row * (columns + 1) + column] & KEPT:
                return True
    return False


@kernel
def _keep_pass(marks: Ints, rows: int, columns: int, linked: Bools, rule: int) -> bool:
    """Keep the links that a rule admits, and say whether there were any."""
    added = False
    for i in range(1, rows + 1):
        for j in range(1, columns + 1):
            mark = marks[i * (columns + 1) + j]
            if mark == 0 or mark & KEPT:
                continue
            new_words = 2 - linked[0, i] - linked[1, j]
            if (
                mark == IN_BOTH
                or (
                    rule == NEIGHBOURS
                    and new_words
                    and _has_kept_neighbour(marks, rows, columns, i, j)
                )
                or (rule == TWO_NEW_WORDS and new_words == 2)
                or (rule == ONE_NEW_WORD and new_words)
                or rule == ALL
                or (rule == FORWARDS and mark == 1 << FORWARD)
                or (rule == REVERSES and mark == 1 << REVERSE)
            ):
                marks[i * (columns + 1) + j] |= KEPT
                linked[0, i] = linked[1, j] = added = True
    return added


@kernel
def symmetrise(marks: Ints, rows: int, columns: int, passes: Ints, linked: Bools) -> None:
    for i in range(max(rows, columns) + 1):
        linked[0, i] = linked[1, i] = False
    for n in range(len(passes)):
        while _keep_pass(marks, rows, columns, linked, passes[n]) and passes[n] == NEIGHBOURS:
            pass


@kernel
def _mark_all(chunk: Chunk, posteriors: Floats, passes: Ints, marks: Ints, linked: Bools) -> None:
    for pair in range(len(chunk.rows)):
        start, rows, columns = chunk.cells.offsets[pair], chunk.rows[pair], chunk.columns[pair]
        _mark_best(posteriors[start:], rows, columns, marks[start:])
        symmetrise(marks[start:], rows, columns, passes, linked)


def best_links(chunk: Chunk, posteriors: Floats, method: str, threshold: float) -> Ragged:
    if method == "posterior":
        kept = np.flatnonzero(posteriors[:, FORWARD] + posteriors[:, REVERSE] > 2 * threshold)
    else:
        marks, linked = np.zeros(len(posteriors), np.int8), np.empty((2, LONGEST + 1), bool)
        _mark_all(chunk, posteriors, np.array(PASSES[method]), marks, linked)
        kept = np.flatnonzero(marks & KEPT)
    pairs = np.repeat(
        np.arange(len(chunk.rows)), np.diff(np.searchsorted(kept, chunk.cells.offsets))
    )
    i, j = np.divmod(kept - chunk.cells.offsets[pairs], chunk.columns[pairs] + 1)
    real = (i > 0) & (j > 0)
    offsets = offsets_of(np.bincount(pairs[real], minlength=len(chunk.rows)))
    return Ragged(((i - 1) << 16 | (j - 1))[real].astype(np.int32), offsets)


def link_positions(bitext: Bitext, links: Ragged) -> tuple[Ints, Ints]:
    """Where each link's two words are in the corpus's flat arrays."""
    source_starts, target_starts = (np.repeat(s.offsets[:-1], links.lengths) for s in bitext)
    return source_starts + (links.values >> 16), target_starts + (links.values & 0xFFFF)


@kernel
def _write_number(number: int, text: Ints, end: int) -> int:
    for unit in (100, 10, 1):
        if number >= unit or unit == 1:
            text[end] = ord("0") + number // unit % 10
            end += 1
    return end


@kernel
def _write_links(links: Ragged, text: Ints) -> int:
    end = 0
    for pair in range(len(links.offsets) - 1):
        for link in range(links.offsets[pair], links.offsets[pair + 1]):
            end = _write_number(links.values[link] >> 16, text, end)
            text[end] = ord("-")
            end = _write_number(links.values[link] & 0xFFFF, text, end + 1)
            text[end] = ord(" ")
            end += link + 1 < links.offsets[pair + 1]
        text[end] = ord("\n")
        end += 1
    return end


def pharaoh_lines(links: Ragged) -> Iterator[str]:
    for start, stop in chunks(links.lengths + 1, 1_000_000):
        offsets = links.offsets[start : stop + 1]
        text = np.empty(8 * (offsets[-1] - offsets[0]) + len(offsets), np.uint8)
        size = _write_links(Ragged(links.values, offsets), text)
        yield from text[:size].tobytes().decode().splitlines()
