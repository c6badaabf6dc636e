from itertools import compress

from mtsteps.corpus.pairs import read_pairs, write_pairs
from mtsteps.corpus.sampling import sample
from mtsteps.steps.job import Facts, Job


def run(job: Job) -> Facts:
    corpora, own = job.inputs["corpora"], job.values["corpus"]
    chosen = sample(map(read_pairs, corpora), job.values["train_size"])
    pairs = compress(read_pairs(corpora[own]), chosen[own])
    return {"pairs": write_pairs(job.folder, pairs)}
