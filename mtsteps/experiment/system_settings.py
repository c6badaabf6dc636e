"""The config of each type of system."""

import re
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    PositiveInt,
    Tag,
    model_validator,
)

from mtsteps.corpus.settings import Direction, Language
from mtsteps.errors import suggest
from mtsteps.experiment.file_settings import (
    Bilingual,
    Name,
    Texts,
    Translations,
    Weight,
    listed,
)
from mtsteps.experiment.stage_settings import Seed, Stages
from mtsteps.lm.settings import LanguageModelSettings
from mtsteps.nmt.settings import (
    NetworkSettings,
    RecurrentSettings,
    SearchSettings,
    TrainingSettings,
    TransformerSettings,
)
from mtsteps.settings import Settings
from mtsteps.smt.settings import (
    ChartSettings,
    DictionarySettings,
    LabelSettings,
    PhraseSettings,
    StackSettings,
    TuningSettings,
)
from mtsteps.systems.settings import RerankSettings
from mtsteps.systems.stored import MODULES
from mtsteps.text.settings import SubwordSettings, WordSettings


class Variant(Settings):
    of: Name
    values: dict[str, str]  # as they are spelt in its name


class Compared(Settings):
    vary: None = Field(  # `variants.expand` has taken it out
        None, description="Settings, each with a list of values: a system for each combination."
    )
    variant: Variant | None = None
    languages: Direction | None = Field(None, description="Its own, as in [en, de].")
    post_edits: Translations | None = Field(
        None, description="For each set, a file of this system's output as corrected by hand."
    )


class ExternalSystem(Compared):
    type: Literal["external"]
    command: str | None = Field(
        None, description="A shell command that reads lines, and writes a translation of each."
    )
    depends: Texts | None = Field(None, description="Files, folders or globs that it reads.")
    translations: Translations | None = Field(
        None, description="Instead of a command: for each set, a file of its output."
    )

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if bool(self.command and self.command.strip()) == bool(self.translations):
            raise ValueError("Give either a `command`, or files of `translations`.")
        return self


def _off(given: Any) -> Any:
    return False if isinstance(given, str) and given.lower() == "false" else given


def _on_or_off(given: Any) -> str:
    return "<off>" if given is False else "<on>"


class Storable(Compared):
    glossary: Annotated[
        Annotated[Literal[False], Tag("<off>")] | Annotated[Bilingual | None, Tag("<on>")],
        Discriminator(_on_or_off),
        BeforeValidator(_off),
    ] = Field(None, description="Its own terms, in place of the top level's; `false` for none.")


class EnsembleSystem(Storable, SearchSettings):
    type: Literal["ensemble"]
    of: Texts = Field(description="Neural systems with one vocabulary, which decode together.")


class RerankSystem(Storable, RerankSettings):
    type: Literal["rerank"]
    of: Texts = Field(description="The systems whose n-best lists are pooled.")
    with_: Annotated[list[str], BeforeValidator(listed)] = Field(
        [], alias="with", description="The systems that judge them, in either direction."
    )
    seed: Seed | None = Field(None, description="Of tuning; the top level's by default.")


class PivotSystem(Storable):
    type: Literal["pivot"]
    via: Language | None = Field(
        None, description="The third language; by default the one that the corpora or `of` allow."
    )
    of: Annotated[Texts, Field(max_length=2)] = Field(
        ["phrase"], description="The system or the type of each leg; one serves for both."
    )


class TrainedSystem(Storable):
    type: Literal["trained"]
    path: str = Field(description="The folder of a stored system.")
    beam: PositiveInt | None = Field(None, description="The system's own by default.")


def _size(given: Any) -> Any:
    if given is None or given == "all":
        return None
    size = float(given) if re.fullmatch(r"\d*\.?\d+(e\d)?", str(given)) else 0
    if size <= 0 or (size >= 1 and size % 1):
        raise ValueError("Give a number of pairs, a share such as 0.25, or `all`.")
    return None if size == 1 else size  # 1 ends a list of shares


class SystemBase(Storable, Stages):
    train: Texts | None = Field(None, description="The corpora to train on; all by default.")
    train_size: Annotated[float | None, BeforeValidator(_size)] = Field(
        None, description="So many of their clean pairs, a share of them up to 1, or `all`."
    )
    weights: dict[str, Weight] = Field(
        {}, description="By corpus or back-translated text, in place of its own `weight`."
    )
    back_translate: Annotated[list[str], BeforeValidator(listed)] = Field(
        [], description="Monolingual texts to translate into the source language, and train on."
    )
    back_translate_with: str = Field(
        "phrase", description="A system in the reverse direction, or the type of one to train."
    )
    distil: str | None = Field(None, description="A system whose translations it learns from.")
    continue_from: str | None = Field(None, description="A system to adapt to other corpora.")


class DictionarySystem(SystemBase, DictionarySettings, WordSettings):
    type: Literal["dictionary"]
    dictionary: Bilingual | None = Field(
        None, description="Lines such as `ship -> Schiff near harbor`, or any bilingual file."
    )

    @model_validator(mode="after")
    def _has_words(self) -> Self:
        if not (self.learn or self.dictionary):
            raise ValueError("With `learn: false`, it needs a `dictionary`.")
        return self


class ExampleSystem(SystemBase, WordSettings):
    type: Literal["example"]


class TunedSystem(SystemBase, TuningSettings, LanguageModelSettings, WordSettings):
    monolingual: Annotated[list[str], BeforeValidator(listed)] | None = Field(
        None, description="The texts to have a further language model of; all by default."
    )
    arpa: Texts | None = Field(None, description="Files of further language models.")


class WordSystem(TunedSystem, StackSettings):
    type: Literal["word"]


class PhraseSystem(TunedSystem, StackSettings, PhraseSettings):
    type: Literal["phrase"]


class HierarchicalSystem(TunedSystem, ChartSettings, PhraseSettings):
    type: Literal["hierarchical"]


class SyntaxSystem(TunedSystem, ChartSettings, PhraseSettings, LabelSettings):
    type: Literal["syntax"]


class NeuralSystem(SystemBase, SearchSettings, TrainingSettings, NetworkSettings, SubwordSettings):
    @model_validator(mode="before")
    @classmethod
    def _quick_student(cls, given: Any) -> Any:
        if not (isinstance(given, dict) and given.get("distil")):
            return given
        is_sized = given.get("continue_from") or given.get("size", "auto") != "auto"
        return {"beam": 1} | ({} if is_sized else {"decoder_layers": 1}) | given


class RecurrentSystem(NeuralSystem, RecurrentSettings):
    type: Literal["rnn"]


class TransformerSystem(NeuralSystem, TransformerSettings):
    type: Literal["transformer"]


class MultilingualSystem(NeuralSystem, TransformerSettings):
    type: Literal["multilingual"]
    both_ways: bool = Field(True, description="Train on each corpus in both directions.")
    bridge: Annotated[
        Annotated[Literal[False], Tag("<off>")] | Annotated[str, Tag("<on>")],
        Discriminator(_on_or_off),
        BeforeValidator(_off),
    ] = Field(
        "phrase",
        description="Where no corpus has its languages: the system or type that makes up pairs.",
    )


Trainable = (
    DictionarySystem
    | ExampleSystem
    | WordSystem
    | PhraseSystem
    | HierarchicalSystem
    | SyntaxSystem
    | RecurrentSystem
    | TransformerSystem
    | MultilingualSystem
)
TYPES: dict[str, Any] = {  # each of them by its name
    get_args(kind.model_fields["type"].annotation)[0]: kind for kind in get_args(Trainable)
}
SYSTEM_TYPES = (*MODULES, "external", "trained")


def _typed(given: Any) -> Any:
    given = {"type": given} if isinstance(given, str) else given
    if not isinstance(given, dict) or "type" not in given:
        raise ValueError(f"A system needs a `type`: one of {', '.join(SYSTEM_TYPES)}.")
    if given["type"] not in SYSTEM_TYPES:
        hint = suggest(str(given["type"]), SYSTEM_TYPES)
        raise ValueError(f"`{given['type']}` is not a type of system. {hint}")
    return given


def _type_tag(system: Any) -> str:
    return f"<{system['type'] if isinstance(system, dict) else system.type}>"


System = Annotated[
    Annotated[DictionarySystem, Tag("<dictionary>")]
    | Annotated[ExampleSystem, Tag("<example>")]
    | Annotated[WordSystem, Tag("<word>")]
    | Annotated[PhraseSystem, Tag("<phrase>")]
    | Annotated[HierarchicalSystem, Tag("<hierarchical>")]
    | Annotated[SyntaxSystem, Tag("<syntax>")]
    | Annotated[RecurrentSystem, Tag("<rnn>")]
    | Annotated[TransformerSystem, Tag("<transformer>")]
    | Annotated[MultilingualSystem, Tag("<multilingual>")]
    | Annotated[EnsembleSystem, Tag("<ensemble>")]
    | Annotated[RerankSystem, Tag("<rerank>")]
    | Annotated[PivotSystem, Tag("<pivot>")]
    | Annotated[ExternalSystem, Tag("<external>")]
    | Annotated[TrainedSystem, Tag("<trained>")],
    Discriminator(_type_tag),
    BeforeValidator(_typed),
]
