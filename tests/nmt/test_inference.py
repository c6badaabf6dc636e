"""Batching for search and scoring, and the parts of search that a GPU uses."""

import numpy as np
import pytest
import torch

from mtsteps.arrays import ragged
from mtsteps.errors import UserError
from mtsteps.hardware import Hardware
from mtsteps.nmt import inference, masks, search
from mtsteps.nmt.inference import BatchRunner, run_within_memory
from mtsteps.nmt.settings import SearchSettings
from tests.nmt.test_networks import SOURCES, found, random_network


def build_limited_function(max_count):
    def compute_squares(indices):
        if len(indices) > max_count:
            raise torch.OutOfMemoryError
        return indices**2

    return compute_squares


def test_out_of_memory_splits_the_batch_and_keeps_its_order():
    assert run_within_memory(build_limited_function(2), np.arange(7)) == [0, 1, 4, 9, 16, 25, 36]


def test_out_of_memory_on_one_sentence_is_a_user_error():
    with pytest.raises(UserError, match="out of memory on a single sentence"):
        run_within_memory(build_limited_function(0), np.arange(7))


def test_a_cpu_with_bf16_searches_in_fp32_and_in_input_order(monkeypatch):
    monkeypatch.setattr(inference, "CPU_BATCH_COST", 70)
    networks = [random_network("transformer")]
    sources = ragged([[3, 4] * 8, *SOURCES])
    runner = BatchRunner(networks, Hardware(torch.device("cpu"), torch.bfloat16, 1), 2)
    actual = runner.search_sources(sources, SearchSettings())
    expected = search.search(networks, sources, search.longest_for(sources), SearchSettings())
    assert [one[0].tokens for one in actual] == [one[0].tokens for one in expected]
    expected_scores = [one[0].score for one in expected]
    assert [one[0].score for one in actual] == pytest.approx(expected_scores, abs=1e-5)


@pytest.mark.parametrize("column_count", [3, 1280, 1343, 5000])
@pytest.mark.parametrize("k", [1, 5])
def test_select_top_k_matches_torch(column_count, k, monkeypatch):
    monkeypatch.setattr(search, "MIN_BLOCKED_SCORES", 0)
    scores = torch.randn(50, column_count, generator=torch.Generator().manual_seed(0))
    scores[0, -2:] += 10  # after the last full block
    scores[1, :3] += 10  # within one block
    expected = scores.topk(min(k, column_count))
    torch.testing.assert_close(search.select_top_k(scores, k), tuple(expected))


@pytest.mark.parametrize("name", ["transformer", "gru", "rnn"])
def test_search_under_bf16_autocast_scores_close_to_fp32(name, monkeypatch):
    monkeypatch.setattr(masks, "MAX_NUMBA_THREADS", 0)  # the Numba kernels compute in fp32

    def compute_best_scores():
        return [one[0].score for one in found([random_network(name)], SOURCES, 4)]

    expected = compute_best_scores()
    with torch.autocast("cpu", torch.bfloat16):
        actual = compute_best_scores()
    assert actual != expected
    assert actual == pytest.approx(expected, abs=0.1)
