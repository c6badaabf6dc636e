"""The steps that translate the sets with a system, and score what comes out."""

from mtsteps.errors import UserError, located
from mtsteps.experiment.builder import Builder
from mtsteps.experiment.built import Built
from mtsteps.experiment.file_settings import Files, Translations
from mtsteps.experiment.plan import PlannedSystem, StepId
from mtsteps.experiment.system_settings import ExternalSystem, TrainedSystem


def _read(builder: Builder, place: str, given: Translations | None) -> dict[str, StepId]:
    steps = {}
    for test, file in builder.config.by_set(given).items():
        with located(place):
            own = Files(file=file.file, sha256=file.sha256)
            files, downloads = builder.files(place, own, builder.config.languages)
            if len(files) != 1:
                raise UserError(f"{file.file} matches {len(files)} files, and a set has one.")
        inputs = {"set": [builder.plan.sets[test]], "downloads": downloads}
        settings = [{"encoding": file.encoding}]
        steps[test] = builder.step("read_translation", f"{place}.{test}", settings, files, **inputs)
    return steps


def _translations(builder: Builder, name: str, built: Built) -> dict[str, StepId]:
    """Of the sets in the directions that it translates."""
    system, plan = builder.config.systems[name], builder.plan
    if isinstance(system, ExternalSystem) and system.translations:
        return _read(builder, f"systems.{name}.translations", system.translations)
    rule = "run_command" if isinstance(system, ExternalSystem) else "translate"
    return {
        test: own.step(builder, rule, f"{name} on {test}", set=step)
        for test, step in plan.sets.items()
        if (own := built.directed(plan.languages_of(step)))
    }


def _post_edits(builder: Builder) -> dict[str, dict[str, StepId]]:
    return {
        name: _read(builder, f"systems.{name}.post_edits", system.post_edits)
        for name, system in builder.config.systems.items()
        if system.post_edits
    }


def plan_evaluation(builder: Builder, name: str, built: Built) -> PlannedSystem:
    plan, edits = builder.plan, _post_edits(builder)
    parts = {} if isinstance(builder.config.systems[name], TrainedSystem) else built.parts
    names, corpora = map(list, built.origin)
    system = PlannedSystem(dict(built.manifest) if parts else {}, parts, corpora, names)
    system.translations = _translations(builder, name, built)
    for test, output in system.translations.items():
        label, settings = f"{name} on {test}", [plan.languages_of(plan.sets[test])]
        system.scores[test] = builder.step(
            "score", label, settings, set=plan.sets[test], translation=output
        )
        if everyones := sorted({own[test] for own in edits.values() if test in own}):
            own = [edits[name][test]] if test in edits.get(name, ()) else []
            system.edit_scores[test] = builder.step(
                "score_edits", label, settings, translation=output, own=own, everyones=everyones
            )
    for step in plan.upstream([*parts.values(), *system.score_steps]):
        plan.steps[step].systems.append(name)
    return system
