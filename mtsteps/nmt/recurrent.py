"""The recurrent encoder-decoder (Sutskever et al. 2014), with attention or without.

The first decoder layer asks, and the layers above it and the output are given the answer (as in
Wu et al. 2016). So each layer runs over a whole sentence at once in training. Without attention,
the answer is always the encoder's last state (Cho et al. 2014).
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from mtsteps.arrays import Ints, ranges
from mtsteps.errors import UserError
from mtsteps.hardware import copy_to_device
from mtsteps.nmt.batches import Packed, pad_to_tensor
from mtsteps.nmt.network import Network, Projection, Shape, dropout

GAIN = 2  # of what is added to the running state: tanh keeps it small beside the embeddings
CELLS: dict[str | None, Any] = {"rnn": nn.RNN, "gru": nn.GRU, "lstm": nn.LSTM}


class Padded(NamedTuple):
    tokens: Tensor  # [sentence, position]
    real: Tensor
    backwards: Tensor  # the position that each cell has when its sentence is reversed
    places: Tensor  # by packed token: its cell


class Memory(NamedTuple):
    """The encoded sources, [sentence, position, width]."""

    values: Tensor
    keys: Tensor
    real: Tensor
    summary: Tensor  # [sentence, 1, width]

    def take(self, sentences: Tensor) -> "Memory":
        return Memory._make(part[sentences] for part in self)


def pad(text: Packed) -> Padded:
    positions, last = np.arange(text.lengths.max()), text.lengths[:, None] - 1
    real = positions <= last
    arrays = (
        text.starts[:, None] + np.minimum(positions, last),
        real,
        np.where(real, last - positions, positions),
    )
    rows, is_real, backwards = (copy_to_device(array, text.tokens.device) for array in arrays)
    places = ranges(np.arange(len(last)) * len(positions), text.lengths)
    packed_indices = pad_to_tensor(places, 0, text.tokens.device, len(text.tokens))
    return Padded(text.tokens[rows], is_real, backwards, packed_indices)


def apply_cell(cell: nn.Module, states: Tensor, hidden: Any = None) -> tuple[Tensor, Any]:
    """Run a recurrent layer, on a GPU in fp32: autocast may run cuDNN in fp16, which underflows."""
    if states.is_cpu:
        return cell(states, hidden)
    with torch.autocast("cuda", enabled=False):
        return cell(states, hidden)


class EncoderLayer(nn.Module):
    """The padding comes last in both directions, so it needs no mask."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        count, cell = 1 + shape.bidirectional, CELLS[shape.cell]
        self.norm = nn.LayerNorm(shape.width)
        self.directions = nn.ModuleList(
            cell(shape.width, shape.width // count, batch_first=True) for _ in range(count)
        )

    def forward(self, states: Tensor, source: Padded) -> tuple[Tensor, Tensor]:
        """The outputs, and each direction's last."""
        sentences = torch.arange(len(states), device=states.device)[:, None]
        states, outputs, lasts = self.norm(states), [], []
        for is_backward, direction in enumerate(self.directions):
            inputs = states[sentences, source.backwards] if is_backward else states
            output, _ = apply_cell(direction, inputs)
            outputs.append(output[sentences, source.backwards] if is_backward else output)
            lasts.append(output[sentences, source.backwards[:, :1]])
        return torch.cat(outputs, -1), torch.cat(lasts, -1)


class Attention(nn.Module):
    """A score is q.k for `dot`, q.Wk for `multiplicative` (Luong et al. 2015), and v.tanh(Uq + Wk)
    for `additive` (Bahdanau et al. 2015)."""

    def __init__(self, kind: str, width: int) -> None:
        super().__init__()
        is_additive, inner = kind == "additive", width // 2 if kind == "additive" else width
        self.keys = nn.Identity() if kind in ("none", "dot") else Projection(width, inner)
        self.queries = Projection(width, inner) if is_additive else nn.Identity()
        self.judge = nn.Parameter(torch.randn(inner) * inner**-0.5) if is_additive else None

    def forward(self, states: Tensor, memory: Memory) -> Tensor:
        """The weights, [sentence, target position, source position]."""
        queries = self.queries(states)
        if self.judge is not None:
            scores = (queries[:, :, None] + memory.keys[:, None]).tanh() @ self.judge
        else:
            scores = queries @ memory.keys.mT * queries.shape[-1] ** -0.5
        return scores.float().masked_fill(~memory.real[:, None], -torch.inf).softmax(-1)


class Recurrent(Network):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        width, cell, layers = shape.width, CELLS[shape.cell], range(shape.decoder_layers)
        self.encoder = nn.ModuleList(EncoderLayer(shape) for _ in range(shape.encoder_layers))
        self.encoder_norm = nn.LayerNorm(width)
        self.bridge = Projection(width, width)
        self.decoder = nn.ModuleList(cell(width, width, batch_first=True) for _ in layers)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in layers)
        self.query_norm = nn.LayerNorm(width)
        self.weigh = Attention(shape.attention, width)
        self.combine = Projection(2 * width, width)
        self.decoder_norm = nn.LayerNorm(width)

    def encode(self, source: Packed, rate: float = 0) -> Memory:
        padded = pad(source)
        states = dropout(self.embed(padded.tokens), rate)
        for layer in self.encoder:
            outputs, summary = layer(states, padded)
            states = states + dropout(GAIN * outputs, rate)
        values, summary = self.encoder_norm(states), self.encoder_norm(summary.float())
        return Memory(values, self.weigh.keys(values), padded.real, self.bridge(summary))

    def first_hidden(self, memory: Memory) -> list[Any]:
        """Each decoder layer's state, [1, sentence, width]; an LSTM has two."""
        hidden = memory.summary.tanh().transpose(0, 1).float()
        return [(hidden, hidden) if self.shape.cell == "lstm" else hidden] * len(self.decoder)

    def decode(
        self, tokens: Tensor, hidden: list[Any], memory: Memory, rate: float = 0
    ) -> tuple[Tensor, Tensor | None]:
        """The states after these tokens, and the attention's weights. Updates `hidden`."""
        states, weights = dropout(self.embed(tokens), rate), None
        for k, (norm, layer) in enumerate(zip(self.norms, self.decoder, strict=True)):
            outputs, hidden[k] = apply_cell(layer, norm(states), hidden[k])
            states = states + dropout(GAIN * outputs, rate)
            if k == 0:
                query = self.query_norm(outputs.float())
                context = memory.summary.expand(outputs.shape)
                if self.shape.attention != "none":
                    context = (weights := self.weigh(query, memory)) @ memory.values
                mixed = self.combine(torch.cat([query, context], -1)).tanh()
                states = states + dropout(GAIN * mixed, rate)
        return self.decoder_norm(states), weights

    def forward(self, source: Packed, target: Packed, dropout_rate: float = 0) -> Tensor:
        memory, padded = self.encode(source, dropout_rate), pad(target)
        states, _ = self.decode(padded.tokens, self.first_hidden(memory), memory, dropout_rate)
        return states.flatten(0, 1).index_select(0, padded.places)

    def attention(self, source: Packed, target: Packed) -> Tensor:
        memory, padded = self.encode(source), pad(target)
        _, weights = self.decode(padded.tokens, self.first_hidden(memory), memory)
        if weights is None:
            raise UserError("This system was trained with `attention: none`.")
        return weights[padded.real[:, :, None] & memory.real[:, None]]

    def start(self, source: Packed) -> "Decoding":
        return Decoding(self, source)


class Decoding:
    def __init__(self, model: Recurrent, source: Packed) -> None:
        self._model, self._memory = model, model.encode(source)
        self._hidden = model.first_hidden(self._memory)

    def step(self, tokens: Tensor, parents: Ints, sentences: Ints) -> Tensor:
        rows, chosen = (copy_to_device(array, tokens.device) for array in (parents, sentences))
        self._hidden = [
            tuple(part[:, rows] for part in h) if isinstance(h, tuple) else h[:, rows]
            for h in self._hidden
        ]
        states, _ = self._model.decode(
            tokens[: len(rows), None], self._hidden, self._memory.take(chosen)
        )
        return states[:, 0]
