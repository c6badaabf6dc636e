"""What every architecture has: one embedding for source, target and output, and these methods."""

from abc import ABC, abstractmethod
from typing import NamedTuple, Protocol

import torch
from torch import Tensor, nn

from mtsteps.arrays import Ints
from mtsteps.nmt.batches import Packed


class Shape(NamedTuple):
    vocabulary_size: int
    width: int
    encoder_layers: int
    decoder_layers: int
    cell: str | None = None  # this and the rest are a recurrent network's
    bidirectional: bool = True
    attention: str = "dot"


class Decoding(Protocol):
    """A search in progress. A row is a hypothesis; those of one sentence are adjacent."""

    def step(self, tokens: Tensor, parents: Ints, sentences: Ints) -> Tensor:
        """The state of each row, which adds a token to the row `parents` of the step before.

        At the first step, the parents are the sentences. `tokens` may end with fillers.
        """


def product(values: Tensor, weight: Tensor) -> Tensor:
    """values @ weight.T. Outside training, oneDNN's is twice as fast as MKL's on AMD's CPUs."""
    is_plain = values.is_cpu and not (torch.is_grad_enabled() or torch.is_autocast_enabled("cpu"))
    if is_plain and torch.backends.mkldnn.is_available():
        return torch.ops.mkldnn._linear_pointwise(values, weight, None, "none", [], "")
    return nn.functional.linear(values, weight)


class Projection(nn.Linear):
    def __init__(self, inputs: int, outputs: int, zero: bool = False) -> None:
        super().__init__(inputs, outputs, bias=False)
        if zero:
            nn.init.zeros_(self.weight)

    def forward(self, input: Tensor) -> Tensor:
        return product(input, self.weight)


class Network(nn.Module, ABC):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.embedding = nn.Embedding(shape.vocabulary_size, shape.width)
        nn.init.normal_(self.embedding.weight, std=shape.width**-0.5)

    def embed(self, tokens: Tensor) -> Tensor:
        return self.embedding(tokens) * self.shape.width**0.5

    def log_probabilities(self, states: Tensor) -> Tensor:
        """Of the next token."""
        weight = self.embedding.weight
        if states.is_cuda and torch.is_autocast_enabled("cuda"):
            # Logits rounded to bf16 would have errors of up to 0.06, enough to reorder a beam.
            logits = torch.mm(states.bfloat16(), weight.bfloat16().T, out_dtype=torch.float32)
        else:
            logits = product(states, weight)
        return logits.log_softmax(-1, dtype=torch.float32)

    @abstractmethod
    def forward(self, source: Packed, target: Packed, dropout_rate: float = 0) -> Tensor:
        """A state for each target token, by teacher forcing."""

    @abstractmethod
    def attention(self, source: Packed, target: Packed) -> Tensor:
        """For each target token in turn, the weight of each of its sentence's source tokens."""

    @abstractmethod
    def start(self, source: Packed) -> Decoding: ...


def dropout(values: Tensor, rate: float) -> Tensor:
    """On a CPU it draws 16 random bits a value, since torch's own is mostly its generator."""
    if not rate or not values.is_cpu:
        return nn.functional.dropout(values, rate) if rate else values
    bits = torch.empty(values.numel() // 4, dtype=torch.int64)
    draws = bits.random_(-(2**63), None).numpy().view("int16").reshape(values.shape)
    kept = torch.from_numpy(draws >= round(rate * 2**16) - 2**15).view(torch.uint8)
    return values * kept.to(values.dtype).div_(1 - rate)
