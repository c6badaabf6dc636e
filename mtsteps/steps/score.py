import numpy as np

from mtsteps.corpus.pairs import read_set
from mtsteps.experiment.names import STATISTICS_FILE
from mtsteps.metrics.scoring import measure
from mtsteps.steps.job import Facts, Job, translation_of


def run(job: Job) -> Facts:
    lines, references = (
        translation_of(job.input("translation")),
        read_set(job.input("set")).references,
    )
    (statistics,), signatures = measure([lines], references, job.languages.target)
    np.save(job.folder / STATISTICS_FILE, statistics)
    return signatures
