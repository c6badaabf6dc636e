"""What the parts of the benchmark share: their inputs, trainers with default settings, a timer."""

import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch

from benchmarks.gpu.corpora import Corpus, CorpusFiles, load_corpus
from mtsteps.arrays import Ragged
from mtsteps.hardware import Hardware
from mtsteps.nmt.batches import count_tokens
from mtsteps.nmt.inference import BatchRunner
from mtsteps.nmt.masks import supports_triton
from mtsteps.nmt.network import Network
from mtsteps.nmt.recipe import fit_recipe, fit_shape
from mtsteps.nmt.settings import (
    RecurrentSettings,
    SearchSettings,
    TrainingSettings,
    TransformerSettings,
)
from mtsteps.nmt.storing import load_network, save_network
from mtsteps.nmt.training import Trainer

Row = dict[str, str]  # by column name; a `result` of FAILED fails the command

SMOKE_TEST_LINES = 60
SMOKE_TEST_SHAPE: dict[str, Any] = {"width": 64, "encoder_layers": 1, "decoder_layers": 1}
SMOKE_TEST_TRAINING = {"steps": 8, "batch_tokens": 200, "compile": False}


class Context(NamedTuple):
    data_directory: Path
    cache_directory: Path
    released_directory: Path | None
    hardware: Hardware
    is_smoke_test: bool

    def load_corpus(self, files: CorpusFiles) -> Corpus:
        max_lines = SMOKE_TEST_LINES if self.is_smoke_test else None
        return load_corpus(files, self.data_directory, self.cache_directory, max_lines)

    def build_trainer(
        self, corpus: Corpus, model: str, hardware: Hardware | None = None, **settings: Any
    ) -> Trainer:
        """Build a trainer for `model`, which is `rnn` or a Transformer's size."""
        hardware = hardware or self.hardware
        overrides = SMOKE_TEST_SHAPE if self.is_smoke_test else {}
        architecture = (
            RecurrentSettings(**overrides)
            if model == "rnn"
            else TransformerSettings.checked({"size": model, **overrides})
        )
        token_count = count_tokens(corpus.train).target
        shape = fit_shape(architecture, len(corpus.subwords), token_count)
        training = TrainingSettings(
            **settings | (SMOKE_TEST_TRAINING if self.is_smoke_test else {})
        )
        recipe = fit_recipe(training, shape, token_count, 1, supports_triton(hardware.device))
        if recipe.compile:
            torch.compiler.reset()  # earlier shapes would count towards the recompilation limit
        return Trainer(shape, recipe, hardware, corpus.subwords.halves())

    def get_network_directory(self, corpus: Corpus, model: str) -> Path:
        return self.cache_directory / corpus.name / model

    def train_network(self, corpus: Corpus, model: str, **settings: Any) -> Trainer:
        """Train `model`, and store its best weights in its network directory."""
        trainer = self.build_trainer(corpus, model, **settings)
        with tempfile.TemporaryDirectory() as directory:
            trainer.train(corpus.train, corpus.dev, Path(directory, "checkpoint"))
        save_network(trainer.best, self.get_network_directory(corpus, model))
        return trainer

    def load_network(self, corpus: Corpus, model: str, **settings: Any) -> Network:
        """Load the stored `model` on the CPU, training it first if there is none."""
        directory = self.get_network_directory(corpus, model)
        if not directory.exists():
            self.train_network(corpus, model, **settings)
        return load_network(directory)


def translate_sources(
    networks: Sequence[Network], hardware: Hardware, sources: Ragged, **settings: Any
) -> list[list[int]]:
    runner = BatchRunner([network.to(hardware.device) for network in networks], hardware, 1)
    return [best.tokens for best, *_ in runner.search_sources(sources, SearchSettings(**settings))]


def measure_seconds[T](function: Callable[[], T]) -> tuple[float, T]:
    """Return the wall time of `function`, including the GPU work that it queues, and its result."""
    synchronise = torch.cuda.synchronize if torch.cuda.is_available() else torch.cpu.synchronize
    synchronise()
    start = time.perf_counter()
    result = function()
    synchronise()
    return time.perf_counter() - start, result


def format_result(has_passed: bool) -> str:
    return "passed" if has_passed else "FAILED"
