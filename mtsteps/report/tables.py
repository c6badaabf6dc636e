"""Tables as text: for programs, for a paper, and for a README."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import groupby
from typing import Any, NamedTuple

import pandas as pd

from mtsteps.metrics.statistics import METRICS
from mtsteps.report.scores import p_column

SIGNIFICANT = 0.05
TITLES = METRICS | {"hter": "HTER", "mter": "mTER"}
LATEX_WORDS = {"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum"}
LATEX_WORDS |= {"|": "textbar", "<": "textless", ">": "textgreater"}

Row = Mapping[Any, Any]


class Markup(NamedTuple):
    text: Callable[[str], str]
    bold: str
    plus_minus: str
    significant: str
    chosen: str


def tsv(table: pd.DataFrame) -> str:
    table = table.astype({"pairs": "Int64"}) if "pairs" in table else table
    return table.round(4).to_csv(sep="\t", index=False, lineterminator="\n")


def data_seen(row: Row) -> str:
    count: str = "" if pd.isna(row["pairs"]) else f"{row['pairs']:,.0f} pairs: "
    return count + row["trained_on"]


def metrics_in(table: pd.DataFrame) -> list[str]:
    return [metric for metric in TITLES if table[metric].notna().any()]


def is_significant(row: Row, metric: str) -> bool:
    return row.get(p_column(metric), 1) < SIGNIFICANT


def is_best(row: Row, metric: str, table: pd.DataFrame) -> bool:
    """Of those that dev has not ruled out."""
    scores = table.loc[(table.test == row["test"]) & table.contends, metric]
    best = scores.min() if "ter" in metric else scores.max()
    return row["contends"] and scores.count() > 1 and row[metric] == best


def _score(row: Row, metric: str, table: pd.DataFrame, markup: Markup) -> str:
    if pd.isna(row[metric]):
        return ""
    text = (markup.bold if is_best(row, metric, table) else "%s") % f"{row[metric]:.1f}"
    if pd.notna(spread := row.get(f"{metric}_spread")):
        text += f" {markup.plus_minus} {spread:.1f}"
    return text + markup.significant * is_significant(row, metric)


def _cells(table: pd.DataFrame, markup: Markup) -> Iterator[list[str]]:
    """The header, and then each row."""
    others = metrics_in(table)[1:]
    titles = [
        "Set",
        "System",
        "BLEU",
        "95% interval",
        "p",
        *map(TITLES.__getitem__, others),
        "Trained on",
    ]
    yield list(map(markup.text, titles))
    for row in table.to_dict("records"):
        yield [
            markup.text(row["test"]),
            markup.text(row["system"]) + markup.chosen * row["chosen"],
            _score(row, "bleu", table, markup),
            f"{row['bleu_low']:.1f} to {row['bleu_high']:.1f}",
            "baseline" if row["baseline"] else f"{row['p_value']:.3f}".replace("nan", ""),
            *(_score(row, metric, table, markup) for metric in others),
            markup.text(data_seen(row)),
        ]


def _caption(table: pd.DataFrame, markup: Markup) -> str:
    parts = []
    if table.p_value.notna().any():
        parts.append(f"{markup.significant} differs from the baseline, by paired bootstrap")
        parts[0] += markup.text(f" (p < {SIGNIFICANT}).")
    if table.chosen.any():
        parts.append(
            f"{markup.chosen} is the variant that was chosen on dev; no other can be bold."
        )
    if table.runs.max() > 1:
        parts.append(f"{markup.plus_minus} is the standard deviation over seeds.")
    for metric, column in {"BLEU": "", "chrF": "chrf_", "TER": "ter_"}.items():
        signatures = "; ".join(table[f"{column}signature"].unique())
        parts.append(f"{metric}: {markup.text(signatures)}.")
    return " ".join(parts)


def _for_latex(text: str) -> str:
    def escape(match: re.Match[str]) -> str:
        return f"\\{LATEX_WORDS[match[0]]}{{}}" if match[0] in LATEX_WORDS else f"\\{match[0]}"

    return re.sub(r"[\\~^|<>&%$#_{}]", escape, text).replace("bar{}", r"bar\allowbreak{}")


def latex(table: pd.DataFrame) -> str:
    markup = Markup(_for_latex, r"\textbf{%s}", r"$\pm$", "$^*$", r"$^\dagger$")
    header, *rows = _cells(table, markup)
    lines = [r"% Needs \usepackage{booktabs}", r"\begin{table*}", r"\centering\small"]
    lines += [rf"\begin{{tabular}}{{ll{'r' * (len(header) - 3)}l}}", r"\toprule"]
    lines.append(" & ".join(header) + r" \\")
    for test, own in groupby(rows, key=lambda row: row[0]):
        lines.append(r"\midrule")
        for number, row in enumerate(own):
            lines.append(" & ".join(["" if number else test, *row[1:]]) + r" \\")
    lines += [r"\bottomrule", r"\end{tabular}", rf"\caption{{{_caption(table, markup)}}}"]
    return "\n".join([*lines, r"\end{table*}"])


def _for_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", text)


def markdown(table: pd.DataFrame) -> str:
    markup = Markup(_for_markdown, "**%s**", "±", r"\*", "†")
    header, *rows = _cells(table, markup)
    rule = ["---", "---", *["--:"] * (len(header) - 3), "---"]
    lines = [f"| {' | '.join(row)} |" for row in (header, rule, *rows)]
    return "\n".join([*lines, "", _caption(table, markup)])
