"""Plans each system once, after those that it is built from."""

from mtsteps.errors import UserError, located, suggest
from mtsteps.experiment import combining, outside
from mtsteps.experiment import system_settings as config
from mtsteps.experiment.built import Built, Origin, joined
from mtsteps.experiment.data import Data
from mtsteps.experiment.stage_settings import Stages
from mtsteps.experiment.training import train
from mtsteps.languages import Languages
from mtsteps.systems.stored import GLOSSARY

# What a system that is asked for by its type takes from the one that asks.
INHERITED = {*Stages.model_fields, "train", "train_size"}


class Systems:
    def __init__(self, data: Data) -> None:
        self.data, self._settings = data, data.config.systems
        self._built: dict[str, Built] = {}
        self._waiting: list[str] = []

    def named(self, name: str) -> Built:
        if name in self._waiting:
            circle = " needs ".join(f"`{own}`" for own in [*self._waiting, name])
            raise UserError(f"A system cannot be built from itself: {circle}.")
        if name not in self._built:
            self._waiting.append(name)
            self._built[name] = self._build(name, self._settings[name])
            self._waiting.pop()
        return self._built[name]

    def _build(self, name: str, system: config.System) -> Built:
        match system:
            case config.ExternalSystem():
                return outside.external(self.data, name, system)
            case config.TrainedSystem():
                built = outside.trained(self.data, name, system)
            case config.EnsembleSystem():
                built = combining.ensemble(self, name, system)
            case config.RerankSystem():
                built = combining.rerank(self, name, system)
            case config.PivotSystem():
                built = combining.pivot(self, name, system)
            case _:
                built = train(self, name, system)
        return self._with_glossary(name, system, built)

    def _with_glossary(self, name: str, system: config.Storable, built: Built) -> Built:
        top, languages = self.data.config, self.data.config.languages_of(system)
        if system.glossary is False:
            return built.without_glossary()
        if not (given := system.glossary or (languages == top.languages and top.glossary)):
            return built
        place = f"systems.{name}.glossary" if system.glossary else "glossary"
        terms = self.data.read(place, given, "pairs", languages, "read_dictionary")
        origin = joined([built.origin, Origin([GLOSSARY])])
        return built._replace(parts=built.parts | {GLOSSARY: terms}, origin=origin)

    def expand(self, references: list[str]) -> list[str]:
        """A varied system stands for all of its variants."""
        variants: dict[str, list[str]] = {}
        for name, system in self._settings.items():
            variants.setdefault(system.variant.of if system.variant else name, []).append(name)
        return [name for reference in references for name in variants.get(reference, [reference])]

    def languages_of(self, reference: str) -> Languages | None:
        system = self._settings.get(reference)
        return self.data.config.languages_of(system) if system else None

    def find(self, place: str, reference: str, *directions: Languages) -> Built:
        """The system of that name, in the first of these directions that it translates."""
        with located(place):
            if reference not in self._settings:
                variants = self.expand([reference])
                hint = suggest(variants[0], self._settings)
                kind = "no system" if variants == [reference] else "several systems"
                raise UserError(f"`{reference}` is {kind}. {hint}")
            if getattr(self._settings[reference], "translations", None):
                raise UserError(f"`{reference}` is only files, and cannot translate other text.")
        built = self.named(reference)
        if found := next(filter(None, map(built.directed, directions)), None):
            return found
        raise UserError(
            f"{place}: `{reference}` translates {built.languages}, not {directions[0]}. "
            f"For that, a system needs `languages: [{', '.join(directions[0])}]`."
        )

    def find_or_train(
        self, place: str, reference: str, languages: Languages, like: config.Compared
    ) -> Built:
        """The system of that name; or, given a type, one that is trained for the purpose."""
        own = self._settings.get(reference)
        is_named = isinstance(own, config.MultilingualSystem) and reference not in self._waiting
        if is_named or self.languages_of(reference) == languages or reference not in config.TYPES:
            return self.find(place, reference, languages)
        taken = like.model_dump(include=INHERITED, exclude_unset=True)
        if fitting := set(taken.get("train") or ()) & set(
            self.data.config.corpora_between(languages)
        ):
            taken["train"] = sorted(fitting)
        else:
            taken.pop("train", None)
        system = config.TYPES[reference](type=reference, languages=list(languages), **taken)
        return train(self, place.removeprefix("systems."), system)
