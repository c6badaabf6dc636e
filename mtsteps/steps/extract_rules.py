from mtsteps.experiment.names import MODEL
from mtsteps.smt.rules.grammars import hierarchical_table
from mtsteps.smt.rules.labels import Syntax
from mtsteps.smt.settings import PhraseSettings
from mtsteps.steps.aligned import aligned_corpus
from mtsteps.steps.job import Facts, Job


def run(job: Job) -> Facts:
    syntax = Syntax.load(job.input("syntax")) if job.inputs["syntax"] else None
    settings = job.settings(PhraseSettings)
    table = hierarchical_table(aligned_corpus(job), settings, syntax, job.folder, job.threads)
    table.save(job.folder / MODEL)
    return {"rules": table.rules.targets.size}
