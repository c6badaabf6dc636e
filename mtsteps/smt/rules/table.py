"""The table of rules, as it is stored."""

from pathlib import Path
from typing import NamedTuple

from mtsteps.arrays import Floats, Ints, Ragged, load_arrays, save_arrays
from mtsteps.files import read_json, write_json
from mtsteps.index import Index
from mtsteps.smt.features import Weights


class Rules(NamedTuple):
    keys: Index  # of the sources: the 64-bit hash of their symbols
    sources: Ragged
    offsets: Ints  # where each source's rules start
    targets: Ragged  # by rule
    features: Floats  # float16, [rule, column]
    reordering: Floats  # float16, [rule, 6]: log-probabilities of its orientations; or no columns
    labels: Ints  # [rule, its own and its gaps']; or no columns


class Table(NamedTuple):
    rules: Rules
    columns: list[str]  # the names of the rules' features
    weights: Weights  # before tuning, of all that the decoder is to use but the language models
    longest: int  # words in a source without gaps
    has_gaps: bool
    labels: list[str]  # by number

    def save(self, folder: Path) -> None:
        save_arrays(folder, self.rules)
        write_json(folder / "table.json", dict(zip(self._fields[1:], self[1:], strict=True)))

    @classmethod
    def load(cls, folder: Path) -> Table:
        return cls(load_arrays(folder, Rules), **read_json(folder / "table.json"))
