import itertools
import random
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtsteps.align.words import links, training
from mtsteps.align.words.aligner import Aligner, train_and_align
from mtsteps.align.words.evaluation import evaluate
from mtsteps.align.words.expectation import IBM1, JUMPS, NULL
from mtsteps.align.words.models import LONGEST, NULL_PROBABILITY, hmm, new_trellis
from mtsteps.align.words.settings import WordAlignmentSettings
from mtsteps.align.words.spelling import likeness, spellings
from mtsteps.arrays import ragged
from mtsteps.corpus.bitext import Bitext
from mtsteps.index import split_keys
from tests import toy


def plain_model1(sources, targets, iterations):
    """Koehn 2010, figure 4.3, with a NULL word."""
    table = defaultdict(lambda: 1.0)
    for _ in range(iterations):
        counts, totals = defaultdict(float), defaultdict(float)
        for source, target in zip(sources, targets, strict=True):
            for t in target:
                total = sum(table[s, t] for s in [NULL, *source])
                for s in [NULL, *source]:
                    counts[s, t] += table[s, t] / total
                    totals[s] += table[s, t] / total
        table = {(s, t): count / totals[s] for (s, t), count in counts.items()}
    return table


def test_model1_agrees_with_a_plain_implementation(monkeypatch):
    monkeypatch.setattr(training, "SMOOTHING", 0)
    rng = random.Random(0)
    sides = [[rng.choices(range(3, 15), k=rng.randint(1, 6)) for _ in range(40)] for _ in range(2)]
    cells = training.Cells(Bitext(*map(ragged, sides)))
    model = training.train(cells, [15, 15], [IBM1] * 5, agreement=False)
    words = [side.tolist() for side in split_keys(model.word_pairs.keys)]
    for direction, step in enumerate((1, -1)):
        keys = zip(*words[::step], strict=True)
        ours = dict(zip(keys, model.translation[:, direction], strict=True))
        expected = plain_model1(*sides[::step], 5)
        assert {key: ours[key] for key in expected} == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("given", "length"), [(1, 1), (3, 4), (4, 2)])
def test_the_hmm_agrees_with_summing_over_all_alignments(given, length):
    rng = np.random.default_rng(0)
    trellis, jumps, jump_counts = new_trellis(4), rng.uniform(0.1, 1, JUMPS), np.zeros(JUMPS)
    trellis.emission[:] = rng.uniform(0.1, 1, trellis.emission.shape)
    posterior, expected_jumps = np.zeros((length, given + 1)), np.zeros(JUMPS)
    for alignment in itertools.product(range(given + 1), repeat=length):
        probability, last, taken = 1.0, 0, []
        for j, i in enumerate(alignment, 1):
            row = jumps[LONGEST - last :][: given + 1]
            move = (1 - NULL_PROBABILITY) * row[i] / row[1:].sum() if i else NULL_PROBABILITY
            probability *= move * trellis.emission[j, i]
            if i:
                taken.append(LONGEST + i - last)
                last = i
        posterior[range(length), alignment] += probability
        np.add.at(expected_jumps, np.array(taken, int), probability)
    hmm(trellis, given, length, jumps[None], jumps[None].cumsum(1), jump_counts[None])
    total = posterior[0].sum()
    assert trellis.posterior[1 : length + 1, : given + 1] == pytest.approx(
        posterior / total, abs=2e-3
    )
    assert jump_counts == pytest.approx(expected_jumps / total, abs=2e-3)


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("intersection", {(1, 1)}),
        ("grow-diag", {(1, 1), (1, 2), (2, 3)}),
        ("forward", {(1, 1), (1, 2), (2, 3)}),
        ("reverse", {(1, 1), (5, 5), (4, 1)}),
        ("grow-diag-final", {(1, 1), (1, 2), (2, 3), (5, 5), (4, 1)}),
        ("grow-diag-final-and", {(1, 1), (1, 2), (2, 3), (5, 5)}),
        ("union", {(1, 1), (1, 2), (2, 3), (5, 5), (4, 1)}),
    ],
)
def test_symmetrising(method, expected):
    marks = np.zeros((6, 6), np.int8)
    marks[1, 1], marks[1, 2], marks[2, 3], marks[5, 5], marks[4, 1] = 3, 1, 1, 2, 2
    links.symmetrise(marks.ravel(), 5, 5, np.array(links.PASSES[method]), np.empty((2, 6), bool))
    assert set(map(tuple, np.argwhere(marks & links.KEPT).tolist())) == expected


def share_right(vocabularies, bitext, found):
    source, target = (v.words for v in vocabularies)
    i, j = links.link_positions(bitext, found)
    right = [
        toy.LEXICON.get(source[s].lower(), source[s]) == target[t].lower()
        for s, t in zip(bitext.source.values[i], bitext.target.values[j], strict=True)
    ]
    return sum(right) / max(len(right), bitext.source.lengths[found.lengths > 0].sum())


def align(rows, threads=1, tracer=None, **settings):
    vocabularies, bitext = toy.encode(rows)
    words = [vocabulary.words for vocabulary in vocabularies]
    aligner, found = train_and_align(
        bitext, words, WordAlignmentSettings(**settings), threads, tracer
    )
    return aligner, found, share_right(vocabularies, bitext, found)


@pytest.mark.parametrize("model", ["ibm1", "ibm2", "hmm"])
def test_the_true_links_are_found_on_any_number_of_threads(monkeypatch, model):
    monkeypatch.setattr(training, "CELLS_PER_CHUNK", 200)
    monkeypatch.setattr(training, "CELLS_REMEMBERED", 5000)
    rows = [("", "a"), ("a " * 500, "b"), *toy.pairs(500)]
    (one, found, share), (three, _, _) = (align(rows, threads, model=model) for threads in (1, 3))
    assert (one.views[-1].model.translation == three.views[-1].model.translation).all()
    lines = list(links.pharaoh_lines(found))
    assert (len(lines), lines[:2]) == (502, ["", ""])
    assert share > 0.95


def test_plain_em_never_lowers_the_likelihood():
    seen = []
    align(toy.pairs(100), tracer=lambda *row: seen.append(row[2]), model="ibm1", agreement=False)
    assert len(seen) == 4
    assert (np.diff(seen, axis=0) > 0).all()


def test_a_saved_model_aligns_new_text(tmp_path):
    align(toy.pairs(300))[0].save(tmp_path)
    vocabularies, bitext = toy.encode([*toy.pairs(50, seed=1), ("Xylo quartz.", "quartz Xylo.")])
    found = Aligner.load(tmp_path).align(bitext, [v.words for v in vocabularies])
    assert share_right(vocabularies, bitext, found) > 0.95
    assert list(links.pharaoh_lines(found))[-1] == "0-1 1-0 2-2"


@given(st.text("abc", min_size=4, max_size=7), st.text("abc", min_size=4, max_size=7))
def test_likeness_is_the_longest_common_subsequence_ratio(first, second):
    def parts(word):
        return {part for n in range(8) for part in itertools.combinations(word, n)}

    common = max(map(len, parts(first) & parts(second)))
    ratio = likeness(spellings([first]), spellings([second]), np.array([0]), np.array([0]))[0]
    assert ratio == pytest.approx(common / max(len(first), len(second)) * (common > 2))


def test_the_error_rate_is_och_and_neys():
    found = ragged([[0 << 16 | 0, 1 << 16 | 1, 2 << 16 | 0]])
    assert evaluate(found, ["0-0 1?1 2-2"]) == pytest.approx((2 / 3, 1 / 2, 1 - 3 / 5))
