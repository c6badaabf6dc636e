"""From occurrences to a table: count, score, and keep each source's best rules."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from mtsteps.arrays import (
    Bools,
    Floats,
    best_of_each,
    concatenate,
    load_arrays,
    offsets_of,
    save_arrays,
)
from mtsteps.corpus.bitext import Aligned, Bitext
from mtsteps.index import number
from mtsteps.parallel import ordered_map
from mtsteps.progress import track
from mtsteps.smt.rules.counting import Counted, Labeller, merge, spill
from mtsteps.smt.rules.occurrences import SOURCE, TARGET, Extractor, Side, spell
from mtsteps.smt.rules.smoothing import Totals
from mtsteps.smt.rules.table import Rules

MOST_TRANSLATIONS = 40  # kept for each source


class Recipe(NamedTuple):
    """What one kind of table is made by."""

    sides: Sequence[Side]
    extract: Extractor
    per_word: int  # about how many occurrences that finds for each source word
    keep: Callable[[Counted], Bools]
    score: Callable[[Counted, Totals], tuple[Floats, Floats]]  # features, and what to rank by
    reorders: bool = False
    label: Labeller | None = None


def _finish(bitext: Bitext, recipe: Recipe, totals: Totals, shard: Counted) -> Rules:
    """One shard's part of the table. Its index of sources has no slots."""
    features, merit = recipe.score(shard, totals)
    sources, index = number(shard.examples["hash"][:, SOURCE].copy())
    kept = best_of_each(sources, merit, MOST_TRANSLATIONS)
    shard, offsets = shard.take(kept), offsets_of(np.bincount(sources[kept]))
    reordering = totals.reordering(shard) if recipe.reorders else np.empty((len(kept), 0))
    return Rules(
        index._replace(slots=index.slots[:0].copy(), keys=index.keys.copy()),
        spell(bitext, SOURCE, shard.examples.take(offsets[:-1])),
        offsets,
        spell(bitext, TARGET, shard.examples),
        features[kept].astype(np.float16),
        reordering.astype(np.float16),
        shard.labels,
    )


def _join(parts: Sequence[Rules]) -> Rules:
    return Rules(
        number(np.concatenate([part.keys.keys for part in parts]))[1],
        concatenate([part.sources for part in parts]),
        offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
        concatenate([part.targets for part in parts]),
        np.concatenate([part.features for part in parts]),
        np.concatenate([part.reordering for part in parts]),
        np.concatenate([part.labels for part in parts]),
    )


def _parts(corpus: Aligned, recipe: Recipe, folder: Path, threads: int) -> Iterator[Rules]:
    bitext, links, weights = corpus.bitext, corpus.links, corpus.token_weights(SOURCE)

    def count(path: Path) -> Counted:
        shard = merge(path, recipe.label, weights)
        shard = shard.take(np.flatnonzero(recipe.keep(shard)))
        save_arrays(path, shard)
        return shard

    def finish(path: Path) -> Rules:
        return _finish(bitext, recipe, totals, load_arrays(path, Counted))

    paths = spill(bitext, links, recipe.sides, recipe.extract, recipe.per_word, folder, threads)
    totals, threads = Totals(), min(threads, 2)  # each thread holds several shards in memory
    for shard in track(ordered_map(count, paths, threads), "counting rules", len(paths)):
        totals.add(shard)
    yield from track(ordered_map(finish, paths, threads), "scoring rules", len(paths))


def build_rules(corpus: Aligned, recipe: Recipe, scratch: Path | None, threads: int) -> Rules:
    """`scratch` needs 44 bytes for each occurrence."""
    with TemporaryDirectory(dir=scratch) as folder:
        if scratch:
            shutil.copymode(scratch, folder)  # after a kill, a colleague may have to clear it
        parts = list(_parts(corpus, recipe, Path(folder), threads))
    return _join(parts)
