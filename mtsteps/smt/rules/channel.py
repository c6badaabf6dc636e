"""The `word` system's channel: IBM Model 3 (Brown et al. 1993), counted from the alignment.

Each target word y makes n source words with the chance n(n | y), each being x with the chance
t(x | y), and other source words come from NULL. A rule is one step of that story, read backwards:
a target word and its source words, after any target words that make none (Germann et al. 2001).
"""

from pathlib import Path

import numpy as np

from mtsteps.align.words.links import link_positions
from mtsteps.arrays import Bools, Floats, Ints, Ragged, Records, best_of_each
from mtsteps.corpus.bitext import Aligned, Bitext
from mtsteps.index import number, pair_keys
from mtsteps.smt.features import WORD
from mtsteps.smt.rules.building import Recipe, build_rules
from mtsteps.smt.rules.counting import Counted
from mtsteps.smt.rules.occurrences import (
    SOURCE,
    TARGET,
    Side,
    conditional,
    slot_marks,
    without_gaps,
)
from mtsteps.smt.rules.smoothing import Totals
from mtsteps.smt.rules.table import Table

MOST_FERTILITY, MOST_INFERTILE = 3, 2
NULL = -1


def one_link_each(bitext: Bitext, links: Ragged) -> Ragged:
    """Of each source word's links, the one between the words that are linked most often."""
    i, j = link_positions(bitext, links)
    pairs, _ = number(pair_keys(bitext.source.values[i], bitext.target.values[j]))
    targets = bitext.target.values[j]
    kept = np.sort(best_of_each(i, np.bincount(pairs)[pairs] / np.bincount(targets)[targets]))
    return Ragged(links.values[kept], np.searchsorted(kept, links.offsets))


def _makers(bitext: Bitext, links: Ragged) -> tuple[Ints, Ints]:
    """The target position that made each source token, or NULL; and each one's fertility."""
    i, j = link_positions(bitext, links)
    makers = np.full(len(bitext.source.values), NULL)
    makers[i] = j
    return makers, np.bincount(j, minlength=len(bitext.target.values))


def _sides(corpus: Aligned) -> list[Side]:
    """log t(x | y) by source token, and log n! n(n | y) by target token.

    After each of a target word's source words, NULL makes one with the chance p1.
    """
    (source, _), (target, _) = corpus.bitext
    makers, fertility = _makers(corpus.bitext, corpus.links)
    is_null = makers == NULL
    p1 = np.clip(is_null.sum() / max((~is_null).sum(), 1), 1e-6, 0.9)
    translation = np.log(
        conditional(np.where(is_null, 0, target[makers] + 1), source, corpus.token_weights(SOURCE))
    )
    translation += np.where(is_null, np.log(p1 / (1 - p1)), np.log(1 - p1))
    log_factorials = np.log(np.maximum(np.arange(fertility.max() + 1), 1)).cumsum()
    fertile = (
        np.log(conditional(target, fertility, corpus.token_weights(TARGET)))
        + log_factorials[fertility]
    )
    return [
        Side(source, translation, slot_marks(corpus.words[SOURCE])),
        Side(target, fertile.astype(np.float32), slot_marks(corpus.words[TARGET])),
    ]


def _extract(bitext: Bitext, links: Ragged) -> Records:
    """A target word whose source words are apart gives no rule."""
    makers, fertility = _makers(bitext, links)
    nulls = np.flatnonzero(makers == NULL)
    found = [without_gaps((nulls, np.zeros_like(nulls)), (1, 0))]
    firsts = np.flatnonzero(np.diff(makers, prepend=NULL - 1))  # of runs with the same maker
    sizes, places = np.diff(firsts, append=len(makers)), makers[firsts]
    fits = (places != NULL) & (sizes == fertility[places]) & (sizes <= MOST_FERTILITY)
    opens = np.zeros(len(fertility) + 1, bool)
    opens[bitext.target.offsets] = True
    for before in range(MOST_INFERTILE + 1):
        found.append(without_gaps((firsts[fits], places[fits]), (sizes[fits], before + 1)))
        fits &= ~opens[places] & (fertility[places - 1] == 0)
        places = np.maximum(places - 1, 0)
    return np.concatenate(found)


def _keep(shard: Counted) -> Bools:
    return np.ones(len(shard.counts), bool)


def _score(shard: Counted, totals: Totals) -> tuple[Floats, Floats]:
    return shard.examples["lexical"].sum(1, keepdims=True), shard.counts * shard.weights


def channel_table(corpus: Aligned, scratch: Path | None = None, threads: int = 1) -> Table:
    corpus = corpus._replace(links=one_link_each(corpus.bitext, corpus.links))
    recipe = Recipe(_sides(corpus), _extract, 2, _keep, _score)
    rules = build_rules(corpus, recipe, scratch, threads)
    return Table(rules, ["channel"], WORD, MOST_FERTILITY, False, [])
