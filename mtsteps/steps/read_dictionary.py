from mtsteps.corpus.entries import read_entries, save_entries
from mtsteps.experiment.names import MODEL
from mtsteps.steps.job import Facts, Job
from mtsteps.steps.read import parts


def run(job: Job) -> Facts:
    entries = read_entries(list(parts(job)), job.languages)
    save_entries(job.folder / MODEL, entries)
    return {"entries": len(entries)}
