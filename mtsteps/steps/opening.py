"""The system that a step runs."""

from mtsteps.experiment.names import MODEL
from mtsteps.steps.job import Job
from mtsteps.systems.stored import Translator, open_system


def system_of(job: Job) -> Translator:
    names = (name for name in job.inputs if name.startswith("system/"))
    parts = {name.removeprefix("system/"): job.input(name) / MODEL for name in names}
    return open_system(job.values["system"], parts, job.threads)
