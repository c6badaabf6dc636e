"""Keeps a job's status file up to date, from a thread that the computation never waits for."""

import contextlib
import logging
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from mtsteps.experiment.job_status import JobStatus, Progress
from mtsteps.progress import EVENT_INTERVAL_SECONDS, Event, log

type CurveCallback = Callable[[Sequence[dict[str, float]]], None]


class StatusWriter:
    def __init__(self, job_name: str, path: Path, on_curve: CurveCallback | None = None) -> None:
        self.status = JobStatus(job_name)
        self._path = path
        self._on_curve = on_curve
        self._loops: dict[int, Progress] = {}  # in the order in which they started
        self._curve: list[dict[str, float]] = []
        self._published_curve = self._curve
        self._is_dirty = True
        self._stop_requested = threading.Event()
        self._thread = threading.Thread(target=self._write_periodically, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> bool:
        """Write the final status, and return whether that succeeded."""
        self._stop_requested.set()
        self._thread.join()
        self._publish_curve()
        try:
            self.status.save(self._path)
        except OSError:
            return False
        return True

    def handle_event(self, event: Event) -> None:
        match event:
            case {"kind": "progress"}:
                self._loops[event["loop_id"]] = Progress(**event["progress"])
            case {"kind": "loop_end"}:
                self._loops.pop(event["loop_id"], None)
            case {"kind": "curve", "rows": [*_, last_row]}:
                self._curve = event["rows"]
                self.status.validation = last_row
            case {"kind": "log", "level": logging.WARNING}:
                self.status.warnings.append(event["message"])
            case {"kind": "log", "level": logging.INFO, "is_progress": False}:
                self.status.message = event["message"]
        self.status.progress = self._select_progress()
        self._is_dirty = True

    def _select_progress(self) -> Progress | None:
        """Prefer the outermost loop that has several iterations, and else the innermost one."""
        loops = list(self._loops.values())
        bounded_loops = (loop for loop in loops if (loop.total or 0) > 1)
        return next(bounded_loops, loops[-1] if loops else None)

    def _publish_curve(self) -> None:
        curve = self._curve
        if self._on_curve is None or curve is self._published_curve:
            return
        self._published_curve = curve
        try:
            self._on_curve(curve)
        except OSError as error:  # training goes on, and the curve is published after it
            self._on_curve = None
            log.warning(f"The curve cannot be updated during training: {error}")

    def _write_periodically(self) -> None:
        while True:
            if self._is_dirty:
                self._is_dirty = False
                with contextlib.suppress(OSError):  # a missed update must not fail the job
                    self.status.save(self._path)
            self._publish_curve()
            if self._stop_requested.wait(EVENT_INTERVAL_SECONDS):
                return
