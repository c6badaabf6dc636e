"""The live view fits any terminal, and shows users' text as text."""

import io
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.console import Console

from mtsteps.console.jobs import RunningJob, describe_exit
from mtsteps.console.live_view import build_row, render_jobs
from mtsteps.console.text import escape_controls
from mtsteps.experiment.job_status import JobStatus, Progress

TRAINING = JobStatus(
    "train_nmt nmt",
    Progress("training", 450, 1000, 300),
    validation={"step": 400, "dev_loss": 2.138, "dev_accuracy": 0.5738, "training_loss": 1.9},
)


def make_job(label, status):
    job = RunningJob(label)
    job.read_status = lambda: status
    return job


def render_lines(jobs, width, height=24):
    console = Console(file=io.StringIO(), width=width)
    console.print(render_jobs(jobs, "3 of 9 steps done", width, height))
    return console.file.getvalue().removesuffix("\n").split("\n")


@pytest.mark.parametrize("width", [40, 79, 80, 200])
def test_view_shows_bar_time_remaining_and_dev_score(width):
    text = "\n".join(render_lines([make_job("Training nmt", TRAINING)], width))
    for expected in ("Training nmt", "━", "45%  5 min left", "dev accuracy 57.4%, loss 2.14"):
        assert expected in text


def test_row_shows_a_count_without_a_total_and_a_queued_job():
    status = JobStatus("read a", Progress("pairs read", 12345, None, None))
    row = build_row(RunningJob("Reading a"), status)
    assert (row.fraction, row.detail) == (None, "12,345 pairs read")
    assert build_row(RunningJob("Training nmt", is_submitted=True), None).detail == "queued"


def test_view_prefers_jobs_with_progress_when_not_all_fit():
    jobs = [*(make_job(f"Queued {i}", None) for i in range(30)), make_job("Training", TRAINING)]
    lines = render_lines(jobs, 100, height=10)
    assert lines[0].startswith("Training")
    assert lines[-1] == "23 more running; 3 of 9 steps done"


@given(st.lists(st.text(max_size=60), max_size=12), st.integers(10, 160), st.integers(4, 30))
def test_view_fits_the_terminal(labels, width, height):
    jobs = [make_job(label, JobStatus("job", message=label)) for label in labels]
    lines = render_lines(jobs, width, height)
    assert len(lines) < height
    assert max(map(cell_len, lines)) <= width


def test_view_interprets_no_markup_emoji_or_escape_sequence():
    (line, _) = render_lines([make_job("[red]a[/b] :dog: \x1b[2J", None)], 120)
    assert line.startswith(r"[red]a[/b] :dog: \x1b[2J")


@given(st.text(st.characters(max_codepoint=0x200)))
def test_escape_controls_leaves_only_tabs_and_line_feeds(text):
    controls = {c for c in escape_controls(text) if unicodedata.category(c) == "Cc"}
    assert controls <= {"\t", "\n"}
    assert escape_controls(text) == text or not text.isprintable()


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Command 'x' returned non-zero exit status 3.", "exited with status 3"),
        ("Command 'x' returned non-zero exit status 137.", "out of memory"),
        ("Command 'x' died with <Signals.SIGSEGV: 11>.", "killed by SIGSEGV"),
    ],
)
def test_describe_exit_names_the_status_or_signal(message, expected):
    assert expected in describe_exit(message)
