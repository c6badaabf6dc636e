"""A Transformer as a CTranslate2 model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from mtsteps.errors import UserError
from mtsteps.nmt.attention_numba import HEAD_WIDTH
from mtsteps.nmt.layers import Attention, FeedForward, encode_positions
from mtsteps.nmt.transformer import DecoderLayer, EncoderLayer, Transformer
from mtsteps.text.subwords import END, START, UNKNOWN

POSITIONS = 2048


def _array(*weights: Tensor) -> Any:
    return torch.cat(weights).detach().cpu().numpy()


def _norm(spec: Any, norm: nn.LayerNorm) -> None:
    spec.gamma, spec.beta = _array(norm.weight), _array(torch.zeros_like(norm.weight))


def _attention(spec: Any, layer: Attention) -> None:
    """Self-attention has its three inputs as one matrix, and cross-attention has two."""
    _norm(spec.layer_norm, layer.norm)
    inputs = layer.queries.weight, layer.keys_values.weight
    matrices = [_array(*inputs)] if len(spec.linear) == 2 else list(map(_array, inputs))
    for linear, matrix in zip(spec.linear, [*matrices, _array(layer.output.weight)], strict=True):
        linear.weight = matrix


def _feed_forward(spec: Any, layer: FeedForward) -> None:
    _norm(spec.layer_norm, layer.norm)
    spec.linear_0.weight, spec.linear_0_noact.weight = map(
        _array, (layer.gates.weight, layer.values.weight)
    )
    spec.linear_1.weight = _array(layer.output.weight)


def write_ctranslate2(model: Transformer, pieces: Sequence[str], folder: Path) -> None:
    try:
        from ctranslate2 import specs
    except ImportError:
        raise UserError('It needs the `ctranslate2` extra: pip install ".[ctranslate2]"') from None
    shape = model.shape
    spec = specs.TransformerSpec.from_config(
        (shape.encoder_layers, shape.decoder_layers),
        shape.width // HEAD_WIDTH,
        activation=specs.Activation.SWISH,
        ffn_glu=True,
    )
    for embeddings in (
        spec.encoder.embeddings[0],
        spec.decoder.embeddings,
        spec.decoder.projection,
    ):
        embeddings.weight = _array(model.embedding.weight)
    for side, norm in ((spec.encoder, model.encoder_norm), (spec.decoder, model.decoder_norm)):
        side.position_encodings.encodings = _array(
            encode_positions(torch.arange(POSITIONS), shape.width)
        )
        _norm(side.layer_norm, norm)
    layers: list[EncoderLayer | DecoderLayer] = [*model.encoder, *model.decoder]
    for theirs, ours in zip([*spec.encoder.layer, *spec.decoder.layer], layers, strict=True):
        _attention(theirs.self_attention, ours.attention)
        _feed_forward(theirs.ffn, ours.feed_forward)
    for theirs, layer in zip(spec.decoder.layer, model.decoder, strict=True):
        _attention(theirs.attention, layer.cross_attention)
    spec.register_source_vocabulary(list(pieces))
    spec.register_target_vocabulary(list(pieces))
    config = spec.config
    config.unk_token, config.bos_token, config.eos_token = (
        pieces[i] for i in (UNKNOWN, START, END)
    )
    config.decoder_start_token, config.add_source_eos = pieces[START], True
    spec.validate()
    spec.optimize()
    folder.mkdir(parents=True, exist_ok=True)
    spec.save(str(folder))
