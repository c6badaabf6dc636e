"""Each architecture's search, scores and attention, with random weights."""

import itertools
from collections import Counter

import numpy as np
import pytest
import torch

from mtsteps.arrays import ragged
from mtsteps.corpus.bitext import Bitext
from mtsteps.nmt import masks
from mtsteps.nmt.batches import make_batch
from mtsteps.nmt.ctranslate import write_ctranslate2
from mtsteps.nmt.network import Shape
from mtsteps.nmt.scoring import attention_maps, score_pairs
from mtsteps.nmt.search import search
from mtsteps.nmt.settings import SearchSettings
from mtsteps.nmt.storing import new_network

SHAPES = {
    "transformer": Shape(6, 64, 1, 2),
    "lstm": Shape(6, 32, 2, 2, "lstm", True, "multiplicative"),
    "gru": Shape(6, 32, 1, 1, "gru", False, "additive"),
    "rnn": Shape(6, 32, 1, 3, "rnn", True, "dot"),
    "plain": Shape(6, 32, 1, 1, "lstm", False, "none"),
}
SOURCES = [[3, 4, 5, 5, 3, 4], [4], [5, 3, 3]]
PAIRS = Bitext(ragged(SOURCES), ragged([[4, 4], [3, 5, 5, 4, 3], [5]]))


def random_network(name, seed=0):
    torch.manual_seed(seed)
    network = new_network(SHAPES[name])
    for layer in network.modules():
        if isinstance(layer, torch.nn.Linear):
            torch.nn.init.normal_(layer.weight, std=0.2)
    return network


def found(networks, sources, longest, **settings):
    limits = np.full(len(sources), longest)
    return search(networks, ragged(sources), limits, SearchSettings(**settings))


@torch.no_grad()
def forced_score(networks, source, target):
    """The log-probability of a translation, by the training pass and not the cached one."""
    batch = make_batch(Bitext(ragged([source]), ragged([target])), torch.device("cpu"))
    logits = [net(batch.source, batch.target) @ net.embedding.weight.T for net in networks]
    mean = torch.stack(logits).softmax(-1).mean(0)
    return mean[range(len(target) + 1), batch.labels[: len(target) + 1]].log().sum().item()


@pytest.mark.parametrize(
    ("names", "penalty"), [*(([name], 1.0) for name in SHAPES), (["transformer", "gru"], 0.0)]
)
def test_a_wide_beam_agrees_with_exhaustive_search(names, penalty):
    networks = list(map(random_network, names))
    targets = [list(t) for n in (1, 2, 3) for t in itertools.product((3, 4, 5), repeat=n)]
    lists = found(networks, SOURCES[:2], 3, beam=100, length_penalty=penalty, beam_margin=None)
    for source, hypotheses in zip(SOURCES, lists, strict=False):
        scores = [forced_score(networks, source, t) / (len(t) + 1) ** penalty for t in targets]
        expected = sorted(zip(scores, targets, strict=True), reverse=True)
        assert [h.score for h in hypotheses] == pytest.approx([e[0] for e in expected], abs=1e-3)
        assert hypotheses[0].tokens == expected[0][1]


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("settings", [{"beam": 1}, {"beam": 4}, {"temperature": 2}], ids=str)
def test_batching_does_not_change_a_translation(name, settings):
    networks = [random_network(name)]
    together = [hypotheses[0].tokens for hypotheses in found(networks, SOURCES, 8, **settings)]
    assert together == [found(networks, [s], 8, **settings)[0][0].tokens for s in SOURCES]


def test_samples_follow_the_models_probabilities():
    networks, draws = [random_network("plain")], 400
    samples = (found(networks, [[3]], 1, temperature=1, sampling_seed=s) for s in range(draws))
    counts = Counter(sample[0][0].tokens[0] for sample in samples)
    batch = make_batch(Bitext(ragged([[3]]), ragged([[3]])), torch.device("cpu"))
    logits = networks[0](batch.source, batch.target)[0] @ networks[0].embedding.weight.T
    expected = logits[3:].softmax(0).tolist()
    assert [counts[word] / draws for word in (3, 4, 5)] == pytest.approx(expected, abs=0.06)


@pytest.mark.parametrize("name", SHAPES)
def test_given_pairs_score_in_a_batch_as_they_do_alone(name):
    network = random_network(name)
    alone = [forced_score([network], *(side.row(i) for side in PAIRS)) for i in range(3)]
    assert score_pairs([network], PAIRS) == pytest.approx(alone, abs=1e-4)


@pytest.mark.parametrize("name", ["transformer", "lstm", "gru", "rnn"])
def test_attention_is_a_distribution_over_its_own_sentence(name):
    network = random_network(name)
    for i, weights in enumerate(attention_maps(network, PAIRS)):
        assert weights.shape == (PAIRS.target.lengths[i], PAIRS.source.lengths[i])
        alone = PAIRS.take(np.array([i]))
        assert weights == pytest.approx(attention_maps(network, alone)[0], abs=1e-5)
        source, target, _, _ = make_batch(alone, torch.device("cpu"))
        rows = network.attention(source, target).detach().view(len(weights) + 1, -1)
        assert rows.sum(1).tolist() == pytest.approx([1] * len(rows), abs=1e-5)


def test_the_kernels_agree_with_torchs_attention(monkeypatch):
    def outcomes():
        network, batch = random_network("transformer"), make_batch(PAIRS, torch.device("cpu"))
        states = network(batch.source, batch.target)[: batch.label_count]
        gradients = torch.autograd.grad(states.sin().sum(), list(network.parameters()))
        return states, gradients, [[h.score for h in hs] for hs in found([network], SOURCES, 5)]

    ours = outcomes()
    monkeypatch.setattr(masks, "MAX_NUMBA_THREADS", 0)
    torch.testing.assert_close(ours, outcomes(), atol=1e-3, rtol=1e-3)


def test_ctranslate2_scores_an_export_as_we_do(tmp_path):
    ctranslate2 = pytest.importorskip("ctranslate2", reason="needs the `ctranslate2` extra")
    network, pieces = random_network("transformer"), ["\tu", "\ts", "\te", "<s>", "b", "</s>"]
    write_ctranslate2(network, pieces, tmp_path)
    sides = [[[pieces[w] for w in side.row(i)] for i in range(3)] for side in PAIRS]
    theirs = ctranslate2.Translator(str(tmp_path)).score_batch(*sides)
    expected = score_pairs([network], PAIRS)
    assert [sum(result.log_probs) for result in theirs] == pytest.approx(expected, abs=1e-3)
