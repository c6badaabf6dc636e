"""Training throughput in target tokens per second, beside a plain `torch.nn.Transformer` loop."""

import itertools
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np
from torch.nn.attention import SDPBackend, sdpa_kernel

from benchmarks.gpu.context import Context, Row, measure_seconds
from benchmarks.gpu.corpora import EUROPARL, MULTI30K, Corpus, CorpusFiles
from benchmarks.gpu.plain_transformer import PlainTrainer, pad_batch
from mtsteps.nmt.batches import count_tokens, group_pairs
from mtsteps.nmt.training import Trainer


class Case(NamedTuple):
    files: CorpusFiles
    size: str
    batch_tokens: int
    step_count: int


CASES = [Case(MULTI30K, "small", 1500, 100), Case(EUROPARL, "base", 16_000, 40)]
DROPOUT = 0.1


def _time_steps[T](train_step: Callable[[T], None], batches: Sequence[T]) -> float:
    """Return the seconds of a second pass over `batches`, so that every shape is warmed up."""

    def run_steps() -> None:
        for batch in batches:
            train_step(batch)

    run_steps()
    return measure_seconds(run_steps)[0]


def _measure_baseline(context: Context, corpus: Corpus, case: Case, trainer: Trainer) -> float:
    """Return its throughput with the faster attention backend, on batches already on the device."""
    groups = group_pairs(corpus.train, trainer.recipe.batch_tokens, 1, np.random.default_rng(0))
    pairs = [corpus.train.take(indices) for indices in groups[: case.step_count]]
    batches = [pad_batch(batch, context.hardware.device) for batch in pairs]
    with warnings.catch_warnings(action="ignore"):  # about nested tensors, an inference feature
        baseline = PlainTrainer(trainer.model.shape, DROPOUT, context.hardware)
    without_cudnn = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    durations = []
    for backends in (nullcontext(), sdpa_kernel(without_cudnn)):
        with backends:
            durations.append(_time_steps(baseline.train_step, batches))
    return sum(count_tokens(batch).target for batch in pairs) / min(durations)


def _measure_trainer(corpus: Corpus, case: Case, trainer: Trainer) -> tuple[float, float]:
    """Return its throughput, including the packing of batches, and its first step's seconds."""
    pairs = list(itertools.islice(trainer.prepare_batches(corpus.train), case.step_count))
    first_step_seconds, _ = measure_seconds(lambda: trainer.learn(pairs[0]))
    seconds = _time_steps(trainer.learn, pairs)
    return sum(count_tokens(batch).target for batch in pairs) / seconds, first_step_seconds


def measure_training(context: Context) -> Iterator[Row]:
    for case in CASES:
        corpus = context.load_corpus(case.files)
        baseline = 0.0
        for uses_compile in (False, True):
            trainer = context.build_trainer(
                corpus,
                case.size,
                batch_tokens=case.batch_tokens,
                dropout=DROPOUT,
                compile=uses_compile,
            )
            baseline = baseline or _measure_baseline(context, corpus, case, trainer)
            throughput, first_step_seconds = _measure_trainer(corpus, case, trainer)
            yield {
                "size": case.size,
                "batch_tokens": f"{trainer.recipe.batch_tokens:,}",
                "compile": str(trainer.recipe.compile).lower(),
                "first step, s": f"{first_step_seconds:.1f}",
                "mtsteps, tokens/s": f"{throughput:,.0f}",
                "nn.Transformer, tokens/s": f"{baseline:,.0f}",
                "ratio": f"{throughput / baseline:.1f}",
            }
