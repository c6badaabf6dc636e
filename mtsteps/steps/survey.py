from mtsteps.corpus.pairs import read_set
from mtsteps.experiment.names import COUNTS_FILE
from mtsteps.files import write_json
from mtsteps.metrics.coverage import survey
from mtsteps.steps.job import Facts, Job
from mtsteps.steps.known import all_pairs


def run(job: Job) -> Facts:
    found, counts = survey(all_pairs(job), list(map(read_set, job.inputs["sets"])), job.languages)
    write_json(job.folder / COUNTS_FILE, counts)
    return {"sets": found}
