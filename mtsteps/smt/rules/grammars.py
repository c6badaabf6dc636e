"""The tables of the `phrase`, `hierarchical` and `syntax` systems."""

from functools import partial
from pathlib import Path

import numpy as np

from mtsteps.align.words.links import link_positions
from mtsteps.arrays import Bools, Floats, Ragged, Records
from mtsteps.corpus.bitext import Aligned, Bitext
from mtsteps.smt.features import HIERARCHICAL, PHRASE, SHAPES, SYNTAX, TRANSLATION
from mtsteps.smt.rules.building import Recipe, build_rules
from mtsteps.smt.rules.counting import Counted
from mtsteps.smt.rules.gaps import extract_gapped
from mtsteps.smt.rules.labels import Syntax
from mtsteps.smt.rules.occurrences import SOURCE, TARGET, Side, slot_marks, word_weights
from mtsteps.smt.rules.phrases import extract_phrases
from mtsteps.smt.rules.smoothing import Totals
from mtsteps.smt.rules.table import Table
from mtsteps.smt.settings import PhraseSettings

LARGE = 3_000_000  # source tokens
LONGEST_SINGLETON = 3  # source words, in a large corpus
LEARNT_SPAN = 10  # source words in a phrase pair that rules with gaps are made from


def lexical_sides(corpus: Aligned) -> list[Side]:
    source, target = (side.values for side in corpus.bitext)
    i, j = link_positions(corpus.bitext, corpus.links)
    return [
        Side(
            source,
            word_weights(source, i, target[j], corpus.token_weights(SOURCE)),
            slot_marks(corpus.words[SOURCE]),
        ),
        Side(
            target,
            word_weights(target, j, source[i], corpus.token_weights(TARGET)),
            slot_marks(corpus.words[TARGET]),
        ),
    ]


def _keep(is_large: bool, shard: Counted) -> Bools:
    """A large corpus does without the rules that it has once, unless they are short and whole."""
    is_short = shard.examples["length"][:, SOURCE] <= LONGEST_SINGLETON
    is_whole = shard.examples["gap_length"][:, 0, SOURCE] == 0
    return (shard.counts * shard.weights > 1) | (is_short & is_whole) | (not is_large)


def _translation(shard: Counted, totals: Totals) -> tuple[Floats, Floats]:
    (forward, reverse), lexical = totals.probabilities(shard), shard.examples["lexical"]
    columns = forward, lexical[:, TARGET], reverse, lexical[:, SOURCE], 1 / shard.counts
    return np.stack(columns, 1, dtype=np.float32), sum(columns[1:4], forward)


def _with_shapes(shard: Counted, totals: Totals) -> tuple[Floats, Floats]:
    features, merit = _translation(shard, totals)
    one, two = shard.examples["gap_length"][:, :, SOURCE].T > 0
    first, second = shard.examples["gap_start"][:, :, TARGET].T
    return np.column_stack([features, one & ~two, two, two & (second < first)]), merit


def phrase_table(
    corpus: Aligned, settings: PhraseSettings, scratch: Path | None = None, threads: int = 1
) -> Table:
    longest, is_large = settings.max_phrase_length, len(corpus.bitext.source.values) > LARGE
    extract = partial(extract_phrases, longest=(longest, longest))
    recipe = Recipe(
        lexical_sides(corpus), extract, longest, partial(_keep, is_large), _translation, True
    )
    rules = build_rules(corpus, recipe, scratch, threads)
    return Table(rules, list(TRANSLATION), PHRASE, longest, False, [])


def hierarchical_table(
    corpus: Aligned,
    settings: PhraseSettings,
    syntax: Syntax | None = None,
    scratch: Path | None = None,
    threads: int = 1,
) -> Table:
    longest, is_large = settings.max_phrase_length, len(corpus.bitext.source.values) > LARGE

    def extract(bitext: Bitext, links: Ragged) -> Records:
        gapped = extract_gapped(bitext, links, LEARNT_SPAN, least_gap=2 if is_large else 1)
        return np.concatenate([extract_phrases(bitext, links, (longest, longest)), gapped])

    keep, label = partial(_keep, is_large), syntax.label_rules if syntax else None
    recipe = Recipe(lexical_sides(corpus), extract, 25 + longest, keep, _with_shapes, label=label)
    rules = build_rules(corpus, recipe, scratch, threads)
    weights, labels = (SYNTAX, syntax.label_names()) if syntax else (HIERARCHICAL, [])
    return Table(rules, [*TRANSLATION, *SHAPES], weights, longest, True, labels)
