"""`vary`: one system in the config becomes one for each combination of values."""

import itertools
import json
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

from mtsteps.corpus.download import shown

MOST_SYSTEMS = 1000
LONGEST_VALUE = 40  # characters of a value in a name


def _choices(given: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    """A stage's settings may be nested, or written with a dot."""
    for key, values in given.items():
        if isinstance(values, dict):
            yield from _choices(values, f"{prefix}{key}.")
        elif isinstance(values, list) and values:
            yield f"{prefix}{key}", values
        else:
            raise ValueError(f"`{prefix}{key}` needs a list of values, as in [1, 2].")


def _spelt(value: Any) -> str:
    if isinstance(value, dict):
        return "+".join(f"{key}-{_spelt(own)}" for key, own in value.items()) or "default"
    if isinstance(value, list):
        return "+".join(map(_spelt, value)) or "none"
    return shown(value) if isinstance(value, str) else json.dumps(value, default=str)


def _in_names(place: str, values: list[Any]) -> list[str]:
    """Values that would share a name are numbered. So are commands, which may hold a key."""
    spelt = [str(i + 1) if place == "command" else _spelt(own) for i, own in enumerate(values)]
    for i, value in enumerate(values):
        if value in values[:i]:
            raise ValueError(f"`{spelt[i]}` is given twice.")
    names = [re.sub(r"[^\w.+-]+", "_", text)[:LONGEST_VALUE] for text in spelt]
    return [f"{name}-{i}" if names.count(name) > 1 else name for i, name in enumerate(names, 1)]


def _with(settings: Any, place: str, value: Any) -> dict[str, Any]:
    key, _, inner = place.partition(".")
    if not isinstance(settings, dict):
        settings = {"enabled": settings} if isinstance(settings, bool) else {}
    if key == "clean" and isinstance(value, bool) and not inner:  # its other settings stay
        inner = "enabled"
    return settings | {key: _with(settings.get(key), inner, value) if inner else value}


def _variants(name: str, system: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    if not isinstance(system["vary"], dict):
        raise ValueError("Give settings with their values, as in {seed: [1, 2]}.")
    choices = dict(_choices(system["vary"]))
    if (count := math.prod(map(len, choices.values()))) > MOST_SYSTEMS:
        raise ValueError(f"It makes {count:,} systems, and the limit is {MOST_SYSTEMS:,}.")
    if system.get("post_edits") and count > 1:
        raise ValueError(
            "`post_edits` are of one output. Give them to a system that is not varied."
        )
    named = (zip(values, _in_names(key, values), strict=True) for key, values in choices.items())
    for combination in itertools.product(*named):
        variant, own_name, labels = {k: v for k, v in system.items() if k != "vary"}, name, {}
        for place, (value, label) in zip(choices, combination, strict=True):
            variant, own_name = _with(variant, place, value), f"{own_name}.{place}={label}"
            labels[place] = label
        yield own_name, variant | {"variant": {"of": name, "values": labels}}


def expand(systems: Any) -> Any:
    if not isinstance(systems, dict):
        return systems
    expanded = {}
    for name, system in systems.items():
        try:
            is_varied = isinstance(system, dict) and "vary" in system
            for own_name, own in _variants(str(name), system) if is_varied else [(name, system)]:
                if own_name in expanded:
                    raise ValueError(f"Two systems are named `{own_name}`.")
                expanded[own_name] = own
        except ValueError as error:
            raise ValueError(f"`vary` of `{name}`: {error}") from None
    return expanded
