"""The config as a whole."""

from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    Field,
    field_validator,
    model_validator,
)

from mtsteps.corpus.settings import LanguageSettings
from mtsteps.errors import suggest
from mtsteps.experiment.file_settings import (
    Bilingual,
    Corpus,
    Files,
    HeldSet,
    Monolingual,
    Name,
    Translations,
)
from mtsteps.experiment.stage_settings import Stages
from mtsteps.experiment.system_settings import Compared, System, SystemBase
from mtsteps.experiment.variants import expand
from mtsteps.languages import Languages
from mtsteps.settings import Auto


class Config(Stages, LanguageSettings):
    train: dict[Name, Corpus] = Field(min_length=1, description="The training corpora, by name.")
    monolingual: dict[Name, Monolingual] = Field(
        {}, description="Texts in the target language, for language models and back-translation."
    )
    dev: HeldSet | None = Field(None, description="The set to tune and validate on.")
    test: dict[Name, HeldSet] | None = Field(None, description="The test sets, by name.")
    systems: Annotated[dict[Name, System], BeforeValidator(expand)] = Field(
        {"smt": {"type": "phrase"}, "nmt": {"type": "transformer"}},
        validate_default=True,
        description="The systems, by name. The first is the baseline.",
    )
    glossary: Bilingual | None = Field(
        None, description="Terms that translations must have, in any bilingual format."
    )
    data_dir: str = Field(".", description="What the corpora's and sets' paths are relative to.")
    results_dir: str = Field("results", min_length=1, description="Where the results go.")
    cache_dir: str = Field("work/store", min_length=1, description="Where finished steps are kept.")
    scatter: Annotated[int, Field(ge=1, le=256)] | Auto = Field(
        "auto", description="The jobs that share each cleaning, sentence alignment and translation."
    )

    @field_validator("train", "monolingual", "test", mode="before")
    @classmethod
    def _name_a_lone_one(cls, given: Any, info: Any) -> Any:
        keys = {"file", "source", "target", "holdout"}
        is_lone = isinstance(given, str) or (isinstance(given, dict) and keys & set(given))
        return {info.field_name: given} if is_lone else given

    @field_validator("glossary", mode="before")
    @classmethod
    def _switch_off(cls, given: Any) -> Any:
        return None if str(given).lower() == "false" else given

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if "dev" in (self.test or {}):
            raise ValueError("A test set cannot be named `dev`.")
        choices = {
            f"systems.{name}.train": getattr(s, "train", None) for name, s in self.systems.items()
        }
        choices |= {f"{place}.from": held.corpora for place, held in self.sets.items()}
        for place, names in choices.items():
            for name in names or ():
                if name not in self.train:
                    raise ValueError(f"{place}: `{name}` is no corpus. {suggest(name, self.train)}")
        for name in self.monolingual.keys() & self.train:
            raise ValueError(f"`{name}` names both a corpus and a monolingual text.")
        if self.dev and self.languages_of(self.dev) != self.languages:
            raise ValueError("dev.languages: The dev set is in the top level's languages.")
        for place, system in self.systems.items():
            for key, given in system:
                if key in ("monolingual", "back_translate"):
                    self._check_texts(f"systems.{place}.{key}", given or [], system)
                if key in ("translations", "post_edits"):
                    self._check_sets(f"systems.{place}.{key}", given)
        return self

    def _check_texts(self, place: str, names: list[str], system: Compared) -> None:
        for name in set(names) - set(self.monolingual):
            hint = suggest(name, self.monolingual, or_list=bool(self.monolingual))
            raise ValueError(f"{place}: `{name}` is no such text. {hint}")
        if names and (target := self.languages_of(system).target) != self.target:
            raise ValueError(f"{place}: The text is in `{self.target}`, and not in `{target}`.")

    @property
    def languages(self) -> Languages:
        return Languages(self.source, self.target)

    def languages_of(self, entry: Corpus | HeldSet | Compared) -> Languages:
        return Languages(*entry.languages or self.languages)

    def corpora_between(self, languages: Languages) -> list[str]:
        """In either direction."""
        return [n for n, c in self.train.items() if set(self.languages_of(c)) == set(languages)]

    def _check_sets(self, place: str, files: Translations | None) -> None:
        names = [name.removeprefix("test.") for name in self.sets]
        for name in self.by_set(files).keys() - names:
            if not name:
                raise ValueError(
                    f"{place}: Name the set of each file, as in {{{names[-1]}: FILE}}."
                )
            raise ValueError(f"{place}: `{name}` is no set. {suggest(name, names)}")

    def by_set(self, files: Translations | None) -> Translations:
        """A file that names no set is for the only test set."""
        tests = [place.removeprefix("test.") for place in self.sets if place != "dev"]
        lone = tests[0] if len(tests) == 1 else ""
        return {name or lone: file for name, file in (files or {}).items()}

    @property
    def sets(self) -> dict[str, HeldSet]:
        """The sets, by their place in the config. Systems need them; corpora alone stay whole."""
        default = HeldSet() if self.systems else None
        tests = {"test": default} if self.test is None else self.test
        dev = self.dev or (default if self.corpora_between(self.languages) else None)
        sets = {"dev": dev} | {f"test.{name}": held for name, held in tests.items()}
        return {place: held for place, held in sets.items() if held}

    def stages_of(self, system: SystemBase) -> Stages:
        """The top-level stages, with whatever the system sets for itself."""
        names = set(Stages.model_fields)
        merged = self.model_dump(include=names)
        for name, own in system.model_dump(include=names, exclude_unset=True).items():
            enabled = {"enabled": True} if name == "clean" else {}
            merged[name] = merged[name] | enabled | own if isinstance(own, dict) else own
        return Stages(**merged)

    def with_defaults(self) -> dict[str, Any]:
        """The config as data, with everything spelt out."""
        sets = {place: held.as_shown() for place, held in self.sets.items()}
        systems = {}
        for name, system in self.systems.items():
            files = {key: value.as_shown() for key, value in system if isinstance(value, Files)}
            files |= {
                key: {test: file.as_shown() for test, file in self.by_set(value).items()}
                for key, value in system
                if value and key in ("translations", "post_edits")
            }
            stages = self.stages_of(system).model_dump() if isinstance(system, SystemBase) else {}
            systems[name] = system.model_dump(exclude={"vary"}, by_alias=True) | files | stages
        return self.model_dump() | {
            "train": {name: corpus.as_shown() for name, corpus in self.train.items()},
            "monolingual": {name: text.as_shown() for name, text in self.monolingual.items()},
            "glossary": self.glossary and self.glossary.as_shown(),
            "dev": sets.pop("dev", None),
            "test": {place.removeprefix("test."): held for place, held in sets.items()},
            "systems": systems,
        }
