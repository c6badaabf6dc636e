"""Statistical translation beside Moses: python -m benchmarks.smt DATA_DIR [PART]...

The parts are lm, training, decoding and scale. benchmarks/moses.py says where the peer is sought.
"""

import os
import time
from pathlib import Path
from statistics import fmean

import sacrebleu
import yaml

import mtsteps
from benchmarks.measuring import MTSTEPS, Cost, lines_of, measure, run_parts
from benchmarks.moses import best_scores, binarise, find_moses, train_and_translate
from mtsteps.arrays import Floats
from mtsteps.files import write_lines
from mtsteps.smt.decoder import Decoded
from mtsteps.systems.statistical import System
from mtsteps.text.wording import Sentence

CORPORA = {"multi30k": ("de", "en"), "europarl-en-fr": ("en", "fr")}
BEAMS = [10, 15, 20, 25, 30, 40, 50, 60, 80, 100, 120, 150, 200, 300, 500]
WORDS_DECODED = 250_000


def _unpack(data: Path, corpus: str, folder: Path) -> None:
    for file in (data / "corpora" / corpus).glob("[tdev]*"):
        write_lines(folder / ".".join(file.name.split(".")[:2]), lines_of(file))


def _run(folder: Path, corpus: str, cores: int, *targets: str) -> Cost:
    source, target = CORPORA[corpus]
    sets = {
        n: {"source": f"{n}.{source}", "target": f"{n}.{target}"} for n in ("train", "dev", "test")
    }
    config = {"source": source, "target": target, **sets, "systems": {"phrase": "phrase"}}
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    return measure(
        [*MTSTEPS, "run", *targets, "--cores", str(cores), "--configfile", "config.yaml"], folder
    )


def _bleu(translation: Path, reference: Path) -> str:
    return f"BLEU {sacrebleu.corpus_bleu(lines_of(translation), [lines_of(reference)]).score:.1f}"


def lm(data: Path, folder: Path) -> None:
    """Europarl's English, in lower case and as Moses tokenises it."""
    if not (moses := find_moses()):
        return
    _unpack(data, "europarl-en-fr", folder)
    scripts = "$MOSES/scripts/tokenizer"
    for name in ("train", "test"):
        steps = f"{scripts}/tokenizer.perl -q -l en < {name}.en | {scripts}/lowercase.perl"
        measure(["bash", "-c", steps], folder, name)
    measure([*MTSTEPS, "lm", "test"], folder)  # compiles the kernels
    ours = measure([*MTSTEPS, "lm", "train", "-o", "ours.arpa"], folder)
    options = ["-o", "5", "-S", "1G", "--text", "train", "--arpa", "theirs.arpa"]
    theirs = measure([moses / "bin/lmplz", *options], folder)
    print(f"mtsteps: {ours}\nlmplz: {theirs}; {theirs.cpu_s / ours.cpu_s:.1f} times our CPU time")
    for name in ("ours", "theirs"):
        measure(
            ["bash", "-c", f"$MOSES/bin/query -v summary {name}.arpa < test"], folder, "summary"
        )
        print(name, *lines_of(folder / "summary")[:2])


def training(data: Path, folder: Path) -> None:
    """From Multi30k's raw text to test translations. Ours cleans, and scores, as well."""
    for place in (folder / "compiling", folder):
        _unpack(data, "multi30k", place)
        ours = _run(place, "multi30k", 1, translation := "results/translations/phrase/test.txt")
    print(f"mtsteps: {ours}; {_bleu(folder / translation, folder / 'test.en')}")
    for limit in (100, 1000):  # the second is Moses's default
        _unpack(data, "multi30k", theirs := folder / f"moses-{limit}")
        if cost := train_and_translate(theirs, "de", "en", limit):
            quality = _bleu(theirs / "translation", folder / "test.en")
            print(f"Moses, pop limit {limit}: {cost}; {quality}")
            print(f"{cost.cpu_s / ours.cpu_s:.1f} times our CPU time")


def _our_search(system: System, lines: list[str], beam: int) -> tuple[float, float]:
    """The mean model score, and CPU seconds from source words to target words."""

    def describe(decoded: Decoded, number: int, _: Sentence) -> str:
        found.append(decoded.found.features[number])
        return " ".join(decoded.spell(number))

    found: list[Floats] = []
    sentences = list(map(system.model.wording.read, lines))
    system.search, start = system.search._replace(beam=beam), time.process_time()
    list(system.decode(sentences, 1, describe))
    seconds = time.process_time() - start
    return fmean(row @ list(system.weights.values()) for row in found), seconds


def _their_search(moses: Path, config: Path, limit: int) -> tuple[float, float]:
    """The same, less the time that it takes to load."""
    command = [
        f"{moses}/bin/moses2",
        "-f",
        str(config),
        "-cube-pruning-pop-limit",
        str(limit),
        "-i",
    ]
    loading, whole = (measure([*command, name], config.parent) for name in (os.devnull, "input"))
    measure([*command, "input", "-n-best-list", "scored", "1"], config.parent)
    return fmean(best_scores(config.parent / "scored")), whole.cpu_s - loading.cpu_s


def decoding(data: Path, folder: Path) -> None:
    """Our beam is the narrowest that scores as well as moses2.

    The text is dev and test, repeated: the single sentences with no word to copy, since for those
    the two models are the same.
    """
    if not (moses := find_moses()):
        return
    _unpack(data, "multi30k", folder)
    _run(folder, "multi30k", 2, stored := "results/systems/phrase/system.json")
    path, exported = (folder / stored).parent, folder / "export"
    lines = [line for name in ("dev", "test") for line in lines_of(folder / f"{name}.de")]
    write_lines(folder / "text", lines)
    write_lines(folder / "line", lines[:1])
    print(f"loading, and one line: {measure([*MTSTEPS, 'translate', path, 'line'], folder)}")
    measure([*MTSTEPS, "export", path, "-o", exported, "--format", "moses"], folder)
    measure([*MTSTEPS, "tokenise", path, "text"], folder, "tokens")
    both = zip(lines, lines_of(folder / "tokens"), strict=True)
    known = [(line, tokens) for line, tokens in both if "<" not in tokens]
    known *= WORDS_DECODED // sum(len(tokens.split()) for _, tokens in known)
    lines = [line for line, _ in known]
    write_lines(exported / "input", (tokens for _, tokens in known))
    config, system = binarise(moses, exported), mtsteps.load(path, threads=1)
    assert isinstance(system, System)
    words = sum(len(system.model.wording.read(line).words) for line in lines)
    _our_search(system, lines[:1], 1)  # loads the kernels
    for limit in (100, 20):
        their_score, their_seconds = _their_search(moses, config, limit)
        for beam in BEAMS:
            score, seconds = _our_search(system, lines, beam)
            if score >= their_score:
                break
        ours, theirs = words / seconds, words / their_seconds
        print(f"moses2, pop limit {limit}: score {their_score:.3f}, {theirs:,.0f} words/s")
        print(f"mtsteps, beam {beam}: score {score:.3f}, {ours:,.0f}; {ours / theirs:.1f} times")


def scale(data: Path, folder: Path) -> None:
    """The memory is that of the largest step; two may run at once."""
    _unpack(data, "europarl-en-fr", folder)
    print(f"Europarl's sample on two cores: {_run(folder, 'europarl-en-fr', 2)}")
    for name in ("costs", "scores"):
        print((folder / f"results/{name}.tsv").read_text())


if __name__ == "__main__":
    run_parts(lm, training, decoding, scale)
