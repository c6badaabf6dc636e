from mtsteps.corpus.pairs import read_set
from mtsteps.experiment.names import TRANSLATION_FILE
from mtsteps.files import write_lines
from mtsteps.steps.job import Facts, Job
from mtsteps.systems.external import translate_with


def run(job: Job) -> Facts:
    lines = translate_with(job.values["system"]["command"], read_set(job.input("set")).sources)
    return {"lines": write_lines(job.folder / TRANSLATION_FILE, lines)}
