"""Attention between packed tokens on a GPU: kernel launches and their autograd."""

import math
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from mtsteps.nmt import triton_kernels
from mtsteps.nmt.attention_numba import HEAD_WIDTH

TRAINING_OPTIONS = {"block": 32, "num_warps": 2, "num_stages": 1, "enable_fp_fusion": True}
INFERENCE_OPTIONS = {"block": 16, "num_warps": 2, "num_stages": 1, "enable_fp_fusion": True}
MAX_HEADS_PER_PROGRAM = 4
CHECK_SHAPE = (48, 128)  # tokens, which span two blocks, and width
CHECK_TOLERANCE = 0.05  # for bf16


def _get_grid(states: Tensor, width: int) -> tuple[int, int]:
    return math.ceil(len(states) / TRAINING_OPTIONS["block"]), width // HEAD_WIDTH


def _allocate_outputs(queries: Tensor, *_: Tensor) -> tuple[Tensor, Tensor]:
    query_count, width = queries.shape
    log_totals = queries.new_empty(width // HEAD_WIDTH, query_count, dtype=torch.float32)
    return torch.empty_like(queries), log_totals


def _allocate_gradients(queries: Tensor, memory: Tensor, *_: Tensor) -> tuple[Tensor, Tensor]:
    return torch.empty_like(queries), torch.empty_like(memory)


# As custom operators, the two passes do not break the graph of torch.compile.
@torch.library.custom_op("mtsteps::attention_forward", mutates_args=())
def _run_forward(
    queries: Tensor, memory: Tensor, key_starts: Tensor, key_ends: Tensor
) -> tuple[Tensor, Tensor]:
    query_count, width = queries.shape
    outputs = _allocate_outputs(queries)
    triton_kernels.compute_output[_get_grid(queries, width)](
        queries, memory, key_starts, key_ends, *outputs, query_count, width, **TRAINING_OPTIONS
    )
    return outputs


@torch.library.custom_op("mtsteps::attention_backward", mutates_args=())
def _run_backward(
    queries: Tensor,
    memory: Tensor,
    key_starts: Tensor,
    key_ends: Tensor,
    query_starts: Tensor,
    query_ends: Tensor,
    output: Tensor,
    log_totals: Tensor,
    output_gradients: Tensor,
) -> tuple[Tensor, Tensor]:
    query_count, width = queries.shape
    query_gradients, memory_gradients = _allocate_gradients(queries, memory)
    shared = log_totals, output_gradients.contiguous(), torch.empty_like(log_totals)
    triton_kernels.compute_query_gradients[_get_grid(queries, width)](
        queries,
        memory,
        key_starts,
        key_ends,
        output,
        *shared,
        query_gradients,
        query_count,
        width,
        **TRAINING_OPTIONS,
    )
    triton_kernels.compute_memory_gradients[_get_grid(memory, width)](
        queries,
        memory,
        query_starts,
        query_ends,
        *shared,
        memory_gradients,
        query_count,
        len(memory),
        width,
        **TRAINING_OPTIONS,
    )
    return query_gradients, memory_gradients


_run_forward.register_fake(_allocate_outputs)
_run_backward.register_fake(_allocate_gradients)


class _Attention(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        queries: Tensor,
        memory: Tensor,
        key_starts: Tensor,
        key_ends: Tensor,
        query_starts: Tensor,
        query_ends: Tensor,
    ) -> Tensor:
        inputs = queries, memory, key_starts, key_ends
        output, log_totals = _run_forward(*inputs)
        context.save_for_backward(*inputs, query_starts, query_ends, output, log_totals)
        return output

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        return *_run_backward(*context.saved_tensors, gradients[0]), None, None, None, None


def apply_triton_attention(
    queries: Tensor,
    memory: Tensor,
    key_ranges: tuple[Tensor, Tensor],
    query_ranges: tuple[Tensor, Tensor] | None,
    key_indices: Tensor | None,
) -> Tensor:
    """Attend with the fields of a `RangeMask`. `queries` and `memory` must be contiguous."""
    if torch.is_grad_enabled():
        assert query_ranges is not None
        return _Attention.apply(queries, memory, *key_ranges, *query_ranges)
    query_count, width = queries.shape
    heads = math.gcd(width // HEAD_WIDTH, MAX_HEADS_PER_PROGRAM)
    output = torch.empty_like(queries)
    triton_kernels.compute_row_output[query_count, width // HEAD_WIDTH // heads](
        queries, memory, *key_ranges, key_indices, output, width, heads, **INFERENCE_OPTIONS
    )
    return output


def check_kernels(device: torch.device, dtype: torch.dtype) -> None:
    """Raise an error unless the kernels of the current grad mode agree with torch's attention."""
    length, width = CHECK_SHAPE
    inputs = torch.randn(length, 3 * width, generator=torch.Generator().manual_seed(0))
    inputs = inputs.to(device, dtype).float().requires_grad_(torch.is_grad_enabled())
    heads = inputs.view(1, length, -1, HEAD_WIDTH).transpose(1, 2)
    queries, keys, values = heads.chunk(3, 1)
    expected = functional.scaled_dot_product_attention(queries, keys, values, is_causal=True)
    expected = expected.transpose(1, 2).reshape(length, width).float()
    queries, memory = (part.to(dtype).contiguous() for part in inputs.split([width, 2 * width], 1))
    indices = torch.arange(length, device=device)
    key_ranges = torch.zeros_like(indices), indices + 1
    query_ranges = indices, torch.full_like(indices, length)
    actual = apply_triton_attention(queries, memory, key_ranges, query_ranges, None).float()
    assert_close = partial(torch.testing.assert_close, atol=CHECK_TOLERANCE, rtol=CHECK_TOLERANCE)
    assert_close(actual, expected)
    if inputs.requires_grad:
        losses = (output.sin().sum() for output in (actual, expected))
        assert_close(*(torch.autograd.grad(loss, inputs) for loss in losses))
    else:
        indexed = apply_triton_attention(queries, memory.flip(0), key_ranges, None, indices.flip(0))
        assert_close(indexed.float(), expected)
