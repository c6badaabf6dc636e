"""A beam's bookkeeping for one step, as a kernel."""

from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Floats, Ints
from mtsteps.kernels import f32, inlined, kernel, u64

BLOCK = 64  # scores that are passed over at once, if none of them is good enough


class Continuations(NamedTuple):
    """How each live hypothesis may go on. Those of a sentence are adjacent rows."""

    sentences: Ints
    scores: Floats  # so far
    added: Floats  # [row, column]: the log-probability of a next token
    highest: Floats  # by row: the most that a column adds


class Chosen(NamedTuple):
    rows: Ints
    columns: Ints
    scores: Floats


@inlined
def _insert(chosen: Chosen, first: int, end: int, row: int, column: int, score: float) -> None:
    """Into the best-first list from `first`, whose last place, `end` - 1, is given up."""
    place = end - 1
    while place > first and chosen.scores[place - 1] < score:
        chosen.rows[place] = chosen.rows[place - 1]
        chosen.columns[place] = chosen.columns[place - 1]
        chosen.scores[place] = chosen.scores[place - 1]
        place -= 1
    chosen.rows[place], chosen.columns[place], chosen.scores[place] = row, column, score


@kernel
def _choose(ways: Continuations, room: Ints, floors: Floats, margin: float, chosen: Chosen) -> int:
    end = stop = 0
    while stop < len(ways.sentences):
        start, first, sentence = stop, end, ways.sentences[stop]
        floor = floors[sentence]
        while stop < len(ways.sentences) and ways.sentences[stop] == sentence:
            floor = max(floor, f32(ways.scores[stop] + ways.highest[stop] - margin))
            stop += 1
        for row in range(start, stop):
            added, so_far = ways.added[row], ways.scores[row]
            for block in range(0, len(added) if so_far + ways.highest[row] > floor else 0, BLOCK):
                columns, has_any = range(block, min(block + BLOCK, len(added))), False
                for column in columns:
                    has_any |= so_far + added[u64(column)] > floor
                for column in columns if has_any else range(0):
                    if so_far + added[column] > floor:
                        end = min(end + 1, first + room[sentence])
                        _insert(chosen, first, end, row, column, so_far + added[column])
                        floor = chosen.scores[end - 1] if end == first + room[sentence] else floor
    return end


def choose(ways: Continuations, room: Ints, floors: Floats, margin: float) -> Chosen:
    """Each sentence's best continuations: `room` at most, above its floor, and near its best."""
    size = int(room.sum())
    chosen = Chosen(np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size, np.float32))
    count = _choose(ways, room, floors.astype(np.float32), margin, chosen)
    return Chosen._make(column[:count] for column in chosen)
