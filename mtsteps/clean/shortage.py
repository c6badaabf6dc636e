"""Stopping where nearly nothing of a corpus is left."""

from collections.abc import Mapping
from typing import Any

from mtsteps.errors import UserError

LEAST_SHARE = 0.05  # of the distinct pairs; with less left, the input or a setting is wrong
REMEDIES = {
    "in_dev_or_test": "Is it also a dev or test set? To train on a set, give it `exclude: false`.",
    "too_long": "Long texts need `align: true`, or a higher `max_words`.",
    "empty_translation": "Check the system that translated it.",
    "wrong_language": "Check the languages, and which side is which.",
}


def _faults(facts: Mapping[str, Any]) -> dict[str, int]:
    return {
        rule: n for rule, n in facts.get("removed", {}).items() if n and "duplicate" not in rule
    }


def is_short(facts: Mapping[str, Any]) -> bool:
    """`facts` are a step's: its `pairs`, and those `removed` with their `examples`."""
    faults = sum(_faults(facts).values())
    return faults > 0 and facts["pairs"] <= LEAST_SHARE * (facts["pairs"] + faults)


def refuse_shortage(facts: Mapping[str, Any]) -> None:
    if not is_short(facts):
        return
    faults, total = _faults(facts), facts["pairs"] + sum(facts["removed"].values())
    worst = max(faults, key=faults.__getitem__)
    remedy = REMEDIES.get(worst, "Check the files.")
    if worst not in ("in_dev_or_test", "empty_translation"):
        remedy += f" Or set `{worst}: false` under `clean`."
    raise UserError(
        f"Only {facts['pairs']:,} of {total:,} pairs are left: `{worst}` removed {faults[worst]:,}"
        f", such as\n  {' | '.join(facts['examples'][worst][0])}\n{remedy}"
    )
