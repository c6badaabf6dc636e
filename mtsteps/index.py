"""The hash table behind the lexicon, the n-grams and the phrases: 64-bit keys to dense ids."""

from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Ints
from mtsteps.kernels import i64, inlined, kernel, u64

MISSING = -1
GOLDEN = u64(0x9E3779B97F4A7C15)  # 2^64 / phi, for Fibonacci hashing (Knuth, section 6.4)


class Index(NamedTuple):
    """Open addressing with linear probing, at most half full."""

    slots: Ints  # int32, a power of two of them: an id, or MISSING
    keys: Ints  # int64, by id


@kernel
def pair_key(first: int, second: int) -> int:
    """One key for two ids."""
    return (i64(first) << 32) | i64(second)


def pair_keys(first: Ints, second: Ints) -> Ints:
    return (first.astype(np.int64) << 32) | second


def split_keys(keys: Ints) -> tuple[Ints, Ints]:
    return keys >> 32, keys & 0xFFFFFFFF


@kernel
def extend_hash(so_far: int, value: int) -> int:
    """The 64-bit hash of a sequence, from that of all but its last value. Start from 0."""
    mixed = (u64(so_far) + u64(value) + u64(1)) * GOLDEN
    mixed = (mixed ^ (mixed >> u64(32))) * GOLDEN
    return i64(mixed ^ (mixed >> u64(29)))


@kernel
def slot_of(index: Index, key: int) -> int:
    """The slot that holds the key's id, or the free one where it belongs."""
    mask = len(index.slots) - 1
    folded = u64(key) ^ (u64(key) >> u64(29))
    slot = i64((folded * GOLDEN) >> u64(32)) & mask
    while index.slots[slot] != MISSING and index.keys[index.slots[slot]] != key:
        slot = (slot + 1) & mask
    return slot


@kernel
def find(index: Index, key: int) -> int:
    """The key's id, or MISSING."""
    return index.slots[slot_of(index, key)]


@inlined
def find_or_add(index: Index, key: int, next_id: int) -> int:
    """The key's id, which is `next_id` if the key is new. There must be room for it."""
    slot = slot_of(index, key)
    if index.slots[slot] == MISSING:
        index.slots[slot], index.keys[next_id] = next_id, key
    return index.slots[slot]


@inlined
def clear(index: Index) -> None:
    for slot in range(len(index.slots)):
        index.slots[slot] = MISSING


@kernel
def _insert(index: Index, size: int, keys: Ints, ids: Ints) -> tuple[int, int]:
    """Number keys until they or the room run out. Returns how many, and the new size."""
    for done in range(len(keys)):
        slot = slot_of(index, keys[done])
        if index.slots[slot] == MISSING:
            if size == len(index.keys):
                return done, size
            index.slots[slot] = size
            index.keys[size] = keys[done]
            size += 1
        ids[done] = index.slots[slot]
    return len(keys), size


def empty_index(room: int) -> Index:
    room = 1 << max(room - 1, 1).bit_length()
    return Index(np.full(2 * room, MISSING, np.int32), np.empty(room, np.int64))


class IndexBuilder:
    """Gives each distinct key the next id, growing as needed."""

    def __init__(self, room: int = 1024) -> None:
        self._index = empty_index(room)
        self.size = 0

    def add(self, keys: Ints) -> Ints:
        """The ids of these keys."""
        ids = np.empty(len(keys), np.int32)
        done = 0
        while True:
            count, self.size = _insert(self._index, self.size, keys[done:], ids[done:])
            done += count
            if done == len(keys):
                return ids
            known = self._index.keys
            self._index = empty_index(2 * self.size)
            _insert(self._index, 0, known, np.empty(self.size, np.int32))

    def build(self) -> Index:
        return Index(self._index.slots, self._index.keys[: self.size])


def number(keys: Ints) -> tuple[Ints, Index]:
    """An id for each key, in order of first appearance, and the index that finds them again."""
    builder = IndexBuilder()
    return builder.add(keys), builder.build()


@kernel
def _find_each(index: Index, keys: Ints, ids: Ints) -> None:
    for i in range(len(keys)):
        ids[i] = find(index, keys[i])


def find_all(index: Index, keys: Ints) -> Ints:
    ids = np.empty(len(keys), np.int32)
    _find_each(index, keys, ids)
    return ids
