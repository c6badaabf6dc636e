from mtsteps.arrays import save_arrays
from mtsteps.experiment.names import MODEL
from mtsteps.smt.lexicon import learn_lexicon
from mtsteps.steps.aligned import aligned_corpus
from mtsteps.steps.job import Facts, Job


def run(job: Job) -> Facts:
    lexicon = learn_lexicon(aligned_corpus(job), job.folder)
    save_arrays(job.folder / MODEL, lexicon)
    return {"entries": lexicon.translations.size}
