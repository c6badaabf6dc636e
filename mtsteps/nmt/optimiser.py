"""Muon for the weight matrices, AdamW for embeddings and norms, and their schedule."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.optim.adamw import adamw

from mtsteps.nmt.cuda_graphs import GraphFunction, capture_graph
from mtsteps.nmt.network import Network
from mtsteps.nmt.recipe import Recipe

MOMENTUM = 0.95
ADAM_RATE = 0.6  # as a share of Muon's
ADAM_BETAS = (0.9, 0.98)
EMBEDDING_DECAY = 0.1
WARM_UNTIL, HOLD_UNTIL = 0.03, 0.2  # as shares of the budget


def schedule(step: int, steps: int) -> float:
    """The share of the peak rate at a step, counted from 0: up, level, then down to zero."""
    done = (step + 0.5) / steps
    return min(done / WARM_UNTIL, 1, (1 - done) / (1 - HOLD_UNTIL))


def orthogonalise(matrices: Tensor) -> Tensor:
    """Bring each matrix's singular values near 1, by Newton-Schulz (Jordan et al. 2024)."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT.contiguous()).mT
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(5):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=3.4445)
    return matrices


class MuonGroup(NamedTuple):
    """Matrices of one shape, which are orthogonalised together."""

    weights: list[Tensor]
    gradients: Tensor  # [matrix, row, column]
    momentum: Tensor


class Optimiser:
    """Owns the gradients, and updates the weights with a few kernels per group of them.

    `torch.optim.Muon` is not used: it needs bf16, which is very slow on many CPUs.
    """

    def __init__(self, model: Network, recipe: Recipe, dtype: torch.dtype) -> None:
        self._decay = recipe.weight_decay
        self._dtype = dtype
        is_muon = recipe.optimiser == "muon"
        self._adam_rate = ADAM_RATE if is_muon else 1
        matrices: dict[torch.Size, list[Tensor]] = defaultdict(list)
        adam_weights: dict[str, Tensor] = {}
        for name, weight in model.named_parameters():
            if is_muon and weight.dim() == 2 and weight is not model.embedding.weight:
                matrices[weight.shape].append(weight)
            else:
                adam_weights[name] = weight

        embedding = model.embedding.weight
        self.flat_gradients = embedding.new_zeros(sum(map(torch.numel, model.parameters())))
        self.weights: list[Tensor] = []
        self.gradients: list[Tensor] = []  # views of `flat_gradients`, in the order of `weights`
        self.state: dict[str, Tensor] = {}
        self._muon_groups = []
        for (row_count, column_count), weights in matrices.items():
            gradients = self._allocate_gradients(weights)
            momentum = torch.zeros_like(gradients)
            self.state[f"momentum.{row_count}x{column_count}"] = momentum
            self._muon_groups.append(MuonGroup(weights, gradients, momentum))
        # By weight decay: the weight, the gradient and the two moments of each parameter.
        self._adam_groups: dict[float, list[tuple[Tensor, ...]]] = defaultdict(list)
        for name, parameter in adam_weights.items():
            (gradient,) = self._allocate_gradients([parameter])
            moments = parameter.new_zeros(2, *parameter.shape)
            self.state[f"moments.{name}"] = moments
            decay = EMBEDDING_DECAY if parameter.dim() > 1 else 0.0
            self._adam_groups[decay].append((parameter, gradient, *moments))

        # These are tensors so that a CUDA graph reads their current values.
        self._learning_rate = embedding.new_full((), recipe.learning_rate)
        self._step = embedding.new_zeros(())
        self._run_update: GraphFunction = self._update_weights
        if embedding.is_cuda:
            self.flat_gradients.normal_()  # the input of the graph's self-check
            state = [self.flat_gradients, *self.weights, *self.state.values()]
            self._run_update = capture_graph(self._update_weights, state)

    def _allocate_gradients(self, weights: Sequence[Tensor]) -> Tensor:
        """Assign the next part of `flat_gradients` to `weights`, which have one shape."""
        start = sum(map(torch.numel, self.weights))
        end = start + len(weights) * weights[0].numel()
        gradients = self.flat_gradients[start:end].view(len(weights), *weights[0].shape)
        self.weights += weights
        self.gradients += gradients.unbind()
        return gradients

    def update(self, step: int, learning_rate: float) -> None:
        """Apply `gradients`, and overwrite them. `step` counts from 0."""
        self._step.fill_(step)
        self._learning_rate.fill_(learning_rate)
        self._run_update()

    @torch.no_grad()
    def _update_weights(self) -> None:
        for group in self._muon_groups:
            self._apply_muon(group)
        for decay, parameters in self._adam_groups.items():
            self._apply_adamw(parameters, decay)

    def _apply_muon(self, group: MuonGroup) -> None:
        weights, gradients, momentum = group
        momentum.lerp_(gradients, 1 - MOMENTUM)
        updates = orthogonalise(gradients.lerp_(momentum, MOMENTUM).to(self._dtype))
        scale = max(1, updates.shape[1] / updates.shape[2]) ** 0.5
        torch.mul(updates, scale * self._learning_rate.view(1), out=gradients)
        torch._foreach_mul_(weights, 1 - self._decay * self._learning_rate)
        torch._foreach_sub_(weights, gradients.unbind())

    def _apply_adamw(self, parameters: Sequence[tuple[Tensor, ...]], decay: float) -> None:
        weights, gradients, first_moments, second_moments = map(list, zip(*parameters, strict=True))
        steps = list(self._step.repeat(len(weights)))  # `adamw` increments each
        adamw(
            weights,
            gradients,
            first_moments,
            second_moments,
            [],
            steps,
            fused=True,
            amsgrad=False,
            beta1=ADAM_BETAS[0],
            beta2=ADAM_BETAS[1],
            lr=self._adam_rate * self._learning_rate,
            weight_decay=decay,
            eps=1e-8,
            maximize=False,
        )
