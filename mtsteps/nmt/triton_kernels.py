"""The Triton kernels of attention between packed tokens.

Query i attends to the keys [key_starts[i], key_ends[i]), so no shape depends on sentence lengths.
A query with an empty range has zero output. Training uses the tiled algorithm of FlashAttention-2
(Dao 2023). Inference runs one program per query, so that a result does not depend on the query's
index in its batch.
"""

import triton
import triton.language as tl

from mtsteps.nmt.attention_numba import HEAD_WIDTH

HEAD = tl.constexpr(HEAD_WIDTH)
SCALE = tl.constexpr(HEAD_WIDTH**-0.5)
MASKED_SCORE = tl.constexpr(-1e30)  # finite, so that the difference of two is not NaN


@triton.jit
def _get_head_offsets(rows: tl.tensor, stride: tl.tensor) -> tl.tensor:
    """Return the offsets [row, HEAD] of this program's head in a matrix."""
    return rows[:, None].to(tl.int64) * stride + tl.program_id(1) * HEAD + tl.arange(0, HEAD)


@triton.jit
def _load_head(
    matrix: tl.tensor, rows: tl.tensor, row_count: tl.tensor, stride: tl.tensor
) -> tl.tensor:
    return tl.load(matrix + _get_head_offsets(rows, stride), rows[:, None] < row_count, 0.0)


@triton.jit
def _store_head(
    matrix: tl.tensor, rows: tl.tensor, row_count: tl.tensor, stride: tl.tensor, values: tl.tensor
) -> None:
    tl.store(matrix + _get_head_offsets(rows, stride), values, rows[:, None] < row_count)


@triton.jit
def _load_ranges(
    starts: tl.tensor, ends: tl.tensor, rows: tl.tensor, row_count: tl.tensor
) -> tuple[tl.tensor, tl.tensor, tl.tensor, tl.tensor]:
    """Return each row's range, and the bounds of their union."""
    row_starts = tl.load(starts + rows, rows < row_count, 2**30).to(tl.int32)
    row_ends = tl.load(ends + rows, rows < row_count, 0).to(tl.int32)
    return row_starts, row_ends, tl.min(row_starts), tl.max(row_ends)


@triton.jit
def _is_in_range(columns: tl.tensor, starts: tl.tensor, ends: tl.tensor) -> tl.tensor:
    return (columns[None, :] >= starts[:, None]) & (columns[None, :] < ends[:, None])


@triton.jit
def _multiply_matrices(left: tl.tensor, right: tl.tensor) -> tl.tensor:
    return tl.dot(left.to(right.dtype), right, input_precision="ieee")


@triton.jit(do_not_specialize=["query_count"])
def compute_output(
    queries: tl.tensor,
    memory: tl.tensor,
    key_starts: tl.tensor,
    key_ends: tl.tensor,
    output: tl.tensor,
    log_totals: tl.tensor,
    query_count: tl.tensor,
    width: tl.constexpr,
    block: tl.constexpr,
) -> None:
    """Run the forward pass for a block of queries and one head."""
    rows = tl.program_id(0) * block + tl.arange(0, block)
    starts, ends, first_key, key_limit = _load_ranges(key_starts, key_ends, rows, query_count)
    query = _load_head(queries, rows, query_count, width)
    maximum = tl.full([block], MASKED_SCORE, tl.float32)
    total = tl.zeros([block], tl.float32)
    weighted_sum = tl.zeros([block, HEAD], tl.float32)
    for start in range(first_key, key_limit, block):
        columns = start + tl.arange(0, block)
        key = _load_head(memory, columns, key_limit, 2 * width)
        value = _load_head(memory + width, columns, key_limit, 2 * width)
        scores = _multiply_matrices(query, tl.trans(key)) * SCALE
        scores = tl.where(_is_in_range(columns, starts, ends), scores, -float("inf"))
        new_maximum = tl.maximum(maximum, tl.max(scores, 1))
        weights = tl.exp(scores - new_maximum[:, None])
        correction = tl.exp(maximum - new_maximum)
        total = total * correction + tl.sum(weights, 1)
        weighted_sum = weighted_sum * correction[:, None] + _multiply_matrices(weights, value)
        maximum = new_maximum
    total = tl.maximum(total, 1.0)  # only an empty range sums to less
    _store_head(output, rows, query_count, width, weighted_sum / total[:, None])
    statistics = tl.program_id(1) * query_count + rows
    tl.store(log_totals + statistics, maximum + tl.log(total), rows < query_count)


@triton.jit(do_not_specialize=["query_count"])
def compute_query_gradients(
    queries: tl.tensor,
    memory: tl.tensor,
    key_starts: tl.tensor,
    key_ends: tl.tensor,
    output: tl.tensor,
    log_totals: tl.tensor,
    output_gradients: tl.tensor,
    means: tl.tensor,
    query_gradients: tl.tensor,
    query_count: tl.tensor,
    width: tl.constexpr,
    block: tl.constexpr,
) -> None:
    """Compute dQ for a block of queries, and store sum(output * its gradient) in `means`."""
    rows = tl.program_id(0) * block + tl.arange(0, block)
    starts, ends, first_key, key_limit = _load_ranges(key_starts, key_ends, rows, query_count)
    query = _load_head(queries, rows, query_count, width)
    output_gradient = _load_head(output_gradients, rows, query_count, width)
    mean = tl.sum(_load_head(output, rows, query_count, width).to(tl.float32) * output_gradient, 1)
    statistics = tl.program_id(1) * query_count + rows
    tl.store(means + statistics, mean, rows < query_count)
    log_total = tl.load(log_totals + statistics, rows < query_count, 0.0)
    gradient = tl.zeros([block, HEAD], tl.float32)
    for start in range(first_key, key_limit, block):
        columns = start + tl.arange(0, block)
        key = _load_head(memory, columns, key_limit, 2 * width)
        value = _load_head(memory + width, columns, key_limit, 2 * width)
        scores = _multiply_matrices(query, tl.trans(key)) * SCALE - log_total[:, None]
        weights = tl.exp(tl.where(_is_in_range(columns, starts, ends), scores, -float("inf")))
        weight_gradients = _multiply_matrices(output_gradient, tl.trans(value))
        gradient += _multiply_matrices(weights * (weight_gradients - mean[:, None]), key)
    _store_head(query_gradients, rows, query_count, width, gradient * SCALE)


@triton.jit(do_not_specialize=["query_count", "key_count"])
def compute_memory_gradients(
    queries: tl.tensor,
    memory: tl.tensor,
    query_starts: tl.tensor,
    query_ends: tl.tensor,
    log_totals: tl.tensor,
    output_gradients: tl.tensor,
    means: tl.tensor,
    memory_gradients: tl.tensor,
    query_count: tl.tensor,
    key_count: tl.tensor,
    width: tl.constexpr,
    block: tl.constexpr,
) -> None:
    """Compute dK and dV for a block of keys. No atomic sums are used, so results repeat exactly."""
    rows = tl.program_id(0) * block + tl.arange(0, block)
    starts, ends, first_query, query_limit = _load_ranges(query_starts, query_ends, rows, key_count)
    key = _load_head(memory, rows, key_count, 2 * width)
    value = _load_head(memory + width, rows, key_count, 2 * width)
    key_gradient = tl.zeros([block, HEAD], tl.float32)
    value_gradient = tl.zeros([block, HEAD], tl.float32)
    for start in range(first_query, query_limit, block):
        columns = start + tl.arange(0, block)
        query = _load_head(queries, columns, query_limit, width)
        output_gradient = _load_head(output_gradients, columns, query_limit, width)
        statistics = tl.program_id(1) * query_count + columns
        log_total = tl.load(log_totals + statistics, columns < query_limit, 0.0)
        mean = tl.load(means + statistics, columns < query_limit, 0.0)
        scores = _multiply_matrices(key, tl.trans(query)) * SCALE - log_total[None, :]
        weights = tl.exp(tl.where(_is_in_range(columns, starts, ends), scores, -float("inf")))
        value_gradient += _multiply_matrices(weights, output_gradient)
        weight_gradients = _multiply_matrices(value, tl.trans(output_gradient))
        key_gradient += _multiply_matrices(weights * (weight_gradients - mean[None, :]), query)
    _store_head(memory_gradients, rows, key_count, 2 * width, key_gradient * SCALE)
    _store_head(memory_gradients + width, rows, key_count, 2 * width, value_gradient)


@triton.jit
def compute_row_output(
    queries: tl.tensor,
    memory: tl.tensor,
    key_starts: tl.tensor,
    key_ends: tl.tensor,
    key_indices: tl.tensor,
    output: tl.tensor,
    width: tl.constexpr,
    heads: tl.constexpr,
    block: tl.constexpr,
) -> None:
    """Run the forward pass for one query and `heads` heads, in fp32."""
    row = tl.program_id(0).to(tl.int64)
    offsets = (tl.program_id(1) * heads + tl.arange(0, heads))[:, None] * HEAD + tl.arange(0, HEAD)
    query = tl.load(queries + row * width + offsets).to(tl.float32) * SCALE
    key_limit = tl.load(key_ends + row)
    maximum = tl.full([heads], MASKED_SCORE, tl.float32)
    total = tl.zeros([heads], tl.float32)
    weighted_sum = tl.zeros([heads, HEAD], tl.float32)
    for start in range(tl.load(key_starts + row), key_limit, block):
        columns = start + tl.arange(0, block).to(tl.int64)
        is_key = columns < key_limit
        if key_indices is not None:
            columns = tl.load(key_indices + columns, is_key, 0)
        pointers = memory + columns[:, None, None] * (2 * width) + offsets[None, :, :]
        key = tl.load(pointers, is_key[:, None, None], 0.0).to(tl.float32)
        value = tl.load(pointers + width, is_key[:, None, None], 0.0).to(tl.float32)
        scores = tl.where(is_key[:, None], tl.sum(key * query[None, :, :], 2), -float("inf"))
        new_maximum = tl.maximum(maximum, tl.max(scores, 0))
        weights = tl.exp(scores - new_maximum[None, :])
        correction = tl.exp(maximum - new_maximum)
        total = total * correction + tl.sum(weights, 0)
        weighted_sum = weighted_sum * correction[:, None] + tl.sum(weights[:, :, None] * value, 0)
        maximum = new_maximum
    tl.store(output + row * width + offsets, weighted_sum / tl.maximum(total, 1.0)[:, None])
