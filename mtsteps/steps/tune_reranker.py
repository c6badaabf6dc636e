from typing import cast

from mtsteps.corpus.pairs import read_set
from mtsteps.experiment.names import MODEL
from mtsteps.smt.features import save_weights
from mtsteps.steps.job import Facts, Job
from mtsteps.steps.opening import system_of
from mtsteps.systems.rerank import System
from mtsteps.systems.rerank_tuning import tune


def run(job: Job) -> Facts:
    system = cast(System, system_of(job))
    weights, before, after = tune(system, read_set(job.input("dev")), job.values["seed"])
    save_weights(job.folder / MODEL, weights)
    return {"weights": weights, "dev_bleu_before": before, "dev_bleu_after": after}
