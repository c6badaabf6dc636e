from mtsteps.metrics.scoring import edit_rates
from mtsteps.steps.job import Facts, Job, translation_of


def run(job: Job) -> Facts:
    own, everyones = (list(map(translation_of, job.inputs[name])) for name in ("own", "everyones"))
    lines = translation_of(job.input("translation"))
    return edit_rates(lines, own[0] if own else None, everyones, job.languages.target)
