"""The results that sum up a whole experiment. Each imports only what it needs."""

import json

from mtsteps.experiment.layout import GROUPS, LATEX, MARKDOWN, PLOTS, REPORT, SCORES
from mtsteps.experiment.plan import Plan
from mtsteps.experiment.store import Store
from mtsteps.report.tables import tsv
from mtsteps.steps.records import cleaning, costs, provenance


def _scores(plan: Plan, store: Store) -> str:
    from mtsteps.report.scores import compare
    from mtsteps.steps.findings import scored

    return tsv(compare(scored(plan, store), baseline=next(iter(plan.systems))))


def _report(plan: Plan, store: Store) -> dict[str, str]:
    from mtsteps.report.page import Report
    from mtsteps.report.tables import latex, markdown
    from mtsteps.steps.findings import gather

    report = Report(gather(plan, store))
    texts = {REPORT: report.page()} | {f"{PLOTS}/{f.name}.svg": f.svg for f in report.figures()}
    if plan.systems:
        table = report.standings.table()
        texts |= {GROUPS: tsv(table), LATEX: latex(table), MARKDOWN: markdown(table)}
    return texts


def summarise(path: str, plan: Plan, store: Store) -> dict[str, str]:
    """The text of each file of a result."""
    if path == REPORT:
        return _report(plan, store)
    makers = {
        SCORES: lambda: _scores(plan, store),
        "cleaning.tsv": lambda: tsv(cleaning(plan, store).drop(columns="examples")),
        "costs.tsv": lambda: tsv(costs(plan, store)),
        "provenance.json": lambda: json.dumps(
            provenance(plan, store), indent=1, ensure_ascii=False
        ),
    }
    return {path: makers[path]()}
