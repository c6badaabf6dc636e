from mtsteps.experiment.names import MODEL
from mtsteps.smt.rules.grammars import phrase_table
from mtsteps.smt.settings import PhraseSettings
from mtsteps.steps.aligned import aligned_corpus
from mtsteps.steps.job import Facts, Job


def run(job: Job) -> Facts:
    table = phrase_table(aligned_corpus(job), job.settings(PhraseSettings), job.folder, job.threads)
    table.save(job.folder / MODEL)
    return {"rules": table.rules.targets.size}
