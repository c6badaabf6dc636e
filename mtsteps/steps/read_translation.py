from pathlib import Path

from mtsteps.corpus.pairs import read_set
from mtsteps.corpus.translations import in_step, read_translations
from mtsteps.experiment.names import TRANSLATION_FILE
from mtsteps.files import write_lines
from mtsteps.steps.job import Facts, Job


def run(job: Job) -> Facts:
    (file,) = job.files
    lines = read_translations(Path(file.path), file.name, job.values["encoding"])
    lines = in_step(lines, file.name, read_set(job.input("set")).sources, "the set")
    return {"lines": write_lines(job.folder / TRANSLATION_FILE, lines)}
