"""The steps of the systems that hold other systems: `ensemble`, `rerank` and `pivot`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from mtsteps.errors import UserError
from mtsteps.experiment import system_settings as config
from mtsteps.experiment.built import Built, joined
from mtsteps.experiment.plan import Plan, StepId
from mtsteps.languages import Languages
from mtsteps.nmt.settings import SearchSettings
from mtsteps.systems.settings import RerankSettings
from mtsteps.systems.stored import NEURAL

if TYPE_CHECKING:
    from mtsteps.experiment.systems import Systems


def _holding(place: str, manifest: dict[str, Any], members: Sequence[Built]) -> Built:
    """Its folder has its members' parts, under their numbers."""
    if any(member.type == "external" for member in members):
        raise UserError(
            f"{place}: A stored system runs no `command`, so it can hold no `external`."
        )
    parts = {
        f"{number}/{name}": step
        for number, member in enumerate(members, 1)
        for name, step in member.parts.items()
    }
    manifest = manifest | {"members": [member.manifest for member in members]}
    return Built(manifest, parts, joined(member.origin for member in members))


def _manifest(systems: Systems, system: config.System, search: dict[str, Any]) -> dict[str, Any]:
    languages = systems.data.config.languages_of(system)
    return {"type": system.type, **languages._asdict(), "search": search}


def _members(systems: Systems, place: str, names: list[str], *ways: Languages) -> list[Built]:
    return [systems.find(place, name, *ways).without_glossary() for name in systems.expand(names)]


def _first_vocabulary(plan: Plan, step: StepId) -> StepId:
    """A system that goes on from another only adds to its vocabulary."""
    parent = plan.steps[step].inputs.get("parent")
    return _first_vocabulary(plan, parent[0]) if parent else step


def ensemble(systems: Systems, name: str, system: config.EnsembleSystem) -> Built:
    place, plan = f"systems.{name}.of", systems.data.plan
    members = _members(systems, place, system.of, systems.data.config.languages_of(system))
    for member in members:
        if member.type not in NEURAL:
            raise UserError(
                f"{place}: Only neural systems decode together, and one is of type "
                f"`{member.type}`. `rerank` combines any."
            )
    if len({"languages" in member.manifest for member in members}) > 1:
        raise UserError(f"{place}: Only some of them are multilingual. `rerank` combines any.")
    vocabularies = {_first_vocabulary(plan, member.parts["subwords"]) for member in members}
    if len({step for step in vocabularies if plan.steps[step].rule == "learn_subwords"}) > 1:
        raise UserError(
            f"{place}: Their vocabularies differ. Give them the same training data and "
            "`vocabulary_size`, or combine them by `rerank`."
        )
    search = system.only(SearchSettings).model_dump()
    return _holding(place, _manifest(systems, system, search), members)


def rerank(systems: Systems, name: str, system: config.RerankSystem) -> Built:
    data, place = systems.data, f"systems.{name}"
    languages = data.config.languages_of(system)
    proposers = _members(systems, f"{place}.of", system.of, languages)
    judges = _members(systems, f"{place}.with", system.with_, languages, languages.reverse)
    manifest = _manifest(systems, system, system.only(RerankSettings).model_dump())
    built = _holding(place, manifest | {"proposers": len(proposers)}, [*proposers, *judges])
    seed = {"seed": data.config.seed if system.seed is None else system.seed}
    weights = built.step(data, "tune_reranker", name, seed, dev=data.dev(languages, place))
    return built._replace(parts=built.parts | {"weights": weights})


def _third_language(systems: Systems, place: str, system: config.PivotSystem) -> str:
    top = systems.data.config
    source, target = top.languages_of(system)
    first, last = map(systems.languages_of, (system.of[0], system.of[-1]))
    named = {code for leg in (first, last) for code in leg or ()} - {source, target}
    thirds = named or {
        code
        for corpus in top.train.values()
        for code in top.languages_of(corpus)
        if top.corpora_between(Languages(source, code))
        and top.corpora_between(Languages(code, target))
    }
    if len(thirds) > 1:
        raise UserError(
            f"{place}: Choose the third language with `via`: {' or '.join(sorted(thirds))}."
        )
    if not thirds:
        raise UserError(
            f"{place}: No third language has a corpus with both `{source}` and `{target}`. "
            "Give such corpora their `languages`."
        )
    return thirds.pop()


def pivot(systems: Systems, name: str, system: config.PivotSystem) -> Built:
    place, (source, target) = f"systems.{name}", systems.data.config.languages_of(system)
    via = system.via or _third_language(systems, place, system)
    if via in (source, target):
        raise UserError(f"{place}.via: `{via}` is one of its own languages. Name a third.")
    legs = [
        systems.find_or_train(f"{place}.of", system.of[0], Languages(source, via), system),
        systems.find_or_train(f"{place}.of", system.of[-1], Languages(via, target), system),
    ]
    return _holding(place, _manifest(systems, system, {}), legs)
