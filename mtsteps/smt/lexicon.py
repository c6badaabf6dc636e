"""One translation for each source word: what it is linked to most often."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtsteps.align.words.links import link_positions
from mtsteps.arrays import Bools, Floats, Ints, Ragged, Records
from mtsteps.corpus.bitext import Aligned, Bitext
from mtsteps.smt.rules.building import Recipe, build_rules
from mtsteps.smt.rules.counting import Counted
from mtsteps.smt.rules.grammars import lexical_sides
from mtsteps.smt.rules.occurrences import TARGET, without_gaps
from mtsteps.smt.rules.smoothing import Totals
from mtsteps.text.vocabulary import UNKNOWN
from mtsteps.text.wording import Sentence, Wording

LONGEST = 4  # target words
LEAST_DROPPED = 5  # times that a word was unlinked, before it may be translated by nothing


class Lexicon(NamedTuple):
    entries: Ints  # by source word: its row of `translations`, or -1 for a word to be copied
    translations: Ragged


def _extract(bitext: Bitext, links: Ragged) -> Records:
    """Each source word with the words that it is linked to, if those stand together."""
    (i, j), size = link_positions(bitext, links), len(bitext.source.values)
    counts, first, last = np.bincount(i, minlength=size), np.zeros(size, int), np.zeros(size, int)
    first[i] = len(bitext.target.values)
    np.minimum.at(first, i, j)
    np.maximum.at(last, i, j)
    fit = np.flatnonzero((last - first < np.maximum(counts, 1)) & (counts <= LONGEST))
    return without_gaps((fit, first[fit]), (1, counts[fit]))


def _keep(shard: Counted) -> Bools:
    return (shard.examples["length"][:, TARGET] > 0) | (shard.counts >= LEAST_DROPPED)


def _score(shard: Counted, totals: Totals) -> tuple[Floats, Floats]:
    """By count, and among equals by the lexical weights."""
    merit = shard.counts * shard.weights + np.exp(shard.examples["lexical"].sum(1)) / 2
    return np.empty((len(merit), 0)), merit


def learn_lexicon(corpus: Aligned, scratch: Path | None = None) -> Lexicon:
    recipe = Recipe(lexical_sides(corpus), _extract, 1, _keep, _score)
    rules = build_rules(corpus, recipe, scratch, 1)
    entries = np.full(len(corpus.words[0]), -1, np.int32)
    entries[rules.sources.values] = np.arange(rules.sources.size)
    return Lexicon(entries, rules.targets.take(rules.offsets[:-1]))


def look_up(lexicon: Lexicon, wording: Wording, sentence: Sentence) -> list[list[str]]:
    """What each word becomes. Two different words that give the same give it once."""
    found: list[list[str]] = []
    last_word, last = "", list[int]()
    for word, copy in zip(sentence.words, sentence.copies, strict=True):
        entry = int(lexicon.entries[wording.source.ids.get(word, UNKNOWN)])
        ids = lexicon.translations.row(entry).tolist() if entry >= 0 else []
        made = [wording.target.words[id_] for id_ in ids] if entry >= 0 else [copy]
        found.append([] if ids and ids == last and word != last_word else made)
        last_word, last = word, ids
    return found
