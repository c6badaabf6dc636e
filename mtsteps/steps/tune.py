from mtsteps.corpus.pairs import read_set
from mtsteps.experiment.names import MODEL
from mtsteps.smt.decoder import Model
from mtsteps.smt.features import save_weights
from mtsteps.smt.settings import TuningSettings
from mtsteps.smt.tuning.tuner import tune
from mtsteps.steps.job import Facts, Job, write_curve


def run(job: Job) -> Facts:
    model = Model.load({part: job.input(part) / MODEL for part in ("words", "rules", "lm")})
    dev, settings = read_set(job.input("dev")).lines(), job.settings(TuningSettings)
    tuned = tune(model, dev, settings, job.values["reach"], job.values["seed"], job.threads)
    save_weights(job.folder / MODEL, tuned.weights)
    write_curve(job.folder, tuned.curve)
    return {"curve": tuned.curve}
