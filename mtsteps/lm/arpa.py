"""Writing the ARPA format, which other tools read."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from mtsteps.arrays import Ints, Ragged, offsets_of
from mtsteps.kernels import inlined, kernel, u32, u64
from mtsteps.lm.ngrams import Ngrams
from mtsteps.text.vocabulary import START

NEVER = 99  # the format's stand-in for -log10(0)
BLOCK = 2**19  # bytes
TAB, NEW_LINE, MINUS, POINT = b"\t\n-."
THREE_DIGITS = np.frombuffer(b"".join(b"%03d" % n for n in range(1000)), np.uint8).reshape(-1, 3)


@inlined
def _write_log(natural: float, text: Ints, end: int) -> int:
    """Write a logarithm in base 10, to six places."""
    text[u64(end)] = MINUS
    end += natural < 0
    millionths = u32(min(abs(natural) / math.log(10), NEVER) * 1e6 + 0.5)
    whole, thousandths = millionths // u32(10**6), millionths // u32(1000)
    text[u64(end)] = THREE_DIGITS[whole, 1]
    end += whole > 9
    text[u64(end)], text[u64(end + 1)] = THREE_DIGITS[whole, 2], POINT
    for digit in range(3):
        text[u64(end + 2 + digit)] = THREE_DIGITS[thousandths % u32(1000), digit]
        text[u64(end + 5 + digit)] = THREE_DIGITS[millionths % u32(1000), digit]
    return end + 8


@inlined
def _write_word(spellings: Ragged, word: int, text: Ints, end: int) -> int:
    """Eight bytes at a time, which is quicker than stopping at the right one."""
    start, stop = spellings.offsets[u64(word)], spellings.offsets[u64(word + 1)]
    done = 0
    while True:
        eight = u64(0)
        for i in range(8):
            eight |= u64(spellings.values[u64(start + done + i)]) << u64(8 * i)
        for i in range(8):
            text[u64(end + done + i)] = eight >> u64(8 * i)
        done += 8
        if start + done >= stop:
            return end + stop - start


@kernel
def _write_lines(
    ngrams: Ngrams, first: int, n: int, spellings: Ragged, words: Ints, text: Ints
) -> tuple[int, int]:
    """Write n-grams until the block is full. Returns the next n-gram, and the bytes written."""
    end = 0
    while first < ngrams.starts[n] and end < BLOCK:
        end = _write_log(-np.inf if first == START + 1 else ngrams.score[first], text, end)
        text[u64(end)] = TAB
        end, ngram = end + 1, first
        for i in range(n):
            words[i], ngram = ngrams.word[u64(ngram)], ngrams.context[u64(ngram)]
        for i in range(n):
            end = _write_word(spellings, words[u64(n - 1 - i)], text, end)
        if n < len(ngrams.starts) - 1:
            text[u64(end - 1)] = TAB
            end = _write_log(ngrams.backoff[first], text, end) + 1
        text[u64(end - 1)] = NEW_LINE
        first += 1
    return first, end


def arpa_blocks(ngrams: Ngrams, words: Sequence[str]) -> Iterator[bytes | memoryview]:
    """The file, in pieces. Each is to be written before the next is asked for."""
    encoded = [f"{word} ".encode() for word in words]
    offsets = offsets_of(np.array(list(map(len, encoded))))
    spellings = Ragged(np.frombuffer(b"".join(encoded) + bytes(8), np.uint8), offsets)
    orders = list(enumerate(ngrams.orders, 1))
    text = np.empty(BLOCK + len(orders) * spellings.lengths.max() + 64, np.uint8)
    yield b"\\data\\\n" + b"".join(b"ngram %d=%d\n" % (n, i.stop - i.start) for n, i in orders)
    for n, ids in orders:
        yield b"\n\\%d-grams:\n" % n
        first = ids.start
        while first < ids.stop:
            first, size = _write_lines(ngrams, first, n, spellings, np.empty(n, np.int32), text)
            yield text[:size].data
    yield b"\n\\end\\\n"
