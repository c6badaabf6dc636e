"""Beam-5 throughput from subwords to subwords, beside the released search and CTranslate2."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from benchmarks.gpu.context import Context, Row, measure_seconds, translate_sources
from benchmarks.gpu.corpora import EUROPARL, MULTI30K, Corpus
from mtsteps.arrays import Ragged, concatenate, save_arrays
from mtsteps.files import read_json
from mtsteps.nmt.ctranslate import write_ctranslate2
from mtsteps.nmt.network import Network
from mtsteps.nmt.transformer import Transformer

CASES = [(MULTI30K, "small"), (EUROPARL, "base")]
LINE_COUNT = 5000
CTRANSLATE2_BATCH_SIZES = [512, 2500]


class Measurement(NamedTuple):
    name: str
    seconds: float
    translations: list[list[int]]


def _measure_twice(name: str, translate: Callable[[], list[list[int]]]) -> Measurement:
    """Time the second of two runs."""
    translate()
    return Measurement(name, *measure_seconds(translate))


def _measure_released(released: Path, network_directory: Path, sources: Ragged) -> Measurement:
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        shutil.copytree(released / "mtsteps", directory / "mtsteps")
        # These two files keep it from importing libraries that its search does not use.
        (directory / "mtsteps/__init__.py").write_text("")
        (directory / "platformdirs.py").write_text("user_cache_dir = None")
        save_arrays(directory / "sources", sources)
        script = Path(__file__).with_name("released_search.py")
        command = [sys.executable, "-P", str(script), str(network_directory), directory_name]
        subprocess.run(command, env=os.environ | {"PYTHONPATH": directory_name}, check=True)
        return Measurement("mtsteps at d57b8c9", *read_json(directory / "result.json"))


def _measure_ctranslate2(network: Network, corpus: Corpus, sources: Ragged) -> Measurement:
    """Return the fastest of its batch sizes, in fp16 on a GPU."""
    import ctranslate2

    assert isinstance(network, Transformer)
    pieces = corpus.subwords.pieces
    ids = {piece: index for index, piece in enumerate(pieces)}
    lines = [[pieces[token] for token in sources.row(index)] for index in range(sources.size)]
    device = network.embedding.weight.device.type
    compute_type = "float16" if device == "cuda" else "int8"
    with tempfile.TemporaryDirectory() as directory:
        write_ctranslate2(network, pieces, Path(directory))
        translator = ctranslate2.Translator(directory, device, compute_type=compute_type)
    torch.cuda.empty_cache()
    measurements = []
    for size in CTRANSLATE2_BATCH_SIZES:
        translate = partial(translator.translate_batch, lines, beam_size=5, max_batch_size=size)
        translate()
        seconds, results = measure_seconds(translate)
        translations = [[ids[piece] for piece in result.hypotheses[0]] for result in results]
        name = f"CTranslate2 {ctranslate2.__version__}, {compute_type}, batches of {size:,}"
        measurements.append(Measurement(name, seconds, translations))
    return min(measurements, key=lambda measurement: measurement.seconds)


def _measure_systems(context: Context, corpus: Corpus, size: str) -> Iterator[Measurement]:
    first_sources = corpus.train.source.take(np.arange(min(LINE_COUNT, corpus.train.size)))
    sources = concatenate([corpus.dev.source, first_sources]).take(np.arange(first_sources.size))
    network = context.load_network(corpus, size)
    translate = partial(translate_sources, [network], context.hardware, sources)
    yield _measure_twice("mtsteps", translate)
    yield _measure_twice("mtsteps, no beam_margin", partial(translate, beam_margin=None))
    if context.released_directory:
        network_directory = context.get_network_directory(corpus, size)
        yield _measure_released(context.released_directory, network_directory, sources)
    try:
        yield _measure_ctranslate2(network, corpus, sources)
    except (ImportError, RuntimeError) as error:
        print(f"CTranslate2 does not run here: {error}", file=sys.stderr)


def measure_search(context: Context) -> Iterator[Row]:
    for files, size in CASES:
        corpus = context.load_corpus(files)
        mtsteps_seconds = 0.0
        for name, seconds, translations in _measure_systems(context, corpus, size):
            mtsteps_seconds = mtsteps_seconds or seconds
            yield {
                "size": size,
                "search": name,
                "tokens/s": f"{sum(map(len, translations)) / seconds:,.0f}",
                "time over mtsteps's": f"{seconds / mtsteps_seconds:.1f}",
                "dev BLEU": f"{corpus.compute_dev_bleu(translations):.2f}",
            }
