import numpy as np
import pytest
import torch

from mtsteps.arrays import ragged
from mtsteps.corpus.bitext import Bitext
from mtsteps.nmt.search import search
from mtsteps.nmt.settings import SearchSettings
from mtsteps.nmt.shortlist import listed_log_probabilities
from mtsteps.nmt.shortlist_training import learn_shortlist
from tests.nmt.test_networks import SOURCES, random_network


def test_listed_scores_are_a_softmax_over_the_list():
    states, embeddings, lists = torch.randn(3, 64), torch.randn(9, 64), ragged([[0, 4, 8], [1, 2]])
    found = listed_log_probabilities(states, embeddings, lists, np.array([0, 0, 1]))
    torch.testing.assert_close(found[:2], (states[:2] @ embeddings[[0, 4, 8]].T).log_softmax(1))
    torch.testing.assert_close(found[2, :2], (embeddings[1:3] @ states[2]).log_softmax(0))
    assert found[2, 2] == -torch.inf


@pytest.mark.parametrize("name", ["transformer", "lstm"])
def test_a_search_keeps_to_each_sentences_list(name):
    def tokens(lists):
        found = search(
            [random_network(name)], ragged(SOURCES), np.full(3, 6), SearchSettings(), lists
        )
        return [hypotheses[0].tokens for hypotheses in found]

    first, second, third = tokens(ragged([[0, 1, 2, 5], range(6), [0, 1, 2, 4]]))
    assert (set(first), second, set(third)) == ({5}, tokens(None)[1], {4})


def test_there_is_a_list_only_if_it_holds_what_the_network_says():
    rng = np.random.default_rng(0)
    source = ragged(rng.integers(3, 1000, (4000, 5)).tolist())
    pairs = Bitext(source, source._replace(values=source.values + 1000))
    dev = pairs.take(np.arange(50))
    lists = learn_shortlist(pairs, 2000, dev).of(dev.source)
    assert all(set(dev.target.row(i)) < set(lists.row(i)) for i in range(50))
    assert lists.lengths.max() < 250
    unrelated = Bitext(dev.source, pairs.take(np.arange(50, 100)).target)
    assert not len(learn_shortlist(pairs, 2000, unrelated).common)
