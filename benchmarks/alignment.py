"""The aligners' quality and speed: python -m benchmarks.alignment DATA_DIR [PART]...

The parts are embeddings, words, sentence-speed and word-speed. The peers are hunalign,
fast_align and eflomal-align: on PATH, or named by $HUNALIGN, $FAST_ALIGN and $EFLOMAL_ALIGN.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import MTSTEPS, find_peer, lines_of, measure
from mtsteps.files import write_lines

DOCUMENTS = {"textberg-de-fr-test": ("de", "fr"), "mac-zh-en-dev": ("zh", "en")}


def _verdict(*arguments: str | Path) -> str:
    done = subprocess.run([*MTSTEPS, *arguments], capture_output=True, text=True, check=True)
    return done.stderr.splitlines()[-1]


def embeddings(data: Path) -> None:
    for name, (source, target) in DOCUMENTS.items():
        files = [data / "sentalign" / name / f"*.{end}" for end in ("src", "trg", "gold")]
        options = ["-s", source, "-t", target, "--split", "none", "--method", "embeddings"]
        print(name, _verdict("align-sentences", *files[:2], *options, "--gold", files[2]))


def words(data: Path) -> None:
    for folder in sorted((data / "wordalign").iterdir()):
        files = [next(folder.glob(f"{side}.txt*")) for side in ("src", "trg")]
        for model in ("ibm1", "ibm2", "hmm"):
            print(
                folder.name,
                model,
                _verdict("align-words", *files, "--model", model, "--gold", folder / "gold.txt"),
            )


def sentence_speed(data: Path) -> None:
    """Europarl's lines as one document."""
    sides = [lines_of(data / f"corpora/europarl-en-fr/train.{code}.xz") for code in ("en", "fr")]
    with tempfile.TemporaryDirectory() as folder:
        for size in (200_000, 20_000):
            for code, lines in zip(("en", "fr"), sides, strict=True):
                write_lines(Path(folder, code), lines[:size])
            options = ["-s", "en", "-t", "fr", "--split", "none", "--threads", "1"]
            ours = measure([*MTSTEPS, "align-sentences", "en", "fr", *options], folder)
            print(f"mtsteps, {size:,} sentences: {ours}")
        if peer := find_peer("hunalign"):
            Path(folder, "dictionary").touch()
            theirs = measure([peer, "-utf", "dictionary", "en", "fr"], folder)
            print(f"hunalign: {theirs}; {theirs.cpu_s / ours.cpu_s:.1f} times our CPU time")


def word_speed(data: Path) -> None:
    """Hansards, both directions."""
    sides = [lines_of(data / f"wordalign/hansards-en-fr/{side}.txt.xz") for side in ("src", "trg")]
    with tempfile.TemporaryDirectory() as folder:
        write_lines(Path(folder, "pairs"), map(" ||| ".join, zip(*sides, strict=True)))
        ours, two = (
            measure([*MTSTEPS, "align-words", "pairs", "--threads", n], folder, n) for n in "12"
        )
        same = Path(folder, "1").read_bytes() == Path(folder, "2").read_bytes()
        print(f"mtsteps: {ours}\non two threads: {two}; the same links: {same}")
        runs = {
            "fast_align": [["-d", "-o", "-v"], ["-d", "-o", "-v", "-r"]],
            "eflomal-align": [["-f", "forward", "-r", "reverse"]],
        }
        for name, all_options in runs.items():
            if peer := find_peer(name):
                seconds = sum(
                    measure([peer, "-i", "pairs", *options], folder).cpu_s
                    for options in all_options
                )
                print(f"{name}: {seconds:.1f} CPU s; {seconds / ours.cpu_s:.1f} times ours")


if __name__ == "__main__":
    parts = {
        "embeddings": embeddings,
        "words": words,
        "sentence-speed": sentence_speed,
        "word-speed": word_speed,
    }
    for part in sys.argv[2:] or parts:
        parts[part](Path(sys.argv[1]))
