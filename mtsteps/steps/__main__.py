"""Runs one step of the run: `python -m mtsteps.steps RULE LINK THREADS LOG`."""

import importlib
import os
import resource
import sys
import time
from functools import partial
from pathlib import Path

from mtsteps.errors import UserError
from mtsteps.experiment.digests import Digests
from mtsteps.experiment.editions import Editions
from mtsteps.experiment.names import RECORD
from mtsteps.experiment.plan import PART, Step
from mtsteps.experiment.run import Run, is_forced
from mtsteps.experiment.store import Store
from mtsteps.files import write_json, write_lines
from mtsteps.process import own_process
from mtsteps.steps.curves import write_partial_curves
from mtsteps.steps.job import Job
from mtsteps.steps.reporting import reporting
from mtsteps.steps.scatter import run_part


def _check_unchanged(step: Step) -> None:
    """A step's key must tell the truth about what went into it."""
    digests = Digests()
    changed = [
        file.name
        for file in step.files
        if file.digest not in step.needs and digests.of_file(Path(file.path)) != file.digest
    ]
    if digests.of_code(*step.modules) != step.code:
        changed.append("The code")
    if changed:
        raise UserError(f"{changed[0]} changed after this run began. Start it again.")


def _cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def _peak_megabytes() -> int:
    status = Path("/proc/self/status")
    if status.exists():  # on Linux, `ru_maxrss` starts from the parent's size
        return round(int(status.read_text().split("VmHWM:")[1].split()[0]) / 2**10)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return round(peak / (2**20 if sys.platform == "darwin" else 2**10))


def _cost(start: float, parts: list[dict[str, float]]) -> dict[str, float]:
    """With that of its parts."""
    return {
        "wall_s": round(time.monotonic() - start + max((p["wall_s"] for p in parts), default=0), 2),
        "cpu_s": round(_cpu_seconds() + sum(part["cpu_s"] for part in parts), 2),
        "max_rss_mb": max([_peak_megabytes(), *(part["max_rss_mb"] for part in parts)]),
    }


def compute(
    step: Step, store: Store, editions: Editions, threads: int, afresh: bool = False
) -> None:
    start = time.monotonic()
    module = importlib.import_module(step.modules[0])
    _check_unchanged(step)
    inputs = {name: [store.folder(id_) for id_ in ids] for name, ids in step.inputs.items()}
    parts = step.parts if all(map(editions.is_finished, step.parts)) and not afresh else []
    with store.making(step.id) as folder:
        job = Job(
            step.settings, inputs, step.files, folder, threads, list(map(store.folder, parts))
        )
        facts = run_part(module.blocks, job) if step.rule.endswith(PART) else module.run(job)
        if step.files:
            _check_unchanged(step)
        cost = _cost(start, [store.record(part)["cost"] for part in parts])
        keyed = {name: getattr(step, name) for name in ("inputs", "code", "libraries")}
        editions.record(step, folder, afresh)
        write_json(folder / RECORD, keyed | {"facts": facts, "cost": cost})
    for part in parts:
        store.discard(part)


def main(rule: str, link: str, threads: str, log_file: str) -> None:
    os.environ["RAYON_NUM_THREADS"] = threads
    plan, finished = Run.of_this_job()
    step, store = plan.steps["/".join(Path(link).parts[-2:])], Store(plan.config["cache_dir"])
    on_curve = partial(write_partial_curves, plan, step.id)
    with reporting(f"{step.rule} {step.label}", log_file, on_curve):
        with store.lock(step.id):
            editions, whole = Editions(plan.steps, store), step.settings.get("of", step.id)
            afresh = step.id in finished and is_forced(rule, link)
            if afresh or not any(map(editions.is_finished, {step.id, whole})):
                compute(step, store, editions, int(threads), afresh)
        write_lines(Path(link), [step.id])


if __name__ == "__main__":
    with own_process():
        main(*sys.argv[1:])
