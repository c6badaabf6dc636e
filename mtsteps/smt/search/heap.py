"""A binary max-heap of integers, for kernels.

It is one array: its size, and then the entries. An entry has the priority in its upper half, as
bits that sort like the number, and the item in its lower.
"""

import numpy as np

from mtsteps.arrays import Ints
from mtsteps.kernels import i64, inlined, u64


def new_heap(room: int) -> Ints:
    return np.zeros(room + 2, np.int64)


@inlined
def _rise(heap: Ints, place: int, entry: int) -> None:
    while place > 1 and heap[u64(place >> 1)] < entry:
        heap[u64(place)] = heap[u64(place >> 1)]
        place >>= 1
    heap[u64(place)] = entry


@inlined
def push(heap: Ints, priority: float, item: int) -> None:
    bits = i64(np.float32(priority).view(np.int32))
    heap[0] += 1
    _rise(heap, heap[0], (bits ^ (bits >> 31 & 0x7FFFFFFF)) << 32 | item)


@inlined
def pop(heap: Ints) -> int:
    """Remove and return the item of the highest priority."""
    top, size, place = heap[1], heap[0], 1
    heap[0] -= 1
    while 2 * place < size:  # to the bottom and up again, which needs no unpredictable branch
        child = 2 * place + (heap[u64(2 * place + 1)] > heap[u64(2 * place)])
        heap[u64(place)] = heap[u64(child)]
        place = child
    _rise(heap, place, heap[size])
    return top & 0xFFFFFFFF
