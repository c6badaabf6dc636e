"""Cleaning's quality and speed: python -m benchmarks.cleaning DATA_DIR [PART]...

The parts are embeddings, loss, noise and speed.
`speed` runs OpusFilter too, if `opusfilter` is on PATH or named by $OPUSFILTER.
"""

import json
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from benchmarks.measuring import MTSTEPS, find_peer, lines_of, measure
from mtsteps.clean.cleaner import Verdict, judge
from mtsteps.clean.settings import CleanSettings
from mtsteps.corpus.pairs import Pair
from mtsteps.languages import Languages
from mtsteps.parallel import available_threads
from mtsteps.text.characters import squash

SCRIPTS = {"ja": "Han", "uk": "Cyrillic"}
CORPORA = {
    "multi30k": Languages("de", "en"),
    "kyoto-ja-en": Languages("ja", "en"),
    "americasnlp-es-gn": Languages("es", "gn"),
    "europarl-en-fr": Languages("en", "fr"),
}


def _files(data: Path, name: str) -> list[Path]:
    return [next((data / "corpora" / name).glob(f"train.{code}.*")) for code in CORPORA[name]]


def _corpus(data: Path, name: str) -> list[Pair]:
    sides = (map(squash, lines_of(path)) for path in _files(data, name))
    return [Pair(source, target) for source, target in zip(*sides, strict=True)]


def _verdicts(
    pairs: Sequence[Pair], languages: Languages, embeddings: bool = False
) -> list[Verdict]:
    settings = CleanSettings.checked({"embeddings": embeddings})
    return list(judge(lambda: pairs, languages, settings, available_threads()))


def _shares(verdicts: Sequence[Verdict]) -> str:
    counts = Counter(verdict.rule for verdict in verdicts if verdict.rule)
    rules = ", ".join(f"{rule} {n / len(verdicts):.2%}" for rule, n in counts.most_common())
    return f"{counts.total() / len(verdicts):.2%} removed: {rules}"


def auc(scores: Sequence[float], labels: Sequence[str]) -> float:
    table = pd.DataFrame({"score": scores, "label": labels}).query("label in ['V', 'F', 'A', 'L']")
    ranks = table.score.rank()[table.label.isin(["V", "F"])]
    return (ranks.mean() - (len(ranks) + 1) / 2) / (len(table) - len(ranks))


def paracrawl(data: Path, language: str) -> list[list[str]]:
    """Columns 2 and 3 are the pair, 6 is Bicleaner's score and 7 the label."""
    return [row.split("\t") for row in lines_of(data / f"formats/paracrawl/v3.en-{language}.tsv")]


def embeddings(data: Path) -> None:
    """AUC on ParaCrawl's labelled samples: V and F against A and L."""
    for language in ("de", "fr", "cs"):
        rows = paracrawl(data, language)
        pairs, labels = [Pair(squash(r[2]), squash(r[3])) for r in rows], [r[7] for r in rows]
        scores = [verdict.score for verdict in _verdicts(pairs, Languages("en", language), True)]
        print(f"en-{language}: AUC {auc(scores, labels):.3f}")


def loss(data: Path) -> None:
    """What the defaults remove from corpora as they are."""
    for name, languages in CORPORA.items():
        print(f"{name}: {_shares(_verdicts(_corpus(data, name), languages))}")


def noise(data: Path) -> None:
    """Europarl, with one side of a third of its pairs spoilt in one of four ways."""
    pairs, rng = _corpus(data, "europarl-en-fr"), random.Random(1)
    foreign = lines_of(data / "formats/wmt22-outputs/generaltest2022.de-en.src.de")
    foreign += lines_of(data / "corpora/americasnlp-es-gn/test.es")
    kinds = rng.choices(
        ["sound", "shuffled", "copied", "cut", "foreign"], [8, 1, 1, 1, 1], k=len(pairs)
    )
    spoilt = []
    for pair, kind in zip(pairs, kinds, strict=True):
        texts, side = [pair.source, pair.target], rng.randrange(2)
        words = texts[side].split()
        texts[side] = {
            "sound": texts[side],
            "shuffled": rng.choice(pairs)[side],
            "copied": texts[1 - side],
            "cut": " ".join(words[: max(1, int(len(words) * rng.uniform(0.3, 0.7)))]),
            "foreign": squash(rng.choice(foreign)),
        }[kind]
        spoilt.append(Pair(*texts))
    judged = list(zip(_verdicts(spoilt, CORPORA["europarl-en-fr"]), kinds, strict=True))
    for kind in sorted(set(kinds)):
        print(f"{kind}: {_shares([verdict for verdict, own in judged if own == kind])}")
    print(f"all spoilt: {_shares([verdict for verdict, own in judged if own != 'sound'])}")


def opusfilter_config(files: list[str], languages: list[str]) -> str:
    scripts = [SCRIPTS.get(code, "Latin") for code in languages]
    filters = [
        {"LengthFilter": {"unit": "word", "min_length": 1, "max_length": 150}},
        {"LengthRatioFilter": {"unit": "char", "threshold": 9 if "ja" in languages else 3}},
        {"NonZeroNumeralsFilter": {"threshold": 0.5}},
        {"CharacterScoreFilter": {"scripts": scripts, "thresholds": [0.2, 0.2]}},
        {"LangidFilter": {"languages": languages, "thresholds": [0, 0]}},
    ]
    distinct, kept = ([f"{name}.{code}" for code in languages] for name in ("distinct", "kept"))
    steps = [
        {"type": "remove_duplicates", "parameters": {"inputs": files, "outputs": distinct}},
        {"type": "filter", "parameters": {"inputs": distinct, "outputs": kept, "filters": filters}},
    ]
    return json.dumps({"steps": steps})


def speed(data: Path) -> None:
    """The Europarl sample as plain text, on one thread, with kernels compiled."""
    with tempfile.TemporaryDirectory() as folder:
        files = [f"{folder}/corpus.{code}" for code in ("en", "fr")]
        for packed, plain in zip(_files(data, "europarl-en-fr"), files, strict=True):
            Path(plain).write_text("\n".join(lines_of(packed)) + "\n", "utf-8")
        command = [*MTSTEPS, "clean", *files, "-s", "en", "-t", "fr"]
        measure([*command, "-o", "kept.tsv"], folder)
        ours = measure([*command, "--threads", "1", "-o", "kept.tsv"], folder)
        print(f"mtsteps: {ours}")
        if not (peer := find_peer("opusfilter")):
            return
        Path(folder, "peer.yaml").write_text(opusfilter_config(files, ["en", "fr"]))
        theirs = measure([peer, "peer.yaml"], folder)
        print(f"OpusFilter: {theirs}; {theirs.cpu_s / ours.cpu_s:.1f} times our CPU time")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (embeddings, loss, noise, speed)}
    for name in sys.argv[2:] or parts:
        parts[name](Path(sys.argv[1]))
