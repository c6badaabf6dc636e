"""Cuts public data into what some of config/benchmarks/ read: `python -m benchmarks.derive DATA`.

It writes to work/derived/. Every choice is by a hash of the text, so each run gives the same files.
"""

import gzip
import hashlib
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import yaml

from mtsteps.files import read_lines, write_lines
from mtsteps.text.characters import WORD

FOLDER = Path("work/derived")
FEW_PAIRS, HELD_MESSAGES = 5000, 400
LEAST_DICE, SHORTEST_TERM, COMMONEST_TERM = 0.25, 4, 50


def shuffled(rows: Iterable[Sequence[str]]) -> list[Sequence[str]]:
    return sorted(rows, key=lambda row: hashlib.sha256(row[0].encode()).digest())


def _write(name: str, rows: Iterable[Sequence[str]]) -> None:
    write_lines(FOLDER / name, map("\t".join, rows))


def _multi30k(folder: Path) -> list[Sequence[str]]:
    sides = (gzip.decompress((folder / f"train.{code}.gz").read_bytes()) for code in ("de", "en"))
    lines = (side.decode().replace("\t", " ").splitlines() for side in sides)
    return shuffled(zip(*lines, strict=True))


def few_pairs(folder: Path) -> None:
    pairs = _multi30k(folder)
    _write("few.tsv", pairs[:FEW_PAIRS])
    _write("rest.en", ([english] for _, english in pairs[FEW_PAIRS:]))


def glossary(folder: Path) -> None:
    """Rare German nouns, each with an English word that every dev and test line of it has."""
    held = [
        (set(WORD.findall(german)[1:]), set(WORD.findall(english)))
        for name in ("dev", "test")
        for german, english in zip(
            *(read_lines(folder / f"{name}.{code}") for code in ("de", "en")), strict=True
        )
    ]
    everything = [
        *held,
        *(tuple(set(WORD.findall(side)) for side in pair) for pair in _multi30k(folder)),
    ]
    german, english = (Counter(word for pair in everything for word in pair[i]) for i in (0, 1))
    entries = []
    for noun in sorted({word for words, _ in held for word in words if word.istitle()}):
        options = set.intersection(*(theirs for own, theirs in held if noun in own))
        if german[noun] <= COMMONEST_TERM and options:
            together = Counter(
                w for own, theirs in everything if noun in own for w in theirs & options
            )
            dice, word = max((2 * n / (german[noun] + english[w]), w) for w, n in together.items())
            entries += [(noun, word)] * (dice >= LEAST_DICE and len(word) >= SHORTEST_TERM)
    _write("terms.tsv", entries)


def catalogue(language: str) -> dict[str, str]:
    given = yaml.safe_load(Path("config/config.yaml").read_bytes())["train"]["pretix"]
    command = [
        sys.executable,
        "-m",
        "mtsteps",
        "extract",
        given["file"],
        "-s",
        "en",
        "-t",
        language,
    ]
    command += [
        "--member",
        given["member"].replace("/de/", f"/{language}/"),
        "--sha256",
        given["sha256"],
    ]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return dict(line.split("\t") for line in lines.split("\n")[:-1])


def halves() -> None:
    """German and French share no message but those of dev and test, which are in no corpus."""
    german, french = catalogue("de"), catalogue("fr")
    rows = shuffled(
        (english, german[english], french[english]) for english in german.keys() & french
    )
    _write("dev.de-fr.tsv", (row[1:] for row in rows[:HELD_MESSAGES]))
    _write("test.de-fr.tsv", (row[1:] for row in rows[HELD_MESSAGES : 2 * HELD_MESSAGES]))
    _write("half.en-de.tsv", (row[:2] for row in rows[2 * HELD_MESSAGES :: 2]))
    _write("half.en-fr.tsv", (row[::2] for row in rows[2 * HELD_MESSAGES + 1 :: 2]))


if __name__ == "__main__":
    multi30k = Path(sys.argv[1], "corpora/multi30k")
    few_pairs(multi30k)
    glossary(multi30k)
    halves()
