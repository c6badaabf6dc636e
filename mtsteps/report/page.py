"""`report.html`: one page that needs no network."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

import jinja2
import numpy as np
import yaml

from mtsteps.metrics.statistics import referenced, scores
from mtsteps.report import figures, tables
from mtsteps.report.analysis import Lines, Phrase, telling_phrases
from mtsteps.report.browser import packed
from mtsteps.report.figures import Figure
from mtsteps.report.findings import Findings
from mtsteps.report.plots import COLOURS
from mtsteps.report.standings import Standing, Standings, Verdict
from mtsteps.text.characters import plain_words

FIRST_SHOWN = 3  # systems in the sentence browser


class Duel(NamedTuple):
    """Of a verdict's two systems; of several runs, the first."""

    test: str
    names: list[str]
    wins: list[int]  # lines where each has the higher chrF
    phrases: list[list[Phrase]]


def _without_secrets(config: dict[str, Any]) -> dict[str, Any]:
    """A command may hold a key, and the report is passed around."""
    systems = {
        name: own | {"command": "(see provenance.json)"} if own.get("command") else own
        for name, own in config["systems"].items()
    }
    return config | {"systems": systems}


class Report:
    def __init__(self, findings: Findings) -> None:
        self.findings = findings
        settings = {name: system.settings for name, system in findings.systems.items()}
        self.standings = Standings(settings, findings.scored)
        self._featured = self.standings.featured(len(COLOURS))
        self._styles = {entry.name: style for style, entry in enumerate(self._featured)}
        self._verdicts = {test: self.standings.verdict(test) for test in self.standings.by_set}
        self._tests = [test for test in self._verdicts if test != "dev"] or list(self._verdicts)
        self._words = cache(self._read_words)
        self._sections = {name: list(made) for name, made in self._draw().items()}

    def _read_words(self, test: str, system: str | None) -> Lines:
        """Of the lines that are scored: a system's output, or else the first reference."""
        own = self.findings.sets[test]
        lines = own.outputs[system] if system else ["".join(r[:1]) for _, r in own.text.lines()]
        return [plain_words(lines[i], own.is_spaced) for i in referenced(own.text.references)]

    def _plotted(self, test: str) -> list[Standing]:
        return [own for own in self.standings.by_set[test] if own.entry.name in self._styles]

    def _breakdowns(self, test: str) -> Iterator[Figure]:
        if standings := self._plotted(test):
            yield from figures.by_length(test, standings, self._styles)
            outputs = {
                s.entry.name: [self._words(test, r.system) for r in s.runs] for s in standings
            }
            yield from figures.by_frequency(
                test,
                outputs,
                self._words(test, None),
                self.findings.sets[test].counts,
                self._styles,
                "word" if self.findings.sets[test].is_spaced else "character",
            )

    def _draw(self) -> dict[str, Iterable[Figure]]:
        findings, by_set, tests = self.findings, self.standings.by_set, self._tests
        return {
            "time": (f for t in tests for f in figures.costs(findings, t, by_set[t], self._styles)),
            "varied": (f for t in by_set for f in figures.variations(t, by_set[t])),
            "training": figures.curves(findings, self._featured, self._styles),
            "breakdowns": (f for test in tests for f in self._breakdowns(test)),
            "paths": figures.sentence_paths(findings),
            "grids": figures.word_grids(findings),
            "attention": (
                f
                for t in tests[:1]
                for f in figures.attention_maps(findings.sets[t], self._featured)
            ),
        }

    def figures(self) -> list[Figure]:
        return [figure for section in self._sections.values() for figure in section]

    def _duels(self) -> Iterator[Duel]:
        for test in self._tests:
            _, first, second = self._verdicts[test]
            if second:
                runs = first.runs[0], second.runs[0]
                gaps = np.subtract(*(scores(run.statistics)["chrf"] for run in runs))
                words = (self._words(test, name) for name in (*(r.system for r in runs), None))
                wins = [int((gaps > 0).sum()), int((gaps < 0).sum())]
                yield Duel(test, [run.system for run in runs], wins, telling_phrases(*words))

    def _first_shown(self, test: str, verdict: Verdict) -> list[str]:
        standings = filter(None, [verdict.first, verdict.second, *self._plotted(test)])
        return list(dict.fromkeys(own.runs[0].system for own in standings))[:FIRST_SHOWN]

    def page(self) -> str:
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader("mtsteps.report", "assets"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters["count"] = "{:,}".format
        environment.filters["tenths"] = lambda value: f"{value:.1f}".replace("nan", "")
        findings, table = self.findings, self.standings.table()
        shown = {test: self._first_shown(test, own) for test, own in self._verdicts.items()}
        return environment.get_template("report.html.jinja").render(
            findings._asdict(),
            config=findings.config,
            config_text=yaml.safe_dump(
                _without_secrets(findings.config), sort_keys=False, allow_unicode=True
            ),
            tables=tables,
            scores={test: table[table.test == test] for test in self._verdicts},
            by_set=self.standings.by_set,
            verdicts=self._verdicts,
            tests=self._tests,
            plotted={test: self._plotted(test) for test in self._verdicts},
            unplotted=len(self.standings.entries) - len(self._featured),
            figures=self._sections,
            duels=list(self._duels()),
            sentences=packed(findings, shown) if shown else "",
        )
