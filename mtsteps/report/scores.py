"""The table of scores: a row for each system and set."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from mtsteps.arrays import Floats
from mtsteps.metrics.bootstrap import Estimate, estimate
from mtsteps.metrics.statistics import bleu_parts

FIRST_COLUMNS = [
    "system",
    "test",
    "bleu",
    "chrf",
    "ter",
    "bleu_low",
    "bleu_high",
    "p_value",
    "signature",
]


class Scored(NamedTuple):
    system: str
    test: str
    statistics: Floats  # [line, statistic]
    facts: Mapping[str, Any]  # further columns
    estimates: Mapping[str, Estimate]  # by metric


def with_estimates(rows: Sequence[Scored]) -> list[Scored]:
    tests = {row.test: [r.statistics for r in rows if r.test == row.test] for row in rows}
    estimates = {test: iter(estimate(statistics)) for test, statistics in tests.items()}
    return [row._replace(estimates=next(estimates[row.test])) for row in rows]


def p_column(metric: str) -> str:
    return "p_value" if metric == "bleu" else f"{metric}_p_value"


def columns_of(own: Mapping[str, Estimate], base: Mapping[str, Estimate] | None) -> dict[str, Any]:
    """Each metric, its interval, and its p-value against the baseline."""
    columns: dict[str, Any] = {}
    for name, found in own.items():
        columns[name] = found.score
        columns[f"{name}_low"], columns[f"{name}_high"] = found.interval
        p_value = found.p_value(base[name]) if base and base is not own else float("nan")
        columns[p_column(name)] = p_value
    return columns


def compare(rows: Sequence[Scored], baseline: str) -> pd.DataFrame:
    bases = {row.test: row.estimates for row in reversed(rows) if row.system == baseline}
    table = pd.DataFrame(
        {"system": row.system, "test": row.test}
        | bleu_parts(row.statistics.sum(0))
        | columns_of(row.estimates, bases.get(row.test))
        | dict(row.facts)
        for row in rows
    )
    return table.reindex(columns=list(dict.fromkeys([*FIRST_COLUMNS, *table.columns])))
