import shutil

from mtsteps.experiment.names import MODEL
from mtsteps.steps.job import Facts, Job


def run(job: Job) -> Facts:
    for file in job.files:
        (copy := job.folder / MODEL / file.part).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file.path, copy)
    return {"files": len(job.files)}
