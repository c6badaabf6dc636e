"""Multi-head scaled dot-product attention between packed tokens (Vaswani et al. 2017, eq. 1)."""

from torch import Tensor
from torch.nn import functional

from mtsteps.nmt.attention_numba import HEAD_WIDTH, apply_numba_attention
from mtsteps.nmt.masks import Mask, PaddedMask, RangeMask


def _apply_padded_attention(queries: Tensor, memory: Tensor, mask: PaddedMask) -> Tensor:
    def gather_heads(states: Tensor, indices: Tensor) -> Tensor:
        selected = states.index_select(0, indices.flatten())
        return selected.view(*indices.shape, -1, HEAD_WIDTH).transpose(1, 2)

    keys, values = gather_heads(memory, mask.key_indices).chunk(2, 1)
    padded_queries = gather_heads(queries, mask.query_indices)
    output = functional.scaled_dot_product_attention(padded_queries, keys, values, mask.visible)
    return output.transpose(1, 2).flatten(2).flatten(0, 1).index_select(0, mask.output_indices)


def apply_attention(queries: Tensor, memory: Tensor, mask: Mask) -> Tensor:
    """Run the implementation that `mask` was built for. A row of `memory` is a key and a value."""
    if isinstance(mask, RangeMask):
        # CPU builds of torch have no Triton.
        from mtsteps.nmt.attention_triton import apply_triton_attention

        return apply_triton_attention(queries, memory, *mask)
    if isinstance(mask, PaddedMask):
        return _apply_padded_attention(queries, memory, mask)
    return apply_numba_attention(queries, memory, mask)
