"""One experiment with every statistical family, run once and then examined."""

import io
import os
import subprocess
from pathlib import Path

import pandas as pd
import pytest

import mtsteps as package
from benchmarks.moses import best_scores
from mtsteps.files import read_lines, write_lines
from tests import toy
from tests.workflow import pitfalls
from tests.workflow.running import mtsteps, run, table

pytestmark = pytest.mark.slow

FAMILIES = ["dictionary", "example", "word", "phrase", "hierarchical", "syntax"]
SEARCHING = FAMILIES[2:]
TEST = pitfalls.DEV
NOUN, VERB, ADJECTIVE = toy.NOUNS[0], toy.VERBS[0], toy.ADJECTIVES[0]
ARPA = ["\\data\\", "ngram 1=61", "\\1-grams:", "-2 .", *(f"-2 {w}" for w in toy.LEXICON.values())]
CONFIG = {
    "source": "de",
    "target": "en",
    "train": "lines.tsv",
    "monolingual": {"news": "news.txt"},
    "dev": "dev.tsv",
    "clean": False,
    "systems": {
        "dictionary": {"type": "dictionary", "dictionary": "terms.txt"},
        "example": "example",
        "word": {"type": "word", "monolingual": [], "word_classes": 0, "tuning_iterations": 0},
        "phrase": {"type": "phrase", "arpa": "given.arpa", "tuning_iterations": 1},
        "hierarchical": {"type": "hierarchical", "tuning_iterations": 1},
        "syntax": {"type": "syntax", "tuning_iterations": 1, "tuner": "mert"},
    },
    "test": {},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("families")
    pitfalls.write_corpus(folder)
    write_lines(folder / "news.txt", [TEST[0][1].upper(), *(t for _, t in toy.pairs(200, seed=4))])
    write_lines(folder / "terms.txt", [f"ship -> Schiff near {NOUN}", "ship -> versenden"])
    write_lines(folder / "given.arpa", [*ARPA, "\\end\\"])
    run(folder, CONFIG)
    return folder


def load(folder, name):
    return package.load(folder / "results/systems" / name, threads=1)


def test_every_family_learns_the_language(folder):
    scores = table(folder, "scores.tsv").set_index("system").bleu
    assert scores["dictionary"] > 20  # it cannot reorder
    assert scores["example"] > 50
    assert scores[SEARCHING].min() > 70


def test_monolingual_text_loses_the_dev_sentence_and_gets_a_model(folder):
    removed = table(folder, "cleaning.tsv").set_index(["corpus", "rule"]).removed
    assert removed["news", "in_dev_or_test"] == 1
    models = ["language model", "monolingual model 1", "arpa model 1", "class model"]
    assert load(folder, "phrase").features[-4:] == models
    assert load(folder, "word").features[-2:] == ["copies", "language model"]


@pytest.mark.parametrize("name", FAMILIES)
@pytest.mark.parametrize("check", pitfalls.CHECKS)
def test_the_pitfalls(folder, name, check):
    check(load(folder, name))


@pytest.mark.parametrize("name", SEARCHING)
def test_no_word_leaves_its_tags(folder, name):
    for source, _ in TEST:
        first, second, *rest = source[:-1].lower().split()
        (output,) = load(folder, name).translate([f"{first} <b>{second}</b> {' '.join(rest)}"])
        assert output.startswith(f"{toy.LEXICON[first]} <b>{toy.LEXICON[second]}</b>")
    expected = f"<p>{toy.LEXICON[NOUN].capitalize()}</p>"
    assert load(folder, name).translate([f"<p>{NOUN.capitalize()}</p>"]) == [expected]


def test_the_users_entries_come_before_the_learnt_lexicon(folder):
    lines = [f"ship {NOUN}", f"ship, {VERB}"]
    expected = [f"Schiff {toy.LEXICON[NOUN]}", f"versenden, {toy.LEXICON[VERB]}"]
    assert load(folder, "dictionary").translate(lines) == expected


def test_a_sentence_in_the_memory_gets_its_translation(folder):
    sources, targets = zip(*toy.pairs(20), strict=True)
    assert load(folder, "example").translate(sources) == list(targets)


@pytest.mark.parametrize("name", SEARCHING)
def test_n_best_lists_start_with_the_translation_and_add_up(folder, name):
    system, lines = (
        load(folder, name),
        [f"{ADJECTIVE} {NOUN} Zork {VERB}", "", f"{TEST[1][0]} 12. {TEST[2][0]}"],
    )
    lists = system.n_best(lines, 5)
    assert [found[0].text for found in lists] == system.translate(lines)
    assert max(map(len, lists)) > 1
    for found in lists[::2]:
        assert len({text for text, _, _ in found}) == len(found)
        scores = [score for _, score, _ in found]
        assert scores == pytest.approx(sorted(scores, reverse=True), abs=1e-4)
        for _, score, features in found:
            assert score == pytest.approx(sum(system.weights[k] * v for k, v in features.items()))


@pytest.mark.parametrize("name", ["dictionary", "word", "phrase"])
def test_a_trace_covers_the_source_once_and_spells_the_translation(folder, name):
    system, line = load(folder, name), f"{ADJECTIVE} {NOUN} {VERB} <b> Zork {NOUN}"
    (trace,), (translation,) = system.trace([line]), system.translate([line])
    assert sorted(" ".join(step.source for step in trace).split()) == sorted(line.split())
    assert " ".join(step.target for step in trace).split() == translation.split()
    assert ("Zork", "Zork", "copied") in trace


def test_a_trace_shows_gaps_and_examples(folder):
    lines = [source for source, _ in TEST]
    for name, gap in (("hierarchical", "[X,1]"), ("syntax", ",1]")):
        steps = [step for trace in load(folder, name).trace(lines) for step in trace]
        assert any(step.rule.count(gap) == 2 for step in steps)
        for source, target, _ in steps:
            words = [toy.LEXICON[word] for word in source.lower().strip(".").split()]
            assert sorted(words) == sorted(target.strip(".").split())
    source, target = toy.pairs(1)[0]
    rule = load(folder, "example").trace([source])[0][0].rule
    assert rule == f"100% match: {source} -> {target}".lower()


def test_the_tables_of_the_command(folder):
    def printed(*options):
        done = mtsteps(folder, "translate", "results/systems/phrase", *options, text_in=text)
        return pd.read_csv(io.StringIO(done.stdout), sep="\t", keep_default_na=False)

    text = f"\n{TEST[0][0]}\n".encode()
    listed, traced = printed("--n-best", 3), printed("--trace")
    assert list(listed) == ["line", "translation", "score", *load(folder, "phrase").features]
    assert listed.line.tolist() == [1, 2, 2, 2]
    assert list(traced) == ["line", "source", "target", "rule"]
    assert set(traced.line) == {2}


@pytest.fixture(scope="module")
def exports(folder):
    for name in ("word", "phrase"):
        mtsteps(folder, "export", f"results/systems/{name}", "-o", name, "--format", "moses")
    return folder


def test_an_export_has_aligned_tables_that_keep_mosess_separators_to_themselves(exports):
    tables = [list(read_lines(exports / "phrase" / f"{n}-table")) for n in ("phrase", "reordering")]
    for rule, orientations in zip(*tables, strict=True):
        source, target, scores, _ = rule.split(" ||| ")
        assert orientations.startswith(f"{source} ||| {target} ||| ")
        assert {word.count("|") for word in target.split()} == {2}
        assert len(scores.split()) == 5
        assert sum(map(float, orientations.split()[-6:])) == pytest.approx(2, abs=0.01)
    done = mtsteps(
        exports, "export", "results/systems/word", "-o", "word", "--format", "moses", check=False
    )
    assert "word is not empty" in done.stderr


@pytest.mark.skipif(not os.getenv("MOSES"), reason="needs $MOSES, the folder of a built Moses")
@pytest.mark.parametrize("name", ["word", "phrase"])
def test_moses_translates_and_scores_as_we_do(exports, name):
    lines = [*(source for source, _ in TEST), pitfalls.with_word(TEST[0], "Zork ||| & [", "")[0]]
    path, moses = f"results/systems/{name}", Path(os.environ["MOSES"], "bin/moses2")
    tokens = mtsteps(exports, "tokenise", path, text_in="\n".join(lines).encode()).stdout
    command = [moses, "-f", f"{name}/moses.ini", "-n-best-list", "scored", "1"]
    done = subprocess.run(
        command, cwd=exports, input=tokens.encode(), capture_output=True, check=True
    )
    theirs = mtsteps(exports, "tokenise", path, "--undo", text_in=done.stdout).stdout.splitlines()
    scores = best_scores(exports / "scored")
    ours = [found[0] for found in load(exports, name).n_best(lines, 1)]
    assert theirs[:-1] == [best.text for best in ours[:-1]]
    assert scores[:-1] == pytest.approx([best.score for best in ours[:-1]], abs=0.01)
    assert {"Zork", "|||", "&", "["} < set(theirs[-1].split())
