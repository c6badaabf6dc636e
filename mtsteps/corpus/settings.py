import codecs
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, model_validator

from mtsteps.languages import NOT_A_CODE, standard_code
from mtsteps.settings import Settings


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f"`{name}` is no encoding; examples are cp1252 and shift_jis.") from None
    return codecs.lookup(name).name


def _columns(given: Any) -> Any:
    names = given.split(",") if isinstance(given, str) else given
    if not isinstance(names, list):
        raise ValueError("Name two columns, as in [3, 4] or [German, English].")
    names = ["no" if name is False else str(name).strip() for name in names]  # YAML's false
    if "0" in names:
        raise ValueError("Columns are counted from 1.")
    return [int(name) if name.isdecimal() else name for name in names]


def _language(given: Any) -> str:
    code = "no" if given is False else standard_code(str(given))  # YAML reads `no` as false
    if code is None:
        raise ValueError(NOT_A_CODE.format(given))
    return code


def _two(given: Any) -> Any:
    if not isinstance(given, list | tuple) or len(given) != 2:
        raise ValueError("Give the source language and then the target, as in [en, fr].")
    if _language(given[0]) == _language(given[1]):
        raise ValueError(f"Both languages are `{given[0]}`.")
    return given


Language = Annotated[str, BeforeValidator(_language)]
Direction = Annotated[list[Language], BeforeValidator(_two)]


class LanguageSettings(Settings):
    source: Language = Field(description="The language to translate from.")
    target: Language = Field(description="The language to translate into.")

    @model_validator(mode="after")
    def _differ(self) -> Self:
        if self.source == self.target:
            raise ValueError(f"`source` and `target` are both `{self.source}`.")
        return self


class ReadSettings(Settings):
    columns: (
        Annotated[list[PositiveInt | str], BeforeValidator(_columns), Field(min_length=2)] | None
    ) = Field(
        None, description="A table's source and target columns, by header or by number from 1."
    )
    member: str | None = Field(None, description="Which files of a zip or a wheel; may have `*`.")
    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = Field(
        None, description="Overrides what is declared or detected, as with cp1252."
    )
