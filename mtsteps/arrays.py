"""Flat arrays, and tuples of them on disk."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, get_type_hints

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Records = NDArray[Any]  # of a structured dtype


class Ragged(NamedTuple):
    """Rows of different lengths, such as a corpus: row i is values[offsets[i]:offsets[i + 1]]."""

    values: Ints  # int32
    offsets: Ints  # int64

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def owners(self) -> Ints:
        """The row of each value."""
        return np.repeat(np.arange(self.size), self.lengths)

    def row(self, i: int) -> Ints:
        return self.values[self.offsets[i] : self.offsets[i + 1]]

    def take(self, rows: Ints) -> "Ragged":
        starts = self.offsets[rows]
        return slices(self.values, starts, self.offsets[rows + 1] - starts)


class RaggedBuilder:
    """Collects rows at four bytes a value."""

    def __init__(self) -> None:
        self._values = array("i")
        self._offsets = array("q", [0])

    def add(self, row: Iterable[int]) -> None:
        self._values.extend(row)
        self._offsets.append(len(self._values))

    def build(self) -> Ragged:
        return Ragged(np.array(self._values, np.int32), np.array(self._offsets, np.int64))


def ragged(rows: Iterable[Iterable[int]]) -> Ragged:
    builder = RaggedBuilder()
    for row in rows:
        builder.add(row)
    return builder.build()


def offsets_of(lengths: Ints) -> Ints:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The ranges [start, start + length), one after another."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def slices(values: Ints, starts: Ints, lengths: Ints) -> Ragged:
    return Ragged(values[ranges(starts, lengths)], offsets_of(lengths))


def concatenate(parts: Sequence[Ragged]) -> Ragged:
    lengths = np.concatenate([part.lengths for part in parts])
    return Ragged(np.concatenate([part.values for part in parts]), offsets_of(lengths))


def best_of_each(groups: Ints, scores: Ints | Floats, most: int = 1) -> Ints:
    """The places of each group's highest scores, group after group, best first."""
    # One sort does it: the group is a key's upper half, and the score its lower.
    bits = (-scores).astype(np.float32).view(np.int32).astype(np.int64)
    ordered_bits = bits ^ (bits >> 31 & 0x7FFFFFFF)  # as integers, these sort like the floats
    order = np.argsort((groups.astype(np.int64) << 32) + ordered_bits, stable=True)
    counts = np.bincount(groups)
    ranks = ranges(np.zeros_like(counts), counts)
    return order[ranks < most]


def chunks(costs: Ints, budget: int) -> list[tuple[int, int]]:
    """Cut a sequence into (start, stop) runs whose costs add up to about `budget` each."""
    cuts = np.flatnonzero(np.diff(offsets_of(costs)[:-1] // budget)) + 1
    return list(pairwise([0, *cuts.tolist(), len(costs)])) if len(costs) else []


def save_arrays(folder: Path, arrays: Any) -> None:
    """Write a NamedTuple of arrays, or of such tuples, as a folder of .npy files."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, value in arrays._asdict().items():
        if isinstance(value, tuple):
            save_arrays(folder / name, value)
        else:
            np.save(folder / f"{name}.npy", value, allow_pickle=False)


def load_arrays[T: tuple[Any, ...]](folder: Path, kind: type[T]) -> T:
    """Memory-map what `save_arrays` wrote.

    The maps are copy-on-write: to Numba a read-only array is another type, to compile anew.
    """
    fields = [
        load_arrays(folder / name, hint)
        if hasattr(hint, "_fields")
        else np.asarray(np.load(folder / f"{name}.npy", mmap_mode="c", allow_pickle=False))
        for name, hint in get_type_hints(kind).items()
    ]
    return kind(*fields)
