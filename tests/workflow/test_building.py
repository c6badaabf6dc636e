"""One experiment of systems that are built from systems, run once and then examined."""

import contextlib
import json
import shutil

import pytest

import mtsteps as package
from mtsteps.corpus.pairs import read_pairs
from mtsteps.experiment.planner import make_plan
from mtsteps.experiment.settings import Config
from mtsteps.experiment.store import Store
from mtsteps.files import write_lines
from tests import toy
from tests.workflow import pitfalls
from tests.workflow.running import compute_here, mtsteps, run, steps_run, table

pytestmark = pytest.mark.slow

FRENCH = str.maketrans("lmnrsvLMNRSV", "cfhjwzCFHJWZ")
NOUN, OTHER = toy.NOUNS[:2]
USUAL, JARGON = toy.LEXICON[NOUN], "xøq"  # with letters that the other corpora lack
SOURCES, TARGETS = zip(*pitfalls.DEV, strict=True)
PROBE = f"{OTHER.capitalize()} {toy.VERBS[0]} {NOUN}."

QUICK = {"steps": 300, "precision": "fp32", "batch_tokens": 400}
NET = QUICK | {"width": 64, "encoder_layers": 1, "decoder_layers": 1, "vocabulary_size": 600}
SMT = {"type": "phrase", "tuning_iterations": 0, "word_classes": 0}
NMT = {"type": "transformer", "train": ["lines"], **NET}
CONFIG = {
    "source": "de",
    "target": "en",
    "train": {
        "lines": "lines.tsv",
        "trade": "trade.tsv",
        "french": {"file": "french.tsv", "languages": ["fr", "en"]},
    },
    "monolingual": {"news": "news.txt"},
    "dev": "dev.tsv",
    "test": {
        "back": {"file": "back.tsv", "languages": ["en", "de"]},
        "far": {"file": "far.tsv", "languages": ["de", "fr"]},
    },
    "clean": False,
    "systems": {
        "smt": SMT,
        "smt-weighted": SMT | {"weights": {"trade": 50}},
        "teacher": {"type": "dictionary", "weights": {"trade": 50}},
        "nmt": NMT | {"back_translate": ["news"], "back_translate_with": "reverse"},
        "reverse": SMT | {"languages": ["en", "de"], "train": ["lines"]},
        "adapted": {"type": "transformer", "continue_from": "nmt", **QUICK},
        "student": {"type": "dictionary", "distil": "teacher", "train": ["lines"]},
        "both": {"type": "ensemble", "of": ["nmt", "adapted"]},
        "reranked": {"type": "rerank", "of": ["smt"], "with": ["nmt", "reverse"], "beam": 5},
        "pivot": {"type": "pivot", "languages": ["de", "fr"], "of": ["smt", "dictionary"]},
        "many": {"type": "multilingual", "languages": ["de", "fr"], "bridge": "dictionary"}
        | NET
        | {"steps": 900, "train": ["lines", "french"], "glossary": "terms.csv"},
    },
}


def write_data(folder):
    pitfalls.write_corpus(folder)
    trade = [(s, t.replace(USUAL, JARGON)) for s, t in toy.pairs(1500, 7) if f" {NOUN}" in s]
    toy.write_tsv(folder / "trade.tsv", trade)
    toy.write_tsv(folder / "french.tsv", [(t.translate(FRENCH), t) for _, t in toy.pairs(1500, 4)])
    toy.write_tsv(folder / "back.tsv", [pair[::-1] for pair in toy.pairs(20, 5)])
    toy.write_tsv(folder / "far.tsv", [(s, t.translate(FRENCH)) for s, t in toy.pairs(20, 6)])
    write_lines(folder / "news.txt", [*TARGETS, *(t for _, t in toy.pairs(200, 8))])
    write_lines(folder / "terms.csv", ["de,fr", "Zork,Zorque"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    write_data(folder := tmp_path_factory.mktemp("building"))
    with contextlib.chdir(folder):
        list(compute_here(make_plan(Config.checked(CONFIG))))
    assert not steps_run(run(folder, CONFIG))
    return folder


def load(folder, name, **options):
    return package.load(folder / "results/systems" / name, threads=1, **options)


def test_each_system_is_scored_in_the_directions_that_it_translates(folder):
    scores = table(folder, "scores.tsv").set_index(["test", "system"])
    assert list(scores.loc["back"].index) == ["reverse", "many"]
    assert list(scores.loc["far"].index) == ["pivot", "many"]
    assert {"reverse", "pivot"}.isdisjoint(scores.loc["dev"].index)
    assert scores.chrf.min() > 70
    assert scores.trained_on["dev", "nmt"] == "lines, news (back-translated)"
    assert (folder / "results/sets/far.fr").exists()


@pytest.mark.parametrize(
    ("name", "word"),
    [
        ("smt", USUAL),
        ("smt-weighted", JARGON),
        ("student", JARGON),
        ("nmt", USUAL),
        ("adapted", JARGON),
    ],
)
def test_a_weight_a_teacher_or_further_training_changes_a_word(folder, name, word):
    assert load(folder, name).translate([PROBE])[0].endswith(f" {word}.")


def test_back_translation_keeps_the_real_side_and_leaves_out_dev(folder):
    with contextlib.chdir(folder):
        plan, store = make_plan(Config.checked(CONFIG)), Store("work/store")
        (encoded,) = plan.steps[plan.systems["nmt"].parts["network"]].inputs["encoded"]
        made = list(read_pairs(store.folder(plan.steps[encoded].inputs["corpora"][-1])))
    right = {target: source for source, target in toy.pairs(200, 8)}
    assert plan.steps[encoded].settings["made_up"] == [False, True]
    assert {pair.target for pair in made} <= right.keys() - set(TARGETS)
    assert sum(right[pair.target] == pair.source for pair in made) > 150


@pytest.mark.parametrize("name", ["both", "reranked"])
@pytest.mark.parametrize("check", pitfalls.CHECKS[2:])
def test_the_pitfalls(folder, name, check):
    check(load(folder, name))


def test_an_ensemble_lies_between_its_members(folder):
    target = load(folder, "adapted").translate([PROBE])
    low, both, high = (
        load(folder, n).score([PROBE], target)[0] for n in ("nmt", "both", "adapted")
    )
    assert low < both < high


def test_a_reranked_score_is_its_weighted_features(folder):
    weights = json.loads((folder / "results/systems/reranked/weights/weights.json").read_text())
    (listed,) = load(folder, "reranked").n_best([PROBE], 3)
    assert {"words", "1 phrase: score", "1 phrase: distortion", "3 phrase: judgement"} < set(
        weights
    )
    for text, score, features in listed:
        assert score == pytest.approx(sum(weights[name] * features[name] for name in weights))
        assert [features["2 transformer: judgement"]] == pytest.approx(
            load(folder, "nmt").score([PROBE], [text]), abs=1e-3
        )


def test_a_multilingual_system_has_its_glossary_only_in_its_own_direction(folder):
    line = f"{SOURCES[0][:-1]} Zork."
    assert "Zorque" in load(folder, "many").translate([line])[0]
    done = mtsteps(folder, "translate", "results/systems/many", "-t", "EN", text_in=line.encode())
    assert {"Zork", TARGETS[0].split()[1]} <= set(done.stdout.strip(".\n").split())
    with pytest.raises(package.UserError, match=r"It has no `es`. Its languages are: de, en, fr"):
        load(folder, "many", target="es")
    with pytest.raises(package.UserError, match="It translates de to en, not en to de"):
        load(folder, "smt", source="en", target="de")


@pytest.mark.parametrize("name", ["smt", "nmt", "student", "both", "reranked"])
def test_a_glossary_on_any_system(folder, name, tmp_path):
    write_lines(terms := tmp_path / "terms.csv", [f"{NOUN},Quux 3000", f"{OTHER},blort"])
    plain, system = load(folder, name), load(folder, name, glossary=terms)
    untouched = [
        source for source in SOURCES if not {NOUN, OTHER} & set(source.lower()[:-1].split())
    ]
    assert system.translate(untouched) == plain.translate(untouched)
    (output,) = system.translate([PROBE])
    assert set(output.lower().replace(".", "").split()) >= {"blort", "quux", "3000"}
    assert "Quux 3000" in output
    assert system.n_best([PROBE], 3)[0][0].text == output


def test_a_stored_system_of_systems_can_be_built_on(folder, here):
    shutil.copytree(folder / "results/systems/both", "archive")
    write_data(here)
    systems = {"old": {"type": "trained", "path": "archive"}}
    config = CONFIG | {"train": {"lines": "trade.tsv"}, "test": {}, "systems": systems}
    systems["again"] = {"type": "rerank", "of": ["old"], "beam": 10}
    plan = make_plan(Config.checked(config))
    list(compute_here(plan))
    old = Store("work/store").folder(plan.systems["old"].translations["dev"]) / "translation.txt"
    assert old.read_text() == (folder / "results/translations/both/dev.txt").read_text()
    assert "1/2/network" in plan.systems["again"].parts
