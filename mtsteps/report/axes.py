"""Where values lie along a plot's axis, and which are marked."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

LOGARITHMIC_FROM = 10  # the largest value over the smallest
MOST_TICKS = 7


class Axis(NamedTuple):
    ticks: list[tuple[float, str]]  # each one's share of the way along, and its label
    share: Callable[[Any], float]


def _spelt(value: float) -> str:
    return f"{value / 1e6:g}M" if value >= 1e6 else f"{value:,g}"


def categories(names: Sequence[str]) -> Axis:
    shares = {name: (i + 0.5) / len(names) for i, name in enumerate(names)}
    return Axis([(share, name) for name, share in shares.items()], shares.__getitem__)


def linear(values: Sequence[float]) -> Axis:
    """It ends at round numbers."""
    rough = max(max(values) - min(values), 0) / 5 or abs(values[0]) / 10 or 1
    if all(isinstance(value, int) for value in values):
        rough = max(rough, 1)
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10, 20) if unit * factor >= rough)
    first = math.floor(min(values) / step)
    count = max(math.ceil(max(values) / step) - first, 1)
    ticks = [(i / count, _spelt((first + i) * step)) for i in range(count + 1)]
    return Axis(ticks, lambda value: (value / step - first) / count)


def fitting(values: Sequence[float]) -> Axis:
    """Logarithmic where the values span a decade, and else from zero."""
    if min(values) <= 0 or max(values) < LOGARITHMIC_FROM * min(values):
        return linear([0, *values])
    low, high = math.log10(min(values)) - 0.08, math.log10(max(values)) + 0.08

    def share(value: float) -> float:
        return (math.log10(value) - low) / (high - low)

    for factors in ((1, 2, 5), (1, 3), (1,)):
        marks = (f * 10.0**p for p in range(math.floor(low), math.ceil(high)) for f in factors)
        ticks = [(share(mark), _spelt(mark)) for mark in marks if 0 <= share(mark) <= 1]
        if len(ticks) <= MOST_TICKS:
            break
    return Axis(ticks, share)
