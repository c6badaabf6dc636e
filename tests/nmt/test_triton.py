"""The GPU's attention kernels and masks, run by Triton's interpreter, against the CPU's."""

import numpy as np
import pytest
import torch

from mtsteps.arrays import ragged
from mtsteps.corpus.bitext import Bitext
from mtsteps.hardware import Hardware
from mtsteps.nmt import batches, gradients, masks
from mtsteps.nmt.batches import NO_MINIMUM, TokenCounts, make_batch
from mtsteps.nmt.cuda_graphs import measure_changes
from mtsteps.nmt.optimiser import Optimiser
from mtsteps.nmt.scoring import score_pairs
from tests.nmt.test_gradients import build_trainer, compute_loss_and_gradients
from tests.nmt.test_networks import SOURCES, found, random_network
from tests.nmt.test_training import TRANSFORMER, copies

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", autouse=True)
def interpreted_kernels():
    if torch.cuda.is_available():
        pytest.skip("a GPU's compiled kernels are checked by `python -m benchmarks.gpu`")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TRITON_INTERPRET", "1")
        pytest.importorskip("triton", reason="CPU builds of torch have no Triton")
        yield


def assert_matches_numba(compute_results, monkeypatch):
    expected = compute_results()
    monkeypatch.setattr(masks, "supports_triton", lambda device: True)
    torch.testing.assert_close(compute_results(), expected, atol=1e-3, rtol=1e-3)


def generate_pairs(seed, max_length):
    random = np.random.default_rng(seed)
    sides = (
        ragged(random.integers(3, 6, length).tolist() for length in lengths)
        for lengths in random.integers(1, max_length, (2, 4))
    )
    return Bitext(*sides)


@pytest.mark.parametrize(
    ("seed", "min_sizes"), [(0, NO_MINIMUM), (1, TokenCounts(224, 0)), (2, TokenCounts(0, 224))]
)
def test_states_and_gradients_match_numba(seed, min_sizes, monkeypatch):
    network = random_network("transformer")
    batch = make_batch(generate_pairs(seed, 50), torch.device("cpu"), min_sizes)

    def compute_results():
        states = network(batch.source, batch.target)[: batch.label_count]
        return states, torch.autograd.grad(states.sin().mean(1).sum(), list(network.parameters()))

    assert_matches_numba(compute_results, monkeypatch)


def test_scores_match_numba(monkeypatch):
    network = random_network("transformer")
    assert_matches_numba(lambda: score_pairs([network], generate_pairs(3, 24)), monkeypatch)


def test_search_matches_numba(monkeypatch):
    network = random_network("transformer")

    def compute_results():
        lists = found([network], SOURCES, 3, beam=3, beam_margin=None)
        return [[(one.score, one.tokens) for one in hypotheses] for hypotheses in lists]

    assert_matches_numba(compute_results, monkeypatch)


def test_static_inputs_give_the_gradients_of_each_batch(monkeypatch):
    """The function that a GPU would capture must read each batch from the same tensors."""
    training = build_trainer(TRANSFORMER)
    all_pairs = [copies(count, count) for count in (12, 4, 25)]
    expected = [compute_loss_and_gradients(training, pairs) for pairs in all_pairs]
    captured = []

    def capture_function(function, state):
        captured.append(measure_changes(function, state))
        return function

    monkeypatch.setattr(gradients, "capture_graph", capture_function)
    monkeypatch.setattr(masks, "supports_triton", lambda device: True)
    training.gradient_computer.uses_graph = True
    training.gradient_computer.fit_capacity([TokenCounts(64, 64)])
    actual = [compute_loss_and_gradients(training, pairs) for pairs in all_pairs]
    torch.testing.assert_close(actual, expected, atol=1e-4, rtol=1e-4)
    (changes,) = captured
    assert (changes > 0).all()


def test_a_captured_step_reads_no_tensor_on_the_host(monkeypatch):
    """Meta tensors have no values, so any operation that would wait for a GPU raises an error."""
    device = torch.device("meta")
    monkeypatch.setattr(batches, "copy_to_device", lambda array, _: torch.tensor(array).to(device))
    monkeypatch.setattr(masks, "supports_triton", lambda device: True)
    monkeypatch.setattr(torch, "is_autocast_enabled", lambda device_type: False)
    training = build_trainer(TRANSFORMER)
    recipe = training.recipe._replace(dropout=0.1, consistency=1)
    model = training.model.to(device)
    optimiser = Optimiser(model, recipe, torch.float32)
    hardware = Hardware(torch.device("cpu"), torch.float32, 1)  # autocast has no meta backend
    computer = gradients.GradientComputer(model, optimiser, recipe, hardware)
    computer._loss = computer._loss.to(device)
    computer._accumulate_gradients(make_batch(copies(5, 0), device))
    optimiser.update(0, 0.01)
    with pytest.raises(RuntimeError, match="meta"):
        computer._loss.item()


@pytest.mark.parametrize("is_training", [False, True])
@pytest.mark.parametrize("is_faulty", [False, True])
def test_self_check_rejects_only_faulty_kernels(is_training, is_faulty, monkeypatch, caplog):
    from mtsteps.nmt import triton_kernels

    monkeypatch.setattr(masks, "supports_bf16", lambda device: False)
    if is_faulty:
        monkeypatch.setattr(triton_kernels, "SCALE", triton_kernels.SCALE * 2)
    with torch.set_grad_enabled(is_training):
        has_passed = masks._check_triton.__wrapped__("cpu", is_training)
    assert has_passed != is_faulty
    assert ("not close" in caplog.text) == is_faulty
