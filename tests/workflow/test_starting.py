"""Starting an experiment, and getting it wrong."""

import subprocess
import sys
import zipfile

import pytest

from tests import toy
from tests.workflow.running import mtsteps, run, steps_run, table

CONFIG = {"source": "de", "target": "en", "train": {"a": "a.tsv"}}


def test_init_makes_an_experiment_that_snakemake_runs(here):
    for language, side in zip(("de", "no"), zip(*toy.pairs(100), strict=True), strict=True):
        (here / f"my corpus.{language}").write_text("\n".join(side))
    arguments = "-s", "de", "-t", "no", "--train", "my corpus.de", "--train", "my corpus.no"
    mtsteps(here, "init", "new", *arguments)
    subprocess.run([sys.executable, "-m", "snakemake", "corpora"], cwd="new", check=True)
    assert len((here / "new/results/corpora/my-corpus.tsv").read_text().splitlines()) > 80
    assert "exists already" in mtsteps(here, "init", "new", check=False).stderr


def test_the_rule_graph_reads_as_the_pipeline(here):
    mtsteps(here, "init")
    graph = mtsteps(here, "run", "--rulegraph").stdout
    stages = "fetch read align_sentences hold_out clean exclude tokenise align_words train_lm"
    stages += " extract_phrases tune learn_subwords train_nmt translate score report"
    assert [rule for rule in stages.split() if f'label = "{rule}"' not in graph] == []


def test_a_config_mistake_stops_the_run_before_any_job(here):
    done = run(here, CONFIG, check=False)
    assert "train.a: a.tsv does not exist" in done.stderr
    assert "Building DAG" not in done.snakemake_log


def test_a_failed_step_gives_its_cause_last(here):
    (here / "a.de").write_text("a\nb\n")
    (here / "a.en").write_text("x\n")
    done = run(here, CONFIG | {"train": {"a": {"source": "a.de", "target": "a.en"}}}, check=False)
    assert "Failed: Reading train.a\n  a.de has 2 lines but a.en has 1." in done.stderr[-700:]


def test_a_wheel_is_fetched_checked_and_read(here, monkeypatch):
    with zipfile.ZipFile("toy-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("toy/a.tsv", "Hund\tdog\n")
        wheel.writestr(
            "toy-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: toy\nVersion: 1.0\n"
        )
        wheel.writestr("toy-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(here))
    corpus = {"file": "pypi:toy==1.0", "member": "toy/*.tsv"}
    config = CONFIG | {"systems": {}, "train": {"a": corpus | {"sha256": "0" * 64}}}
    assert "has the sha256" in run(here, config, "corpora", check=False).stderr
    run(here, config | {"train": {"a": corpus}, "results_dir": "."}, "corpora")
    assert (here / "corpora/a.tsv").read_text() == "Hund\tdog\n"


@pytest.mark.slow
def test_two_folders_give_the_same_translations_and_can_share_a_store(here):
    systems = {
        "smt": {"type": "phrase", "tuning_iterations": 1},
        "nmt": {"type": "transformer", "steps": 15},
    }
    config = CONFIG | {"test": {}, "dev": {"holdout": 5}, "systems": systems}
    outputs = []
    for name in ("a", "b", "c"):
        (here / name).mkdir()
        toy.write_tsv(here / name / "a.tsv", toy.pairs(200))
        store = {"cache_dir": "../a/work/store"} if name == "c" else {}
        done = run(here / name, config | store, "results/translations", "results/systems/nmt/")
        assert bool(steps_run(done)) == (name != "c")
        files = sorted((here / name / "results").glob("[ts]*/**/*.*"))
        outputs.append([file.read_bytes() for file in files])
    assert len(outputs[0]) >= 6
    assert outputs[0] == outputs[1] == outputs[2]


def test_a_step_forced_for_one_target_outdates_all_else_that_was_made_from_it(here):
    toy.write_tsv(here / "a.tsv", toy.pairs(5))
    (here / "output").write_text("x\n" * 5)
    dev, systems = (
        {"file": "a.tsv", "exclude": False},
        {"e": {"type": "external", "command": "cat output"}},
    )
    config = CONFIG | {"dev": dev, "test": {}, "systems": systems}
    run(here, config, "results/scores.tsv")
    (here / "output").write_text("".join(f"{target}\n" for _, target in toy.pairs(5)))
    assert steps_run(run(here, config, "--until", "run_command", "--forcerun", "run_command")) == {
        "run_command"
    }
    assert steps_run(run(here, config, "results/scores.tsv")) == {"score"}
    assert table(here, "scores.tsv").chrf.tolist() == [100]
