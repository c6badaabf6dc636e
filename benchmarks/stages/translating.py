"""Training systems, and translating with them."""

import importlib.util
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from unittest.mock import patch

import sacrebleu

from benchmarks import eole
from benchmarks.measuring import MTSTEPS, find_peer, lines_of, measure
from benchmarks.moses import binarise, find_moses, train_and_translate
from benchmarks.neural import CTRANSLATE2
from benchmarks.stages.experiments import EPOCHS, chrf_of, costs_of, step_seconds
from benchmarks.stages.inputs import SETS, Corpus, config_of, corpus_named, run_workflow
from benchmarks.stages.preparing import corpora
from benchmarks.stages.tables import speed_table
from benchmarks.stages.timing import Arguments, Peer, Row, compiling, ours, seconds
from mtsteps.files import write_lines
from mtsteps.text.subwords import Subwords

POP_LIMIT, MORE_LINES = 100, 5000


def _chrf(lines: Sequence[str], corpus: Corpus) -> str:
    """Of the lines that translate the test set, which come first."""
    references = lines_of(corpus.files("test")[1])
    return f"{sacrebleu.corpus_chrf(lines[: len(references)], [references]).score:.1f}"


def _emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    return folder


def first_run(data: Path, **systems: object) -> float:
    """The seconds that compiling adds to a whole run of these systems."""
    corpus = corpus_named(data, "warm-up")
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, NUMBA_CACHE_DIR=empty):
        config = config_of(corpus, **systems)
        config["train"]["align"] = True
        first, second = (run_workflow(Path(empty, name), config).cpu_s.sum() for name in "12")
    return float(first - second)


def statistical_training(data: Path) -> Iterator[str]:
    rows = []
    for corpus in (corpus_named(data, name) for name in ("catalogue", "Guarani")):
        config, theirs = config_of(corpus, phrase="phrase"), _emptied(corpus.folder / "moses")
        write_lines(
            _emptied(folder := corpus.folder / "whole") / "config.json", [json.dumps(config)]
        )
        target = "results/translations/phrase/test.txt"
        whole = seconds(
            folder, [*MTSTEPS, "run", target, "--cores", "1", "--configfile", "config.json"]
        )
        for file in (file for name in SETS for file in corpus.files(name)):
            write_lines(theirs / file.name, lines_of(file))
        cost = train_and_translate(theirs, corpus.source, corpus.target, POP_LIMIT)
        peers = (
            {"Moses": Peer(cost.cpu_s, _chrf(lines_of(theirs / "translation"), corpus))}
            if cost
            else {}
        )
        rows.append(
            Row(str(corpus), whole, quality=_chrf(lines_of(folder / target), corpus), peers=peers)
        )
    yield speed_table(rows, first_run(data, phrase="phrase"), "chrF")


def _eole(peer: str, corpus: Corpus) -> Peer:
    folder, subwords = (
        corpus.folder / "peer",
        Subwords.load(corpus.folder / "results/systems/nmt/subwords"),
    )
    pairs = [line.split("\t") for line in lines_of(corpus.folder / "results/corpora/train.tsv")]
    for side, name in enumerate(("source", "target")):
        eole.write_pieces(folder, f"{name}.pieces", [pair[side] for pair in pairs], subwords)
    eole.write_pieces(folder, "test.pieces", lines_of(corpus.files("test")[0]), subwords)
    tokens = sum(len(line.split()) + 1 for line in lines_of(folder / "target.pieces"))
    eole.train(peer, folder, subwords, 30)
    cost = eole.train(
        peer, folder, subwords, round(EPOCHS[corpus.name] * tokens / eole.tokens_per_step(folder))
    )
    return Peer(cost.cpu_s, _chrf(eole.translate(peer, folder, "test.pieces")[1], corpus))


def neural_training(data: Path) -> Iterator[str]:
    rows, peer = [], find_peer("eole")
    for corpus in corpora(data)[1:]:
        own, name = (
            step_seconds(corpus, "step == 'train_nmt'"),
            f"{corpus}, {EPOCHS[corpus.name]} epochs",
        )
        peers = {"eole": _eole(peer, corpus)} if peer else {}
        rows.append(Row(name, own, quality=chrf_of(corpus, "nmt"), peers=peers))
    yield speed_table(rows, first_run(data, nmt={"type": "transformer", "steps": 5}), "chrF")


def _moses2(corpus: Corpus, system: Path) -> dict[str, Peer]:
    if not (moses := find_moses()):
        return {}
    folder = _emptied(corpus.folder / "export")
    measure([*MTSTEPS, "export", system, "-o", folder, "--format", "moses"], corpus.folder)
    measure([*MTSTEPS, "tokenise", system, corpus.folder / "lines"], folder, "tokens")
    command: Arguments = [moses / "bin/moses2", "-f", binarise(moses, folder), "-i", "tokens"]
    spent = seconds(folder, [*command, "-cube-pruning-pop-limit", str(POP_LIMIT)], output="found")
    measure([*MTSTEPS, "tokenise", system, "found", "--undo"], folder, "output")
    return {"moses2": Peer(spent, _chrf(lines_of(folder / "output"), corpus))}


def _ctranslate2(corpus: Corpus, system: Path) -> dict[str, Peer]:
    if not importlib.util.find_spec("ctranslate2"):
        print("CTranslate2 is missing: install the extra of that name")
        return {}
    folder = corpus.folder
    measure(
        [*MTSTEPS, "export", system, "-o", _emptied(folder / "export"), "--format", "ctranslate2"],
        folder,
    )
    spent = seconds(folder, [sys.executable, "-c", CTRANSLATE2, "lines"], output="output")
    return {"CTranslate2 int8": Peer(spent, _chrf(lines_of(folder / "output"), corpus))}


def _translation_table(data: Path, name: str, *options: str) -> str:
    """The catalogue's test set; and Kyoto's, followed by more lines."""

    def command(corpus: Corpus) -> Arguments:
        costs_of(corpus)
        more = lines_of(corpus.files()[0])[: MORE_LINES * (corpus.name == "Kyoto")]
        write_lines(corpus.folder / "lines", [*lines_of(corpus.files("test")[0]), *more])
        system = corpus.folder / "results/systems" / name
        return [
            "translate",
            system,
            corpus.folder / "lines",
            *options,
            "--threads",
            "1",
            "-o",
            "output",
        ]

    (warm_up, *timed), rows = corpora(data), []
    for corpus in timed:
        times = ours(corpus.folder, command(corpus), command(warm_up))
        quality = _chrf(lines := lines_of(corpus.folder / "output"), corpus)
        peers = (_ctranslate2 if name == "nmt" else _moses2)(
            corpus, corpus.folder / "results/systems" / name
        )
        workflow = step_seconds(corpus, f"step == 'translate' and label == '{name} on test'")
        is_same_job = corpus.name != "Kyoto"
        rows.append(
            Row(
                f"{corpus.name}, {len(lines):,} lines",
                workflow if is_same_job else None,
                *times,
                quality,
                peers,
            )
        )
    return speed_table(rows, compiling(warm_up.folder, command(warm_up)), "chrF")


def statistical_translation(data: Path) -> Iterator[str]:
    yield _translation_table(data, "phrase", "--beam", str(POP_LIMIT))


def neural_translation(data: Path) -> Iterator[str]:
    yield _translation_table(data, "nmt")
