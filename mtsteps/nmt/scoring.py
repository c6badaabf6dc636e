"""How well a network predicts given translations."""

import math
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mtsteps.arrays import Floats, offsets_of
from mtsteps.corpus.bitext import Bitext
from mtsteps.nmt.batches import Batch, make_batch
from mtsteps.nmt.network import Network

CPU_BLOCK_SIZE = 512  # tokens whose logits exist at once
GPU_BLOCK_SIZE = 4096


class Predictions(NamedTuple):
    """By target token, END among them."""

    log_probabilities: Tensor
    is_likeliest: Tensor


@torch.no_grad()
def predict(network: Network, batch: Batch) -> Predictions:
    states, scores, hits = network(batch.source, batch.target), [], []
    block_size = CPU_BLOCK_SIZE if states.is_cpu else GPU_BLOCK_SIZE
    for block, labels in zip(states.split(block_size), batch.labels.split(block_size), strict=True):
        predicted = network.log_probabilities(block)
        scores.append(predicted.gather(1, labels.clamp(min=0)[:, None])[:, 0])
        hits.append(scores[-1] >= predicted.amax(1))
    return Predictions(*(torch.cat(parts)[: batch.label_count] for parts in (scores, hits)))


def _batch(network: Network, pairs: Bitext) -> Batch:
    return make_batch(pairs, network.embedding.weight.device)


def mixed(log_probabilities: Sequence[Tensor]) -> Tensor:
    """The log of several networks' mean probabilities."""
    first, *rest = log_probabilities
    return reduce(torch.logaddexp, rest, first) - math.log(1 + len(rest)) if rest else first


def score_pairs(networks: Sequence[Network], pairs: Bitext) -> list[float]:
    """Each pair's log P(target | source)."""
    batch = _batch(networks[0], pairs)
    scores = (
        mixed([predict(own, batch).log_probabilities for own in networks]).double().cpu().numpy()
    )
    return np.add.reduceat(scores, batch.target.starts).tolist()


@torch.no_grad()
def attention_maps(network: Network, pairs: Bitext) -> list[Floats]:
    """Each pair's weights, [target subword, source subword], without those of END."""
    source, target, _, _ = _batch(network, pairs)
    weights = network.attention(source, target).cpu().numpy()
    maps = np.split(weights, np.cumsum(source.lengths * target.lengths)[:-1])
    return [
        flat.reshape(rows, -1)[:-1, :-1] for flat, rows in zip(maps, target.lengths, strict=True)
    ]


def by_word(weights: Floats, source_sizes: Sequence[int], target_sizes: Sequence[int]) -> Floats:
    """Weights between words of so many subwords each. A target word's weights sum to 1."""
    for axis, sizes in enumerate((target_sizes, source_sizes)):
        weights = np.add.reduceat(weights, offsets_of(np.array(sizes, int))[:-1], axis)
    return weights / weights.sum(1, keepdims=True)
