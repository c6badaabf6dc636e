import numpy as np
import pytest
import torch
from torch.nn import functional

from mtsteps.arrays import ragged
from mtsteps.corpus.bitext import Bitext
from mtsteps.errors import UserError
from mtsteps.hardware import use_hardware
from mtsteps.nmt.loss import cross_entropy
from mtsteps.nmt.network import Shape, dropout
from mtsteps.nmt.recipe import fit_recipe
from mtsteps.nmt.search import search
from mtsteps.nmt.settings import SearchSettings, TrainingSettings
from mtsteps.nmt.storing import load_network, save_network
from mtsteps.nmt.team import Team
from mtsteps.nmt.training import Trainer
from mtsteps.nmt.variation import vary
from mtsteps.text.settings import SubwordSettings
from mtsteps.text.subwords import learn_subwords
from tests import toy

FIRST_WORD, SIZE = 19, 29  # the slots come before the words
TRANSFORMER, LSTM = Shape(SIZE, 64, 1, 1), Shape(SIZE, 64, 1, 2, "lstm", True, "multiplicative")
SHAPES = [
    TRANSFORMER,
    LSTM,
    Shape(SIZE, 64, 2, 1, "gru", False, "additive"),
    Shape(SIZE, 64, 1, 1, "rnn", True, "dot"),
    Shape(SIZE, 64, 1, 1, "lstm", True, "none"),
]


def test_the_loss_and_its_gradient_are_torchs():
    torch.manual_seed(0)
    states, embeddings = torch.randn(300, 8).requires_grad_(), torch.randn(5000, 8).requires_grad_()
    labels = torch.randint(5000, (300,)).index_fill(0, torch.tensor([7, 299]), -1)

    def theirs(smoothing):
        options = {"ignore_index": -1, "reduction": "sum", "label_smoothing": smoothing}
        return functional.cross_entropy(states @ embeddings.T, labels, **options)

    ours = cross_entropy(states, embeddings, labels, 0.1)
    torch.testing.assert_close(ours, theirs(0))
    gradients = (
        torch.autograd.grad(loss / 3, (states, embeddings)) for loss in (ours, theirs(0.1))
    )
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


def test_consistency_teaches_each_row_its_twins_prediction():
    torch.manual_seed(0)
    states, embeddings = torch.randn(300, 8).requires_grad_(), torch.randn(5000, 8).requires_grad_()
    labels, logits = torch.randint(5000, (150,)).repeat_interleave(2), states @ embeddings.T
    twins = logits.detach().softmax(-1).view(150, 2, -1).flip(1).flatten(0, 1)
    theirs = functional.cross_entropy(logits, labels, reduction="sum")
    theirs = theirs + 3 * functional.cross_entropy(logits, twins, reduction="sum")
    ours = cross_entropy(states, embeddings, labels, 0, 3)
    gradients = (torch.autograd.grad(loss, (states, embeddings)) for loss in (ours, theirs))
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-3)


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    values = dropout(torch.ones(1000, 128), 0.3)
    assert (values == 0).float().mean().item() == pytest.approx(0.3, abs=0.01)
    assert values.mean().item() == pytest.approx(1, abs=0.01)


def copies(count, seed):
    rng = np.random.default_rng(seed)
    side = ragged(rng.integers(FIRST_WORD, SIZE, rng.integers(1, 6)).tolist() for _ in range(count))
    return Bitext(side, side)


def trainer(steps, shape=TRANSFORMER, precision="fp32", team=Team(), **changes):  # noqa: B008
    hardware = use_hardware(1, precision)._replace(device=torch.device("cpu"))
    recipe = fit_recipe(
        TrainingSettings(steps=steps, batch_tokens=200, dropout=0.05), shape, 10**4, 1
    )
    return Trainer(shape, recipe._replace(**changes), hardware, np.full((SIZE, 2), -1), team)


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: f"{shape.cell}-{shape.attention}")
def test_it_learns_to_copy_and_is_saved_whole(tmp_path, shape):
    training, test = trainer(250, shape), copies(50, 1)
    training.train(copies(2000, 0), test, tmp_path / "checkpoint")
    save_network(training.best, tmp_path)
    found = search([load_network(tmp_path)], test.source, np.full(50, 10), SearchSettings())
    assert sum(f[0].tokens == test.source.row(i).tolist() for i, f in enumerate(found)) >= 40


@pytest.mark.parametrize(
    ("shape", "precision"), [(TRANSFORMER, "fp32"), (TRANSFORMER, "bf16"), (LSTM, "fp32")]
)
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, shape, precision):
    data = copies(300, 0), copies(10, 1)
    unbroken, broken, resumed = (trainer(20, shape, precision) for _ in range(3))
    unbroken.train(*data, tmp_path / "unbroken")
    learn = broken.learn
    broken.learn = lambda batch: learn(batch) if broken.step < 11 else 1 / 0
    with pytest.raises(ZeroDivisionError):
        broken.train(*data, tmp_path / "broken")
    resumed.resume(tmp_path / "broken")
    assert resumed.step == 10
    resumed.train(*data, tmp_path / "broken")
    for name in ("model", "average", "best"):
        weights = (getattr(one, name).state_dict() for one in (resumed, unbroken))
        torch.testing.assert_close(*weights, atol=0, rtol=0)
    assert resumed.curve == unbroken.curve


@pytest.mark.parametrize("pairs", [1, 9])
def test_the_processes_gradients_add_up_to_those_of_one(pairs, monkeypatch):
    monkeypatch.setattr(Team, "all_reduce", lambda *_: None)

    def gradients(team):
        training = trainer(5, LSTM, team=team, dropout=0)
        loss = training.compute_gradients(copies(pairs, 0))
        return torch.cat([loss[None], training.optimiser.flat_gradients])

    torch.testing.assert_close(gradients(Team(0, 2)) + gradients(Team(1, 2)), gradients(Team()))


def test_training_stops_when_dev_gets_worse_and_keeps_the_best_weights(tmp_path):
    dev = Bitext(copies(40, 1).source, copies(40, 2).target)  # unrelated
    training = trainer(600, validations=120, patience=3)
    training.train(copies(500, 0), dev, tmp_path / "checkpoint")
    accuracies = [row["dev_accuracy"] for row in training.curve]
    assert training.step < 300
    assert accuracies[-4] == max(accuracies) > accuracies[-1]
    training.average, training._losses = training.best, [0, 1]
    training.validate(dev)
    assert training.curve[-1]["dev_accuracy"] == max(accuracies)


def test_divergence_stops_the_run(tmp_path):
    with pytest.raises(UserError, match="Lower `learning_rate`"):
        trainer(50, learning_rate=1e9).train(copies(300, 0), copies(10, 1), tmp_path / "checkpoint")


def test_varied_pairs_spell_the_same_text_with_the_same_slots_on_both_sides():
    rows = [(f"{s} \ue000", f"\ue000 {t}") for s, t in toy.pairs(200)]
    subwords = learn_subwords(lambda: (text for row in rows for text in row), SubwordSettings())
    pairs = Bitext(*(ragged(subwords.encode(side)) for side in zip(*rows, strict=True)))
    varied = vary(pairs, subwords.halves(), 0.3, np.random.default_rng(0))
    texts = [[subwords.decode(side.row(i).tolist()) for side in varied] for i in range(200)]
    assert [(s[:-1], t[1:]) for s, t in texts] == [(s[:-1], t[1:]) for s, t in rows]
    assert all(s[-1] == t[0] for s, t in texts)
    assert len({s[-1] for s, _ in texts}) > 10
    assert len(varied.source.values) > 1.2 * len(pairs.source.values)
