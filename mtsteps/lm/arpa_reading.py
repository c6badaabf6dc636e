"""Reading the ARPA format, as KenLM, SRILM and IRSTLM write it."""

import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mtsteps.arrays import Floats, Ints
from mtsteps.corpus.streams import Input
from mtsteps.errors import UserError
from mtsteps.index import IndexBuilder, pair_keys, split_keys
from mtsteps.lm.ngrams import EMPTY, Ngrams
from mtsteps.text.vocabulary import RESERVED, Numbering

LINES_AT_ONCE = 500_000
HIGHEST_ORDER = 15
UNLISTED_WORD = -7 * math.log(10)  # the score of <unk> in a model that has none


class Section(NamedTuple):
    words: Ints  # [n-gram, position]
    score: Floats  # NaN where the file leaves the n-gram out
    backoff: Floats


def _parse(lines: list[str], n: int, ids: Numbering) -> Section:
    fields = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(pa.array(lines, pa.string())))
    starts, sizes = fields.offsets.to_numpy()[:-1], np.diff(fields.offsets.to_numpy())
    if len(wrong := np.flatnonzero((sizes <= n) | (sizes > n + 2))):
        raise ValueError(f"`{lines[wrong[0]][:60]}` stands where a {n}-gram should")

    def logs(places: Ints) -> Floats:
        values = pc.cast(fields.values.take(places), pa.float32()).to_numpy()
        if not (values < np.inf).all():
            raise ValueError("a score is not a number")
        return np.maximum(values, -99) * np.float32(math.log(10))

    backoff = np.zeros(len(lines), np.float32)
    backoff[sizes > n + 1] = logs(starts[sizes > n + 1] + n + 1)
    words = fields.values.take((starts[:, None] + np.arange(1, n + 1)).ravel()).dictionary_encode()
    numbers = np.array([ids[word] for word in words.dictionary.to_pylist()], np.int32)
    return Section(numbers[words.indices.to_numpy()].reshape(-1, n), logs(starts), backoff)


def _sections(lines: Iterator[str], ids: Numbering) -> Iterator[Section]:
    if "\\data\\" not in map(str.strip, islice(lines, 1000)):
        raise ValueError("it has no \\data\\ line")
    sizes, heading = [], ""
    for heading in lines:
        if not (count := re.fullmatch(r"\s*ngram\s+\d+\s*=\s*(\d+)\s*", heading)):
            break
        sizes.append(int(count[1]))
    if not 1 <= len(sizes) <= HIGHEST_ORDER:
        raise ValueError(f"its order is not between 1 and {HIGHEST_ORDER}")
    for n, size in enumerate(sizes, 1):
        if heading.strip() != f"\\{n}-grams:":
            raise ValueError(f"the {n}-grams do not start where its counts say")
        parts, listed = [_parse([], n, ids)], islice(lines, size)
        while block := list(islice(listed, LINES_AT_ONCE)):
            parts.append(_parse(block, n, ids))
        yield Section._make(map(np.concatenate, zip(*parts, strict=True)))
        heading = next(lines, "")
    if heading.strip() != "\\end\\":
        raise ValueError("it does not end where its counts say")


def _unlisted(words: Ints) -> Section:
    return Section(words, np.full(len(words), np.nan, np.float32), np.zeros(len(words), np.float32))


def _hashes(words: Ints) -> Ints:
    keys = np.zeros(len(words), np.int64)
    for column in words.T:
        keys = (keys ^ keys >> 29) * 0x2545F4914F6CDD1D + column + 1
    return keys


def _with(section: Section, others: Ints) -> Section:
    """A section with those of these n-grams that it lacks."""
    known = IndexBuilder(len(section.words))
    known.add(_hashes(section.words))
    size = known.size
    ids = known.add(_hashes(others))
    new = np.flatnonzero(ids >= size)
    added = _unlisted(others[new[np.unique(ids[new], return_index=True)[1]]])
    return Section._make(map(np.concatenate, zip(section, added, strict=True)))


def _link(sections: list[Section]) -> Ngrams:
    """Number the n-grams, and give those that the file left out the score that they back off to."""
    size = 1 + sum(len(section.words) for section in sections)
    ngrams, index = Ngrams.blank(size, len(sections)), IndexBuilder(size)
    context, word, suffix, score, backoff, starts = ngrams
    index.add(np.array([-1]))  # the empty n-gram
    score[EMPTY] = UNLISTED_WORD

    def ids_of(words: Ints) -> Ints:
        ids: Ints = np.zeros(len(words), np.int32)
        for column in words.T:
            ids = index.add(pair_keys(ids, column))
        return ids

    for n, section in enumerate(sections, 1):
        keys = pair_keys(ids_of(section.words[:, :-1]), section.words[:, -1])
        keys, rows = np.unique(keys, return_index=True)
        ids = index.add(keys)
        (context[ids], word[ids]), suffix[ids] = split_keys(keys), ids_of(section.words[rows, 1:])
        backed_off = backoff[context[ids]] + score[suffix[ids]]
        score[ids] = np.where(np.isnan(section.score[rows]), backed_off, section.score[rows])
        backoff[ids] = section.backoff[rows] if n < len(sections) else 0
        starts[n] = index.size
    return ngrams.trimmed()


def read_arpa(file: Input) -> tuple[Ngrams, list[str]]:
    """The model, and its words by id."""
    ids = Numbering.of(RESERVED)
    try:
        sections = list(_sections(filter(str.strip, file.lines(strict=True)), ids))
    except ValueError as error:
        raise UserError(f"{file.name} is not a whole ARPA model: {error}.") from None
    for n in range(len(sections) - 1, 1, -1):  # pruning may remove a context or a suffix
        for shorter in (sections[n].words[:, :-1], sections[n].words[:, 1:]):
            sections[n - 1] = _with(sections[n - 1], shorter)
    sections[0] = _with(sections[0], np.arange(len(ids), dtype=np.int32)[:, None])
    return _link(sections), list(ids)
