"""The forward and backward passes over a batch, in micro-batches where it does not fit.

On a GPU, a Transformer's micro-batches are all padded to one capacity and replay one CUDA graph.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor

from mtsteps.corpus.bitext import Bitext
from mtsteps.errors import GpuMemoryError
from mtsteps.hardware import Hardware
from mtsteps.nmt.batches import ROUND_TOKENS_TO, Batch, TokenCounts, count_tokens, make_batch
from mtsteps.nmt.cuda_graphs import GraphFunction, capture_graph
from mtsteps.nmt.loss import cross_entropy
from mtsteps.nmt.masks import supports_triton
from mtsteps.nmt.network import Network
from mtsteps.nmt.optimiser import Optimiser
from mtsteps.nmt.recipe import Recipe
from mtsteps.nmt.transformer import Transformer
from mtsteps.progress import log

CAPACITY_QUANTILE = 0.98  # of batch sizes; a larger batch takes two passes
UNLIMITED = TokenCounts(2**62, 2**62)
SEED_STRIDE = 2**16  # between micro-batches; the seeds of processes are consecutive


def _round_capacity(source: float, target: float) -> TokenCounts:
    counts = (math.ceil(count / ROUND_TOKENS_TO) * ROUND_TOKENS_TO for count in (source, target))
    return TokenCounts(*counts)


def _is_within(counts: TokenCounts, capacity: TokenCounts) -> bool:
    return counts.source <= capacity.source and counts.target <= capacity.target


def split_batch(pairs: Bitext, capacity: TokenCounts) -> Iterator[Bitext]:
    """Yield the longest runs of `pairs` within `capacity`. A longer pair is its own run."""
    while pairs.size > 1 and not _is_within(count_tokens(pairs), capacity):
        counts = (
            np.searchsorted(np.cumsum(side.lengths + 1), limit, side="right")
            for side, limit in zip(pairs, capacity, strict=True)
        )
        pair_count = max(1, int(min(counts)))
        yield pairs.take(np.arange(pair_count))
        pairs = pairs.take(np.arange(pair_count, pairs.size))
    if pairs.size:
        yield pairs


def _get_tensors(batch: Batch) -> tuple[Tensor, ...]:
    return batch.source.tensors, batch.target.tensors, batch.labels


class GradientComputer:
    """Writes the gradients of `model` to `optimiser.gradients`, without waiting for the device."""

    def __init__(
        self, model: Network, optimiser: Optimiser, recipe: Recipe, hardware: Hardware
    ) -> None:
        self._model = model
        self._optimiser = optimiser
        self._recipe = recipe
        self._hardware = hardware
        self._loss = torch.zeros((), device=hardware.device)
        self._loss_scale = torch.zeros((), device=hardware.device)
        # With `uses_graph`, `fit_capacity` must be called first.
        self.uses_graph = isinstance(model, Transformer) and supports_triton(hardware.device)
        self.capacity = UNLIMITED
        self._graph: tuple[Batch, GraphFunction] | None = None  # its inputs, and its replay

    def fit_capacity(self, sample: Sequence[TokenCounts]) -> None:
        """Choose the graph's shape from the sizes of a `sample` of batches."""
        self.capacity = _round_capacity(*np.quantile(sample, CAPACITY_QUANTILE, 0, method="higher"))
        self._graph = None

    def compute_gradients(self, pairs: Bitext, loss_scale: float, seed: int) -> Tensor:
        """Return the summed loss times `loss_scale`. Dropout depends only on `seed`."""
        self._loss_scale.fill_(loss_scale)
        while True:
            try:
                self._run_micro_batches(pairs, seed)
                return self._loss.clone()
            except torch.OutOfMemoryError:
                pass  # the traceback holds the activations until this block ends
            self._reduce_capacity(pairs)

    def _reduce_capacity(self, pairs: Bitext) -> None:
        counts = TokenCounts(*map(min, count_tokens(pairs), self.capacity))
        if max(counts) <= ROUND_TOKENS_TO:
            raise GpuMemoryError(
                "The GPU ran out of memory on a single sentence pair. Choose a smaller `size` or "
                "`width`, or stop the other programs that use the GPU."
            )
        self.capacity = _round_capacity(counts.source / 2, counts.target / 2)
        self._graph = None
        torch.cuda.empty_cache()
        log.info(
            f"the GPU ran out of memory: accumulating gradients over micro-batches of "
            f"{self.capacity.target:,} target subwords"
        )

    def _run_micro_batches(self, pairs: Bitext, seed: int) -> None:
        device = self._hardware.device
        self._loss.zero_()
        self._optimiser.flat_gradients.zero_()
        for index, micro_batch in enumerate(split_batch(pairs, self.capacity)):
            if self.uses_graph and _is_within(count_tokens(micro_batch), self.capacity):
                accumulate = self._load_graph(make_batch(micro_batch, device, self.capacity))
            else:
                accumulate = partial(self._accumulate_gradients, make_batch(micro_batch, device))
            # `torch.manual_seed` also seeds every other backend, which is slow.
            generator = torch.cuda if device.type == "cuda" else torch.default_generator
            generator.manual_seed(seed + index * SEED_STRIDE)
            accumulate()

    def _load_graph(self, batch: Batch) -> GraphFunction:
        """Make `batch` the input of the graph, capturing that if needed, and return its replay."""
        if self._graph is None:
            state = [self._loss, self._optimiser.flat_gradients]
            self._graph = batch, capture_graph(partial(self._accumulate_gradients, batch), state)
        inputs, replay = self._graph
        if inputs is not batch:
            torch._foreach_copy_(_get_tensors(inputs), _get_tensors(batch))
        return replay

    def _accumulate_gradients(self, batch: Batch) -> None:
        recipe = self._recipe
        pass_count = 2 if recipe.consistency else 1
        with self._hardware.autocast():
            states = [
                self._model(batch.source, batch.target, recipe.dropout) for _ in range(pass_count)
            ]
        loss = cross_entropy(
            torch.stack(states, 1).flatten(0, 1).to(self._hardware.dtype),
            self._model.embedding.weight,
            batch.labels.repeat_interleave(pass_count),
            recipe.label_smoothing,
            recipe.consistency,
        )
        loss = loss * (self._loss_scale / pass_count)
        gradients = torch.autograd.grad(loss, self._optimiser.weights)
        torch._foreach_add_(self._optimiser.gradients, gradients)
        self._loss += loss.detach()
