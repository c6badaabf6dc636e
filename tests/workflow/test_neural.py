"""One experiment with both neural types, run once and then examined."""

import json

import pytest

import mtsteps as package
from tests import toy
from tests.workflow import pitfalls
from tests.workflow.running import mtsteps, run, table

pytestmark = pytest.mark.slow

SMALL = {
    "steps": 450,
    "width": 64,
    "encoder_layers": 1,
    "vocabulary_size": 600,
    "precision": "fp32",
}
CONFIG = {
    "source": "de",
    "target": "en",
    "train": "lines.tsv",
    "dev": "dev.tsv",
    "test": {},
    "clean": False,
    "systems": {
        "rnn": {"type": "rnn", **SMALL},
        "transformer": {"type": "transformer", "processes": 2, "decoder_layers": 1, **SMALL},
    },
}
TYPES = pytest.mark.parametrize("name", list(CONFIG["systems"]))
SOURCES, TARGETS = zip(*pitfalls.DEV, strict=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("neural")
    pitfalls.write_corpus(folder)
    run(folder, CONFIG)
    return folder


def load(folder, name, **search):
    return package.load(folder / "results/systems" / name, threads=1, **search)


@TYPES
def test_it_learns_the_language_and_leaves_its_curve(folder, name):
    assert table(folder, "scores.tsv").set_index("system").bleu[name] > 80
    curve = table(folder, f"curves/{name}.tsv")
    assert list(curve) == ["step", "dev_loss", "dev_accuracy", "training_loss"]
    assert curve.dev_loss.iloc[-1] < curve.dev_loss.iloc[0]


def test_two_processes_trained_the_transformer(folder):
    steps = json.loads((folder / "results/provenance.json").read_text())["steps"]
    found = {step["for"]: step["found"] for key, step in steps.items() if "train_nmt" in key}
    assert (found["rnn"]["processes"], found["transformer"]["processes"]) == ("1", "2")


@TYPES
@pytest.mark.parametrize("check", pitfalls.CHECKS)
def test_the_pitfalls(folder, name, check):
    check(load(folder, name))


@TYPES
def test_n_best_lists_agree_with_the_scores_of_their_pairs(folder, name):
    system = load(folder, name)
    for source, found in zip(SOURCES, system.n_best(SOURCES[:3], 4), strict=False):
        assert len({text for text, _, _ in found}) == len(found) > 1
        text, score, features = found[0]
        assert score == pytest.approx(features["log-probability"] / (features["subwords"] + 1))
        assert system.score([source], [text]) == pytest.approx(
            [features["log-probability"]], abs=1e-3
        )


@TYPES
def test_attention_aligns_words_with_their_translations(folder, name):
    hits = []
    for ((source, target, weights),) in load(folder, name).attention(SOURCES):
        for word, row in zip(target, weights, strict=True):
            assert sum(row) == pytest.approx(1, abs=1e-4)
            chosen = source[row.index(max(row))].lower().strip(".")
            hits.append(toy.LEXICON[chosen] == word.lower().strip("."))
    assert sum(hits) > 0.6 * len(hits)


def test_samples_follow_their_seed(folder):
    one, again, other = (
        load(folder, "rnn", temperature=1.5, sampling_seed=seed).translate(SOURCES)
        for seed in (1, 1, 2)
    )
    assert one == again != other


def test_the_command_scores_given_pairs_and_prints_attention(folder):
    def printed(*options, check=True):
        text = "\n".join([SOURCES[0]] * 2 + [""]).encode() + b"\n"
        return mtsteps(
            folder, "translate", "results/systems/rnn", *options, text_in=text, check=check
        )

    (folder / "given").write_text(f"{TARGETS[0]}\n{TARGETS[1]}\n\n")
    right, wrong, _ = map(float, printed("--score", "given").stdout.split())
    assert right > wrong + 5
    assert "has 3 lines but dev.tsv has 30" in printed("--score", "dev.tsv", check=False).stderr
    lines = list(map(json.loads, printed("--attention").stdout.splitlines()))
    assert (lines[0][0]["source"], lines[2]) == (SOURCES[0].split(), [])
