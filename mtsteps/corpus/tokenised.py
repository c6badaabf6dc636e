"""Text that is tokenised already, straight from bytes to ids: a file per side, or `a ||| b`."""

import codecs
from collections.abc import Sequence

import numpy as np

from mtsteps.arrays import Ints, Ragged, offsets_of, slices
from mtsteps.corpus.bitext import Bitext
from mtsteps.corpus.streams import Input
from mtsteps.errors import UserError
from mtsteps.index import IndexBuilder, extend_hash
from mtsteps.kernels import kernel
from mtsteps.parallel import ordered_map

BLOCK = 2**22  # bytes
SEPARATOR = "|||"


@kernel
def _scan(data: Ints, hashes: Ints, starts: Ints, line_ends: Ints) -> int:
    """Hash each token, and note how many have come by the end of each line."""
    count = lines = key = 0
    start = -1
    for i in range(len(data)):
        if data[i] > 32 or (data[i] != 32 and not 9 <= data[i] <= 13):
            start = i if start < 0 else start
            key = key * 1_099_511_628_211 + data[i] + 1
            continue
        if start >= 0:
            hashes[count] = extend_hash(key, i - start)
            starts[count] = start << 24 | min(i - start, 2**24 - 1)
            count, key, start = count + 1, 0, -1
        if data[i] == 10:
            line_ends[lines] = count
            lines += 1
    return count


def read_tokens(file: Input) -> tuple[Ragged, list[str]]:
    """A row of ids for each line, and the words by id. Id 0 is left free."""
    ids, words = IndexBuilder(), [""]
    values: list[Ints] = [np.empty(0, np.int32)]
    lengths = [np.empty(0, np.int64)]
    with file.open() as stream:
        data = stream.read(BLOCK).removeprefix(codecs.BOM_UTF8)
        if data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            raise UserError(f"{file.name} is UTF-16. Save it as UTF-8.")
        while data:
            data += b"" if data.endswith(b"\n") else stream.readline().removesuffix(b"\n") + b"\n"
            hashes, starts = np.empty((2, len(data) // 2 + 1), np.int64)
            line_ends = np.empty(data.count(b"\n"), np.int64)
            count = _scan(np.frombuffer(data, np.uint8), hashes, starts, line_ends)
            values.append(ids.add(hashes[:count]) + 1)
            is_new = np.diff(np.maximum.accumulate(np.append(len(words) - 1, values[-1]))) > 0
            spans = ((span >> 24, span & 2**24 - 1) for span in starts[:count][is_new].tolist())
            words += (
                data[start : start + size].decode(errors="backslashreplace")
                for start, size in spans
            )
            lengths.append(np.diff(line_ends, prepend=0))
            data = stream.read(BLOCK)
    return Ragged(np.concatenate(values), offsets_of(np.concatenate(lengths))), words


def _split_at_separator(file: Input, lines: Ragged, words: list[str]) -> Bitext:
    places = np.flatnonzero(lines.values == (words.index(SEPARATOR) if SEPARATOR in words else -1))
    rows = np.searchsorted(lines.offsets, places, "right") - 1
    wrong = np.flatnonzero(np.bincount(rows, minlength=lines.size) != (lines.lengths > 0))
    if len(wrong):
        raise UserError(
            f"{file.name}, line {wrong[0] + 1:,}: a line must have one ` ||| ` between its sides. "
            "Or give a file for each side."
        )
    middles = lines.offsets[:-1].copy()
    middles[rows] = places
    source = slices(lines.values, lines.offsets[:-1], middles - lines.offsets[:-1])
    return Bitext(
        source, slices(lines.values, middles + 1, np.maximum(lines.offsets[1:] - middles - 1, 0))
    )


def read_tokenised(files: Sequence[Input], threads: int) -> tuple[Bitext, list[list[str]]]:
    """Every line is a pair, an empty one too. Also gives each side's words by id."""
    (source, source_words), *rest = ordered_map(read_tokens, files, threads)
    if not rest:
        return _split_at_separator(files[0], source, source_words), [source_words, source_words]
    target, target_words = rest[0]
    if source.size != target.size:
        raise UserError(
            f"{files[0].name} has {source.size:,} lines but {files[1].name} has {target.size:,}."
        )
    return Bitext(source, target), [source_words, target_words]
