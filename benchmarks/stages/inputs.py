"""The corpora that the stages are timed on, each as plain files in a folder of its own."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from benchmarks.derive import catalogue, shuffled
from benchmarks.measuring import MTSTEPS, lines_of, measure
from mtsteps.files import write_lines

WORK = Path("work/bench").resolve()
CATALOGUE, HELD_MESSAGES, WARM_UP_LINES = "uk", 400, 400
SETS = ("train", "dev", "test")
PUBLIC = {
    "Kyoto": ("kyoto-ja-en", "ja", "en"),
    "Guarani": ("americasnlp-es-gn", "es", "gn"),
    "warm-up": ("multi30k", "de", "en"),
}


class Corpus(NamedTuple):
    name: str
    source: str
    target: str

    @property
    def folder(self) -> Path:
        return WORK / self.name

    @property
    def languages(self) -> list[str]:
        return ["-s", self.source, "-t", self.target]

    def files(self, name: str = "train") -> list[Path]:
        return [self.folder / f"{name}.{code}" for code in (self.source, self.target)]

    def __str__(self) -> str:
        pairs = len(lines_of(self.files()[0]))
        return f"{self.name} {self.source}-{self.target}, {pairs:,} pairs"


def _written(corpus: Corpus, sets: Mapping[str, Sequence[Sequence[str]]]) -> Corpus:
    for name, pairs in sets.items():
        for side, file in enumerate(corpus.files(name)):
            write_lines(file, (pair[side] for pair in pairs))
    return corpus


@cache
def corpus_named(data: Path, name: str) -> Corpus:
    if name == "catalogue":
        pairs, held = shuffled(catalogue(CATALOGUE).items()), HELD_MESSAGES
        sets = {"dev": pairs[:held], "test": pairs[held : 2 * held], "train": pairs[2 * held :]}
        return _written(Corpus(name, "en", CATALOGUE), sets)
    folder, *languages = PUBLIC[name]
    most = WARM_UP_LINES if name == "warm-up" else None

    def read(part: str) -> Sequence[Sequence[str]]:
        files = (next((data / "corpora" / folder).glob(f"{part}.{code}*")) for code in languages)
        return list(zip(*map(lines_of, files), strict=True))[:most]

    return _written(Corpus(name, *languages), {part: read(part) for part in SETS})


def run_workflow(folder: Path, config: Mapping[str, Any], *targets: str) -> pd.DataFrame:
    """Each step's cost. The store is kept, so a step that is unchanged keeps its last figure."""
    write_lines(folder / "config.json", [json.dumps(config)])
    measure([*MTSTEPS, "run", *targets, "--cores", "1", "--configfile", "config.json"], folder)
    costs = pd.read_csv(folder / "results/costs.tsv", sep="\t", dtype={"key": str}).fillna("")
    steps = json.loads((folder / "results/provenance.json").read_bytes())["steps"]
    return costs.assign(label=[steps[f"{row.step}/{row.key}"]["for"] for row in costs.itertuples()])


def config_of(corpus: Corpus, **systems: Any) -> dict[str, Any]:
    sets = {
        n: dict(zip(("source", "target"), map(str, corpus.files(n)), strict=True)) for n in SETS
    }
    return {"source": corpus.source, "target": corpus.target, **sets, "systems": systems}
