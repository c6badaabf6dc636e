"""Reading, cleaning, language models and scoring."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.cleaning import auc, opusfilter_config, paracrawl
from benchmarks.measuring import MTSTEPS, find_peer, lines_of, measure
from benchmarks.moses import find_moses
from benchmarks.stages.experiments import costs_of, step_seconds
from benchmarks.stages.inputs import WORK, Corpus, corpus_named
from benchmarks.stages.tables import speed_table, table
from benchmarks.stages.timing import Arguments, Peer, Row, compiling, ours, seconds
from mtsteps.files import write_lines


def corpora(data: Path) -> list[Corpus]:
    """The one to warm up on, a small one and a larger one."""
    return [corpus_named(data, name) for name in ("warm-up", "catalogue", "Kyoto")]


def _opusfilter(peer: str, folder: Path, files: list[Path], languages: list[str]) -> float:
    write_lines(folder / "peer.yaml", [opusfilter_config(list(map(str, files)), languages)])
    return seconds(folder, [peer, "--overwrite", "peer.yaml"])


def _cleaning_quality(data: Path, peer: str | None) -> Iterator[list[str]]:
    for language in ("de", "fr", "cs"):
        rows, folder = paracrawl(data, language), WORK / "paracrawl"
        files, labels = [folder / "en", folder / language], [row[7] for row in rows]
        for side, file in enumerate(files, 2):
            write_lines(file, (" ".join(row[side].split()) for row in rows))
        command: Arguments = [*MTSTEPS, "clean", *files, "-s", "en", "-t", language]
        measure([*command, "--scores"], folder, "scored")
        measure([*command, "--removed", "removed"], folder)
        scores = [float(line.rpartition("\t")[2]) for line in lines_of(folder / "scored")]
        removed = {line.split("\t")[1] for line in lines_of(folder / "removed")}
        repaired = (line.partition("\t")[0] for line in lines_of(folder / "scored"))
        columns = [
            scores,
            [float(row[6]) for row in rows],
            [float(s not in removed) for s in repaired],
        ]
        if peer:
            _opusfilter(peer, folder, files, ["en", language])
            kept = set(lines_of(folder / "kept.en"))
            columns.append([float(line in kept) for line in lines_of(files[0])])
        yield [language, *(f"{auc(own, labels):.3f}" for own in columns), *[""] * (not peer)]


def cleaning(data: Path) -> Iterator[str]:
    def command(corpus: Corpus) -> Arguments:
        return ["clean", *corpus.files(), *corpus.languages, "--threads", "1", "-o", "kept.tsv"]

    def kept(corpus: Corpus, name: str) -> str:
        return f"{len(lines_of(corpus.folder / name)) / len(lines_of(corpus.files()[0])):.0%}"

    (warm_up, *timed), peer, rows = corpora(data), find_peer("opusfilter"), []
    for corpus in timed:
        folder, languages = corpus.folder, [corpus.source, corpus.target]
        times, peers = ours(folder, command(corpus), command(warm_up)), {}
        if peer:
            spent = _opusfilter(peer, folder, corpus.files(), languages)
            peers["OpusFilter"] = Peer(spent, kept(corpus, "kept.en"))
        workflow = step_seconds(corpus, "step in ['read', 'clean'] and label == 'train.train'")
        rows.append(Row(str(corpus), workflow, *times, kept(corpus, "kept.tsv"), peers))
    yield speed_table(rows, compiling(warm_up.folder, command(warm_up)), "share kept")
    header = ["", "our score", "Bicleaner's, from the files", "kept by us", "kept by OpusFilter"]
    yield table(header, _cleaning_quality(data, peer))


def tokenised(corpus: Corpus) -> list[Path]:
    costs_of(corpus)
    return [corpus.folder / f"results/alignments/words.{code}" for code in corpus[1:]]


def _perplexity(moses: Path, folder: Path, model: str) -> str:
    measure(
        ["sh", "-c", '"$0" -v summary "$1" < held', moses / "bin/query", model], folder, "summary"
    )
    return f"{float(lines_of(folder / 'summary')[0].split()[-1]):.2f}"


def language_model(data: Path) -> Iterator[str]:
    def command(corpus: Corpus) -> Arguments:
        lines = lines_of(tokenised(corpus)[1])
        write_lines(corpus.folder / "text", lines[100:])
        write_lines(corpus.folder / "held", lines[:100])
        return ["lm", corpus.folder / "text", "-o", "ours.arpa"]

    (warm_up, *timed), moses, rows = corpora(data), find_moses(), []
    for corpus in timed:
        folder, workflow = (
            corpus.folder,
            step_seconds(corpus, "step == 'train_lm' and systems == 'words'"),
        )
        rows.append(Row(str(corpus), workflow, *ours(folder, command(corpus), command(warm_up))))
        if moses:
            options = [
                "-o",
                "5",
                "-S",
                "200M",
                "--discount_fallback",
                "--text",
                "text",
                "--arpa",
                "theirs.arpa",
            ]
            theirs = Peer(
                seconds(folder, [moses / "bin/lmplz", *options]),
                _perplexity(moses, folder, "theirs.arpa"),
            )
            rows[-1] = rows[-1]._replace(
                quality=_perplexity(moses, folder, "ours.arpa"), peers={"lmplz": theirs}
            )
    yield speed_table(rows, compiling(warm_up.folder, command(warm_up)), "perplexity")


def scoring(data: Path) -> Iterator[str]:
    def files(corpus: Corpus) -> list[Path]:
        costs_of(corpus)
        return [
            corpus.folder / f"results/translations/{name}/test.txt" for name in ("phrase", "words")
        ]

    def command(corpus: Corpus) -> Arguments:
        return [
            "score",
            *files(corpus),
            "-r",
            corpus.files("test")[1],
            "-t",
            corpus.target,
            "--threads",
            "1",
            "-o",
            "ours.tsv",
        ]

    (warm_up, *timed), rows = corpora(data), []
    for corpus in timed:
        folder, reference = corpus.folder, corpus.files("test")[1]
        times = ours(folder, command(corpus), command(warm_up))
        peer: Arguments = [
            sys.executable,
            "-m",
            "sacrebleu",
            reference,
            "-i",
            *files(corpus),
            "-w",
            "2",
        ]
        spent = seconds(
            folder,
            [*peer, "-m", "bleu", "chrf", "ter", "--paired-bs", "-f", "text"],
            output="theirs",
        )
        theirs = Peer(
            spent, re.findall(r"([\d.]+) \([\d.]+ ±", (folder / "theirs").read_text("utf-8"))[0]
        )
        bleu = pd.read_csv(folder / "ours.tsv", sep="\t").bleu[0]
        workflow = step_seconds(
            corpus, "step == 'score' and label in ['phrase on test', 'words on test']"
        )
        name = f"{corpus.name}, {len(lines_of(reference)):,} lines"
        rows.append(Row(name, workflow, *times, f"{bleu:.2f}", {"sacreBLEU": theirs}))
    yield speed_table(rows, compiling(warm_up.folder, command(warm_up)), "BLEU")
