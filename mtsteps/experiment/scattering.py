"""Large steps are planned as parts, for jobs of their own. The step then gathers what they made."""

import math
from dataclasses import replace

from mtsteps.experiment.plan import PART, Plan, digest
from mtsteps.experiment.sizes import Sizes

MEGABYTES_IN_A_PART = {"clean": 400, "align_sentences": 50, "translate": 2, "synthesise": 2}
MOST_PARTS = 64


def scatter(plan: Plan, wanted: int | str) -> None:
    """The number of parts is in no key but their own, since it changes no result."""
    sizes = Sizes(plan.steps, None)
    for step in [step for step in plan.steps.values() if step.rule in MEGABYTES_IN_A_PART]:
        size = sizes.sets(step) or sizes.training(step)
        fitting = min(math.ceil(size / MEGABYTES_IN_A_PART[step.rule]), MOST_PARTS)
        count = wanted if isinstance(wanted, int) else fitting
        for number in range(count if count > 1 else 0):
            part = replace(
                step,
                rule=step.rule + PART,
                key=digest([step.key, number, count]),
                settings=step.settings | {"share": [number, count], "of": step.id},
                label=f"{step.label}, part {number + 1} of {count}",
                parts=[],
            )
            plan.steps[part.id] = part
            step.parts.append(part.id)
