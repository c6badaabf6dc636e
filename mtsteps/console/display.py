"""What a run prints: its finished jobs, a live view of the running ones, and a summary."""

import sys
import textwrap
import time
from collections.abc import Sequence
from typing import NamedTuple, TextIO

from rich.console import Console, RenderableType
from rich.live import Live
from rich.text import Text

from mtsteps.console.jobs import RunningJob
from mtsteps.console.live_view import render_jobs
from mtsteps.console.text import escape_controls, to_single_line
from mtsteps.progress import duration

REFRESHES_PER_SECOND = 2


class Failure(NamedTuple):
    label: str
    cause: str
    log_files: Sequence[str]


class RunDisplay:
    def __init__(self, stream: TextIO, use_color: bool, show_jobs: bool, allow_live: bool) -> None:
        self._console = Console(file=stream, no_color=None if use_color else True)
        self._show_jobs = show_jobs
        self._is_live = (
            show_jobs and allow_live and stream.isatty() and self._console.is_interactive
        )
        self._live: Live | None = None
        self._start_time = time.monotonic()
        self._finished_count = 0
        self._warnings: dict[str, None] = {}  # an ordered set: a retry repeats its warnings
        self.total_count = 0
        self.running_jobs: dict[int, RunningJob] = {}
        self.failures: dict[int, Failure] = {}

    def print_text(self, text: str, style: str = "") -> None:
        self._console.print(Text(escape_controls(text), style), soft_wrap=True)

    def start_job(self, job_id: int, job: RunningJob) -> None:
        self.running_jobs[job_id] = job
        self.failures.pop(job_id, None)  # this is a retry
        if self._is_live and not self._live:
            self._live = Live(
                console=self._console,
                get_renderable=self._render_live_view,
                refresh_per_second=REFRESHES_PER_SECOND,
                transient=True,
                redirect_stdout=sys.stdout.isatty(),
            )
            self._live.start()
            self._console.show_cursor()  # or a killed or suspended run would leave it hidden

    def finish_job(self, job_id: int) -> None:
        self._finished_count += 1
        if not (job := self.running_jobs.pop(job_id, None)):
            return
        status = job.pop_status()
        self._add_warnings(job, status.warnings)
        total = str(self.total_count)
        counter = f"[{self._finished_count:{len(total)}}/{total}]"
        self._print_job(Text(counter, "green"), job, status.message)

    def record_failure(self, job_id: int, job: RunningJob, default_cause: str | None) -> None:
        """Record the cause that the job reported, or else `default_cause` unless that is None."""
        self.running_jobs.pop(job_id, None)
        status = job.pop_status()
        self._add_warnings(job, status.warnings)
        cause = status.error or default_cause
        if status.is_interrupted or cause is None:
            return
        self.failures[job_id] = Failure(job.label, cause, job.log_files)
        self._print_job(Text("[failed]", "bold red"), job, cause.partition("\n")[0])

    def stop_live_view(self) -> None:
        self._is_live = False
        if self._live:
            self._live.stop()
            self._live = None

    def print_warnings(self) -> None:
        if self._warnings:
            self.print_text("")
        for warning in self._warnings:
            self.print_text(f"Warning: {warning}", "yellow")

    def print_failures(self) -> None:
        for label, cause, log_files in self.failures.values():
            self.print_text(f"\nFailed: {label}", "bold red")
            self.print_text(textwrap.indent(cause.strip(), "  "))
            for log_file in log_files:
                self.print_text(f"  Log: {log_file}")

    def _add_warnings(self, job: RunningJob, warnings: Sequence[str]) -> None:
        self._warnings |= dict.fromkeys(f"{job.label}: {warning}" for warning in warnings)

    def _print_job(self, prefix: Text, job: RunningJob, message: str) -> None:
        if not self._show_jobs:
            return
        detail = f" ({duration(job.elapsed_seconds)})"
        if message:
            detail += f": {to_single_line(message)}"
        line = Text.assemble(prefix, " ", to_single_line(job.label), (detail, "dim"))
        if self._live:
            self._console.print(line, no_wrap=True, overflow="ellipsis")
        else:
            self._console.print(line, soft_wrap=True)

    def _render_live_view(self) -> RenderableType:
        """Rich calls this from its refresh thread, so it reads a copy of `running_jobs`."""
        elapsed = duration(time.monotonic() - self._start_time)
        footer = f"{self._finished_count} of {self.total_count} steps done in {elapsed}"
        return render_jobs(list(self.running_jobs.copy().values()), footer, *self._console.size)
