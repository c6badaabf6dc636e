from mtsteps.corpus.pairs import TestSet, read_pairs, read_set, turned, write_pairs, write_set
from mtsteps.steps.job import Facts, Job


def run(job: Job) -> Facts:
    if "corpus" in job.inputs:
        pairs = turned(read_pairs(job.input("corpus")), job.languages.reverse, job.languages)
        return {"pairs": write_pairs(job.folder, pairs)}
    lines = [(source, refs[0]) for source, refs in read_set(job.input("set")).lines() if refs]
    write_set(job.folder, TestSet([text for _, text in lines], [[text for text, _ in lines]]))
    return {"lines": len(lines)}
