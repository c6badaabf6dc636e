"""Micro-batches, the static shapes of a CUDA graph and the optimiser, on a CPU."""

import numpy as np
import pytest
import torch
from hypothesis import given, strategies
from torch.nn.utils import parameters_to_vector

from mtsteps.arrays import ragged
from mtsteps.corpus.bitext import Bitext
from mtsteps.errors import UserError
from mtsteps.nmt import gradients
from mtsteps.nmt.batches import TokenCounts, count_tokens, make_batch
from mtsteps.nmt.gradients import split_batch
from mtsteps.nmt.optimiser import ADAM_BETAS, ADAM_RATE, EMBEDDING_DECAY, MOMENTUM
from tests.nmt.test_training import LSTM, TRANSFORMER, copies, trainer

LENGTHS = strategies.integers(1, 30)


def build_trainer(shape):
    """Return a trainer without dropout, whose output projections are not zero."""
    training = trainer(10, shape, dropout=0)
    for weight in training.model.parameters():
        torch.nn.init.normal_(weight, std=0.2)
    return training


def compute_loss_and_gradients(training, pairs):
    loss = training.compute_gradients(pairs)
    return loss, training.optimiser.flat_gradients.clone()


def limit_memory(monkeypatch, max_tokens):
    def make_limited_batch(pairs, *arguments):
        if count_tokens(pairs).target > max_tokens:
            raise torch.OutOfMemoryError
        return make_batch(pairs, *arguments)

    monkeypatch.setattr(gradients, "make_batch", make_limited_batch)


@given(strategies.lists(strategies.tuples(LENGTHS, LENGTHS)), LENGTHS, LENGTHS)
def test_split_batch_keeps_every_pair_and_respects_capacity(lengths, source_limit, target_limit):
    sides = (ragged([i] * pair[side] for i, pair in enumerate(lengths)) for side in (0, 1))
    parts = list(split_batch(Bitext(*sides), TokenCounts(2 * source_limit, 2 * target_limit)))
    pair_indices = [part.target.row(i)[0] for part in parts for i in range(part.size)]
    assert pair_indices == list(range(len(lengths)))
    for part in parts:
        source_count, target_count = count_tokens(part)
        fits = source_count <= 2 * source_limit and target_count <= 2 * target_limit
        assert fits or part.size == 1


@pytest.mark.parametrize("shape", [TRANSFORMER, LSTM], ids=["transformer", "lstm"])
def test_out_of_memory_gives_the_gradients_of_the_full_batch(shape, monkeypatch):
    training = build_trainer(shape)
    pairs = copies(60, 0)
    expected = compute_loss_and_gradients(training, pairs)
    limit_memory(monkeypatch, 70)
    torch.testing.assert_close(compute_loss_and_gradients(training, pairs), expected)
    assert training.gradient_computer.capacity == (64, 64)


def test_out_of_memory_on_one_pair_is_a_user_error(monkeypatch):
    limit_memory(monkeypatch, 1)
    with pytest.raises(UserError, match="out of memory on a single sentence pair"):
        build_trainer(TRANSFORMER).compute_gradients(copies(60, 0))


def test_capacity_ignores_rare_large_batches():
    computer = build_trainer(TRANSFORMER).gradient_computer
    computer.fit_capacity([TokenCounts(100, 60)] * 99 + [TokenCounts(900, 60)])
    assert computer.capacity == (128, 64)


@pytest.mark.parametrize("shape", [TRANSFORMER, LSTM], ids=["transformer", "lstm"])
def test_padding_to_a_capacity_does_not_change_states(shape):
    model = build_trainer(shape).model
    batches = [
        make_batch(copies(5, 0), torch.device("cpu"), sizes)
        for sizes in (TokenCounts(0, 0), TokenCounts(128, 96))
    ]
    assert (len(batches[1].source.tokens), len(batches[1].labels)) == (128, 96)
    states = [model(batch.source, batch.target)[batch.labels >= 0] for batch in batches]
    torch.testing.assert_close(*states)


def test_divergence_names_the_first_step_of_the_pending_losses():
    training = build_trainer(TRANSFORMER)
    training.step = 7
    training._pending_losses = list(torch.tensor([1, np.inf, np.nan]))
    with pytest.raises(UserError, match="diverged at step 6"):
        training.validate(copies(5, 0))


def test_optimiser_matches_torch_muon_and_adamw():
    training = build_trainer(TRANSFORMER)
    weights = training.optimiser.weights
    initial = parameters_to_vector(weights).detach()
    references = [weight.detach().clone() for weight in weights]
    embedding_shape = training.model.embedding.weight.shape
    matrices = [one for one in references if one.dim() == 2 and one.shape != embedding_shape]
    adam_groups = [
        {"params": [one for one in references if one.shape == embedding_shape]},
        {"params": [one for one in references if one.dim() == 1], "weight_decay": 0},
    ]
    optimisers = [
        torch.optim.Muon(matrices, 0.01, training.recipe.weight_decay, MOMENTUM),
        torch.optim.AdamW(adam_groups, 0.01 * ADAM_RATE, ADAM_BETAS, weight_decay=EMBEDDING_DECAY),
    ]
    for step in range(3):
        for reference, gradient in zip(references, training.optimiser.gradients, strict=True):
            reference.grad = gradient.normal_().clone()
        training.optimiser.update(step, 0.01)
        for optimiser in optimisers:
            optimiser.step()
    expected = parameters_to_vector(references) - initial
    actual = parameters_to_vector(weights).detach() - initial
    assert (actual - expected).norm() < 0.03 * expected.norm()  # torch's Muon rounds to bf16
