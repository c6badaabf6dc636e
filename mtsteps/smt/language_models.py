"""A system's language models, side by side in one array."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Ints, Ragged, Records, concatenate, load_arrays, save_arrays
from mtsteps.files import read_json, write_json
from mtsteps.lm.automaton import add_automaton, no_cells
from mtsteps.lm.ngrams import Ngrams
from mtsteps.smt.features import Weights


class Automata(NamedTuple):
    cells: Records
    roots: Ints  # by model: the state of no context
    starts: Ints  # the state after <s>
    orders: Ints
    symbols: Ints  # [model, target word]: what the model knows the word as


class Member(NamedTuple):
    name: str
    weight: float  # before tuning
    ngrams: Ngrams
    symbols: Ints
    spellings: Sequence[str]  # by symbol


class LanguageModels(NamedTuple):
    automata: Automata
    weights: Weights  # before tuning, in the models' order
    spellings: Ragged  # by model: the bytes of its symbols, a line each. Only an export needs them.

    def symbols_of(self, model: int) -> list[str]:
        return self.spellings.row(model).tobytes().decode().split("\n")

    def save(self, folder: Path) -> None:
        save_arrays(folder, self.automata)
        save_arrays(folder / "spellings", self.spellings)
        write_json(folder / "models.json", self.weights)

    @classmethod
    def load(cls, folder: Path) -> LanguageModels:
        weights, spellings = read_json(folder / "models.json"), folder / "spellings"
        return cls(load_arrays(folder, Automata), weights, load_arrays(spellings, Ragged))


def combine(members: Iterable[Member]) -> LanguageModels:
    cells, rows, symbols, weights, spellings = no_cells(), [], [], {}, []
    for member in members:
        rows.append((*add_automaton(cells, member.ngrams), len(member.ngrams.orders)))
        symbols.append(member.symbols.astype(np.uint32))
        text = np.frombuffer("\n".join(member.spellings).encode(), np.uint8)
        spellings.append(Ragged(text, np.array([0, len(text)])))
        weights[member.name] = member.weight
        del member  # before the next is estimated
    roots, starts, orders = np.array(rows, np.int32).T.copy()
    automata = Automata(cells, roots, starts, orders, np.stack(symbols))
    return LanguageModels(automata, weights, concatenate(spellings))
