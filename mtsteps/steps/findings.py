"""Gathers from the store all that the report shows."""

import heapq
import json
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import numpy as np

from mtsteps.corpus.pairs import read_set
from mtsteps.experiment.editions import Editions
from mtsteps.experiment.names import ATTENTION_FILE, BEADS_FILE, COUNTS_FILE, STATISTICS_FILE
from mtsteps.experiment.plan import Plan, StepId
from mtsteps.experiment.store import Store
from mtsteps.files import read_json, read_lines
from mtsteps.report.findings import Findings, SentencePath, Set, System
from mtsteps.report.scores import Scored, with_estimates
from mtsteps.steps.job import facts_of, translation_of
from mtsteps.steps.records import cleaning, costs, provenance
from mtsteps.systems.stored import SoftAlignment

PATHS_SHOWN, GRIDS_SHOWN = 2, 3  # for each corpus of documents; in all
PAIRS_SEARCHED, WORDS_IN_A_GRID = 2000, 10


def _data_seen(plan: Plan, store: Store, name: str) -> dict[str, Any]:
    system = plan.systems[name]
    pairs = sum(facts_of(store.folder(step))["pairs"] for step in system.corpora)
    return {"trained_on": ", ".join(system.trained_on), "pairs": pairs or None}


def scored(plan: Plan, store: Store) -> list[Scored]:
    """Of the systems that are done."""
    rows, is_done = [], Editions(plan.steps, store).is_finished
    for name, system in plan.systems.items():
        for test, step in system.scores.items():
            if is_done(step):
                facts = facts_of(store.folder(step)) | _data_seen(plan, store, name)
                if test in system.edit_scores and is_done(system.edit_scores[test]):
                    facts |= facts_of(store.folder(system.edit_scores[test]))
                statistics = np.load(store.folder(step) / STATISTICS_FILE)
                rows.append(Scored(name, test, statistics, facts, {}))
    return with_estimates(rows)


def _cpu_seconds(store: Store, steps: list[StepId]) -> float:
    return sum(store.record(step)["cost"]["cpu_s"] for step in steps if store.has(step))


def _system(plan: Plan, store: Store, name: str) -> System:
    parts = plan.systems[name].parts
    curves = (
        facts_of(store.folder(s)).get("curve") for part, s in parts.items() if "/" not in part
    )
    seconds = _cpu_seconds(store, plan.upstream(list(parts.values()))) if parts else None
    return System(plan.config["systems"][name], seconds, next(filter(None, curves), []))


def _set(plan: Plan, store: Store, test: str) -> Set:
    survey, own = plan.surveys[test], plan.sets[test]
    facts = facts_of(store.folder(survey))["sets"][plan.steps[survey].inputs["sets"].index(own)]
    facts |= facts_of(store.folder(plan.overlaps[test])) if test in plan.overlaps else {}
    found = Set(
        read_set(store.folder(own)),
        plan.languages_of(own),
        facts,
        read_json(store.folder(survey) / COUNTS_FILE),
        {},
        {},
        {},
    )
    for name, system in plan.systems.items():
        if step := system.translations.get(test):
            found.outputs[name] = translation_of(store.folder(step))
            if plan.steps[step].rule != "read_translation":
                found.seconds[name] = _cpu_seconds(store, [step])
            file = store.folder(step) / ATTENTION_FILE
            for fields in read_json(file) if file.exists() else ():
                found.attention[name] = SoftAlignment(*fields)
    return found


def _paths(corpus: str, beads: Path) -> Iterator[SentencePath]:
    """Of the longest documents."""
    rows = (line.rsplit("\t", 2)[:2] for line in read_lines(beads))
    documents = ((name, [bead for _, bead in own]) for name, own in groupby(rows, lambda r: r[0]))
    for name, own in heapq.nlargest(PATHS_SHOWN, documents, lambda document: len(document[1])):
        sizes = [[len(json.loads(side)) for side in bead.split(":")] for bead in own]
        yield SentencePath(corpus, name, np.array(sizes))


def _grids(folder: Path) -> list[SoftAlignment]:
    """Of pairs that are short enough to read."""
    files = (read_lines(folder / f"{name}.txt") for name in ("source", "target", "links"))
    rows = [list(map(str.split, row)) for row in islice(zip(*files, strict=True), PAIRS_SEARCHED)]
    rows.sort(key=lambda row: abs(max(map(len, row[:2])) - WORDS_IN_A_GRID))
    return [
        SoftAlignment(
            source,
            target,
            [[float(f"{i}-{j}" in links) for i in range(len(source))] for j in range(len(target))],
        )
        for source, target, links in rows[:GRIDS_SHOWN]
        if links and len(source) + len(target) < 10 * WORDS_IN_A_GRID
    ]


def gather(plan: Plan, store: Store) -> Findings:
    return Findings(
        provenance=provenance(plan, store),
        systems={name: _system(plan, store, name) for name in plan.systems},
        sets={name: _set(plan, store, name) for name in sorted(plan.sets, key="dev".__eq__)},
        scored=scored(plan, store),
        corpora={
            name: [facts_of(store.folder(step)) for step in steps]
            for name, steps in plan.texts.items()
        },
        cleaning=cleaning(plan, store),
        paths=[
            path
            for name, steps in plan.corpora.items()
            for step in steps
            if plan.steps[step].rule == "align_sentences"
            for path in _paths(name, store.folder(step) / BEADS_FILE)
        ],
        grids=_grids(store.folder(plan.word_alignment)),
        costs=costs(plan, store),
    )
