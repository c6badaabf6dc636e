from mtsteps.arrays import save_arrays
from mtsteps.experiment.names import MODEL
from mtsteps.smt.memory import index_memory
from mtsteps.steps.aligned import aligned_corpus
from mtsteps.steps.job import Facts, Job


def run(job: Job) -> Facts:
    memory = index_memory(aligned_corpus(job))
    save_arrays(job.folder / MODEL, memory)
    return {"examples": int((memory.links.lengths > 0).sum())}
