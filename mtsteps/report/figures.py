"""The report's figures. Each function gives none where there is nothing to show."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from mtsteps.report import axes
from mtsteps.report.analysis import Lines, bleu_of, length_groups, word_accuracy
from mtsteps.report.findings import Findings, Set
from mtsteps.report.plots import GREY, Point, Series, chart, grid
from mtsteps.report.standings import Entry, Standing, variant_name

CURVES = {  # the column of each, its x, and the names of both
    "dev_loss": ("step", "dev loss", "training step"),
    "dev_accuracy": ("step", "dev accuracy of the next subword", "training step"),
    "training_loss": ("step", "training loss", "training step"),
    "dev_bleu": ("round", "dev BLEU, on tokens", "tuning round"),
}
MOST_PATH_POINTS = 400

Styles = Mapping[str, int]  # of the entries that plots name


class Figure(NamedTuple):
    name: str  # of its file
    caption: str
    svg: str


def _point(x: Any, standing: Standing) -> Point:
    return Point(x, standing.bleu.score, standing.bleu.interval)


def costs(
    findings: Findings, test: str, standings: Sequence[Standing], styles: Styles
) -> Iterator[Figure]:
    trained = {name: system.training_seconds for name, system in findings.systems.items()}
    for task, seconds in (("training", trained), ("translating", findings.sets[test].seconds)):
        series = []
        for own in standings:
            if times := [time for run in own.runs if (time := seconds.get(run.system))]:
                name = own.entry.name if own.entry.name in styles else "others"
                point = _point(float(np.mean(times)), own)
                series.append(Series(name, styles.get(own.entry.name, GREY), [point]))
        if len(series) > 1:
            svg = chart(series, f"CPU seconds of {task}", "BLEU", axes.fitting, is_joined=False)
            yield Figure(f"{task}-time.{test}", f"{test}: against the time spent {task}", svg)


def _value(setting: str, standing: Standing) -> float | str:
    if setting == "train_size":
        return standing.runs[0].facts["pairs"]
    text = standing.entry.varied[setting]
    return float(text) if re.fullmatch(r"-?\d+(\.\d*)?(e[+-]?\d\d?)?", text) else text


def variations(test: str, standings: Sequence[Standing]) -> Iterator[Figure]:
    """For each varied setting, a line through the variants that differ only in it."""
    for setting in dict.fromkeys(key for own in standings for key in own.entry.varied):
        having = [own for own in standings if setting in own.entry.varied]
        is_numeric = not any(isinstance(_value(setting, own), str) for own in having)
        lines: dict[str, list[Point]] = {}
        for own in having:
            rest = {key: value for key, value in own.entry.varied.items() if key != setting}
            x = _value(setting, own) if is_numeric else own.entry.varied[setting]
            lines.setdefault(variant_name(own.entry.family, rest), []).append(_point(x, own))
        series = [
            Series(name, style, sorted(points) if is_numeric else points)
            for style, (name, points) in enumerate(lines.items())
        ]
        if len(having) > 1:
            name = "training pairs" if setting == "train_size" else setting
            svg = chart(
                series, name, "BLEU", axes.fitting if is_numeric else axes.categories, is_numeric
            )
            yield Figure(f"vary-{setting}.{test}", f"{test}: by {setting}", svg)


def curves(findings: Findings, entries: Sequence[Entry], styles: Styles) -> Iterator[Figure]:
    for column, (x, y_name, x_name) in CURVES.items():
        series = [
            Series(entry.name, styles[entry.name], [Point(row[x], row[column]) for row in rows])
            for entry in entries
            for rows in (findings.systems[run].curve for run in entry.runs)
            if len(rows) > 1 and column in rows[0]
        ]
        if series:
            caption = y_name[0].upper() + y_name[1:]
            yield Figure(column.replace("_", "-"), caption, chart(series, x_name, y_name))


def by_length(test: str, standings: Sequence[Standing], styles: Styles) -> Iterator[Figure]:
    """A line's length is its reference's, as BLEU counts it for the first system."""
    groups = length_groups(standings[0].runs[0].statistics[:, 1].astype(int))
    series = []
    for entry, runs, _ in standings:
        statistics = [run.statistics for run in runs]
        points = [Point(name, bleu_of(lines, statistics)) for name, lines in groups.items()]
        series.append(Series(entry.name, styles[entry.name], points))
    if len(groups) > 1:
        svg = chart(series, "tokens in the reference", "BLEU", axes.categories)
        yield Figure(f"length.{test}", f"{test}: BLEU by the length of the line", svg)


def by_frequency(
    test: str,
    outputs: Mapping[str, Sequence[Lines]],
    references: Lines,
    counts: Mapping[str, int],
    styles: Styles,
    unit: str,
) -> Iterator[Figure]:
    """`outputs` has each entry's runs."""
    series = []
    for name, runs in outputs.items():
        found = [word_accuracy(lines, references, counts) for lines in runs]
        points = [Point(band, float(np.mean([own[band] for own in found]))) for band in found[0]]
        series.append(Series(name, styles[name], points))
    if len(series[0].points) > 1:
        svg = chart(series, "times in the training data", f"{unit} F-measure", axes.categories)
        yield Figure(f"frequency.{test}", f"{test}: accuracy by the frequency of the {unit}", svg)


def sentence_paths(findings: Findings) -> Iterator[Figure]:
    for number, (corpus, document, beads) in enumerate(findings.paths, 1):
        corners = np.vstack([[0, 0], beads.cumsum(0)])
        shown = np.unique(np.linspace(0, len(beads), MOST_PATH_POINTS).round().astype(int))
        series = [Series("", 0, [Point(*corner) for corner in corners[shown].tolist()])]
        odd = np.flatnonzero((beads != 1).any(1))
        caption = f"{corpus}: {document}. {len(odd):,} of {len(beads):,} beads are not one to one"
        if len(beads) > 1:
            svg = chart(series, "source sentences", "target sentences")
            yield Figure(f"sentence-path-{number}", caption, svg)


def word_grids(findings: Findings) -> Iterator[Figure]:
    for number, alignment in enumerate(findings.grids, 1):
        yield Figure(f"word-links-{number}", "", grid(alignment))


def attention_maps(test_set: Set, entries: Sequence[Entry]) -> Iterator[Figure]:
    for name in (entry.runs[0] for entry in entries):
        if (found := test_set.attention.get(name)) and found.target:
            yield Figure(f"attention.{name}", name, grid(found))
