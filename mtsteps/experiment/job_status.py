"""The status file, through which a job on any machine reports to the head process."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from mtsteps.experiment.plan import WORK, digest
from mtsteps.files import read_json, write_json

STATUS_DIRECTORY = WORK / "status"  # emptied when a run starts
# Set while the head process displays the status files. Jobs then write only to their logs.
SILENT_JOBS_VARIABLE = "MTSTEPS_SILENT_JOBS"


@dataclass(frozen=True)
class Progress:
    name: str
    count: int
    total: int | None
    remaining_seconds: float | None


@dataclass
class JobStatus:
    name: str  # the rule, and the step's label
    progress: Progress | None = None
    message: str = ""  # the last one logged at level INFO
    validation: dict[str, float] = field(default_factory=dict)  # the last row of the curve
    warnings: list[str] = field(default_factory=list)
    error: str = ""
    is_interrupted: bool = False

    def save(self, path: Path) -> None:
        write_json(path, asdict(self))

    @classmethod
    def load(cls, path: Path) -> Self | None:
        """Return None if the job has not written `path`, or the file system cannot read it now."""
        try:
            fields = read_json(path)
        except OSError, ValueError:
            return None
        progress = fields.pop("progress")
        return cls(**fields, progress=progress and Progress(**progress))


def get_status_path(log_file: str) -> Path:
    """A job is identified by its log file, which both the job and Snakemake's events name."""
    return STATUS_DIRECTORY / f"{digest(log_file)}.json"
