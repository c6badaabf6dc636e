import itertools
import math
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtsteps.arrays import ragged
from mtsteps.corpus.bitext import Aligned, Bitext
from mtsteps.index import number, pair_keys
from mtsteps.smt.rules import counting, grammars, smoothing
from mtsteps.smt.rules.channel import channel_table
from mtsteps.smt.rules.gaps import extract_gapped
from mtsteps.smt.rules.labels import Spans, Syntax
from mtsteps.smt.rules.occurrences import spell, word_weights
from mtsteps.smt.rules.phrases import extract_phrases
from mtsteps.smt.settings import PhraseSettings
from tests.smt.tiny import pack, random_corpus, rules_of

ALIGNMENTS = st.sets(st.tuples(st.integers(0, 6), st.integers(0, 5)), max_size=8)
PAIR = Bitext(ragged([range(7)]), ragged([range(6)]))


def consistent_pairs(links, longest):
    def spans(length):
        bounds = itertools.combinations(range(length + 1), 2)
        return [range(a, b) for a, b in bounds if b - a <= longest]

    return [
        (s, t)
        for s, t in itertools.product(spans(7), spans(6))
        if any(i in s for i, _ in links) and all((i in s) == (j in t) for i, j in links)
    ]


def spelt(found):
    sides = [spell(PAIR, side, found) for side in (0, 1)]
    return sorted(tuple(side.row(i).tolist() for side in sides) for i in range(len(found)))


@given(ALIGNMENTS, st.integers(1, 7))
def test_extraction_finds_exactly_the_consistent_pairs(links, longest):
    found = extract_phrases(PAIR, ragged([pack(links)]), (longest, longest))
    assert spelt(found) == sorted((list(s), list(t)) for s, t in consistent_pairs(links, longest))


@given(ALIGNMENTS | st.permutations(range(6)).map(lambda order: set(enumerate(order))))
def test_rules_with_gaps_are_those_that_chiang_defines(links):
    linked = [{link[side] for link in links} for side in (0, 1)]
    tight = [
        pair
        for pair in consistent_pairs(links, 7)
        if all({span[0], span[-1]} <= words for span, words in zip(pair, linked, strict=True))
    ]

    def without(span, gaps):
        symbols = (next((-2 - k for k, g in enumerate(gaps) if i in g), i) for i in span)
        return [symbol for symbol, _ in itertools.groupby(symbols)]

    expected = []
    for whole in tight:
        inside = [part for part in tight if set(part[0]) <= set(whole[0])]
        apart = [(a, b) for a in inside for b in inside if a[0].stop < b[0].start]
        for gaps in [*zip(inside), *apart]:
            rule = tuple(without(whole[side], [gap[side] for gap in gaps]) for side in (0, 1))
            if len(rule[0]) <= 5 and linked[0] & set(rule[0]):
                expected.append(rule)
    assert spelt(extract_gapped(PAIR, ragged([pack(links)]), 7, 1)) == sorted(expected)


def test_orientations():
    bitext = Bitext(ragged([range(3)]), ragged([range(3)]))
    found = extract_phrases(bitext, ragged([pack([(0, 0), (1, 2), (2, 1)])]), (1, 1))
    assert ["".join("MSD"[way] for way in row) for row in found["orientation"]] == [
        "MD",
        "SD",
        "DS",
    ]


def test_lexical_weights_average_over_a_words_links():
    # Word 7 is linked to 1 and 2, word 8 to 1, and words 9 and 7 to nothing.
    weights = word_weights(np.array([7, 8, 9, 7]), np.array([0, 0, 1]), np.array([1, 2, 1]))
    assert np.exp(weights) == pytest.approx([(1 / 2 + 1) / 2, 1 / 2, 1 / 2, 1 / 2])


@pytest.mark.parametrize(("shard", "threads"), [(10**6, 1), (20, 1), (20, 2)])
def test_probabilities_follow_foster_et_al_however_the_work_is_cut_up(monkeypatch, shard, threads):
    monkeypatch.setattr(counting, "OCCURRENCES_PER_SHARD", shard)
    monkeypatch.setattr(counting, "OCCURRENCES_PER_CHUNK", shard)
    monkeypatch.setattr(smoothing, "discounts", lambda _: np.array([0, 0.5, 1, 1.5]))
    corpus = random_corpus(random.Random(0), 30)
    found = extract_phrases(corpus.bitext, corpus.links, (2, 2))
    sides = [spell(corpus.bitext, side, found) for side in (0, 1)]
    counts = Counter(tuple(tuple(side.row(i)) for side in sides) for i in range(len(found)))

    def probability(pair, given):
        others = [count for other, count in counts.items() if other[given] == pair[given]]
        lower = sum(other[1 - given] == pair[1 - given] for other in counts) / len(counts)
        spared = sum(min(count, 3) / 2 for count in others)
        return (counts[pair] - min(counts[pair], 3) / 2 + spared * lower) / sum(others)

    table = grammars.phrase_table(corpus, PhraseSettings(max_phrase_length=2), threads=threads)
    assert len(rules_of(table)) == len(counts)
    for source, target, row in rules_of(table):
        expected = [math.log(probability((source, target), given)) for given in (0, 1)]
        assert table.rules.features[row, [0, 2]].tolist() == pytest.approx(expected, abs=0.01)


def test_a_large_corpus_loses_only_the_long_and_the_gapped_rules_that_it_has_once(monkeypatch):
    corpus = random_corpus(random.Random(0), 40, length=5)
    whole = grammars.hierarchical_table(corpus, PhraseSettings())
    monkeypatch.setattr(grammars, "LARGE", 0)
    kept = {rule[:2] for rule in rules_of(grammars.hierarchical_table(corpus, PhraseSettings()))}
    for source, target, row in rules_of(whole):
        is_once, is_whole = whole.rules.features[row, 4] == 1, min(source) >= 0
        if is_whole or is_once:
            assert ((source, target) in kept) == (not is_once or (is_whole and len(source) <= 3))


def test_no_rule_drops_or_changes_a_protected_span():
    words = ["", "", "", "a", "\ue000", "\ue001"]
    bitext = Bitext(ragged([[3, 4, 5]]), ragged([[3, 5, 4]]))
    corpus = Aligned(bitext, ragged([pack([(0, 0), (1, 1), (2, 2)])]), [words, words])
    rules = {rule[:2] for rule in rules_of(grammars.phrase_table(corpus, PhraseSettings()))}
    assert rules == {((3,), (3,)), ((4, 5), (5, 4)), ((3, 4, 5), (3, 5, 4))}


def test_the_channel_is_model_3s_product():
    # 3 makes 3; 4, after the infertile 5, makes 4 and 5; 6 comes from NULL.
    bitext = Bitext(ragged([[3, 4, 5, 6], [3], [4]]), ragged([[3, 5, 4], [3], [4]]))
    links = ragged([pack([(0, 0), (1, 2), (2, 2)]), pack([(0, 0)]), pack([(0, 0)])])
    table = channel_table(Aligned(bitext, links, [list("abcdefg")] * 2))
    found = {(s, t): math.exp(table.rules.features[row, 0]) for s, t, row in rules_of(table)}
    p1 = 1 / 5
    two = (2 / 3 * 1 / 3) * (2 * 1 / 2) * (1 - p1) ** 2  # t(4|4) t(5|4) * 2! n(2|4)
    expected = {((3,), (3,)): 1 - p1, ((4,), (4,)): 2 / 3 * 1 / 2 * (1 - p1)}
    expected |= {((4, 5), (4,)): two, ((4, 5), (5, 4)): two, ((6,), ()): p1 / (1 - p1)}
    assert found == pytest.approx(expected, rel=0.005)


def test_a_constituent_is_labelled_by_its_head_and_any_other_span_by_its_edges():
    constituents = number(pair_keys(np.array([0]), np.array([2])))[1]
    syntax = Syntax(
        Spans(np.array([0, 1, 2]), constituents, np.array([1])), ["DET", "NOUN", "VERB"]
    )
    bitext = Bitext(ragged([[3, 4, 5]]), ragged([[3, 4, 5]]))
    corpus = Aligned(bitext, ragged([pack([(0, 0), (1, 1), (2, 2)])]), [list("abcdef")] * 2)
    table = grammars.hierarchical_table(corpus, PhraseSettings(), syntax)
    labels = {
        source: [table.labels[n] for n in table.rules.labels[row] if n >= 0]
        for source, _, row in rules_of(table)
    }
    assert labels[3, 4] == ["NOUNP"]
    assert labels[-2, 5] == ["DET..VERB", "NOUNP"]
    assert labels[-2, 4, -3] == ["DET..VERB", "DET..DET", "VERB..VERB"]
