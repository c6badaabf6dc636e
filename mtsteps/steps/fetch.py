from mtsteps.corpus.download import download, sha256_of
from mtsteps.steps.job import Facts, Job


def run(job: Job) -> Facts:
    path = download(job.values["location"], job.values["sha256"], job.languages, job.folder)
    return {"sha256": sha256_of(path)}
