"""Why a step will run: how it differs from its like in the last run."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from mtsteps.experiment.plan import Plan, Step
from mtsteps.experiment.run import Run

MOST_TOLD = 3


def _changes(old: Mapping[str, Any], new: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for name in dict.fromkeys([*new, *old]):
        before, now = old.get(name), new.get(name)
        if isinstance(before, dict) and isinstance(now, dict):
            yield from _changes(before, now, prefix)
        elif before != now:
            values = [json.dumps(value, ensure_ascii=False) for value in (before, now)]
            is_shown = name not in ("command", "location") and max(map(len, values)) < 40  # secrets
            yield f"{prefix}{name} " + (
                f"was {values[0]}, is {values[1]}" if is_shown else "changed"
            )


class Reasons:
    def __init__(self, plan: Plan, last: Run | None) -> None:
        self._plan, self._last = plan, last.plan.steps if last else {}
        self._likes: dict[tuple[str, str], list[Step]] = {}
        for step in self._last.values():
            for user in {step.label, *step.systems}:
                self._likes.setdefault((step.rule, user), []).append(step)

    def _differences(self, old: Step, new: Step) -> list[str]:
        found = list(_changes(old.settings, new.settings))
        before, now = ({(f.part, f.digest): f.name for f in step.files} for step in (old, new))
        for key, name in now.items():
            if key not in before and key[1] not in new.needs:
                found.append(f"{name} changed" if name in before.values() else f"{name} is new")
        found += [
            f"{n} is gone" for k, n in before.items() if k not in now and n not in now.values()
        ]
        found += _changes(old.libraries, new.libraries, "the version of ")
        found += ["its code changed"] * (old.code != new.code)
        inputs = (self._plan.steps[need] for need in new.needs if need not in old.needs)
        found += dict.fromkeys(f"{step.rule} of {step.label} changed" for step in inputs)
        return found or ["its inputs changed"]

    def of(self, step: Step) -> str:
        """For a step that the store lacks."""
        if step.id in self._last:
            return "the last run did not leave it finished"
        users = (self._likes.get((step.rule, user)) for user in (step.label, *step.systems))
        if not (likes := next(filter(None, users), None)):
            return "it is new"
        found = min((self._differences(like, step) for like in likes), key=len)
        return "; ".join(found[:MOST_TOLD]) + "; and more" * bool(found[MOST_TOLD:])
