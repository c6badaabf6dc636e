"""Who is compared with whom, and who won."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mtsteps.metrics.bootstrap import Estimate, mean_of
from mtsteps.metrics.statistics import METRICS, bleu_parts
from mtsteps.report.scores import Scored, columns_of
from mtsteps.report.tables import SIGNIFICANT


class Entry(NamedTuple):
    """A system, or several that differ only in their seed."""

    name: str
    family: str  # the system of the config that it is a variant of
    varied: Mapping[str, str]
    runs: list[str]


class Standing(NamedTuple):
    """An entry on one set."""

    entry: Entry
    runs: list[Scored]
    estimates: dict[str, Estimate]

    @property
    def bleu(self) -> Estimate:
        return self.estimates["bleu"]


class Verdict(NamedTuple):
    text: str
    first: Standing
    second: Standing | None


def variant_name(family: str, varied: Mapping[str, str]) -> str:
    return family + "".join(f".{key}={value}" for key, value in varied.items())


def _variant(settings: Mapping[str, Any], otherwise: str) -> tuple[str, dict[str, str]]:
    """A system's family, and what is varied in it besides the seed."""
    variant = settings["variant"] or {"of": otherwise, "values": {}}
    return variant["of"], {key: value for key, value in variant["values"].items() if key != "seed"}


def group_seeds(systems: Mapping[str, Mapping[str, Any]]) -> list[Entry]:
    groups: dict[str, list[str]] = {}
    for name, settings in systems.items():
        same = {k: v for k, v in settings.items() if k not in ("seed", "variant", "post_edits")}
        key = json.dumps([*_variant(settings, ""), same], sort_keys=True)
        is_twin = any(systems[r].get("seed") == settings.get("seed") for r in groups.get(key, ()))
        groups.setdefault(name if is_twin else key, []).append(name)
    entries = []
    for runs in groups.values():
        family, varied = _variant(systems[runs[0]], ", ".join(runs))
        entries.append(Entry(variant_name(family, varied), family, varied, runs))
    return entries


class Standings:
    def __init__(self, systems: Mapping[str, Mapping[str, Any]], scored: Sequence[Scored]) -> None:
        self.entries, rows = group_seeds(systems), {(row.system, row.test): row for row in scored}
        self.by_set: dict[str, list[Standing]] = {}
        for test in sorted(dict.fromkeys(row.test for row in scored), key="dev".__eq__):
            for seed, entry in enumerate(self.entries):
                if runs := [rows[run, test] for run in entry.runs if (run, test) in rows]:
                    means = {m: mean_of([run.estimates[m] for run in runs], seed) for m in METRICS}
                    self.by_set.setdefault(test, []).append(Standing(entry, runs, means))
        self._dev = {own.entry.name: own.bleu.score for own in self.by_set.get("dev", ())}
        self._best: dict[str, str] = {}  # of the families that there is a choice in
        for family in {entry.family for entry in self.entries}:
            names = [entry.name for entry in self.entries if entry.family == family]
            if len(names) > 1 and self._dev.keys() >= set(names):
                self._best[family] = max(names, key=self._dev.__getitem__)

    def is_chosen(self, entry: Entry) -> bool:
        """Whether it is the best on dev of several variants."""
        return self._best.get(entry.family) == entry.name

    def contends(self, entry: Entry) -> bool:
        return self._best.get(entry.family, entry.name) == entry.name

    def baseline(self, test: str) -> Standing | None:
        first = self.by_set[test][0]
        return first if first.entry is self.entries[0] else None

    def featured(self, most: int) -> list[Entry]:
        """The baseline, the contenders and then the others, in the order of the config."""
        ranked = sorted(
            self.entries, key=lambda e: (e is not self.entries[0], not self.contends(e))
        )
        return [entry for entry in self.entries if entry in ranked[:most]]

    def verdict(self, test: str) -> Verdict:
        """Of the best two systems. A test set never picks among the variants of one."""
        standings = self.by_set[test]
        ranked = sorted(standings, key=lambda own: -own.bleu.score)
        contenders = [own for own in ranked if self.contends(own.entry)]
        others = (own for own in standings if not self.contends(own.entry))
        first, *rest = *contenders, *sorted(others, key=lambda own: -self._dev[own.entry.name])
        name, variants = first.entry.name, sum(e.family == first.entry.family for e in self.entries)
        if self.is_chosen(first.entry):
            name += ", chosen on dev,"
        if not rest:
            return Verdict(f"{name} scores {first.bleu.score:.1f} BLEU.", first, None)
        gap = first.bleu.minus(rest[0].bleu)
        low, high = gap.interval
        side = "below" if gap.score < 0 else "above"
        lead = f"{abs(gap.score):.1f} BLEU {side} {rest[0].entry.name}"
        if low <= 0 <= high or first.bleu.p_value(rest[0].bleu) >= SIGNIFICANT:
            text = f"No clear winner: {name} is {lead}, which could be chance"
        elif variants > 1 and not self.is_chosen(first.entry):
            text = f"{name} is {lead}, but there are no dev scores to choose it by"
        else:
            text = f"{name} {'wins,' if gap.score > 0 else 'is'} {lead}"
        text += f" (95% interval: {low:+.1f} to {high:+.1f})."
        if (base := self.baseline(test)) and base.entry not in (first.entry, rest[0].entry):
            text += f" Against the baseline it has {first.bleu.score - base.bleu.score:+.1f}."
        return Verdict(text, first, rest[0])

    def _row(self, test: str, standing: Standing) -> dict[str, Any]:
        entry, runs, estimates = standing
        base, is_group = self.baseline(test), len(runs) > 1
        row = {"system": entry.name, "test": test, "runs": len(runs)}
        row |= {"chosen": self.is_chosen(entry), "contends": self.contends(entry)}
        row["baseline"] = standing is base
        row |= columns_of(estimates, base.estimates if base else None)
        for metric in METRICS:
            scores = [run.estimates[metric].score for run in runs]
            row[f"{metric}_spread"] = np.std(scores, ddof=1) if is_group else np.nan
        row |= bleu_parts(np.sum([run.statistics.sum(0) for run in runs], 0))
        for metric in ("hter", "mter"):
            rates = [run.facts[metric] for run in runs if metric in run.facts]
            row[metric] = np.mean(rates) if rates else np.nan
        return row | {key: value for key, value in runs[0].facts.items() if key not in row}

    def table(self) -> pd.DataFrame:
        """A row for each entry and set."""
        return pd.DataFrame(self._row(t, own) for t, each in self.by_set.items() for own in each)
