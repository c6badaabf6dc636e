"""Batches whose tokens are packed end to end, so that no layer works on padding."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mtsteps.arrays import Floats, Ints, Ragged, chunks, offsets_of
from mtsteps.corpus.bitext import Bitext
from mtsteps.hardware import copy_to_device
from mtsteps.text.subwords import END, START

# Matrix libraries prepare a routine for each shape that they meet, so token counts are rounded up.
ROUND_TOKENS_TO = 32
NO_LABEL = -1


class Packed(NamedTuple):
    """Sentences as one row of tokens. Each padding token at its end is a sentence of its own."""

    tensors: Tensor  # [3, token]: in one tensor, so that they reach the device in one copy
    lengths: Ints  # of the real sentences; on the host, so a CUDA graph must not read them

    @property
    def tokens(self) -> Tensor:
        return self.tensors[0]

    @property
    def positions(self) -> Tensor:
        return self.tensors[1]

    @property
    def sentence_indices(self) -> Tensor:
        return self.tensors[2]

    @property
    def starts(self) -> Ints:
        return offsets_of(self.lengths)[:-1]


class Batch(NamedTuple):
    source: Packed
    target: Packed  # what the decoder reads: START, then the sentence
    labels: Tensor  # what it should predict: the sentence, then END
    label_count: int


class TokenCounts(NamedTuple):
    """The size of a batch, with each sentence's START or END."""

    source: int
    target: int


NO_MINIMUM = TokenCounts(0, 0)


def count_tokens(pairs: Bitext) -> TokenCounts:
    return TokenCounts(*(len(side.values) + side.size for side in pairs))


def _pad_array(values: Ints, padding_value: int, min_size: int) -> Ints:
    size = max(min_size, len(values) + -len(values) % ROUND_TOKENS_TO)
    padded = np.full(size, padding_value, np.int64)
    padded[: len(values)] = values
    return padded


def pad_to_tensor(
    values: Ints, padding_value: int, device: torch.device, min_size: int = 0
) -> Tensor:
    """Pad `values` to a multiple of ROUND_TOKENS_TO, or to `min_size` if that is larger."""
    return copy_to_device(_pad_array(values, padding_value, min_size), device)


def _pack_tokens(tokens: Ints, lengths: Ints, device: torch.device, min_size: int) -> Packed:
    padded = _pad_array(tokens, END, min_size)
    all_lengths = np.concatenate([lengths, np.ones(len(padded) - len(tokens), np.int64)])
    sentence_indices = np.repeat(np.arange(len(all_lengths)), all_lengths)
    positions = np.arange(len(padded)) - offsets_of(all_lengths)[sentence_indices]
    return Packed(copy_to_device(np.stack([padded, positions, sentence_indices]), device), lengths)


def pack_sources(sentences: Ragged, device: torch.device, min_size: int = 0) -> Packed:
    ended = np.insert(sentences.values, sentences.offsets[1:], END)
    return _pack_tokens(ended, sentences.lengths + 1, device, min_size)


def make_batch(pairs: Bitext, device: torch.device, min_sizes: TokenCounts = NO_MINIMUM) -> Batch:
    target = pairs.target
    started = np.insert(target.values, target.offsets[:-1], START)
    labels = np.insert(target.values, target.offsets[1:], END)
    return Batch(
        pack_sources(pairs.source, device, min_sizes.source),
        _pack_tokens(started, target.lengths + 1, device, min_sizes.target),
        pad_to_tensor(labels, NO_LABEL, device, min_sizes.target),
        len(labels),
    )


def group_pairs(
    bitext: Bitext,
    batch_tokens: int,
    spread: float,
    random: np.random.Generator,
    weights: Floats | None = None,
) -> list[Ints]:
    """One epoch's batches, in random order.

    Pairs of one length need less padding, but a mixed batch teaches more. With `weights`, a
    pair comes that much more often than another, and the epoch stays as long.
    """
    pairs = np.arange(bitext.size)
    lengths = np.maximum(bitext.source.lengths, bitext.target.lengths)
    if weights is not None:
        times = weights / np.average(weights, weights=bitext.target.lengths + 1)
        pairs = np.repeat(pairs, (times + random.random(bitext.size)).astype(int))
    order = pairs[np.argsort(lengths[pairs] * random.uniform(1, spread, len(pairs)), kind="stable")]
    runs = chunks(bitext.target.lengths[order] + 1, batch_tokens)
    return [order[slice(*runs[i])] for i in random.permutation(len(runs))]
