from mtsteps.experiment.names import MODEL
from mtsteps.smt.rules.channel import channel_table
from mtsteps.steps.aligned import aligned_corpus
from mtsteps.steps.job import Facts, Job


def run(job: Job) -> Facts:
    table = channel_table(aligned_corpus(job), job.folder, job.threads)
    table.save(job.folder / MODEL)
    return {"rules": table.rules.targets.size}
