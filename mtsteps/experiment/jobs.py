"""What the rules ask about a step's job: its inputs, and its share of the machine.

A rule's output is a link: a small file that names a finished step's folder. Snakemake deletes a
job's outputs before it starts and after it fails, so they cannot be the folders themselves.
"""

import os
import shlex
import sys
import time
from collections.abc import Iterable
from functools import cache

from mtsteps.experiment.plan import WORK, Step, StepId
from mtsteps.experiment.resources import Estimate, estimate
from mtsteps.experiment.run import Run
from mtsteps.experiment.sizes import Sizes
from mtsteps.experiment.store import Store
from mtsteps.source_code import ROOT

LINKS, LOGS = WORK / "links", WORK / "logs"
SIZES_LAST = 10  # seconds; steps finish meanwhile, and their sizes are better than guesses


def command(module: str) -> str:
    """How a job runs a module of this very copy of the package, whatever folder it is in."""
    path = shlex.quote(os.pathsep.join(filter(None, [str(ROOT), os.getenv("PYTHONPATH")])))
    line = f"PYTHONPATH={path} {shlex.quote(sys.executable)} -P -m {module}"
    return line.replace("{", "{{").replace("}", "}}")


def links(steps: Iterable[StepId]) -> list[str]:
    return [f"{LINKS}/{step}" for step in steps]


class Jobs:
    def __init__(self, run: Run) -> None:
        self.steps, self._finished = run.plan.steps, run.finished
        self._store = Store(run.plan.config["cache_dir"])
        self._look_again()

    def _look_again(self) -> None:
        sizes, self._looked = Sizes(self.steps, self._store), time.monotonic()
        self._estimate = cache(lambda step: estimate(self.steps[step], sizes))

    def inputs(self, step: Step) -> list[str]:
        return links(step.needs if step.id in self._finished else [*step.needs, *step.parts])

    def estimate(self, step: Step) -> Estimate:
        if time.monotonic() - self._looked > SIZES_LAST:
            self._look_again()
        return self._estimate(step.id)

    def is_short(self, rule: str) -> bool:
        """Whether all of a rule's steps are."""
        return all(self.estimate(s).is_short for s in self.steps.values() if s.rule == rule)
