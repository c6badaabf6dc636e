"""Attention between packed tokens on a CPU, as Numba kernels.

PyTorch's attention needs padded sentences, and on a CPU its overhead exceeds so small a product.
These kernels read each query's keys in place. `keys` lists the key indices of each query; queries
beyond `keys.size` are padding, and their output is zero.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from mtsteps.arrays import Floats, Ragged, ranges
from mtsteps.kernels import f32, kernel, u64
from mtsteps.nmt.vectors import LANES, add_scaled, dot

HEAD_WIDTH = LANES
SCALE = np.float32(HEAD_WIDTH**-0.5)


@kernel
def _compute_scores(
    queries: Floats, memory: Floats, width: int, keys: Ragged, scores: Floats
) -> None:
    """Scores are [query, head, key], less the highest of each query and head."""
    cell = 0
    for query in range(len(keys.offsets) - 1):
        first, count = keys.offsets[query], keys.offsets[query + 1] - keys.offsets[query]
        for head in range(0, width, HEAD_WIDTH):
            highest = f32(-np.inf)
            for k in range(count):
                key = keys.values[u64(first + k)] * 2 * width + head
                scores[u64(cell + k)] = score = SCALE * dot(
                    queries, query * width + head, memory, key
                )
                highest = max(highest, score)
            for k in range(count):
                scores[u64(cell + k)] -= highest
            cell += count


@kernel
def _sum_values(memory: Floats, width: int, keys: Ragged, weights: Floats, output: Floats) -> None:
    """Normalise the weights, and sum the values by them."""
    cell, heads = 0, width // HEAD_WIDTH
    for query in range(len(keys.offsets) - 1):
        first, count = keys.offsets[query], keys.offsets[query + 1] - keys.offsets[query]
        for start in range(cell, cell + heads * count, count):
            total = f32(0)
            for k in range(start, start + count):
                total += weights[u64(k)]
            inverse_total = f32(1) / total
            for k in range(start, start + count):
                weights[u64(k)] *= inverse_total
        for k in range(count):
            value = (keys.values[u64(first + k)] * 2 + 1) * width
            for head in range(heads):
                weight, part = weights[u64(cell + head * count + k)], head * HEAD_WIDTH
                add_scaled(output, query * width + part, weight, memory, value + part)
        cell += heads * count


class _Saved(NamedTuple):
    queries: Floats
    memory: Floats
    weights: Floats
    means: Floats  # [query, head]: the product of the output and its gradient


@kernel
def _compute_gradients(
    saved: _Saved,
    width: int,
    keys: Ragged,
    output_gradients: Floats,
    query_gradients: Floats,
    memory_gradients: Floats,
) -> None:
    cell, heads = 0, width // HEAD_WIDTH
    for query in range(len(keys.offsets) - 1):
        first, count = keys.offsets[query], keys.offsets[query + 1] - keys.offsets[query]
        for k in range(count):
            for head in range(heads):
                query_offset = query * width + head * HEAD_WIDTH
                weight = saved.weights[u64(cell + head * count + k)]
                key = keys.values[u64(first + k)] * 2 * width + head * HEAD_WIDTH
                weight_gradient = dot(output_gradients, query_offset, saved.memory, key + width)
                score_gradient = (
                    SCALE * weight * (weight_gradient - saved.means[u64(query * heads + head)])
                )
                add_scaled(memory_gradients, key + width, weight, output_gradients, query_offset)
                add_scaled(memory_gradients, key, score_gradient, saved.queries, query_offset)
                add_scaled(query_gradients, query_offset, score_gradient, saved.memory, key)
        cell += heads * count


def _to_flat_array(values: Tensor) -> Floats:
    return values.detach().float().contiguous().view(-1).numpy()


def _run_forward(
    queries: Floats, memory: Floats, width: int, keys: Ragged
) -> tuple[Floats, Tensor]:
    weights = torch.empty(len(keys.values) * width // HEAD_WIDTH)
    _compute_scores(queries, memory, width, keys, weights.numpy())
    output = torch.zeros(len(queries) // width, width)
    _sum_values(memory, width, keys, weights.clamp_(min=-40).exp_().numpy(), _to_flat_array(output))
    return weights.numpy(), output


class _Attention(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, queries: Tensor, memory: Tensor, keys: Ragged) -> Tensor:
        flat = _to_flat_array(queries), _to_flat_array(memory)
        weights, output = _run_forward(*flat, queries.shape[1], keys)
        context.arrays, context.keys = (*flat, weights, output.numpy()), keys
        return output.to(queries.dtype)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (queries, memory, weights, output), output_gradients = context.arrays, gradients[0].float()
        means = (output_gradients * torch.from_numpy(output)).view(-1, HEAD_WIDTH).sum(1)
        width, saved = output.shape[1], _Saved(queries, memory, weights, means.numpy())
        query_gradients, memory_gradients = torch.zeros(len(queries)), torch.zeros(len(memory))
        _compute_gradients(
            saved,
            width,
            context.keys,
            *map(_to_flat_array, (output_gradients, query_gradients, memory_gradients)),
        )
        return query_gradients.view(-1, width), memory_gradients.view(-1, 2 * width), None


def apply_numba_attention(queries: Tensor, memory: Tensor, keys: Ragged) -> Tensor:
    return _Attention.apply(queries, memory, keys)


def compute_mean_weights(queries: Tensor, memory: Tensor, keys: Ragged) -> Tensor:
    """The weight of each of `keys.values`, as the mean over the heads."""
    width, query_indices = queries.shape[1], keys.owners
    weights, _ = _run_forward(
        _to_flat_array(queries.cpu()), _to_flat_array(memory.cpu()), width, keys
    )
    heads = width // HEAD_WIDTH
    indices = ranges(heads * keys.offsets[:-1], keys.lengths)
    return torch.from_numpy(
        sum(weights[indices + h * keys.lengths[query_indices]] for h in range(heads)) / heads
    )
