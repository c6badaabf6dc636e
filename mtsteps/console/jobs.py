"""A job as the console sees it: Snakemake's description, and the job's own status file."""

import contextlib
import re
import time
from dataclasses import dataclass, field
from logging import LogRecord
from typing import Self

from mtsteps.experiment.job_status import JobStatus, get_status_path

_EXIT_STATUS = re.compile(r"returned non-zero exit status (\d+)|died with <Signals\.(\w+)")
_KILLED = ("137", "SIGKILL")  # as the shell and Python report it


@dataclass
class RunningJob:
    label: str
    log_files: list[str] = field(default_factory=list)
    is_submitted: bool = False  # to a cluster, where it may wait in the queue
    start_time: float = field(default_factory=time.monotonic)

    @classmethod
    def from_record(cls, record: LogRecord, is_cluster_run: bool) -> Self:
        """Read a JOB_INFO event."""
        fields = vars(record)
        wildcards = ", ".join(f"{name}={value}" for name, value in fields["wildcards"].items())
        label = fields["rule_msg"] or f"{fields['rule_name']} {wildcards}".rstrip()
        return cls(label, list(map(str, fields["log"])), is_cluster_run and not fields["local"])

    @property
    def elapsed_seconds(self) -> float:
        return time.monotonic() - self.start_time

    def read_status(self) -> JobStatus | None:
        return JobStatus.load(get_status_path(self.log_files[0])) if self.log_files else None

    def pop_status(self) -> JobStatus:
        """Read the final status and delete its file, so that a retry starts without one."""
        status = self.read_status()
        if status:
            with contextlib.suppress(OSError):
                get_status_path(self.log_files[0]).unlink()
        return status or JobStatus(self.label)


def describe_exit(shell_error: str) -> str:
    """Explain the exit status in Snakemake's message about a failed shell command."""
    matches = _EXIT_STATUS.findall(shell_error)
    if not matches:
        return ""
    exit_code, signal_name = matches[-1]
    if (exit_code or signal_name) in _KILLED:
        return "The job was killed by SIGKILL, which often means that it ran out of memory."
    if signal_name:
        return f"The job was killed by {signal_name}."
    return f"The job exited with status {exit_code}."
