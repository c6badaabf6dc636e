"""All that the report is made from."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

from mtsteps.arrays import Ints
from mtsteps.corpus.pairs import TestSet
from mtsteps.languages import Languages, writes_spaces
from mtsteps.report.scores import Scored
from mtsteps.systems.stored import SoftAlignment


class System(NamedTuple):
    settings: Mapping[str, Any]  # with their defaults
    training_seconds: float | None
    curve: list[dict[str, float]]


class Set(NamedTuple):
    text: TestSet
    languages: Languages
    facts: Mapping[str, Any]  # how it differs from the training data
    counts: Mapping[str, int]  # of each target word in the training data
    outputs: dict[str, list[str]]  # this and the rest are by system
    seconds: dict[str, float]
    attention: dict[str, SoftAlignment]

    @property
    def is_spaced(self) -> bool:
        return writes_spaces(self.languages.target)


class SentencePath(NamedTuple):
    corpus: str
    document: str
    beads: Ints  # [bead, side]: its numbers of sentences


class Findings(NamedTuple):
    provenance: dict[str, Any]
    systems: dict[str, System]
    sets: dict[str, Set]  # dev is the last
    scored: list[Scored]
    corpora: dict[str, list[dict[str, Any]]]  # what each of a corpus's steps found
    cleaning: pd.DataFrame
    paths: list[SentencePath]
    grids: list[SoftAlignment]
    costs: pd.DataFrame

    @property
    def config(self) -> dict[str, Any]:
        return self.provenance["config"]
