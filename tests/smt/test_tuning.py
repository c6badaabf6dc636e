from itertools import chain

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

from mtsteps.arrays import ragged
from mtsteps.metrics.bleu import bleu
from mtsteps.smt.decoder import TargetWords
from mtsteps.smt.settings import TuningSettings
from mtsteps.smt.tuning import mert
from mtsteps.smt.tuning.joining import as_counted
from mtsteps.smt.tuning.mert import fit_one
from mtsteps.smt.tuning.pool import Pool, merge_pools
from mtsteps.smt.tuning.tuner import tune
from mtsteps.text.tokens import tokenise
from mtsteps.text.vocabulary import RESERVED, Vocabulary
from tests import toy


@pytest.mark.parametrize("tuner", ["mira", "mert"])
def test_tuning_mends_bad_weights_whatever_the_threads(tuner, monkeypatch):
    monkeypatch.setattr("mtsteps.smt.decoder.TOKENS_AT_ONCE", 100)
    model = toy.phrase_model(toy.pairs(400))
    bad = {name: weight / 20 for name, weight in model.table.weights.items()} | {"distortion": 1}
    model = model._replace(table=model.table._replace(weights=bad))
    dev, settings = [(s, [t]) for s, t in toy.pairs(100, seed=1)], TuningSettings(tuner=tuner)
    one, two = (tune(model, dev, settings, 6, 1, threads) for threads in (1, 2))
    assert one.curve[0]["dev_bleu"] < 50
    assert max(row["dev_bleu"] for row in one.curve) > 90
    assert one.weights == two.weights


@pytest.mark.parametrize("seed", range(5))
def test_merts_line_search_finds_the_best_of_a_fine_grid(seed):
    rng = np.random.default_rng(seed)
    totals = rng.integers(8, 12, (24, 1)) - np.arange(4)
    statistics = np.hstack([totals[:, :1], np.full((24, 1), 10), rng.integers(1, totals), totals])
    pool, (scores, slopes) = Pool(None, statistics, np.arange(0, 25, 6)), rng.normal(size=(2, 24))

    def bleu_at(step):
        chosen = (scores + step * slopes).reshape(4, 6).argmax(1) + pool.offsets[:-1]
        return bleu(statistics[chosen].sum(0))

    step, value = mert.line_search(pool, scores, slopes)
    assert value == pytest.approx(bleu_at(step))
    assert value == pytest.approx(max(map(bleu_at, np.linspace(-1, 1, 2001))))


def test_a_pool_has_each_sentences_translations_once():
    def pool(values, offsets):
        column = np.array(values)[:, None]
        return Pool(column.astype(np.float32), column, np.array(offsets))

    merged = merge_pools(pool([1, 2, 1], [0, 2, 3]), pool([2, 3, 2, 1], [0, 2, 4]))
    assert merged.statistics.ravel().tolist() == [1, 2, 3, 1, 2]
    assert merged.offsets.tolist() == [0, 3, 5]


@given(st.lists(st.text("ab ,'’-(“", max_size=12), min_size=1, max_size=3))
def test_tuning_counts_the_tokens_that_sacrebleu_does(lines):
    words = TargetWords(Vocabulary(dict.fromkeys(RESERVED, 0), True, None))
    counted = as_counted(ragged(words.number(tokenise(line)) for line in lines), words)
    theirs = [Tokenizer13a()(line).split() for line in lines]
    assert counted.lengths.tolist() == list(map(len, theirs))
    hashes = dict(zip(chain(*theirs), counted.values.tolist(), strict=True))
    assert [hashes[token] for token in chain(*theirs)] == counted.values.tolist()


def test_the_word_penalty_is_fitted_exactly():
    """Of a long translation and a right one, the right one wins below a weight of 0.5."""
    features = np.array([[-1, 6], [0, 4]], np.float32)
    statistics = np.array(
        [[6, 4, 4, 3, 2, 1, 6, 5, 4, 3], [4, 4, 4, 3, 2, 1, 4, 3, 2, 1]], np.int32
    )
    first, penalty = fit_one(Pool(features, statistics, np.array([0, 2])), np.array([1.0, 1.0]), 1)
    assert (first, penalty) == (1, pytest.approx(0.25))
