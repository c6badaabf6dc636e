"""`results/curves/` during training and after it."""

import json
import logging
from pathlib import Path
from types import SimpleNamespace

import pytest

from mtsteps import progress
from mtsteps.experiment.job_status import JobStatus, Progress
from mtsteps.experiment.ledger import Ledger
from mtsteps.experiment.planner import make_plan
from mtsteps.experiment.settings import Config
from mtsteps.steps.curves import write_curve_result, write_partial_curves
from mtsteps.steps.job import format_curve
from mtsteps.steps.status_writer import StatusWriter
from tests import toy
from tests.workflow.running import compute_here

CURVE = "curves/smt.tsv"
ROWS = [{"round": index, "dev_bleu": 10.5 + index} for index in range(3)]


def plan_system(name="smt", **settings):
    config = {"source": "de", "target": "en", "train": "a.tsv", "dev": "dev.tsv", "test": {}}
    return make_plan(Config.checked(config | {"systems": {name: {"type": "phrase"} | settings}}))


@pytest.fixture
def plan(here):
    toy.write_tsv("a.tsv", toy.pairs(100))
    toy.write_tsv("dev.tsv", toy.pairs(5, seed=2))
    Path("results").mkdir()
    return plan_system()


@pytest.fixture
def events(monkeypatch):
    received = []
    monkeypatch.setattr(progress, "listeners", [received.append])
    return received


def write_partial(plan, rows):
    write_partial_curves(plan, plan.systems["smt"].parts["weights"], rows)


def write_final(plan, rows):
    ledger = Ledger(plan)
    write_curve_result(ledger, CURVE, format_curve(rows), ledger.wanted_key(CURVE))


def test_partial_curve_is_neither_current_nor_outdated(plan):
    write_partial(plan, ROWS[:2])
    assert Path("results", CURVE).read_text() == "round\tdev_bleu\n0\t10.5\n1\t11.5\n"
    assert not Ledger(plan).is_current(CURVE)
    assert Ledger(plan).outdated() == []
    write_final(plan, ROWS)
    assert Ledger(plan).is_current(CURVE)


def test_partial_curve_of_another_config_is_removed_with_its_events(plan):
    write_partial(plan, ROWS)
    ledger = Ledger(plan_system(lm_order=3))
    assert ledger.outdated() == [CURVE]
    ledger.remove(CURVE)
    assert list(Path("results/curves").iterdir()) == []


def test_tensorboard_follows_the_curve_and_a_restart_replaces_it(plan):
    module = "tensorboard.backend.event_processing.event_accumulator"
    accumulator = pytest.importorskip(module, reason="needs the `tensorboard` extra")

    def read_points(reader):
        return [(point.step, point.value) for point in reader.Reload().Scalars("dev_bleu")]

    write_partial(plan, ROWS[:1])
    reader = accumulator.EventAccumulator("results/curves/smt")
    assert read_points(reader) == [(0, 10.5)]
    write_partial(plan, ROWS[:2])
    write_final(plan, ROWS)
    assert read_points(reader) == [(0, 10.5), (1, 11.5), (2, 12.5)]
    write_partial(plan, [{"round": 0, "dev_bleu": 1.0}])
    assert read_points(accumulator.EventAccumulator("results/curves/smt")) == [(0, 1.0)]


@pytest.mark.parametrize(
    "settings",
    [{"tuning_iterations": 1}, {"type": "transformer", "steps": 8, "width": 32}],
    ids=["phrase", "transformer"],
)
def test_training_publishes_the_curve_after_each_validation(plan, events, settings):
    plan = plan_system(**settings)
    for step in compute_here(plan):
        if step.rule in ("tune", "train_nmt"):
            break
    curves = [event["rows"] for event in events if event["kind"] == "curve"]
    assert [len(curve) for curve in curves] == list(range(1, len(curves) + 1))
    assert len(curves) > 1
    stored_lines = Path("work/store", step.id, "curve.tsv").read_text().splitlines()
    assert format_curve(curves[-1]) == stored_lines


def test_status_writer_saves_the_outer_loop_and_hands_on_the_curve(here, monkeypatch):
    curves = []
    writer = StatusWriter("tune smt", here / "status.json", curves.append)
    monkeypatch.setattr(progress, "listeners", [writer.handle_event])
    writer.start()
    for _ in progress.track([0], "rounds", 7):
        for _ in progress.track([0], "batches", 5):
            progress.publish_curve(ROWS)
            assert writer.stop()
    status = JobStatus.load(here / "status.json")
    assert (status.progress, status.validation) == (Progress("rounds", 0, 7, None), ROWS[-1])
    assert curves == [ROWS]


def test_track_estimates_a_resumed_loop_from_its_new_items(events, monkeypatch):
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=iter([0, 2, 4]).__next__))
    assert list(progress.track("ab", "training", total=10, initial_count=6)) == ["a", "b"]
    updates = [event["progress"] for event in events if event["kind"] == "progress"]
    assert [(u["count"], u["remaining_seconds"]) for u in updates] == [(6, None), (7, 6), (8, 4)]


def test_replay_event_restores_a_workers_events_and_logs_other_lines(events, caplog):
    curve = {"kind": "curve", "rows": ROWS}
    warning = {"kind": "log", "level": logging.WARNING, "message": "a\nb", "is_progress": False}
    with caplog.at_level(logging.INFO, "mtsteps"):
        for line in (json.dumps(curve), json.dumps(warning), "NCCL version 2\n", "12\n"):
            progress.replay_event(line)
    assert events == [curve]
    assert [(record.levelname, record.message) for record in caplog.records] == [
        ("WARNING", "a\nb"),
        ("INFO", "NCCL version 2"),
        ("INFO", "12"),
    ]
