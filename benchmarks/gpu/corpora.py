"""The benchmark's corpora as subword ids, without the workflow's cleaning and masking."""

import gzip
import lzma
import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import sacrebleu

from mtsteps.arrays import ragged
from mtsteps.corpus.bitext import Bitext
from mtsteps.text.settings import SubwordSettings
from mtsteps.text.subwords import Subwords, learn_subwords

MAX_TRAINING_LENGTH = 256  # subwords, as in the `encode` step


class CorpusFiles(NamedTuple):
    name: str
    languages: tuple[str, str]
    compression: str  # the suffix of the training files


MULTI30K = CorpusFiles("multi30k", ("de", "en"), ".gz")
EUROPARL = CorpusFiles("europarl-en-fr", ("en", "fr"), ".xz")


class Corpus(NamedTuple):
    name: str
    subwords: Subwords
    train: Bitext
    dev: Bitext
    dev_references: list[str]

    def compute_dev_bleu(self, translations: Sequence[Sequence[int]]) -> float:
        """Score `translations`, whose first lines translate the first lines of the dev set."""
        lines = list(map(self.subwords.decode, translations[: self.dev.size]))
        return sacrebleu.corpus_bleu(lines, [self.dev_references[: len(lines)]]).score


def _read_lines(path: Path, max_lines: int | None) -> list[str]:
    decompress = {".gz": gzip.decompress, ".xz": lzma.decompress}.get(path.suffix, bytes)
    return decompress(path.read_bytes()).decode().removesuffix("\n").split("\n")[:max_lines]


@cache
def load_corpus(
    files: CorpusFiles, data_directory: Path, cache_directory: Path, max_lines: int | None
) -> Corpus:
    directory = data_directory / "corpora" / files.name
    train_sides = [
        _read_lines(directory / f"train.{language}{files.compression}", max_lines)
        for language in files.languages
    ]
    dev_sides = [_read_lines(directory / f"dev.{code}", max_lines) for code in files.languages]
    subwords_directory = cache_directory / files.name
    if not (subwords_directory / Subwords.FILE).exists():
        sentences = train_sides[0] + train_sides[1]
        learn_subwords(lambda: sentences, SubwordSettings()).save(subwords_directory)
    subwords = Subwords.load(subwords_directory)

    def encode_sides(sides: list[list[str]]) -> Bitext:
        return Bitext(*(ragged(subwords.encode(side, os.cpu_count() or 1)) for side in sides))

    train = encode_sides(train_sides)
    lengths = np.maximum(train.source.lengths, train.target.lengths)
    train = train.take(np.flatnonzero(lengths <= MAX_TRAINING_LENGTH))
    return Corpus(files.name, subwords, train, encode_sides(dev_sides), dev_sides[1])
