"""The output layer and its label-smoothed cross-entropy, in one pass."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

CPU_LOGITS_AT_ONCE = 2**19  # few enough to stay in the cache
GPU_VOCABULARY_MULTIPLE = 64  # cuBLAS's fastest kernels need aligned rows of logits


class _CrossEntropy(torch.autograd.Function):
    """Works through the tokens in blocks, taking each block's gradient at once.

    The logits, the largest tensor of a small model by far, then never exist whole.
    """

    @staticmethod
    def forward(
        context: Any,
        states: Tensor,
        embeddings: Tensor,
        labels: Tensor,
        smoothing: float,
        consistency: float,
    ) -> Tensor:
        size = len(embeddings)
        block = max(128, CPU_LOGITS_AT_ONCE // size // 32 * 32) if states.is_cpu else len(states)
        weights = (labels >= 0).float()[:, None]
        labels = labels.clamp(min=0)[:, None]
        padding_count = 0 if states.is_cpu else -size % GPU_VOCABULARY_MULTIPLE
        low = embeddings.to(states.dtype)
        if padding_count:
            low = functional.pad(low, (0, 0, 0, padding_count))
        loss = torch.zeros((), device=states.device)
        by_states = torch.empty_like(states, dtype=torch.float32)
        by_embeddings = torch.zeros_like(embeddings)
        for start in range(0, len(states), block):
            rows = slice(start, start + block)
            logits = states[rows] @ low.T
            logits[:, size:] = -torch.inf
            errors = logits.softmax(-1)
            right = errors.gather(1, labels[rows]).float()
            loss -= (right.clamp(min=1e-30).log() * weights[rows]).sum()
            if consistency:
                twins = errors.view(-1, 2, len(low))
                gaps = twins[:, 0] - twins[:, 1]
                twins[:, 0].add_(gaps, alpha=consistency)
                twins[:, 1].sub_(gaps, alpha=consistency)
                right = errors.gather(1, labels[rows]).float()
            errors.scatter_(1, labels[rows], (right - (1 - smoothing)).to(errors.dtype))
            by_states[rows] = errors @ low
            by_embeddings += (errors.T @ (states[rows] * weights[rows].to(states.dtype)))[:size]
        # The smoothed labels' even share is the same for every token, so it comes off once.
        by_states = (by_states - smoothing * embeddings.mean(0)) * weights
        by_embeddings -= smoothing / size * (states * weights).sum(0)
        context.save_for_backward(by_states.to(states.dtype), by_embeddings)
        return loss

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        by_states, by_embeddings = context.saved_tensors
        return by_states * gradients[0], by_embeddings * gradients[0], None, None, None


def cross_entropy(
    states: Tensor, embeddings: Tensor, labels: Tensor, smoothing: float, consistency: float = 0
) -> Tensor:
    """The labels' summed negative log-likelihood, with the gradient of its smoothed form.

    Negative labels are ignored. The products are taken in the precision of `states`.
    With `consistency`, rows 2i and 2i + 1 are one token under two dropout masks, and each also
    learns the other's prediction, with that weight (after R-Drop; Liang et al. 2021).
    """
    return _CrossEntropy.apply(states, embeddings, labels, smoothing, consistency)
