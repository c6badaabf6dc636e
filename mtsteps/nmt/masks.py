"""Attention masks: the keys that each query attends to, in the form that its kernel reads."""

from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mtsteps.arrays import Ints, Ragged, offsets_of, ranges
from mtsteps.hardware import copy_to_device, supports_bf16
from mtsteps.nmt.batches import Packed, pad_to_tensor
from mtsteps.progress import log

MAX_NUMBA_THREADS = 4  # the Numba kernels use one thread, so above this torch's attention is faster


class PaddedMask(NamedTuple):
    """A mask for torch's attention, which needs queries and keys padded by sentence."""

    query_indices: Tensor  # [sentence, query]
    key_indices: Tensor  # [sentence, key]
    visible: Tensor  # [sentence, 1, query, key]
    output_indices: Tensor  # the index of each packed query in the padded layout


class RangeMask(NamedTuple):
    """A mask for the Triton kernels. It is built on the device, from tensors alone."""

    key_ranges: tuple[Tensor, Tensor]  # the start and the end of each query's keys
    query_ranges: tuple[Tensor, Tensor] | None = None  # their inverse, for the backward pass
    key_indices: Tensor | None = None  # if given, `key_ranges` index this and not the keys


Mask = Ragged | PaddedMask | RangeMask


@cache
def _check_triton(device_type: str, is_training: bool) -> bool:
    device = torch.device(device_type)
    try:
        from mtsteps.nmt.attention_triton import check_kernels

        with torch.autocast(device_type, enabled=False):
            check_kernels(device, torch.float32)
            if supports_bf16(device):
                check_kernels(device, torch.bfloat16)
    except torch.OutOfMemoryError:
        raise
    except Exception as error:  # Triton, the C compiler and the driver each raise their own types
        log.warning(
            f"The Triton kernels failed their self-check, so "
            f"{'training' if is_training else 'running'} a Transformer will be slower. "
            f"Triton needs a C compiler on this machine. The error: {error!r}"
        )
        return False
    return True


def supports_triton(device: torch.device) -> bool:
    """Return whether `device` is a GPU on which the kernels of the current grad mode work."""
    return device.type == "cuda" and _check_triton(device.type, torch.is_grad_enabled())


def _build_host_mask(keys: Ragged, group_sizes: Ints, queries: Tensor) -> Mask:
    """Return `keys`, or their padded form where the Numba kernels do not apply.

    Queries come in groups of `group_sizes`. The keys of each are a prefix of the keys of its
    group's last query.
    """
    if queries.is_cpu and torch.get_num_threads() <= MAX_NUMBA_THREADS:
        return keys
    key_counts = np.zeros(len(queries), np.int64)
    key_counts[: keys.size] = keys.lengths
    group_offsets = offsets_of(group_sizes)
    last_queries = group_offsets[1:, None] - 1
    query_indices = np.minimum(
        group_offsets[:-1, None] + np.arange(group_sizes.max()), last_queries
    )
    columns = np.arange(key_counts.max())
    key_positions = np.minimum(columns, key_counts[last_queries] - 1)
    key_indices = keys.values[keys.offsets[last_queries] + key_positions].astype(np.int64)
    visible = (columns < key_counts[query_indices][..., None])[:, None]
    output_indices = np.zeros(len(queries), np.int64)
    padded_starts = np.arange(len(group_sizes)) * group_sizes.max()
    output_indices[: keys.size] = ranges(padded_starts, group_sizes)
    arrays = query_indices, key_indices, visible, output_indices
    return PaddedMask(*(copy_to_device(array, queries.device) for array in arrays))


def list_source_keys(source: Packed, query_counts: Ints) -> Ragged:
    """List all tokens of sentence i for each of its `query_counts[i]` queries."""
    lengths = np.repeat(source.lengths, query_counts)
    return Ragged(ranges(np.repeat(source.starts, query_counts), lengths), offsets_of(lengths))


def _find_sentence_ranges(text: Packed, sentence_indices: Tensor) -> tuple[Tensor, Tensor]:
    starts = torch.searchsorted(text.sentence_indices, sentence_indices)
    ends = torch.searchsorted(text.sentence_indices, sentence_indices, right=True)
    return starts, ends


def build_source_mask(source: Packed, queries: Packed) -> Mask:
    """Let each token of `queries` attend to all of its sentence in `source`."""
    if supports_triton(source.tokens.device):
        return RangeMask(
            _find_sentence_ranges(source, queries.sentence_indices),
            _find_sentence_ranges(queries, source.sentence_indices),
        )
    keys = list_source_keys(source, queries.lengths)
    return _build_host_mask(keys, queries.lengths, queries.tokens)


def build_causal_mask(target: Packed) -> Mask:
    """Let each token attend to itself and to the preceding tokens of its sentence."""
    if supports_triton(target.tokens.device):
        indices = torch.arange(len(target.tokens), device=target.tokens.device)
        sentence_starts, sentence_ends = _find_sentence_ranges(target, target.sentence_indices)
        return RangeMask((sentence_starts, indices + 1), (indices, sentence_ends))
    starts = np.repeat(target.starts, target.lengths)
    key_counts = np.arange(len(starts)) - starts + 1
    keys = Ragged(ranges(starts, key_counts), offsets_of(key_counts))
    return _build_host_mask(keys, target.lengths, target.tokens)


class SearchMasks:
    """The masks of each search step. Cached keys never move: each hypothesis lists its own."""

    def __init__(self, source: Packed) -> None:
        self._source = source
        self._uses_triton = supports_triton(source.tokens.device)
        device = source.tokens.device if self._uses_triton else torch.device("cpu")
        # [hypothesis, step]: the index of its key in the caches
        self._history = torch.empty(len(source.lengths), 0, dtype=torch.int64, device=device)
        self._cache_size = 0

    def build_next(self, tokens: Tensor, parents: Ints, sentences: Ints) -> tuple[Mask, Mask]:
        """Return the target and source masks for the arguments of `Decoding.step`."""
        device = self._history.device
        row_count = len(tokens)  # with padding, which the caches also store
        newest = torch.arange(self._cache_size, self._cache_size + row_count, device=device)
        inherited = self._history.index_select(0, pad_to_tensor(parents, 0, device))
        self._history = torch.cat([inherited, newest[:, None]], 1)
        self._cache_size += row_count
        length = self._history.shape[1]
        if self._uses_triton:
            starts = torch.arange(0, row_count * length, length, device=device)
            target_mask = RangeMask((starts, starts + length), key_indices=self._history)
            sentence_indices = pad_to_tensor(sentences, 0, device)
            return target_mask, RangeMask(_find_sentence_ranges(self._source, sentence_indices))
        target_keys = Ragged(self._history.numpy().ravel(), np.arange(len(parents) + 1) * length)
        query_counts = np.bincount(sentences, minlength=len(self._source.lengths))
        source_keys = list_source_keys(self._source, query_counts)
        return (
            _build_host_mask(target_keys, np.ones(len(parents), np.int64), tokens),
            _build_host_mask(source_keys, query_counts[query_counts > 0], tokens),
        )
