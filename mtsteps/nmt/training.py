"""The training loop. A run that is killed goes on from its checkpoint to the same weights."""

import copy
import itertools
import math
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from mtsteps.arrays import Floats, Ints
from mtsteps.corpus.bitext import Bitext
from mtsteps.errors import UserError
from mtsteps.hardware import Hardware
from mtsteps.nmt.batches import count_tokens, group_pairs, make_batch
from mtsteps.nmt.checkpoints import load_checkpoint, save_checkpoint
from mtsteps.nmt.gradients import GradientComputer
from mtsteps.nmt.inference import run_within_memory
from mtsteps.nmt.network import Network, Shape
from mtsteps.nmt.optimiser import Optimiser, schedule
from mtsteps.nmt.recipe import Recipe
from mtsteps.nmt.scoring import predict
from mtsteps.nmt.storing import new_network
from mtsteps.nmt.team import Team
from mtsteps.nmt.variation import vary
from mtsteps.progress import log, publish_curve, track

SECONDS_BETWEEN_CHECKPOINTS = 60
AVERAGED_SHARE = 0.05  # of the budget: how far back the moving average of the weights reaches
MOST_DEV_TOKENS = 30_000
MIN_GPU_DEV_BATCH_TOKENS = 8000
MAX_PENDING_LOSSES = 100  # reading a loss waits for the GPU, so they are read together
CAPACITY_SAMPLE_SIZE = 200  # batches
ALONE = Team()


class Trainer:
    """The model learns, its moving average is validated, and the best of those is kept."""

    def __init__(
        self, shape: Shape, recipe: Recipe, hardware: Hardware, halves: Ints, team: Team = ALONE
    ) -> None:
        self.recipe, self.hardware, self._halves, self._team = recipe, hardware, halves, team
        torch.manual_seed(recipe.seed)
        self.model = new_network(shape)
        self.average, self.best = (
            copy.deepcopy(self.model).requires_grad_(False) for _ in range(2)
        )
        for network in (self.model, self.average, self.best):
            network.to(hardware.device)  # after copying, because this packs cuDNN's weights
        self._weights: list[Tensor] = list(self.model.parameters())
        self._averages: list[Tensor] = list(self.average.parameters())
        self.optimiser = Optimiser(self.model, recipe, hardware.dtype)
        self.gradient_computer = GradientComputer(self.model, self.optimiser, recipe, hardware)
        self.step, self.must_stop = 0, False
        self.curve: list[dict[str, float]] = []
        self._losses = [0.0, 0]  # the sum and the number of those since the last validation
        self._pending_losses: list[Tensor] = []
        if recipe.compile:
            for layer in getattr(self.model, "layers", ()):  # a recurrent network has none
                if self.gradient_computer.uses_graph:
                    # Choosing kernels by their timings would change the rounding between runs.
                    layer.compile(dynamic=False, options={"deterministic": True})
                else:
                    layer.compile(dynamic=True)

    def start_from(self, parent: Network) -> None:
        for network in (self.model, self.average, self.best):
            network.load_state_dict(parent.state_dict())

    def train(
        self, bitext: Bitext, dev: Bitext, checkpoint: Path, weights: Floats | None = None
    ) -> None:
        if checkpoint.exists():
            self.resume(checkpoint)
        steps, validations, saved = self.recipe.steps, self.recipe.validations, time.monotonic()
        dev = dev.take(np.arange(0, dev.size, len(dev.target.values) // MOST_DEV_TOKENS + 1))
        if not dev.size:  # all its pairs were too long
            dev = bitext.take(np.arange(min(bitext.size, 100)))
        for pairs in track(self.prepare_batches(bitext, weights), "training", steps, self.step):
            if self.has_stalled():
                log.info(f"stopping early: {self.recipe.patience} validations brought no gain")
                break
            self.learn(pairs)
            if due := self.step * validations // steps > (self.step - 1) * validations // steps:
                self.validate(dev)
            if self._team.rank > 0:  # only the first process saves
                continue
            if self.must_stop:
                self.save(checkpoint)
                raise UserError(f"It was told to stop, and saved step {self.step:,} to go on from.")
            # A GPU may reach the next validation in less time than a checkpoint takes to write.
            is_save_due = due and self.hardware.device.type == "cpu"
            if is_save_due or time.monotonic() - saved > SECONDS_BETWEEN_CHECKPOINTS:
                self.save(checkpoint)
                saved = time.monotonic()

    def _batches(self, bitext: Bitext, weights: Floats | None) -> Iterator[Ints]:
        for epoch in itertools.count():
            random = np.random.default_rng([self.recipe.seed, epoch])
            yield from group_pairs(
                bitext, self.recipe.batch_tokens, self.recipe.length_spread, random, weights
            )

    def prepare_batches(self, bitext: Bitext, weights: Floats | None = None) -> Iterator[Bitext]:
        """Fit the CUDA graph's shape, if one is used, and return the remaining steps' batches."""
        if self.gradient_computer.uses_graph:
            # The sample starts at step 0, so that a resumed run has the same shape.
            sample = itertools.islice(self._batches(bitext, weights), CAPACITY_SAMPLE_SIZE)
            random = np.random.default_rng(self.recipe.seed)
            batches = (self._augment_pairs(bitext.take(indices), random) for indices in sample)
            shards = map(self._select_shard, batches)
            self.gradient_computer.fit_capacity(list(map(count_tokens, shards)))
        remaining = itertools.islice(self._batches(bitext, weights), self.step, self.recipe.steps)
        return map(bitext.take, remaining)

    def _augment_pairs(self, pairs: Bitext, random: np.random.Generator) -> Bitext:
        return vary(pairs, self._halves, self.recipe.subword_dropout, random)

    def _select_shard(self, pairs: Bitext) -> Bitext:
        rank, size = self._team
        return pairs if size == 1 else pairs.take(np.arange(rank, pairs.size, size))

    def compute_gradients(self, pairs: Bitext) -> Tensor:
        """Write the gradients of the mean loss to the optimiser, and return that loss."""
        # Randomness depends on the step alone, so a checkpoint needs no generator's state.
        random = np.random.default_rng([self.recipe.seed, self.step, 1])
        pairs = self._augment_pairs(pairs, random)
        seed = int(random.integers(2**62)) + self._team.rank
        loss_scale = 1 / count_tokens(pairs).target
        loss = self.gradient_computer.compute_gradients(self._select_shard(pairs), loss_scale, seed)
        self._team.all_reduce(self.optimiser.flat_gradients)
        self._team.all_reduce(loss)
        return loss

    def learn(self, pairs: Bitext) -> None:
        recipe = self.recipe
        self._pending_losses.append(self.compute_gradients(pairs))
        self.optimiser.update(self.step, recipe.learning_rate * schedule(self.step, recipe.steps))
        self.step += 1
        average_rate = 1 / max(1, min(self.step / 4, AVERAGED_SHARE * recipe.steps))
        with torch.no_grad():
            torch._foreach_lerp_(self._averages, self._weights, average_rate)
        if self.hardware.device.type == "cpu" or self.step % MAX_PENDING_LOSSES == 0:
            self._collect_losses()

    def _collect_losses(self) -> None:
        """Read the pending losses from the device, and raise UserError if one is not finite."""
        losses = torch.stack(self._pending_losses).tolist() if self._pending_losses else []
        self._pending_losses.clear()
        for step, loss in enumerate(losses, self.step - len(losses) + 1):
            if not math.isfinite(loss):
                raise UserError(
                    f"Training diverged at step {step:,}: the loss is {loss}. "
                    f"Lower `learning_rate`, which is {self.recipe.learning_rate}."
                )
            self._losses = [self._losses[0] + loss, self._losses[1] + 1]

    def validate(self, dev: Bitext) -> None:
        """By accuracy, which goes on rising with BLEU after the loss has turned."""
        self._collect_losses()
        totals = torch.zeros(3, dtype=torch.float64, device=self.hardware.device)

        def compute_totals(indices: Ints) -> list[Tensor]:
            with self.hardware.autocast():
                scores, hits = predict(self.average, make_batch(dev.take(indices), totals.device))
            return [torch.stack([-scores.sum(), hits.sum(), torch.ones_like(hits).sum()])]

        batch_tokens = max(self.recipe.batch_tokens, MIN_GPU_DEV_BATCH_TOKENS * totals.is_cuda)
        groups = group_pairs(dev, batch_tokens, 1, np.random.default_rng(0))
        for indices in groups[self._team.rank :: self._team.size]:
            totals += sum(run_within_memory(compute_totals, indices))
        self._team.all_reduce(totals)
        loss, accuracy = (totals[:2] / totals[2].clamp(min=1)).tolist()
        row = {"step": self.step, "dev_loss": round(loss, 4), "dev_accuracy": round(accuracy, 5)}
        self.curve.append(row | {"training_loss": round(self._losses[0] / self._losses[1], 4)})
        publish_curve(self.curve)
        self._losses = [0.0, 0]
        if row["dev_accuracy"] == max(self._accuracies()):
            self.best.load_state_dict(self.average.state_dict())
        log.info(f"step {self.step:,}: dev loss {loss:.3f}, accuracy {accuracy:.1%}")

    def _accuracies(self) -> list[float]:
        return [row["dev_accuracy"] for row in self.curve]

    def has_stalled(self) -> bool:
        accuracies, patience = self._accuracies(), self.recipe.patience
        if not 0 < patience < len(accuracies):
            return False
        return max(accuracies[-patience:]) <= max(accuracies[:-patience])

    def _tensors(self) -> dict[str, Tensor]:
        networks = {"model": self.model, "average": self.average, "best": self.best}
        weights = {
            f"{n}.{k}": w for n, net in networks.items() for k, w in net.state_dict().items()
        }
        return weights | self.optimiser.state

    def save(self, checkpoint: Path) -> None:
        self._collect_losses()
        notes = {"step": self.step, "curve": self.curve, "losses": self._losses}
        save_checkpoint(checkpoint, self._tensors(), notes | {"hardware": self.describe()})

    def describe(self) -> dict[str, str]:
        return self.hardware.describe() | {"processes": str(self._team.size)}

    def resume(self, checkpoint: Path) -> None:
        notes = load_checkpoint(checkpoint, self._tensors())
        self.step, self.curve, self._losses = notes["step"], notes["curve"], notes["losses"]
        publish_curve(self.curve)
        log.info(f"going on from the checkpoint at step {self.step:,}")
        if notes["hardware"] != self.describe():
            log.warning(
                f"it was made with {notes['hardware']}, so the weights will differ a little"
            )
