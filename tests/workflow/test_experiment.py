"""One experiment with both kinds of system, run once and then examined and changed."""

import copy
import json
import re
import shutil

import pytest
import sacrebleu

import mtsteps as package
from mtsteps.files import read_lines
from tests import toy
from tests.workflow.running import mtsteps, rules_run, run, steps_run, table

TEST = [("<script>alert(1)</script>", "<script>alert(1)</script>"), *toy.pairs(39, seed=2)]
CONFIG = {
    "source": "de",
    "target": "en",
    "train": {
        "lines": "lines.tsv",
        "book": {"source": "*.de.txt", "target": "*.en.txt", "align": True},
    },
    "dev": {"holdout": 40},
    "test": {"given": "test.tsv", "seen": {"file": "seen.tsv", "exclude": False}},
    "systems": {
        "smt": {"type": "phrase", "tuning_iterations": 1},
        "nmt": {
            "type": "transformer",
            "steps": 250,
            "width": 64,
            "encoder_layers": 1,
            "decoder_layers": 1,
        },
    },
}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("an experiment's folder")
    leaked = TEST[1][0].upper(), "Something else entirely."
    toy.write_tsv(folder / "lines.tsv", [*toy.pairs(1500), leaked, ("", "Empty.")])
    toy.write_tsv(folder / "test.tsv", TEST)
    toy.write_tsv(folder / "seen.tsv", [*toy.pairs(1), ("Neu.", "New.")])
    for language, side in zip(("de", "en"), zip(*toy.pairs(50, seed=1), strict=True), strict=True):
        (folder / f"one.{language}.txt").write_text(" ".join(side))
    return folder, run(folder, CONFIG)


@pytest.fixture
def folder(first_run, tmp_path):
    return shutil.copytree(first_run[0], tmp_path / "copy")


def test_both_systems_learn_the_language_and_are_scored_by_sacrebleu(first_run):
    folder, done = first_run
    scores = table(folder, "scores.tsv").set_index(["system", "test"])
    assert " ".join(list(scores)[:7]) == "bleu chrf ter bleu_low bleu_high p_value signature"
    for system in ("smt", "nmt"):
        outputs = list(read_lines(folder / f"results/translations/{system}/given.txt"))
        bleu = sacrebleu.corpus_bleu(outputs, [[target for _, target in TEST]]).score
        assert bleu > 70
        assert scores.bleu[system, "given"] == pytest.approx(bleu, abs=0.01)
        assert f"{scores.bleu[system, 'dev']:.1f}" in done.stdout


def test_the_results(first_run):
    results = first_run[0] / "results"
    assert list(read_lines(results / "sets/given.de")) == [source for source, _ in TEST]
    training = [line.split("\t") for f in results.glob("corpora/*") for line in read_lines(f)]
    held = {
        line.lower()
        for name in ("dev", "given")
        for line in read_lines(results / f"sets/{name}.de")
    }
    assert held.isdisjoint(source.lower() for source, _ in training)
    removed = table(first_run[0], "cleaning.tsv").groupby("rule").removed.sum()
    assert removed["empty"] == 1
    assert "empty\t\tEmpty." in read_lines(results / "removed/lines.tsv")
    assert len(training) + removed.sum() == 1552
    assert next(read_lines(results / "alignments/book.beads")).startswith("one\t[0]:[0]\t")
    assert len(list(read_lines(results / "alignments/words.links"))) == len(training)
    assert "smt,nmt" in set(table(first_run[0], "costs.tsv").systems)
    provenance = json.loads((results / "provenance.json").read_text())
    assert provenance["config"]["systems"]["nmt"]["beam"] == 5
    page = (results / "report.html").read_text()
    assert "<script>alert" not in page
    assert "1 of them overlap" in page
    plots = {path.stem for path in results.glob("plots/*.svg")}
    assert plots >= {"attention.nmt", "dev-loss", "dev-bleu", "sentence-path-1", "word-links-1"}


def test_a_second_run_does_nothing_even_in_a_copy_without_snakemakes_metadata(first_run, folder):
    shutil.rmtree(folder / ".snakemake")
    done = run(folder, CONFIG)
    assert "Nothing to be done" in done.stderr
    assert done.stdout == first_run[1].stdout  # the scores and the report's path


def test_run_prints_one_line_per_job_with_its_last_dev_score(first_run):
    done = first_run[1]
    _profile_notice, *lines = done.stderr.partition("\n\nWarning: ")[0].splitlines()
    assert len(lines) == done.snakemake_log.count("Finished jobid")
    for number, line in enumerate(lines, 1):
        assert line.startswith(f"[{number:2}/{len(lines)}] ")
    assert re.search(r"Training nmt \(.*\): step 250: dev loss", done.stderr)
    assert done.stdout.endswith("The report is results/report.html\n")


def test_changing_the_beam_and_changing_it_back(folder):
    before = (folder / "results/scores.tsv").read_text()
    config = copy.deepcopy(CONFIG)
    config["systems"]["smt"]["beam"] = 1
    assert steps_run(run(folder, config)) == {"translate", "score"}
    manifest = folder / "results/systems/smt/system.json"
    assert json.loads(manifest.read_text())["search"]["beam"] == 1
    assert steps_run(run(folder, CONFIG)) == set()
    assert json.loads(manifest.read_text())["search"]["beam"] == 200
    assert (folder / "results/scores.tsv").read_text() == before


def test_results_show_the_last_config_and_spare_the_users_files(folder):
    (folder / "results/systems/nmt/notes.txt").write_text("mine")
    (folder / "results/translations/smt/dev.txt").unlink()
    done = run(folder, CONFIG | {"systems": {"smt": CONFIG["systems"]["smt"]}})
    assert steps_run(done) == set()
    assert set(table(folder, "scores.tsv").system) == {"smt"}
    assert [path.name for path in (folder / "results/systems/nmt").iterdir()] == ["notes.txt"]
    assert [path.name for path in (folder / "results/translations").iterdir()] == ["smt"]
    assert (folder / "results/translations/smt/dev.txt").exists()
    assert "publish" in rules_run(run(folder, CONFIG, "results/systems/nmt"))
    assert (folder / "results/systems/nmt/system.json").exists()


def test_a_forced_step_is_computed_afresh_with_those_after_it(folder):
    (weights,) = folder.glob("work/store/tune/*/model/weights.json")
    before = weights.read_text()
    weights.write_text("spoilt")
    done = run(folder, CONFIG, "--forcerun", "train_lm")
    assert steps_run(done) == {"train_lm", "tune", "translate", "score"}
    assert weights.read_text() == before


def test_a_failed_system_gives_its_cause_and_leaves_the_others_scores(folder):
    config = copy.deepcopy(CONFIG)
    config["systems"]["nmt"]["vocabulary_size"] = 5
    done = run(folder, config, "--keep-going", check=False)
    assert "Failed: Learning subwords for nmt\n  vocabulary_size is 5" in done.stderr[-1000:]
    assert set(table(folder, "scores.tsv").system) == {"smt"}
    assert not (folder / "results/report.html").exists()


@pytest.mark.parametrize("name", ["smt", "nmt"])
def test_a_system_copied_alone_translates_awkward_text(first_run, tmp_path, name):
    shutil.copytree(first_run[0] / "results/systems" / name, tmp_path / "system")
    source, _ = TEST[1]
    spans = ["<b>", "%(n)s", "https://a.org/b", "1,234", "🙂", "Łódź", "<unk>", "▁", "&", "|"]
    lines = [source, "", " ".join([source] * 400), " ".join([source[:-1], *spans]), "ba " * 2000]
    done = mtsteps(tmp_path, "translate", "system", text_in="\r\n".join(lines).encode())
    outputs = done.stdout.split("\n")[:-1]
    expected = list(read_lines(first_run[0] / f"results/translations/{name}/given.txt"))[1]
    assert outputs[:3] == [expected, "", " ".join([expected] * 400)]
    assert [span for span in spans if span not in outputs[3]] == []
    assert len(outputs) == len(lines)
    assert package.load(tmp_path / "system", threads=1).translate([source]) == [expected]


@pytest.mark.parametrize("name", ["smt", "nmt"])
def test_a_damaged_system_is_refused(first_run, tmp_path, name):
    for number, file in enumerate((first_run[0] / "results/systems" / name).rglob("*.*")):
        system = shutil.copytree(first_run[0] / "results/systems" / name, tmp_path / str(number))
        cut = system / file.relative_to(first_run[0] / "results/systems" / name)
        cut.write_bytes(file.read_bytes()[:20])
        with pytest.raises(package.UserError, match="incomplete or damaged"):
            package.load(system, threads=1)
