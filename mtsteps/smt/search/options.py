"""The translation options of a batch of sentences (Koehn 2010, section 6.1.2).

The rules of one source are a group, which is scored once however often the source occurs.
"""

from typing import NamedTuple

import numpy as np

from mtsteps.arrays import (
    Floats,
    Ints,
    Ragged,
    Records,
    best_of_each,
    concatenate,
    offsets_of,
    ragged,
    ranges,
)
from mtsteps.index import number
from mtsteps.kernels import f32, inlined, kernel, u64
from mtsteps.lm.automaton import score_word
from mtsteps.smt.features import BEFORE, COUNTS, LANGUAGE_MODELS, MONOTONE, REORDERING
from mtsteps.smt.language_models import Automata
from mtsteps.smt.rules.labels import NO_LABEL
from mtsteps.smt.rules.occurrences import GAP
from mtsteps.smt.rules.table import Rules, Table
from mtsteps.smt.search.lookup import MATCH, find_matches
from mtsteps.text.vocabulary import UNKNOWN

OPTIONS_PER_SOURCE = 20
COPY_REORDERING = np.log([1, 0.06, 0.19] * 2)  # the odds against moving a copied word
GLUE = 0  # the option that joins two gaps. It is the empty hypothesis's too.
COPIES = COUNTS.index("copies") - len(COUNTS)  # its column among an option's features

# An option's scores: its weighted features; those and its language model scores without context;
# its six weighted orientations.
OWN, ESTIMATE, ORIENTED = 0, 1, 2


class Candidates(NamedTuple):
    """Rules, as far as they do not depend on the weights."""

    groups: Ints
    words: Ragged
    features: Floats  # each language model's score without context, the table's columns, COUNTS
    reordering: Floats
    labels: Ints


class Options(NamedTuple):
    groups: Ints  # where each group's options start; they come best first
    words: Ragged
    features: Floats
    reordering: Floats
    labels: Ints
    scores: Floats


class Matches(NamedTuple):
    """By span, as numbered in a MATCH. Their `source` is a group."""

    found: Records
    starts: Ints
    width: int


@inlined
def symbol_of(models: Automata, model: int, word: int) -> int:
    """Ids past the vocabulary are copies of unknown words."""
    return models.symbols[model, u64(word if word < models.symbols.shape[1] else UNKNOWN)]


@kernel
def _score_alone(models: Automata, targets: Ragged, features: Floats) -> None:
    for model in range(len(models.roots)):
        for rule in range(len(features)):
            state = models.roots[model]
            for i in range(targets.offsets[rule], targets.offsets[rule + 1]):
                if targets.values[i] <= GAP:
                    state = models.roots[model]
                    continue
                word = symbol_of(models, model, targets.values[i])
                score, state = score_word(models.cells, state, word)
                features[rule, model] += score


def candidates_of(rules: Rules, models: Automata, sources: Ints, copies: Ints) -> Candidates:
    """Group 0 is the glue; then come a group for each source, and one for each copy."""
    sizes = rules.offsets[sources + 1] - rules.offsets[sources]
    rows = ranges(rules.offsets[sources], sizes)
    copied = Ragged(copies, np.arange(len(copies) + 1))
    words = concatenate([ragged([[GAP, GAP - 1]]), rules.targets.take(rows), copied])
    own, first = slice(1, 1 + len(rows)), len(models.roots)
    features = np.zeros((words.size, first + rules.features.shape[1] + len(COUNTS)), np.float32)
    _score_alone(models, words, features)
    features[own, first : -len(COUNTS)] = rules.features.take(rows, 0)
    word_count, rule_count, copy_count, glue_count = features[:, -len(COUNTS) :].T
    word_count[:] = np.diff(np.searchsorted(np.flatnonzero(words.values >= 0), words.offsets))
    rule_count[1:] = copy_count[own.stop :] = glue_count[GLUE] = 1
    reordering = np.zeros((words.size, 6), np.float32)
    labels = np.full((words.size, 3), NO_LABEL, np.int16)
    reordering[own, : rules.reordering.shape[1]] = rules.reordering.take(rows, 0)
    reordering[own.stop :] = COPY_REORDERING
    labels[own, : rules.labels.shape[1]] = rules.labels.take(rows, 0)
    sizes = np.concatenate([[1], sizes, np.ones(len(copies), np.int64)])
    return Candidates(np.repeat(np.arange(len(sizes)), sizes), words, features, reordering, labels)


def match(
    table: Table, models: Automata, sentences: Ragged, copies: Ints, walls: Ints, width: int
) -> tuple[Matches, Candidates]:
    """`copies` has the target id of each token, for those that have no rule of their own."""
    found = find_matches(table, sentences, width)
    start, extra = np.divmod(found["span"], width)
    found = found.compress((found["gap_end"][:, 0] == 0) | (extra < walls[start]))
    groups, sources = number(found["source"].astype(np.int64))
    found["source"] = 1 + groups
    copied = np.flatnonzero(np.bincount(found["span"], minlength=len(copies) * width)[::width] == 0)
    copying = np.zeros(len(copied), MATCH)
    copying["span"] = copied * width
    copying["source"] = 1 + len(sources.keys) + np.arange(len(copied))
    found = np.concatenate([found, copying])
    starts = offsets_of(np.bincount(found["span"], minlength=len(copies) * width))
    matches = Matches(found.take(np.argsort(found["span"], stable=True)), starts, width)
    return matches, candidates_of(table.rules, models, sources.keys, copies[copied])


@kernel
def _weigh(candidates: Candidates, weights: Floats, models: int, scores: Floats) -> None:
    """In a fixed order, which a matrix product would not keep from machine to machine."""
    for rule in range(len(scores)):
        own = context_free = f32(0)
        for k in range(candidates.features.shape[1]):
            value = weights[LANGUAGE_MODELS + k] * candidates.features[rule, k]
            own, context_free = (
                (own, context_free + value) if k < models else (own + value, context_free)
            )
        scores[rule, OWN], scores[rule, ESTIMATE] = own, own + context_free
        for k in range(6):
            scores[rule, ORIENTED + k] = weights[REORDERING + k] * candidates.reordering[rule, k]


def choose_options(candidates: Candidates, weights: Floats, models: int) -> Options:
    scores = np.empty((len(candidates.groups), ORIENTED + 6), np.float32)
    _weigh(candidates, weights, models, scores)
    in_order = scores[:, ORIENTED + MONOTONE] + scores[:, ORIENTED + BEFORE + MONOTONE]
    kept = best_of_each(candidates.groups, scores[:, ESTIMATE] + in_order, OPTIONS_PER_SOURCE)
    return Options(
        offsets_of(np.bincount(candidates.groups[kept])),
        candidates.words.take(kept),
        candidates.features.take(kept, 0),
        candidates.reordering.take(kept, 0),
        candidates.labels.take(kept, 0),
        scores.take(kept, 0),
    )
