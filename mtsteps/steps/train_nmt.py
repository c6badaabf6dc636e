import signal

import torch

from mtsteps.arrays import load_arrays
from mtsteps.corpus.bitext import Bitext, pair_weights
from mtsteps.errors import UserError
from mtsteps.experiment.names import CHECKPOINT, MODEL
from mtsteps.hardware import use_hardware
from mtsteps.nmt.masks import supports_triton
from mtsteps.nmt.recipe import fit_recipe, fit_shape
from mtsteps.nmt.settings import RecurrentSettings, TrainingSettings, TransformerSettings
from mtsteps.nmt.storing import load_network, save_network
from mtsteps.nmt.team import Team
from mtsteps.nmt.training import Trainer
from mtsteps.progress import log
from mtsteps.steps.job import Facts, Job, facts_of, write_curve
from mtsteps.steps.neural_inputs import encoded_dev
from mtsteps.steps.torchrun import run_in_processes
from mtsteps.text.subwords import Subwords


def _trainer(job: Job, team: Team, tokens: int) -> Trainer:
    settings, subwords = (
        job.settings(TrainingSettings),
        Subwords.load(job.input("subwords") / MODEL),
    )
    hardware = use_hardware(job.threads, settings.precision)
    parents = [
        load_network(network / MODEL, subwords.ids_in(Subwords.load(own / MODEL)))
        for network, own in zip(job.inputs["parent"], job.inputs["parents_subwords"], strict=True)
    ]
    if parents:
        shape = parents[0].shape
    elif "cell" in job.values:
        shape = fit_shape(job.settings(RecurrentSettings), len(subwords), tokens)
    else:
        shape = fit_shape(job.settings(TransformerSettings), len(subwords), tokens)
    can_compile = supports_triton(hardware.device)
    recipe = fit_recipe(settings, shape, tokens, job.values["seed"], can_compile, bool(parents))
    trainer = Trainer(shape, recipe, hardware, subwords.halves(), team)
    for parent in parents:
        trainer.start_from(parent)
    return trainer


def train(job: Job, team: Team) -> Facts:
    bitext = load_arrays(job.input("encoded"), Bitext)
    weights = pair_weights(job.values["weights"], facts_of(job.input("encoded"))["sizes"])
    trainer = _trainer(job, team, len(bitext.target.values) + bitext.size)
    shape, recipe = trainer.model.shape, trainer.recipe
    size = sum(weight.numel() for weight in trainer.model.parameters())
    log.info(f"{size:,} weights; {recipe.steps:,} steps of {recipe.batch_tokens:,} subwords")
    signal.signal(signal.SIGTERM, lambda *_: setattr(trainer, "must_stop", True))  # time is up
    trainer.train(bitext, encoded_dev(job), job.folder / CHECKPOINT, weights)
    if team.rank == 0:
        save_network(trainer.best, job.folder / MODEL)
        write_curve(job.folder, trainer.curve)
    return shape._asdict() | recipe._asdict() | trainer.describe() | {"curve": trainer.curve}


def run(job: Job) -> Facts:
    wanted, gpus = job.settings(TrainingSettings).processes, torch.cuda.device_count()
    processes = max(gpus, 1) if wanted == "auto" else wanted
    if processes > gpus > 0:
        raise UserError(f"`processes` is {processes}, but there are {gpus} GPUs: each needs one.")
    return train(job, Team()) if processes == 1 else run_in_processes(__name__, job, processes)
