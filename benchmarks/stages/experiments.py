"""The workflow runs that the stages take their `workflow` column and their systems from."""

from functools import cache

import pandas as pd

from benchmarks import eole
from benchmarks.stages.inputs import Corpus, config_of, run_workflow

EPOCHS = {"catalogue": 6, "Kyoto": 1.5, "warm-up": 1}


@cache
def costs_of(corpus: Corpus) -> pd.DataFrame:
    """`words` is there for a `train_lm` that does what `mtsteps lm` does, with no class model."""
    systems: dict[str, object] = {"phrase": "phrase"}
    if corpus.name in EPOCHS:
        systems["words"] = {"type": "phrase", "word_classes": 0, "tuning_iterations": 0}
        systems["nmt"] = {"type": "transformer", "epochs": EPOCHS[corpus.name], **eole.OUR_SHAPE}
    return run_workflow(corpus.folder, config_of(corpus, **systems))


def step_seconds(corpus: Corpus, query: str) -> float:
    return float(costs_of(corpus).query(query).cpu_s.sum())


def chrf_of(corpus: Corpus, system: str) -> str:
    costs_of(corpus)
    scores = pd.read_csv(corpus.folder / "results/scores.tsv", sep="\t")
    return f"{scores.set_index(['system', 'test']).chrf[system, 'test']:.1f}"
