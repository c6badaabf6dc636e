"""Scoring and the report: python -m benchmarks.evaluation DATA_DIR [PART]...

The parts are scoring and report. Timing the page needs chromium on PATH.
"""

import json
import random
import re
import sys
import time
from pathlib import Path

import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks.measuring import MTSTEPS, find_peer, lines_of, measure, run_parts
from mtsteps.files import write_lines

SYSTEMS = 12
P_VALUES = ["p_value", "chrf_p_value", "ter_p_value"]


def scoring(data: Path, folder: Path) -> None:
    """Every system of a WMT22 pair, by three metrics, with a paired bootstrap of each."""
    for pair, options in {
        "de-en": [],
        "en-zh": ["--ter-normalized", "--ter-asian-support"],
    }.items():
        files = data / "formats/wmt22-outputs"
        outputs, (reference,) = sorted(files.glob(f"*{pair}.hyp.*")), files.glob(f"*{pair}.ref.A.*")
        command: list[str | Path]
        command = [*MTSTEPS, "score", *outputs, "-r", reference, "-t", pair[3:], "--threads", "1"]
        ours = measure(command, folder, "ours.tsv")
        command = [
            sys.executable,
            "-m",
            "sacrebleu",
            reference,
            "-i",
            *outputs,
            "-l",
            pair,
            *options,
        ]
        command += ["-m", "bleu", "chrf", "ter", "--paired-bs", "--format", "text"]
        theirs = measure(command, folder, "theirs.txt")
        own = pd.read_csv(folder / "ours.tsv", sep="\t")[P_VALUES][1:].to_numpy().ravel()
        peer = re.findall(r"\(p = ([\d.]+)\)", (folder / "theirs.txt").read_text())
        gap = max(abs(a - float(b)) for a, b in zip(own, peer, strict=True))
        print(f"{pair}, {len(outputs)} systems: mtsteps {ours}; sacreBLEU {theirs}")
        print(
            f"{theirs.cpu_s / ours.cpu_s:.1f} times as fast; p-values differ by {gap:.4f} at most"
        )


def _write_experiment(corpus: Path, folder: Path) -> None:
    """Systems whose outputs are the references with more or fewer words replaced at random."""
    rng, systems = random.Random(1), {}
    references = {test: lines_of(corpus / f"{test}.fr") for test in ("dev", "test")}
    words = " ".join(references["dev"]).split()
    for number in range(SYSTEMS):
        files = {f"set-{test}": f"{number}.{test}" for test in references}
        for file, lines in zip(files.values(), references.values(), strict=True):
            rows = (line.split() for line in lines)
            spoilt = (
                [rng.choice(words) if rng.random() < 0.3 + number / 50 else w for w in r]
                for r in rows
            )
            write_lines(folder / file, map(" ".join, spoilt))
        systems[f"system-{number}"] = {"type": "external", "translations": files}
    for language in ("en", "fr"):
        write_lines(folder / f"train.{language}", lines_of(corpus / f"train.{language}.xz")[:5000])
    tests = {
        f"set-{test}": {"source": f"{corpus}/{test}.en", "target": f"{corpus}/{test}.fr"}
        for test in references
    }
    config = {"source": "en", "target": "fr", "train": {"source": "train.en", "target": "train.fr"}}
    (folder / "config.json").write_text(json.dumps(config | {"test": tests, "systems": systems}))


def report(data: Path, folder: Path) -> None:
    """Twelve systems on two sets of 2,000 Europarl sentences."""
    _write_experiment(data / "corpora/europarl-en-fr", folder)
    command, page = [*MTSTEPS, "run", "--configfile", "config.json"], folder / "results/report.html"
    print(f"the whole run, from the raw files: {measure(command, folder)}")
    page.unlink()
    print(f"the report alone: {measure(command, folder)}; {page.stat().st_size / 1e6:.1f} MB")
    if chromium := find_peer("chromium"):
        with sync_playwright() as playwright:
            tab = playwright.chromium.launch(executable_path=chromium).new_page()
            start = time.monotonic()
            tab.goto(page.as_uri())
            tab.wait_for_selector("article")
            print(f"it opens, with its sentences, in {time.monotonic() - start:.2f} s")


if __name__ == "__main__":
    run_parts(scoring, report)
