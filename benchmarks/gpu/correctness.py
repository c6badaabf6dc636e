"""Compare training, resumption, search and scoring on the GPU with the CPU's, on Multi30k."""

import gc
import itertools
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils import parameters_to_vector

from benchmarks.gpu.context import Context, Row, format_result, translate_sources
from benchmarks.gpu.corpora import MULTI30K, Corpus
from mtsteps.arrays import ragged
from mtsteps.corpus.bitext import Bitext
from mtsteps.errors import UserError
from mtsteps.hardware import Hardware
from mtsteps.nmt.inference import BatchRunner
from mtsteps.nmt.network import Network
from mtsteps.nmt.scoring import attention_maps
from mtsteps.nmt.settings import SearchSettings

MODELS: dict[str, dict[str, Any]] = {"small": {}, "rnn": {"steps": 600}}  # and their settings
COMPARED_STEPS = 30
COMPARED_SENTENCES = 300
SINGLE_SENTENCES = 60
MEMORY_LIMIT_BYTES = 2**29


def _check_limit(name: str, value: float, limit: float) -> Row:
    result = format_result(value <= limit)
    return {"check": name, "measured": f"{value:.2g}", "limit": f"{limit:g}", "result": result}


def _compute_differing_fraction(actual: Sequence[Any], expected: Sequence[Any]) -> float:
    return float(np.mean([left != right for left, right in zip(actual, expected, strict=True)]))


def _compute_relative_error(actual: Tensor, expected: Tensor) -> float:
    return float((actual.cpu() - expected.cpu()).norm() / expected.norm().cpu())


def _get_variants(hardware: Hardware) -> tuple[Hardware, Hardware, Hardware]:
    """Return the CPU in fp32, the GPU in fp32, and the GPU in its default precision."""
    fp32 = hardware._replace(dtype=torch.float32)
    return fp32._replace(device=torch.device("cpu")), fp32, hardware


def _select_first(pairs: Bitext, count: int) -> Bitext:
    return pairs.take(np.arange(min(count, pairs.size)))


def _compute_gradients(
    context: Context, corpus: Corpus, model: str, hardware: Hardware, **settings: Any
) -> tuple[Tensor, int]:
    """Return the trained network's gradients on a batch, and the micro-batches' capacity."""
    trainer = context.build_trainer(corpus, model, hardware, dropout=0, **settings)
    trainer.start_from(context.load_network(corpus, model))
    trainer.compute_gradients(next(trainer.prepare_batches(corpus.train)))
    return trainer.optimiser.flat_gradients.cpu(), trainer.gradient_computer.capacity.target


def _check_training(context: Context, corpus: Corpus, model: str) -> Iterator[Row]:
    def compute_losses(hardware: Hardware) -> Tensor:
        trainer = context.build_trainer(corpus, model, hardware, dropout=0, steps=COMPARED_STEPS)
        for pairs in trainer.prepare_batches(corpus.train):
            trainer.learn(pairs)
        trainer.validate(_select_first(corpus.dev, COMPARED_SENTENCES))
        return torch.tensor([trainer.curve[0]["training_loss"], trainer.curve[0]["dev_loss"]])

    cpu, fp32, default = _get_variants(context.hardware)
    expected_losses = compute_losses(cpu)
    expected_gradients, _ = _compute_gradients(context, corpus, model, cpu)
    for precision, hardware, limit in (("fp32", fp32, 0.005), ("bf16", default, 0.05)):
        gradients, _ = _compute_gradients(context, corpus, model, hardware)
        error = _compute_relative_error(gradients, expected_gradients)
        yield _check_limit(f"{model}, {precision}: relative error of gradients", error, limit)
        error = _compute_relative_error(compute_losses(hardware), expected_losses)
        name = f"{model}, {precision}: relative error of losses after {COMPARED_STEPS} steps"
        yield _check_limit(name, error, limit)


def _check_compilation(context: Context, corpus: Corpus) -> Iterator[Row]:
    cpu, _, default = _get_variants(context.hardware)
    expected, _ = _compute_gradients(context, corpus, "small", cpu)
    actual, _ = _compute_gradients(context, corpus, "small", default, compile=True)
    error = _compute_relative_error(actual, expected)
    yield _check_limit("small, compiled, bf16: relative error of gradients", error, 0.05)
    yield _check_resumption(context, corpus, "small", uses_compile=True)


def _check_resumption(
    context: Context, corpus: Corpus, model: str, uses_compile: bool = False
) -> Row:
    settings = {"steps": COMPARED_STEPS, "dropout": 0.1, "compile": uses_compile}
    uninterrupted, interrupted, resumed = (
        context.build_trainer(corpus, model, None, **settings) for _ in range(3)
    )
    with tempfile.TemporaryDirectory() as directory:
        uninterrupted.train(corpus.train, corpus.dev, Path(directory, "uninterrupted"))
        checkpoint = Path(directory, "interrupted")
        for pairs in itertools.islice(interrupted.prepare_batches(corpus.train), 3):
            interrupted.learn(pairs)
        interrupted.must_stop = True
        with suppress(UserError):
            interrupted.train(corpus.train, corpus.dev, checkpoint)
        resumed.resume(checkpoint)
        resumed.train(corpus.train, corpus.dev, checkpoint)
    weights = (
        parameters_to_vector(trainer.average.parameters()) for trainer in (resumed, uninterrupted)
    )
    error = _compute_relative_error(*weights)
    name = f"{model}, compiled" if uses_compile else model
    return _check_limit(f"{name}: relative error of weights after resuming", error, 0)


def _check_search(
    context: Context, corpus: Corpus, name: str, networks: Sequence[Network]
) -> Iterator[Row]:
    sources = _select_first(corpus.dev, COMPARED_SENTENCES).source
    expected, fp32, bf16 = (
        translate_sources(networks, hardware, sources)
        for hardware in _get_variants(context.hardware)
    )
    for precision, actual, limit in (("fp32", fp32, 0.01), ("bf16", bf16, 0.15)):
        fraction = _compute_differing_fraction(actual, expected)
        yield _check_limit(
            f"{name}, {precision}: fraction of differing translations", fraction, limit
        )
    expected_bleu = corpus.compute_dev_bleu(expected)
    difference = abs(corpus.compute_dev_bleu(bf16) - expected_bleu)
    yield _check_limit(f"{name}, bf16: difference from {expected_bleu:.1f} BLEU", difference, 0.5)
    singles = [
        translate_sources(networks, context.hardware, sources.take(np.array([index])))[0]
        for index in range(min(SINGLE_SENTENCES, sources.size))
    ]
    fraction = _compute_differing_fraction(singles, bf16[: len(singles)])
    yield _check_limit(f"{name}, bf16: fraction that differ at batch size 1", fraction, 0.15)


def _check_reranking(
    context: Context, corpus: Corpus, proposer: Network, rescorer: Network
) -> Iterator[Row]:
    """Run what `rerank` runs on a device: one network's n-best lists, and another's scores."""
    sources = _select_first(corpus.dev, SINGLE_SENTENCES).source

    def rerank_sources(hardware: Hardware) -> list[list[int]]:
        runner = BatchRunner([proposer.to(hardware.device)], hardware, 1)
        lists = runner.search_sources(
            sources, SearchSettings(beam=10, beam_margin=None), exact=True
        )
        candidates = [hypothesis for hypotheses in lists for hypothesis in hypotheses]
        indices = np.repeat(np.arange(sources.size), list(map(len, lists)))
        pairs = Bitext(
            sources.take(indices), ragged(hypothesis.tokens for hypothesis in candidates)
        )
        scores = iter(BatchRunner([rescorer.to(hardware.device)], hardware, 1).score_pairs(pairs))
        return [
            max(hypotheses, key=lambda candidate: candidate.log_probability + next(scores)).tokens
            for hypotheses in lists
        ]

    cpu, _, default = _get_variants(context.hardware)
    fraction = _compute_differing_fraction(rerank_sources(default), rerank_sources(cpu))
    yield _check_limit("rerank: fraction of differing translations", fraction, 0.02)


def _check_sampling_and_attention(
    context: Context, corpus: Corpus, network: Network
) -> Iterator[Row]:
    pairs = _select_first(corpus.dev, SINGLE_SENTENCES)
    samples = []
    weights = []
    for hardware in _get_variants(context.hardware)[:2]:
        samples.append(translate_sources([network], hardware, pairs.source, temperature=0.7))
        weights.append(torch.from_numpy(np.concatenate(attention_maps(network, pairs), axis=None)))
    fraction = _compute_differing_fraction(*samples)
    yield _check_limit("small, fp32: fraction of differing samples", fraction, 0.02)
    error = _compute_relative_error(*weights)
    yield _check_limit("small, fp32: relative error of attention weights", error, 0.001)


@contextmanager
def _limit_memory(byte_count: int) -> Iterator[None]:
    """Make this process's allocator fail beyond `byte_count` more than it now holds."""
    gc.collect()
    torch.cuda.empty_cache()
    limit = torch.cuda.memory_reserved() + byte_count
    torch.cuda.set_per_process_memory_fraction(limit / torch.cuda.mem_get_info()[1])
    try:
        yield
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)


def _check_memory_recovery(context: Context, corpus: Corpus) -> Iterator[Row]:
    _, fp32, _ = _get_variants(context.hardware)
    for model in MODELS:
        expected, capacity = _compute_gradients(context, corpus, model, fp32, batch_tokens=32_000)
        with _limit_memory(MEMORY_LIMIT_BYTES):
            actual, reduced = _compute_gradients(context, corpus, model, fp32, batch_tokens=32_000)
        # If the batch was not split, nothing was checked.
        error = _compute_relative_error(actual, expected) if reduced < capacity else np.inf
        yield _check_limit(f"{model}, out of memory: relative error of gradients", error, 0.005)
    networks = [context.load_network(corpus, "small")]
    sources = _select_first(corpus.train, 10_000).source
    expected_tokens = translate_sources(networks, fp32, sources)
    error_count = torch.cuda.memory_stats()["num_ooms"]
    with _limit_memory(MEMORY_LIMIT_BYTES):
        fraction = _compute_differing_fraction(
            translate_sources(networks, fp32, sources), expected_tokens
        )
    fraction = fraction if torch.cuda.memory_stats()["num_ooms"] > error_count else np.inf
    yield _check_limit("small, out of memory: fraction of differing translations", fraction, 0.001)


def check_correctness(context: Context) -> Iterator[Row]:
    """Train each model on the GPU. The CPU's results use those weights, loaded from their files."""
    corpus = context.load_corpus(MULTI30K)
    networks = []
    for model, settings in MODELS.items():
        networks.append(context.load_network(corpus, model, **settings))
        yield from _check_training(context, corpus, model)
        yield _check_resumption(context, corpus, model)
        yield from _check_search(context, corpus, model, networks[-1:])
    yield from _check_compilation(context, corpus)
    yield from _check_search(context, corpus, "ensemble", networks)
    yield from _check_reranking(context, corpus, *networks)
    yield from _check_sampling_and_attention(context, corpus, networks[0])
    if context.hardware.device.type == "cuda":
        yield from _check_memory_recovery(context, corpus)
