"""What goes in the results folder, and which steps it comes from."""

import json
from dataclasses import replace
from importlib.util import find_spec

from mtsteps.corpus.pairs import PAIRS_FILE, REFERENCE_FILE, REMOVED_FILE, SOURCE_FILE
from mtsteps.experiment.digests import Digests
from mtsteps.experiment.names import BEADS_FILE, CURVE_FILE, MODEL, TRANSLATION_FILE
from mtsteps.experiment.plan import Plan, Result, StepId, digest
from mtsteps.source_code import ROOT
from mtsteps.systems.stored import FORMAT, MANIFEST

SCORES, REPORT = "scores.tsv", "report.html"
GROUPS, LATEX, MARKDOWN, PLOTS = "groups.tsv", "scores.tex", "scores.md", "plots"
CURVES = "curves"
ASSETS = ROOT / "mtsteps/report/assets"


def has_tensorboard() -> bool:
    return find_spec("tensorboard") is not None


def _copy(copies: dict[str, str], texts: dict[str, str], *also: StepId) -> dict[str, Result]:
    sources = ["/".join(source.split("/")[:2]) for source in copies.values()]
    needs = list(dict.fromkeys([*sources, *also]))
    return {next(iter(texts or copies)): Result(digest([copies, texts]), needs, copies, texts)}


def _grouped(group: str, results: dict[str, Result]) -> dict[str, Result]:
    return {path: replace(result, group=group) for path, result in results.items()}


def _data(plan: Plan) -> dict[str, Result]:
    results: dict[str, Result] = {}
    for name, steps in plan.corpora.items():
        results |= _copy(
            {
                f"corpora/{name}.tsv": f"{steps[-1]}/{PAIRS_FILE}",
                f"removed/{name}.tsv": f"{steps[-1]}/{REMOVED_FILE}",
            },
            {},
        )
        for step in steps:
            if plan.steps[step].rule == "align_sentences":
                results |= _copy({f"alignments/{name}.beads": f"{step}/{BEADS_FILE}"}, {})
    source, target = plan.languages_of(plan.steps[plan.word_alignment].inputs["words"][0])
    words = {"links": "links", source: "source", target: "target"}
    copies = {
        f"alignments/words.{end}": f"{plan.word_alignment}/{name}.txt"
        for end, name in words.items()
    }
    results |= _copy(copies | {"alignments/lexicon.tsv": f"{plan.word_alignment}/lexicon.tsv"}, {})
    for name, step in plan.sets.items():
        source, target = plan.languages_of(step)
        copies = {
            f"sets/{name}.{source}": f"{step}/{SOURCE_FILE}",
            f"sets/{name}.{target}": f"{step}/{REFERENCE_FILE}*",
        }
        results |= _copy(copies, {})
    links = {path: results.pop(path) for path in list(results) if path.startswith("alignments/")}
    return _grouped("corpora", results) | _grouped("alignments", links)


def _system(plan: Plan, name: str) -> dict[str, Result]:
    results: dict[str, Result] = {}
    system = plan.systems[name]
    manifest = json.dumps(
        {"format": FORMAT, **system.manifest, "parts": list(system.parts)}, indent=1
    )
    parts = {f"systems/{name}/{part}": f"{step}/{MODEL}" for part, step in system.parts.items()}
    results |= _copy(parts, {f"systems/{name}/{MANIFEST}": manifest}) if parts else {}
    for part, step in system.parts.items():
        if "/" not in part and plan.steps[step].rule in ("tune", "train_nmt"):
            path = f"{CURVES}/{name}.tsv"
            copies = {path: f"{step}/{CURVE_FILE}"}
            # Once TensorBoard is installed, the curve is written again, with its event file.
            results[path] = Result(digest([copies, has_tensorboard()]), [step], copies)
    for test, step in system.translations.items():
        # It waits for its score, which it then adds to the table: see `steps.results`.
        copies = {f"translations/{name}/{test}.txt": f"{step}/{TRANSLATION_FILE}"}
        results |= _copy(copies, {}, system.scores[test])
    return _grouped(f"system-{name}", results)


def plan_results(plan: Plan, digests: Digests) -> dict[str, Result]:
    code = digests.of_code("mtsteps.steps.summaries")
    systems = plan.systems.values()
    score_steps = [step for system in systems for step in system.score_steps]
    parts = [step for system in systems for step in system.parts.values()]
    corpus_steps = [steps[-1] for steps in plan.texts.values()]
    surveys = [*plan.overlaps.values(), *dict.fromkeys(plan.surveys.values()), plan.word_alignment]
    needs = dict.fromkeys([*score_steps, *parts, *corpus_steps, *surveys])
    everything = Result(digest([code, plan.to_json()]), list(needs))
    results = _data(plan)
    for name in plan.systems:
        results |= _system(plan, name)
    results["cleaning.tsv"] = Result(
        digest([code, list(plan.texts.items())]), corpus_steps, group="corpora"
    )
    if plan.systems:
        names = [
            list(plan.texts),
            [(n, list(s.scores), s.trained_on) for n, s in plan.systems.items()],
        ]
        results[SCORES] = Result(digest([code, names, score_steps]), score_steps, group="tables")
    look = [digests.of_file(path) for path in sorted(ASSETS.iterdir())]
    extras = [GROUPS, LATEX, MARKDOWN] if plan.systems else []
    report = Result(digest([everything.key, look]), everything.needs, extras=extras)
    return (
        results
        | _grouped("tables", dict.fromkeys(["costs.tsv", "provenance.json"], everything))
        | {REPORT: report}
    )
