"""`provenance.json` as a config."""

import contextlib
import platform
from collections.abc import Mapping
from importlib.metadata import PackageNotFoundError
from typing import Any

from mtsteps.experiment.digests import library_version
from mtsteps.experiment.plan import Plan
from mtsteps.experiment.stage_settings import Stages

RECORDED = {"config", "inputs", "versions", "hardware", "steps"}


def is_provenance(given: Mapping[str, Any]) -> bool:
    return given.keys() >= RECORDED


def _merged(given: Any, over: Any) -> Any:
    if not (isinstance(given, dict) and isinstance(over, dict)):
        return over
    return given | {key: _merged(given.get(key), value) for key, value in over.items()}


def _as_given(system: dict[str, Any], config: dict[str, Any]) -> dict[str, Any]:
    """Without what it took from the top level, so that an override there reaches it."""
    varied = (system["variant"] or {}).get("values", {})
    taken = {key for key in Stages.model_fields if system.get(key) == config[key]} - set(varied)
    return {key: value for key, value in system.items() if key not in taken}


def config_of(provenance: Mapping[str, Any]) -> dict[str, Any]:
    """With what `--config` has added."""
    config = provenance["config"]
    systems = {name: _as_given(own, config) for name, own in config["systems"].items()}
    added = {key: value for key, value in provenance.items() if key not in RECORDED}
    return _merged(config | {"systems": systems}, added)


def departures(provenance: Mapping[str, Any], plan: Plan) -> list[str]:
    """What is not as it was in the recorded run."""
    steps, inputs = plan.steps.values(), provenance["inputs"]
    digests = {f.name: f.digest for step in steps for f in step.files if f.digest not in step.needs}
    found = [f"{name} has changed" for name, own in digests.items() if inputs.get(name, own) != own]
    gone = [step.partition("/")[0] for step in provenance["steps"] if step not in plan.steps]
    if gone and not found and provenance.keys() == RECORDED:
        found.append(f"the code of {gone[0]}, or a library that it uses, has changed")
    for name, version in provenance["versions"].items():
        with contextlib.suppress(PackageNotFoundError):
            now = platform.python_version() if name == "python" else library_version(name)
            found += [f"{name} was {version}, and is {now}"] * (now != version)
    return found
