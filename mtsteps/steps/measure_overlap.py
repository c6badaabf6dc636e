from mtsteps.clean.exclusion import overlap
from mtsteps.corpus.pairs import read_set
from mtsteps.progress import log
from mtsteps.steps.job import Facts, Job
from mtsteps.steps.known import all_pairs


def run(job: Job) -> Facts:
    test_set = read_set(job.input("sets"))
    lines = overlap(test_set, all_pairs(job), job.languages)
    log.info(f"{lines:,} of {len(test_set.sources):,} lines overlap with the training data")
    return {"overlap": lines}
