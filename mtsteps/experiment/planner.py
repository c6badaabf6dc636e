"""From a config to its plan."""

from mtsteps.experiment.data import Data
from mtsteps.experiment.evaluation import plan_evaluation
from mtsteps.experiment.layout import plan_results
from mtsteps.experiment.plan import Plan
from mtsteps.experiment.scattering import scatter
from mtsteps.experiment.settings import Config
from mtsteps.experiment.systems import Systems
from mtsteps.progress import log
from mtsteps.text.settings import WordSettings


def _warn_of_unused(config: Config, plan: Plan) -> None:
    used = {name for system in plan.systems.values() for name in system.trained_on}
    for name, corpus in config.train.items() if used else ():
        if name not in used and name not in config.corpora_between(config.languages):
            log.warning(f"train.{name} is {config.languages_of(corpus)}, and no system uses it.")


def _plan_surveys(data: Data) -> None:
    plan = data.plan
    for place, held in data.config.sets.items():
        name, languages = place.removeprefix("test."), data.config.languages_of(held)
        alike = sorted({s for s in plan.sets.values() if plan.languages_of(s) == languages})
        plan.surveys[name] = data.compare("survey", "train", languages, alike)
        if not held.exclude:
            own = [plan.sets[name]]
            plan.overlaps[name] = data.compare("measure_overlap", place, languages, own)


def _plan_word_alignment(data: Data) -> None:
    """Of the corpora in the top level's languages or, if there are none, in the first one's."""
    config, plan = data.config, data.plan
    choices = [config.languages, *map(config.languages_of, config.train.values())]
    languages = next(filter(config.corpora_between, choices))
    corpora = [
        data.turned(plan.corpora[n][-1], languages) for n in config.corpora_between(languages)
    ]
    plan.word_alignment = data.align_words("train", corpora, config, WordSettings())["links"]


def make_plan(config: Config) -> Plan:
    data = Data(config)
    plan = data.plan
    plan.corpora = {name: data.prepare(name, config) for name in config.train}
    for name, text in config.monolingual.items():
        read = data.read(f"monolingual.{name}", text, "monolingual", config.languages)
        plan.monolingual[name] = [read, data.exclude(f"monolingual.{name}", read)]
    systems = Systems(data)
    for name in config.systems:
        plan.systems[name] = plan_evaluation(data, name, systems.named(name))
    _warn_of_unused(config, plan)
    _plan_surveys(data)
    _plan_word_alignment(data)
    scatter(plan, config.scatter)
    plan.results = plan_results(plan, data.digests)
    data.digests.save()
    return plan
