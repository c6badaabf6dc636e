"""The tables of an experiment, from the records of those of its steps that are done."""

import os
import platform
from importlib.metadata import version
from typing import Any

import pandas as pd

from mtsteps.experiment.plan import PART, Plan, Step
from mtsteps.experiment.store import Store
from mtsteps.steps.job import facts_of

PACKAGES = [
    "mtsteps",
    "snakemake",
    "torch",
    "numba",
    "numpy",
    "pandas",
    "sentencepiece",
    "sentencex",
    "sacrebleu",
    "py3langid",
    "ftfy",
    "chardet",
]


def _done(plan: Plan, store: Store) -> list[Step]:
    return [s for s in plan.steps.values() if store.has(s.id) and not s.rule.endswith(PART)]


def cleaning(plan: Plan, store: Store) -> pd.DataFrame:
    rows = [
        (name, rule, count, facts["examples"][rule])
        for name, steps in plan.texts.items()
        for facts in (facts_of(store.folder(step)) for step in steps)
        for rule, count in facts.get("removed", {}).items()
    ]
    return pd.DataFrame(rows, columns=["corpus", "rule", "removed", "examples"])


def costs(plan: Plan, store: Store) -> pd.DataFrame:
    return pd.DataFrame(
        {"step": step.rule, "key": step.key, "systems": ",".join(step.systems)}
        | store.record(step.id)["cost"]
        for step in _done(plan, store)
    )


def provenance(plan: Plan, store: Store) -> dict[str, Any]:
    steps = _done(plan, store)
    facts = {step.id: facts_of(store.folder(step.id)) for step in steps}
    return {
        "config": plan.config,
        "inputs": {
            file.name: facts.get(file.digest, {}).get("sha256", file.digest)
            for step in steps
            for file in step.files
        },
        "versions": {"python": platform.python_version()} | {p: version(p) for p in PACKAGES},
        "hardware": {"platform": platform.platform(), "cpus": os.cpu_count()},
        "steps": {step.id: {"for": step.label, "found": facts[step.id]} for step in steps},
    }
