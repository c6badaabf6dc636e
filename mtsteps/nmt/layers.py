"""The sublayers of a pre-norm Transformer (Vaswani et al. 2017; Xiong et al. 2020).

None has biases, and each one's output projection starts at zero, so that a new network is the
identity and trains at a high rate from the first step.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mtsteps.nmt.attention import apply_attention
from mtsteps.nmt.masks import Mask
from mtsteps.nmt.network import Projection


def encode_positions(positions: Tensor, width: int) -> Tensor:
    """Return the sinusoidal encodings, [position, width]."""
    rates = 10_000 ** -(torch.arange(0, width, 2, device=positions.device) / width)
    angles = positions[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], -1)


def normalise(norm: nn.LayerNorm, states: Tensor) -> Tensor:
    """In the precision of the products that follow, so that each need not convert it again."""
    device = states.device.type
    is_low = torch.is_autocast_enabled(device)
    return norm(states).to(torch.get_autocast_dtype(device) if is_low else states.dtype)


class Cache:
    """The keys and values of all hypotheses at all steps of a search. No row ever moves."""

    def __init__(self) -> None:
        self._rows, self.size = torch.empty(0), 0

    def extend(self, rows: Tensor) -> Tensor:
        end = self.size + len(rows)
        if end > len(self._rows):
            old = self._rows
            growth_factor = 8 if rows.is_cpu else 2  # unused capacity is free only on a CPU
            self._rows = rows.new_empty(growth_factor * end, rows.shape[1])
            self._rows[: self.size] = old[: self.size].view(-1, rows.shape[1])
        self._rows[self.size : end], self.size = rows, end
        return self._rows[:end]


class Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width, bias=False)
        self.queries = Projection(width, width)
        self.keys_values = Projection(width, 2 * width)
        self.output = Projection(width, width, zero=True)

    def within(self, states: Tensor, mask: Mask, cache: Cache | None = None) -> Tensor:
        states = normalise(self.norm, states)
        memory = self.keys_values(states)
        memory = cache.extend(memory) if cache else memory
        return self.output(apply_attention(self.queries(states), memory, mask))

    def across(self, states: Tensor, memory: Tensor, mask: Mask) -> Tensor:
        return self.output(apply_attention(self.queries(self.norm(states)), memory, mask))


class FeedForward(nn.Module):
    """SwiGLU (Shazeer 2020)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        inner = width * 5 // 2
        self.norm = nn.LayerNorm(width, bias=False)
        self.gates = Projection(width, inner)
        self.values = Projection(width, inner)
        self.output = Projection(inner, width, zero=True)

    def forward(self, states: Tensor) -> Tensor:
        states = normalise(self.norm, states)
        return self.output(functional.silu(self.gates(states)) * self.values(states))
