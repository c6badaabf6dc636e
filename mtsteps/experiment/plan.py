"""A plan: the steps of an experiment, and the results made of them. Jobs read it from disk."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from mtsteps.languages import Languages

WORK = Path("work")
PART = "_part"  # ends the name of a rule that does a share of another's work

StepId = str  # `<rule>/<key>`: its folder in the store, too


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


class RawFile(NamedTuple):
    """A user's file that a step reads."""

    part: str  # files of one part belong together: a source and its translations
    name: str  # as the user gave it
    path: str
    digest: str  # of its content; for a download, the id of the step that fetches it


@dataclass
class Step:
    rule: str
    key: str
    settings: dict[str, Any]
    inputs: dict[str, list[StepId]]
    files: list[RawFile]
    modules: list[str]  # its code is these and what they import
    code: str
    libraries: dict[str, str]
    label: str  # what in the config it is for
    systems: list[str] = field(default_factory=list)
    parts: list[StepId] = field(default_factory=list)

    @property
    def id(self) -> StepId:
        return f"{self.rule}/{self.key}"

    @property
    def needs(self) -> list[StepId]:
        return [step for steps in self.inputs.values() for step in steps]


@dataclass
class PlannedSystem:
    manifest: dict[str, Any]
    parts: dict[str, StepId]  # none, unless it is to be published
    corpora: list[StepId] = field(default_factory=list)  # the real pairs that it learnt from
    trained_on: list[str] = field(default_factory=list)
    translations: dict[str, StepId] = field(default_factory=dict)  # by set
    scores: dict[str, StepId] = field(default_factory=dict)
    edit_scores: dict[str, StepId] = field(default_factory=dict)

    @property
    def score_steps(self) -> list[StepId]:
        return [*self.scores.values(), *self.edit_scores.values()]


@dataclass
class Result:
    """Files in the results folder that one job makes."""

    key: str
    needs: list[StepId]
    copies: dict[str, str] = field(default_factory=dict)  # from a file, a folder or `prefix*`
    texts: dict[str, str] = field(default_factory=dict)
    extras: list[str] = field(default_factory=list)  # other files that its job is sure to write
    group: str = ""  # a whole run writes a group's results in one job


@dataclass
class Plan:
    config: dict[str, Any]  # with its defaults
    steps: dict[StepId, Step] = field(default_factory=dict)
    corpora: dict[str, list[StepId]] = field(default_factory=dict)  # each one's steps, in order
    monolingual: dict[str, list[StepId]] = field(default_factory=dict)
    sets: dict[str, StepId] = field(default_factory=dict)
    overlaps: dict[str, StepId] = field(default_factory=dict)  # of the sets that are not excluded
    surveys: dict[str, StepId] = field(default_factory=dict)  # by set
    word_alignment: StepId = ""
    systems: dict[str, PlannedSystem] = field(default_factory=dict)
    results: dict[str, Result] = field(default_factory=dict)  # by the path of its main file

    @property
    def texts(self) -> dict[str, list[StepId]]:
        """All that is trained on."""
        return self.corpora | self.monolingual

    def languages_of(self, step: StepId) -> Languages:
        """Of the text that a step writes."""
        return Languages(*map(self.steps[step].settings.__getitem__, Languages._fields))

    def groups(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for path, result in self.results.items():
            if result.group:
                groups.setdefault(result.group, []).append(path)
        return groups

    def upstream(self, ids: list[StepId]) -> list[StepId]:
        """These steps and all that they build on."""
        found = dict.fromkeys(ids)
        waiting = list(found)
        while waiting:
            new = [need for need in self.steps[waiting.pop()].needs if need not in found]
            found |= dict.fromkeys(new)
            waiting += new
        return list(found)

    def to_json(self) -> str:
        return json.dumps(self, default=vars)

    @classmethod
    def from_fields(cls, plan: dict[str, Any]) -> Plan:
        plan["steps"] = {name: _step_from(step) for name, step in plan["steps"].items()}
        plan["systems"] = {name: PlannedSystem(**one) for name, one in plan["systems"].items()}
        plan["results"] = {name: Result(**one) for name, one in plan["results"].items()}
        return cls(**plan)


def _step_from(fields: dict[str, Any]) -> Step:
    step = Step(**fields)
    step.files = [RawFile(*file) for file in step.files]
    return step
