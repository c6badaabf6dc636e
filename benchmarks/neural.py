"""Neural translation beside its peers: python -m benchmarks.neural DATA_DIR [PART]...

The parts are convergence, throughput and decoding. eole is on PATH, or named by $EOLE; CTranslate2
comes with the extra of that name. Decoding needs $SYSTEM, a `transformer` trained on Multi30k.
"""

import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
import sacrebleu

from benchmarks import eole
from benchmarks.measuring import MTSTEPS, find_peer, lines_of, measure, run_parts
from mtsteps.files import write_lines
from mtsteps.text.subwords import Subwords

EOLE_SECONDS = 650
SMALL = {"encoder_layers": 2, "decoder_layers": 1, "batch_tokens": 900, "dropout": 0}
EPOCHS = {"quick": 2.2, "longer": 3.7}  # for an eighth of eole's time, and for its BLEU
LINES_DECODED = 10_000

CTRANSLATE2 = """
import sys, ctranslate2, sentencepiece
pieces = sentencepiece.SentencePieceProcessor("export/subwords.model")
translator = ctranslate2.Translator("export", compute_type="int8", intra_threads=1)
lines = pieces.encode(open(sys.argv[1]).read().splitlines(), out_type=str, num_threads=1)
for result in translator.translate_batch(lines, beam_size=5, max_batch_size=128):
    print(pieces.decode(result.hypotheses[0]))
"""


def _bleu(lines: list[str], corpus: Path) -> str:
    references = lines_of(corpus / "dev.en")
    return f"dev BLEU {sacrebleu.corpus_bleu(lines[: len(references)], [references]).score:.2f}"


def _train(corpus: Path, folder: Path, **systems: Mapping[str, object]) -> dict[str, float]:
    """Each system's CPU seconds of training, start-up and validation included."""
    config = {
        "source": "de",
        "target": "en",
        "data_dir": str(corpus),
        "train": {"source": "train.de.gz", "target": "train.en.gz"},
        "dev": {"source": "dev.de", "target": "dev.en"},
        "test": {},
        "systems": {name: {"type": "transformer", **own} for name, own in systems.items()},
    }
    (folder / "config.json").write_text(json.dumps(config))
    measure([*MTSTEPS, "run", "--cores", "1", "--configfile", "config.json"], folder)
    costs = pd.read_csv(folder / "results/costs.tsv", sep="\t").query("step == 'train_nmt'")
    return dict(zip(costs.systems, costs.cpu_s, strict=True))


def _prepare_eole(corpus: Path, folder: Path, system: Path) -> Subwords:
    subwords = Subwords.load(system / "subwords")
    for name, file in {"source": "train.de.gz", "target": "train.en.gz", "dev": "dev.de"}.items():
        eole.write_pieces(folder, f"{name}.pieces", lines_of(corpus / file), subwords)
    return subwords


def _many_lines(corpus: Path) -> list[str]:
    """Dev, test and then training sentences: we would translate a repeated line only once."""
    lines = (
        line for name in ("dev.de", "test.de", "train.de.gz") for line in lines_of(corpus / name)
    )
    return list(lines)[:LINES_DECODED]


def convergence(corpus: Path, folder: Path) -> None:
    """eole's budget is fitted to its time by a short trial. Then both translate."""
    systems = {name: SMALL | {"epochs": epochs} for name, epochs in EPOCHS.items()}
    for name, seconds in _train(corpus, folder, **systems).items():
        ours = lines_of(folder / f"results/translations/{name}/dev.txt")
        print(
            f"mtsteps, {EPOCHS[name]} epochs: {seconds:.0f} CPU s, {_bleu(ours, corpus)}",
            flush=True,
        )
    if not (peer := find_peer("eole")):
        return
    subwords = _prepare_eole(corpus, folder, folder / "results/systems/quick")
    short, long = (eole.train(peer, folder, subwords, steps).cpu_s for steps in (50, 200))
    steps = 200 + int((EOLE_SECONDS - long) * 150 / (long - short))
    cost = eole.train(peer, folder, subwords, steps)
    _, theirs = eole.translate(peer, folder, "dev.pieces")
    print(f"eole, {steps:,} steps: {cost}, {_bleu(theirs, corpus)}")
    write_lines(folder / "text", lines := _many_lines(corpus)[: LINES_DECODED // 4])
    eole.write_pieces(folder, "text.pieces", lines, subwords)
    print(f"eole translates {len(lines):,} lines: {eole.translate(peer, folder, 'text.pieces')[0]}")
    if path := os.getenv("SYSTEM"):
        command = [*MTSTEPS, "translate", str(Path(path).resolve()), "text", "--threads", "1"]
        print(f"mtsteps, with $SYSTEM: {measure(command, folder)}")


def throughput(corpus: Path, folder: Path) -> None:
    """The same model under AdamW, by the time that further training adds."""
    same = eole.OUR_SHAPE | {
        "optimiser": "adamw",
        "batch_tokens": eole.BATCH_TOKENS,
        "dropout": 0.1,
    }
    seconds = _train(corpus, folder, one=same | {"epochs": 1}, two=same | {"epochs": 2})
    subwords = _prepare_eole(corpus, folder, folder / "results/systems/one")
    tokens = sum(len(line.split()) + 1 for line in lines_of(folder / "target.pieces"))
    ours = tokens / (seconds["two"] - seconds["one"])
    print(f"mtsteps: {ours:,.0f} target subwords per CPU s")
    if peer := find_peer("eole"):
        short, long = (eole.train(peer, folder, subwords, steps).cpu_s for steps in (20, 220))
        theirs = 200 * eole.tokens_per_step(folder) / (long - short)
        print(f"eole: {theirs:,.0f}; we are {ours / theirs:.1f} times as fast")


def decoding(corpus: Path, folder: Path) -> None:
    """Whole commands, from text to text, at a beam of 5."""
    if not (path := os.getenv("SYSTEM")):
        print("set $SYSTEM to a trained system's folder")
        return
    system = Path(path).resolve()
    write_lines(folder / "text", lines := _many_lines(corpus))
    write_lines(folder / "line", lines[:1])
    measure([*MTSTEPS, "export", system, "-o", "export", "--format", "ctranslate2"], folder)
    full = "import mtsteps, sys; options = dict(beam_margin=None, shortlist=False)\n"
    full += "system = mtsteps.load(sys.argv[1], threads=1, **options)\n"
    full += "print(*system.translate(open(sys.argv[2]).read().splitlines()), sep='\\n')"
    commands: dict[str, list[str | Path]] = {
        "mtsteps": [*MTSTEPS, "translate", "--threads", "1", system],
        "the full search": [sys.executable, "-c", full, system],
        "CTranslate2 int8": [sys.executable, "-c", CTRANSLATE2],
    }
    for name, command in commands.items():
        first, whole = (measure([*command, file], folder, "output") for file in ("line", "text"))
        quality = _bleu(lines_of(folder / "output"), corpus)
        print(f"{name}: one line {first.wall_s:.1f} s; {len(lines):,} lines {whole}; {quality}")


if __name__ == "__main__":
    run_parts(convergence, throughput, decoding, within="corpora/multi30k")
