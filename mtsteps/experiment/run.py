"""What the jobs of one run are told. They never read the config, which may be edited meanwhile."""

import contextlib
import json
import os
import time
from pathlib import Path
from typing import NamedTuple

from mtsteps.errors import UserError
from mtsteps.experiment.plan import WORK, Plan, StepId, digest
from mtsteps.files import read_json, write_lines

RUNS, LAST_RUN = WORK / "runs", WORK / "last-run"
# Jobs get both through the environment, which Snakemake does not watch for changes.
RUN_FILE, FORCED = "MTSTEPS_RUN", "MTSTEPS_FORCED"
ALL = "*"
KEPT_SECONDS = 60 * 24 * 3600  # longer than any job waits in a queue


class Run(NamedTuple):
    plan: Plan
    finished: frozenset[StepId]  # when it was planned

    def save(self) -> Path:
        """Under a name that no other run has."""
        text = json.dumps({"plan": self.plan, "finished": sorted(self.finished)}, default=vars)
        write_lines(path := RUNS / f"{digest(text)}.json", [text])
        for old in RUNS.iterdir():
            with contextlib.suppress(OSError):
                if old.stat().st_mtime < time.time() - KEPT_SECONDS:
                    old.unlink()
        return path

    @classmethod
    def load(cls, path: Path) -> Run:
        fields = read_json(path)
        return cls(Plan.from_fields(fields["plan"]), frozenset(fields["finished"]))

    @classmethod
    def of_this_job(cls) -> Run:
        if not os.getenv(RUN_FILE):
            raise UserError(f"This job lacks ${RUN_FILE}. The executor must pass it on.")
        return cls.load(Path(os.environ[RUN_FILE]))

    @classmethod
    def last(cls) -> Run | None:
        """The last that was started in this folder."""
        return cls.load(LAST_RUN) if LAST_RUN.exists() else None


def is_forced(*names: str) -> bool:
    """Whether the command line forced everything, or one of these rules or files."""
    return not {ALL, *names}.isdisjoint(os.getenv(FORCED, "").split(","))
