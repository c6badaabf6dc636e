"""An experiment as the head process sees it: the plan, as files that Snakemake can schedule."""

import os
import shutil
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

from mtsteps.errors import UserError, suggest
from mtsteps.experiment import repeating
from mtsteps.experiment.job_status import STATUS_DIRECTORY, JobStatus
from mtsteps.experiment.jobs import LINKS
from mtsteps.experiment.layout import PLOTS, REPORT
from mtsteps.experiment.ledger import Ledger
from mtsteps.experiment.plan import WORK, Plan, Step
from mtsteps.experiment.planner import make_plan
from mtsteps.experiment.reasons import Reasons
from mtsteps.experiment.run import FORCED, LAST_RUN, RUN_FILE, Run
from mtsteps.experiment.settings import Config
from mtsteps.experiment.store import Store
from mtsteps.experiment.users import register
from mtsteps.experiment.yaml_keys import refuse_repeated_keys
from mtsteps.files import locked, replacing, write_lines

CLOCK = WORK / "planned"  # newer than every result: an input that makes Snakemake run a job
TIDIED, COLLECTED = WORK / "tidied", WORK / "collected"
LONG_AGO = 10**9  # every link's time, so that only a missing or forced step sets others off


def _plan(config: Mapping[str, Any]) -> Plan:
    if not repeating.is_provenance(config):
        return make_plan(Config.checked(config))
    plan = make_plan(Config.checked(repeating.config_of(config)))
    for departure in repeating.departures(config, plan):
        print(f"This is not quite the recorded run: {departure}.", file=sys.stderr)
    return plan


class Experiment(ExitStack):
    def __init__(self, config: Mapping[str, Any], config_files: Sequence[str | Path] = ()) -> None:
        super().__init__()
        for path in config_files:
            refuse_repeated_keys(path)
        self.plan, self._config_files = _plan(config), config_files
        self.store, self.ledger = Store(self.plan.config["cache_dir"]), Ledger(self.plan)
        self.results_dir = self.ledger.folder
        self._owners = {
            name: path
            for path, result in self.plan.results.items()
            for name in [path, *result.copies]
        }
        self._refuse_results_as_inputs()
        self.run = Run(self.plan, frozenset(filter(self._link, self.plan.steps)))
        write_lines(CLOCK, [str(time.time())])

    def _refuse_results_as_inputs(self) -> None:
        """A run replaces or removes them, with whatever the user had written there."""
        every, outdated = self.ledger.files(), self.ledger.files(self.ledger.outdated())
        folder = self.results_dir.resolve()
        every |= {folder / name for name in [*self._owners, *self.plan.results[REPORT].extras]}
        inputs = {file.path: every for step in self.plan.steps.values() for file in step.files}
        for path, results in (
            inputs | dict.fromkeys(map(str, self._config_files), outdated)
        ).items():
            if Path(path).resolve() in results:
                raise UserError(
                    f"{path} is a result, which this run would replace or remove. "
                    f"Use a copy outside {self.results_dir}/."
                )

    def _link(self, step: str) -> bool:
        """Leave a step's link in place if and only if the store has it, and say which."""
        link = f"{LINKS}/{step}"
        was_there = os.path.exists(link)  # noqa: PTH110  # first, as a job may finish meanwhile
        if not (is_finished := self.ledger.editions.is_finished(step)) and was_there:
            Path(link).unlink(missing_ok=True)
        elif is_finished:
            if not was_there:
                write_lines(Path(link), [step])
            os.utime(link, (LONG_AGO, LONG_AGO))
        return is_finished

    def start(self, forced: Iterable[str] = ()) -> None:
        """Before the first job. The folder is this run's until it is closed or killed."""
        try:
            self.enter_context(locked(WORK / "running.lock", wait=False))
        except BlockingIOError:
            raise UserError(
                "Another run is going on in this folder. Wait for it, or run from another "
                "folder; with the same `cache_dir`, the two share their steps."
            ) from None
        self.results_dir.mkdir(parents=True, exist_ok=True)
        shutil.rmtree(STATUS_DIRECTORY, ignore_errors=True)
        register(self.store, self.plan, self._config_files)
        os.environ[RUN_FILE], os.environ[FORCED] = str(self.run.save()), ",".join(forced)
        with replacing(LAST_RUN) as copy:
            shutil.copyfile(os.environ[RUN_FILE], copy)

    @cached_property
    def _reasons(self) -> Reasons:
        return Reasons(self.plan, Run.last())

    def reason(self, step: Step) -> str:
        if step.id in self.run.finished:
            return "it is stored, and is computed again only if it or an input is forced"
        return "an input was forced" if self.store.has(step.id) else self._reasons.of(step)

    def result_at(self, path: str) -> str:
        """The result that a file in the results folder is part of."""
        if path not in self._owners:
            raise UserError(f"This config makes no {path}. {suggest(path, self._owners)}")
        return self._owners[path]

    def aliases(self) -> dict[str, list[str]]:
        """The paths in the results folder that are no job's declared output, and their targets."""
        aliases: dict[str, dict[str, None]] = {}
        for path, result in self._owners.items():
            folders = [f"{up}{end}" for up in Path(path).parents[:-1] for end in ("", "/")]
            for alias in folders + [PLOTS] * (result == REPORT):
                aliases.setdefault(alias, {})[str(self.results_dir / result)] = None
        return {alias: list(targets) for alias, targets in aliases.items()}

    def failures(self) -> list[str]:
        """The causes that this run's failed steps gave."""
        statuses = map(JobStatus.load, sorted(STATUS_DIRECTORY.glob("*.json")))
        return [f"[{s.name}] failed: {s.error}" for s in statuses if s and s.error]
