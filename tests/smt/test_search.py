"""Each decoder against a plain enumeration of every derivation."""

import itertools
import math
import random
from collections import Counter
from functools import cache

import numpy as np
import pytest

from mtsteps.arrays import Ragged, ragged
from mtsteps.lm.automaton import score_text
from mtsteps.lm.kneser_ney import estimate
from mtsteps.smt.decoder import Model, Search
from mtsteps.smt.features import ORIENTATIONS
from mtsteps.smt.language_models import Member, combine
from mtsteps.smt.rules.channel import channel_table
from mtsteps.smt.rules.grammars import hierarchical_table, phrase_table
from mtsteps.smt.rules.labels import induced_syntax
from mtsteps.smt.search.options import COPY_REORDERING
from mtsteps.smt.settings import PhraseSettings
from mtsteps.text.vocabulary import Vocabularies, Vocabulary
from mtsteps.text.wording import Morphology, Sentence, Wording
from tests.smt.tiny import WORDS, random_corpus, rules_of

CLASSES = np.array([0, 1, 2, 3, 3, 4, 4])
SHORT = PhraseSettings(max_phrase_length=3)
TABLES = {
    "word": channel_table,
    "phrase": lambda corpus: phrase_table(corpus, SHORT),
    "hierarchical": lambda corpus: hierarchical_table(corpus, SHORT),
    "syntax": lambda c: hierarchical_table(c, SHORT, induced_syntax(c.bitext.target, 7, 2)),
}
UNSEEN = len(WORDS)  # the id of the word `x`


def random_model(rng, kind):
    corpus, text = random_corpus(rng, 6, unlinked=0.15), random_corpus(rng, 25, 4).bitext.target
    classes = Ragged(CLASSES[text.values], text.offsets)
    members = [
        Member("word model", 1, estimate(text, 7, 3), np.arange(7), []),
        Member("class model", 1, estimate(classes, 5, 4), CLASSES, []),
    ]
    vocabulary = Vocabulary(dict.fromkeys(WORDS, 1), False, None)
    wording = Wording(Vocabularies(vocabulary, vocabulary), Morphology([], [], False))
    return Model(wording, TABLES[kind](corpus), combine(members)), members


def added(*parts):
    total = Counter()
    for part in parts:
        total.update(part)
    return total


def own_features(table, target, row):
    values = table.rules.features[row].tolist() if row is not None else [0] * len(table.columns)
    counts = {"words": sum(w >= 0 for w in target), "rules": 1, "copies": row is None}
    return dict(zip(table.columns, values, strict=True)) | counts


def with_copies(table, words):
    rules = rules_of(table)
    return rules + [((w,), (w,), None) for w in set(words) if all(s != (w,) for s, _, _ in rules)]


def stack_derivations(table, words, limit):
    """The words and features of every order of rules that keeps within the distortion limit."""
    rules = with_copies(table, words)

    def oriented(row, column):
        if row == "start" or not table.rules.reordering.size:
            return {}
        scores = COPY_REORDERING if row is None else table.rules.reordering[row]
        return {ORIENTATIONS[column]: float(scores[column])}

    def continuations(covered, last_row, last_start, last_end):
        if len(covered) == len(words):
            yield (), {}
            return
        gap = min(set(range(len(words))) - covered)
        for (source, target, row), a in itertools.product(rules, range(len(words))):
            b, jump = a + len(source), abs(a - last_end)
            fits = words[a:b] == source and covered.isdisjoint(range(a, b))
            if fits and jump <= limit and (a == gap or b - gap <= limit):
                way = 0 if not jump else 1 if b == last_start else 2
                moves = {"distortion": jump} | oriented(row, way) | oriented(last_row, 3 + way)
                step = own_features(table, target, row) | moves
                for rest, features in continuations(covered | set(range(a, b)), row, a, b):
                    yield target + rest, added(step, features)

    return continuations(set(), "start", -1, 0)


def chart_derivations(table, words, span):
    rules = with_copies(table, words)

    def label(row, k):
        return table.rules.labels[row, k] if row is not None and table.labels else None

    def fits(source, a, b):
        """Each way for the symbols to cover the span, as the spans of the gaps."""
        if not source:
            yield from [()] * (a == b)
        elif source[0] >= 0:
            yield from fits(source[1:], a + 1, b) if a < b and words[a] == source[0] else ()
        else:
            for cut in range(a + 1, b + 1):
                yield from (((a, cut), *rest) for rest in fits(source[1:], cut, b))

    @cache
    def inside(a, b):
        found = []
        for source, target, row in rules if b - a <= span else ():
            for gaps in fits(source, a, b):
                for fillers in itertools.product(*(inside(*gap) for gap in gaps)):
                    text = sum(((w,) if w >= 0 else fillers[-2 - w][0] for w in target), ())
                    fit = [None is not f[2] == label(row, k) for k, f in enumerate(fillers, 1)]
                    own = own_features(table, target, row) | {"label matches": sum(fit)}
                    found.append((text, added(own, *(f[1] for f in fillers)), label(row, 0)))
        return found

    def glued(end):
        if not end:
            yield (), {}
        for cut in range(end):
            for (left, one), (right, other, _) in itertools.product(glued(cut), inside(cut, end)):
                yield left + right, added(one, other, {"glue": 1})

    return glued(len(words))


def lm_features(members, text):
    known = np.array([w if w != UNSEEN else 0 for w in text], int)
    return {m.name: score_text(m.ngrams, ragged([m.symbols[known]]))[1].sum() for m in members}


def as_sentence(words):
    tokens = [[*WORDS, "x"][w] for w in words]
    return Sentence(tokens, tokens, False)


CASES = [("word", 0), ("word", 4), ("phrase", 0), ("phrase", 2), ("phrase", 3), ("phrase", 6)]
CASES += [("hierarchical", 2), ("hierarchical", 6), ("syntax", 6)]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("kind", "reach"), CASES)
def test_the_decoder_agrees_with_exhaustive_search(seed, kind, reach):
    rng = random.Random(seed)
    model, members = random_model(rng, kind)
    weights = {name: w + rng.gauss(0, 0.5) for name, w in model.initial_weights.items()}
    sentences = [tuple(rng.choices(range(3, 8), [3, 3, 3, 3, 1], k=k)) for k in (4, 1, 3)]
    search = Search(10_000, reach)
    batch = model.prepare(list(map(as_sentence, sentences)), search)
    found = model.decode(batch, weights, search, 10).found
    derivations = chart_derivations if model.table.has_gaps else stack_derivations
    for number, words in enumerate(sentences):
        best, modelled = {}, cache(lambda text: lm_features(members, text))
        for text, features in derivations(model.table, words, reach):
            score = sum(weights.get(k, 0) * v for k, v in added(features, modelled(text)).items())
            best[text] = max(best.get(text, -math.inf), score)
        rows = range(*found.offsets[number : number + 2])
        scores = (found.features[rows] @ list(weights.values())).tolist()
        assert len(scores) >= min(4, len(best))
        assert scores == pytest.approx(sorted(best.values(), reverse=True)[: len(rows)], abs=1e-3)
        assert scores == pytest.approx([best[tuple(found.words.row(i))] for i in rows], abs=1e-3)


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize("beam", [1, 3, 30])
def test_a_translation_does_not_depend_on_its_batch_and_a_narrow_beam_always_ends(kind, beam):
    rng = random.Random(beam)
    model, _ = random_model(rng, kind)
    sentences = [as_sentence(rng.choices(range(3, 8), k=rng.randint(1, 70))) for _ in range(12)]
    weights, search = dict(model.initial_weights), Search(beam, 30)
    weights |= {"distortion": 1.0} if "distortion" in weights else {}  # it would rather jump

    def translate(batch):
        decoded = model.decode(model.prepare(batch, search), weights, search)
        return list(map(decoded.spell, range(len(batch))))

    together = translate(sentences)
    assert together == [translate([sentence])[0] for sentence in sentences]
    assert [words.count("x") for words in together] == [s.words.count("x") for s in sentences]
