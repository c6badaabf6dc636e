"""The Transformer encoder-decoder."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from mtsteps.arrays import Ints
from mtsteps.nmt.attention_numba import compute_mean_weights
from mtsteps.nmt.batches import Packed
from mtsteps.nmt.layers import Attention, Cache, FeedForward, encode_positions, normalise
from mtsteps.nmt.masks import (
    Mask,
    SearchMasks,
    build_causal_mask,
    build_source_mask,
    list_source_keys,
)
from mtsteps.nmt.network import Network, Shape, dropout


class EncoderLayer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention = Attention(width)
        self.feed_forward = FeedForward(width)

    def forward(self, states: Tensor, mask: Mask, rate: float) -> Tensor:
        states = states + dropout(self.attention.within(states, mask), rate)
        return states + dropout(self.feed_forward(states), rate)


class DecoderLayer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention = Attention(width)
        self.cross_attention = Attention(width)
        self.feed_forward = FeedForward(width)

    def forward(
        self,
        states: Tensor,
        memory: Tensor,
        masks: Sequence[Mask],
        rate: float,
        cache: Cache | None,
    ) -> Tensor:
        """Apply the layer. `masks` are those of self-attention and of cross-attention."""
        states = states + dropout(self.attention.within(states, masks[0], cache), rate)
        states = states + dropout(self.cross_attention.across(states, memory, masks[1]), rate)
        return states + dropout(self.feed_forward(states), rate)


class Transformer(Network):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.encoder = [EncoderLayer(shape.width) for _ in range(shape.encoder_layers)]
        self.decoder = [DecoderLayer(shape.width) for _ in range(shape.decoder_layers)]
        self.layers = nn.ModuleList([*self.encoder, *self.decoder])
        self.encoder_norm = nn.LayerNorm(shape.width, bias=False)
        self.decoder_norm = nn.LayerNorm(shape.width, bias=False)

    def _embed_text(self, text: Packed, rate: float) -> Tensor:
        positions = encode_positions(text.positions, self.shape.width)
        return dropout(self.embed(text.tokens) + positions, rate)

    def encode(self, source: Packed, rate: float = 0) -> list[Tensor]:
        """The source's keys and values, for each decoder layer."""
        states = self._embed_text(source, rate)
        mask = build_source_mask(source, source)
        for layer in self.encoder:
            states = layer(states, mask, rate)
        encoded = normalise(self.encoder_norm, states)
        return [layer.cross_attention.keys_values(encoded) for layer in self.decoder]

    def forward(self, source: Packed, target: Packed, dropout_rate: float = 0) -> Tensor:
        memories = self.encode(source, dropout_rate)
        masks = build_causal_mask(target), build_source_mask(source, target)
        states = self._embed_text(target, dropout_rate)
        for layer, memory in zip(self.decoder, memories, strict=True):
            states = layer(states, memory, masks, dropout_rate, None)
        return self.decoder_norm(states)

    def attention(self, source: Packed, target: Packed) -> Tensor:
        """That of the last layer but one, which aligns best (Garg et al. 2019), over all heads."""
        memories = self.encode(source)
        masks = build_causal_mask(target), build_source_mask(source, target)
        states = self._embed_text(target, 0)
        *lower_layers, selected_layer = self.decoder[:-1] or self.decoder
        for layer, memory in zip(lower_layers, memories, strict=False):
            states = layer(states, memory, masks, 0, None)
        states = states + selected_layer.attention.within(states, masks[0])
        cross_attention = selected_layer.cross_attention
        queries = cross_attention.queries(cross_attention.norm(states))
        keys = list_source_keys(source, target.lengths)
        return compute_mean_weights(queries, memories[len(lower_layers)], keys)

    def start(self, source: Packed) -> "Decoding":
        return Decoding(self, source)


class Decoding:
    def __init__(self, model: Transformer, source: Packed) -> None:
        self._model = model
        self._memories = model.encode(source)
        self._caches = [Cache() for _ in model.decoder]
        self._masks = SearchMasks(source)
        self._position = torch.zeros(1, dtype=torch.int64, device=source.tokens.device)

    def step(self, tokens: Tensor, parents: Ints, sentences: Ints) -> Tensor:
        model = self._model
        masks = self._masks.build_next(tokens, parents, sentences)
        states = model.embed(tokens) + encode_positions(self._position, model.shape.width)
        self._position += 1
        for layer, memory, cache in zip(model.decoder, self._memories, self._caches, strict=True):
            states = layer(states, memory, masks, 0, cache)
        return model.decoder_norm(states)
