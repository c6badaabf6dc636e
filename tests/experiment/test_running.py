"""Resources, reasons, repeating and collecting, on plans whose steps are only pretended."""

import json
import os
import shutil
import stat
from pathlib import Path

import pytest
from typer.testing import CliRunner

from mtsteps.cli.app import app
from mtsteps.errors import UserError
from mtsteps.experiment.jobs import Jobs
from mtsteps.experiment.run import FORCED, RUN_FILE
from mtsteps.experiment.slurm import Limits, parse_limits
from mtsteps.experiment.store import Store
from mtsteps.experiment.workflow import Experiment

CONFIG = {"source": "de", "target": "en", "train": {"a": "a.tsv"}}


@pytest.fixture(autouse=True)
def corpus(here, monkeypatch):
    for name in (RUN_FILE, FORCED):
        monkeypatch.setenv(name, "")
    (here / "a.tsv").write_text("Hund\tdog\n")


def smt(**settings):
    return CONFIG | {"systems": {"smt": {"type": "phrase", **settings}}}


def pretend(config, *config_files):
    """Start a run, give every step an empty folder, and end it."""
    with Experiment(config, config_files) as experiment:
        experiment.start()
        for step in experiment.plan.steps:
            with experiment.store.lock(step), experiment.store.making(step) as folder:
                (folder / "step.json").write_text("{}")
    return set(experiment.plan.steps)


def reasons(config):
    experiment = Experiment(config)
    steps = (s for s in experiment.plan.steps.values() if s.id not in experiment.run.finished)
    return {step.rule: experiment.reason(step) for step in steps}


def test_a_dry_run_names_the_setting_or_the_file_that_changed():
    assert reasons(smt())["tune"] == "it is new"
    pretend(smt())
    changed = reasons(smt(lm_order=3))
    assert changed["train_lm"] == "lm_order was 5, is 3"
    assert changed["tune"] == "train_lm of smt changed"
    assert "clean" not in changed
    Path("a.tsv").write_text("Katze\tcat\n")
    assert reasons(smt())["read"] == "a.tsv changed"


def test_a_second_run_in_one_folder_is_refused_until_the_first_ends():
    with Experiment(smt()) as first:
        first.start()
        with pytest.raises(UserError, match="Another run is going on"):
            pretend(smt())
    assert pretend(smt()) == first.plan.steps.keys()


def test_a_provenance_plans_the_same_steps_and_tells_what_has_changed(capsys):
    config = CONFIG | {"systems": {"smt": {"type": "phrase"}, "own": {"type": "rnn", "seed": 7}}}
    plan = Experiment(config).plan
    recorded = {"config": plan.config, "hardware": {}, "steps": dict.fromkeys(plan.steps)}
    recorded = json.loads(
        json.dumps(recorded | {"inputs": {"a.tsv": "0"}, "versions": {"numpy": "1"}})
    )
    assert Experiment(recorded).plan.to_json() == plan.to_json()
    told = capsys.readouterr().err
    assert "a.tsv has changed" in told
    assert "numpy was 1, and is" in told
    systems = Experiment(recorded | {"seed": 2}).plan.config["systems"]
    assert [system["seed"] for system in systems.values()] == [2, 7]
    more = Experiment(recorded | {"systems": {"smt": {"beam": 3}}}).plan.config["systems"]
    assert (list(more), more["smt"]["beam"]) == (["smt", "own"], 3)
    Experiment(recorded | {"inputs": {}, "versions": {}, "steps": {"tune/0": {}}})
    assert "the code of tune" in capsys.readouterr().err


def gc(*arguments):
    listing = CliRunner().invoke(app, ["gc", *arguments], catch_exceptions=False).stdout
    return {"/".join(line.split("\t")[0].split("/")[-2:]) for line in listing.splitlines()}


def test_gc_removes_only_what_no_experiment_needs(here, monkeypatch):
    shared = {"cache_dir": str(here / "store")}
    (here / "other").mkdir()
    shutil.copy("a.tsv", "other")
    with monkeypatch.context() as patch:
        patch.chdir("other")
        theirs = pretend(smt(lm_order=2) | shared)
    old, new = pretend(smt(lm_order=3) | shared), pretend(smt(lm_order=4) | shared)
    (mine := here / "store/notes" / ("0" * 20)).mkdir(parents=True)
    store, unneeded = Store(shared["cache_dir"]), old - new - theirs
    assert gc() == unneeded != set()
    assert all(map(store.has, old))
    with store.lock(busy := min(unneeded)):
        assert gc("--delete") == unneeded - {busy}
    assert set(filter(store.has, old | new | theirs)) == new | theirs | {busy}
    shutil.rmtree("other")
    assert gc("store") == {busy}
    assert gc("--forget-missing", "--delete") == theirs - new | {busy}
    assert mine.exists()
    with pytest.raises(UserError, match="No experiment has run on"):
        gc("--delete", ".")


def test_a_store_that_a_group_may_write_stays_so(here):
    (here / "store").mkdir()
    (here / "store").chmod(0o770)
    mask = os.umask(0o077)
    try:
        pretend(smt() | {"cache_dir": "store"})
    finally:
        os.umask(mask)
    modes = {stat.S_IMODE(path.stat().st_mode) for path in (here / "store").rglob("*")}
    assert modes == {0o660, 0o770}


def test_a_larger_corpus_asks_for_more_and_leaves_the_login_node():
    def asked(rule):
        jobs = Jobs(Experiment(smt()).run)
        (step,) = (step for step in jobs.steps.values() if step.rule == rule)
        return jobs.estimate(step), jobs.is_short("clean")

    small, is_short = asked("extract_phrases")
    os.truncate("a.tsv", 300_000_000)
    large, is_still_short = asked("extract_phrases")
    assert (is_short, is_still_short) == (True, False)
    assert large.mem_mb(2) > large.mem_mb(1) > 3 * small.mem_mb(1)
    assert large.minutes(3) == 4 * large.minutes(1) > 4 * small.minutes(1)


@pytest.mark.parametrize(
    ("partition", "limits"),
    [
        (None, Limits(64, 256000, 2 * 1440 + 90, False)),
        ("gpu", Limits(32, 128000, 30, True)),
        ("long", Limits(8, 9000, float("inf"), False)),
        ("unknown", Limits()),
    ],
)
def test_a_partitions_limits(partition, limits):
    listing = """batch*|16|64000|2-01:30:00|(null)
batch*|64|256000|2-01:30:00|(null)
gpu|32|128000|30:00|gpu:a100:4(S:0-1)
gpu|64|900000|30:00|(null)
long|8+|9000+|infinite|(null)"""
    assert parse_limits(listing, partition, for_gpus=True) == limits
