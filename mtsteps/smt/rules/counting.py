"""Counting rules in bounded memory: occurrences go to files by source, and come back merged."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Floats, Ints, Ragged, Records, chunks, offsets_of
from mtsteps.corpus.bitext import Bitext
from mtsteps.index import number
from mtsteps.kernels import kernel
from mtsteps.parallel import ordered_map
from mtsteps.progress import track
from mtsteps.smt.rules.occurrences import OCCURRENCE, SOURCE, TARGET, Extractor, Side, described

OCCURRENCES_PER_CHUNK, OCCURRENCES_PER_SHARD = 500_000, 2_000_000


class Counted(NamedTuple):
    """Distinct rules. Those with the same source are all in one such shard."""

    examples: Records  # an occurrence of each, with the highest weights that any has
    counts: Ints
    weights: Floats  # the mean of their occurrences'
    orientations: Ints  # [rule, 6]
    labels: Ints  # [rule, its own and its gaps'], or no columns

    def take(self, rules: Ints) -> Counted:
        return Counted._make(column.take(rules, 0) for column in self)


Labeller = Callable[[Records, Ints], Ints]  # from occurrences and the rule of each, to its labels


def spill(
    bitext: Bitext,
    links: Ragged,
    sides: Sequence[Side],
    extract: Extractor,
    per_word: int,
    folder: Path,
    threads: int,
) -> list[Path]:
    """Write all occurrences, of which there are about `per_word` for each source word."""
    shards = 1 + per_word * len(bitext.source.values) // OCCURRENCES_PER_SHARD

    def find(bounds: tuple[int, int]) -> list[Records]:
        pairs = np.arange(*bounds)
        found = extract(bitext.take(pairs), links.take(pairs))
        found["start"] += np.array([side.offsets[bounds[0]] for side in bitext], np.uint32)
        found = described(found, sides)
        shard = (found["hash"][:, SOURCE] % shards).astype(np.uint16)
        ends = offsets_of(np.bincount(shard, minlength=shards))[1:-1]
        return np.split(found.take(np.argsort(shard, stable=True)), ends)

    paths = [folder / f"{shard}.occurrences" for shard in range(shards)]
    work = chunks(bitext.source.lengths, OCCURRENCES_PER_CHUNK // per_word)
    for parts in track(ordered_map(find, work, threads), "extracting rules", len(work)):
        for path, part in zip(paths, parts, strict=True):
            with path.open("ab") as file:
                file.write(part.view(np.uint8).data)
    return paths


@kernel
def _merge(occurrences: Records, rules: Ints, counted: Counted) -> None:
    for i in range(len(rules)):
        rule, found = rules[i], occurrences[i]
        if not counted.counts[rule]:
            counted.examples[rule] = found
        counted.counts[rule] += 1
        best = counted.examples[rule]
        for k in range(2):
            best.lexical[k] = max(best.lexical[k], found.lexical[k])
            counted.orientations[rule, 3 * k + found.orientation[k]] += 1


def merge(path: Path, label: Labeller | None, weights: Floats | None) -> Counted:
    """The rules in one of the files, which is then removed. `weights` are by source token."""
    occurrences = np.fromfile(path, OCCURRENCE)
    path.unlink()
    rules, index = number(occurrences["hash"][:, SOURCE] * 3 + occurrences["hash"][:, TARGET])
    size = len(index.keys)
    counted = Counted(
        np.empty(size, OCCURRENCE),
        np.zeros(size, np.int32),
        np.ones(size, np.float32),
        np.zeros((size, 6), np.int32),
        label(occurrences, rules) if label else np.empty((size, 0), np.int16),
    )
    _merge(occurrences, rules, counted)
    if weights is not None:
        own = weights[occurrences["start"][:, SOURCE]]
        counted.weights[:] = np.bincount(rules, own, size) / counted.counts
    return counted
