"""Renders the running jobs: a row for each, with its progress and its latest dev score."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rich.console import Group, RenderableType
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from mtsteps.console.jobs import RunningJob
from mtsteps.console.text import to_single_line
from mtsteps.experiment.job_status import JobStatus
from mtsteps.progress import duration

DEV_SCORE_FORMATS = {
    "dev_bleu": "BLEU {:.1f}",
    "dev_accuracy": "accuracy {:.1%}",
    "dev_loss": "loss {:.2f}",
}
MIN_ONE_LINE_WIDTH = 80  # in a narrower terminal, a job's detail has a line of its own
TIMING_WIDTH = len("100%  119 min left")


class JobRow(NamedTuple):
    label: str
    fraction: float | None
    timing: str
    detail: str


def format_dev_scores(validation: Mapping[str, float]) -> str:
    scores = [
        DEV_SCORE_FORMATS.get(name, name.removeprefix("dev_") + " {:g}").format(validation[name])
        for name in dict.fromkeys([*DEV_SCORE_FORMATS, *validation])
        if name in validation and name.startswith("dev_")
    ]
    return f"dev {', '.join(scores)}" if scores else ""


def build_row(job: RunningJob, status: JobStatus | None) -> JobRow:
    label, timing = to_single_line(job.label), f"{'':4}  {duration(job.elapsed_seconds)}"
    if status is None:
        return JobRow(label, None, timing, "queued" if job.is_submitted else "")
    fraction, activity, progress = None, status.message, status.progress
    if progress and progress.total:
        fraction, activity = min(progress.count / progress.total, 1), progress.name
        timing = f"{fraction:4.0%}"
        if progress.remaining_seconds is not None:
            timing += f"  {duration(progress.remaining_seconds)} left"
    elif progress:
        activity = f"{progress.count:,} {progress.name}"
    detail = format_dev_scores(status.validation) or activity
    return JobRow(label, fraction, timing, to_single_line(detail))


def _make_line(text: str, style: str = "") -> Text:
    return Text(text, style, no_wrap=True, overflow="ellipsis")


def _render_row(row: JobRow, label_width: int, width: int) -> RenderableType:
    bar_width = min(width // 8, 24)
    bar = Text() if row.fraction is None else ProgressBar(1, row.fraction, bar_width)
    cells: list[tuple[RenderableType, int]] = [
        (_make_line(row.label, "bold"), label_width),
        (bar, bar_width),
        (_make_line(row.timing), TIMING_WIDTH),
    ]
    is_one_line = width >= MIN_ONE_LINE_WIDTH
    if is_one_line:
        used_width = sum(cell_width + 1 for _, cell_width in cells)
        cells.append((_make_line(row.detail, "cyan"), width - used_width))
    grid = Table.grid(padding=(0, 1, 0, 0))
    for _, cell_width in cells:
        grid.add_column(width=cell_width)
    grid.add_row(*(cell for cell, _ in cells))
    if is_one_line or not row.detail:
        return grid
    return Group(grid, _make_line(f"  {row.detail}", "cyan"))


def render_jobs(jobs: Sequence[RunningJob], footer: str, width: int, height: int) -> Group:
    """Fit as many jobs as possible in `height` lines, those with a progress bar first."""
    is_one_line = width >= MIN_ONE_LINE_WIDTH
    rows = [build_row(job, job.read_status()) for job in jobs]
    max_rows = max((height - 2) // (1 if is_one_line else 2), 1)
    if len(rows) > max_rows:
        footer = f"{len(rows) - max_rows} more running; {footer}"
        rows = sorted(rows, key=lambda row: row.fraction is None)[:max_rows]
    max_label_width = width * 2 // 5 if is_one_line else width - TIMING_WIDTH - width // 8 - 2
    longest_label = max((Text(row.label).cell_len for row in rows), default=0)
    label_width = max(min(longest_label, max_label_width), 1)
    lines = [_render_row(row, label_width, width) for row in rows]
    return Group(*lines, _make_line(footer, "dim"))
