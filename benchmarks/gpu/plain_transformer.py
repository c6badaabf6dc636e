"""The training baseline: `torch.nn.Transformer` with autocast, fused AdamW and padded batches."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from mtsteps.arrays import Ragged
from mtsteps.corpus.bitext import Bitext
from mtsteps.hardware import Hardware
from mtsteps.nmt.layers import encode_positions
from mtsteps.nmt.network import Shape
from mtsteps.text.subwords import END, START, UNKNOWN

PADDING = UNKNOWN  # the training text never encodes to it
HEAD_WIDTH = 64
MAX_LENGTH = 512


class PaddedBatch(NamedTuple):
    source: Tensor
    target: Tensor  # START, the sentence, END


def pad_batch(pairs: Bitext, device: torch.device) -> PaddedBatch:
    def pad_side(side: Ragged, prefix: list[int]) -> Tensor:
        rows = [
            torch.from_numpy(np.array([*prefix, *side.row(index), END], np.int64))
            for index in range(side.size)
        ]
        return pad_sequence(rows, batch_first=True, padding_value=PADDING).to(device)

    return PaddedBatch(pad_side(pairs.source, []), pad_side(pairs.target, [START]))


class PlainTrainer(nn.Module):
    """Trains a network with the layers and the number of weights of mtsteps's for `shape`."""

    def __init__(self, shape: Shape, dropout: float, hardware: Hardware) -> None:
        super().__init__()
        self._hardware = hardware
        self.embedding = nn.Embedding(shape.vocabulary_size, shape.width)
        nn.init.normal_(self.embedding.weight, std=shape.width**-0.5)
        self.dropout = nn.Dropout(dropout)
        self.transformer = nn.Transformer(
            shape.width,
            shape.width // HEAD_WIDTH,
            shape.encoder_layers,
            shape.decoder_layers,
            dim_feedforward=shape.width * 15 // 4,  # as many weights as SwiGLU's three matrices
            dropout=dropout,
            batch_first=True,
            bias=False,
        )
        self.to(hardware.device)
        self._positions = encode_positions(torch.arange(MAX_LENGTH), shape.width).to(
            hardware.device
        )
        self._causal_mask = torch.ones(MAX_LENGTH, MAX_LENGTH).triu(1).bool().to(hardware.device)
        self._optimiser = torch.optim.AdamW(self.parameters(), 3e-4, (0.9, 0.98), fused=True)

    def _embed_tokens(self, tokens: Tensor) -> Tensor:
        states = self.embedding(tokens) * self.embedding.embedding_dim**0.5
        return self.dropout(states + self._positions[: tokens.shape[1]])

    def train_step(self, batch: PaddedBatch) -> None:
        length = batch.target.shape[1] - 1
        is_padding = batch.source == PADDING
        with self._hardware.autocast():
            states = self.transformer(
                self._embed_tokens(batch.source),
                self._embed_tokens(batch.target[:, :-1]),
                tgt_mask=self._causal_mask[:length, :length],
                src_key_padding_mask=is_padding,
                memory_key_padding_mask=is_padding,
                tgt_is_causal=True,
            )
            loss = functional.cross_entropy(
                functional.linear(states.flatten(0, 1), self.embedding.weight),
                batch.target[:, 1:].flatten(),
                ignore_index=PADDING,
                label_smoothing=0.1,
            )
        loss.backward()
        self._optimiser.step()
        self._optimiser.zero_grad()
