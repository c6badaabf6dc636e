"""Labels for non-terminals, from the target words that they cover.

A span that a parser found to be a constituent is named after its head. Any other is named after
the tags of its first and last words (Zollmann and Vogel 2011), which may be induced classes.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Ints, Ragged, Records, best_of_each, load_arrays, save_arrays
from mtsteps.files import read_json, write_json
from mtsteps.index import MISSING, Index, find_all, number, pair_keys, split_keys
from mtsteps.lm.classes import induce_classes
from mtsteps.smt.rules.occurrences import TARGET
from mtsteps.text.vocabulary import RESERVED

NO_LABEL = -1


class Spans(NamedTuple):
    tags: Ints  # by token
    constituents: Index  # keyed by their first token and their length
    heads: Ints  # the tag of each one's head


class Syntax(NamedTuple):
    """The analysis of a corpus's target side."""

    spans: Spans
    names: list[str]  # by tag

    def save(self, folder: Path) -> None:
        save_arrays(folder, self.spans)
        write_json(folder / "tags.json", self.names)

    @classmethod
    def load(cls, folder: Path) -> Syntax:
        return cls(load_arrays(folder, Spans), read_json(folder / "tags.json"))

    def label_names(self) -> list[str]:
        edges = [f"{first}..{last}" for first in self.names for last in self.names]
        return [*edges, *(f"{name}P" for name in self.names)]

    def label_spans(self, starts: Ints, lengths: Ints) -> Ints:
        size, (tags, constituents, heads) = len(self.names), self.spans
        labels = tags[starts] * size + tags[starts + lengths - 1]
        found = find_all(constituents, pair_keys(starts, lengths))
        labels[found != MISSING] = size**2 + heads[found[found != MISSING]]
        return np.where(lengths > 0, labels, NO_LABEL)

    def label_rules(self, occurrences: Records, rules: Ints) -> Ints:
        """The label that each rule has most often, and likewise for its two gaps."""
        start = occurrences["start"][:, TARGET].astype(np.int64)
        gap_starts, gap_lengths = (
            occurrences[n][:, :, TARGET].T for n in ("gap_start", "gap_length")
        )
        spans = [(0, occurrences["length"][:, TARGET]), *zip(gap_starts, gap_lengths, strict=True)]
        columns = []
        for offset, length in spans:
            votes, index = number(pair_keys(rules, self.label_spans(start + offset, length) + 1))
            voted, labels = split_keys(index.keys)
            columns.append(labels[best_of_each(voted, np.bincount(votes))] - 1)
        return np.stack(columns, 1).astype(np.int16)


def induced_syntax(target: Ragged, vocabulary_size: int, classes: int) -> Syntax:
    tags = induce_classes(target, vocabulary_size, classes)[target.values] - len(RESERVED)
    names, nothing = [f"C{n + 1}" for n in range(classes)], np.empty(0, np.int64)
    return Syntax(Spans(tags, number(nothing)[1], nothing), names)
