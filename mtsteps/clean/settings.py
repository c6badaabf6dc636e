from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt

from mtsteps.align.sentences.settings import LABSE
from mtsteps.settings import AutoInt, Settings


def _function_name(name: str) -> str:
    module, _, function = name.partition(":")
    if not all(part.isidentifier() for part in [*module.split("."), function]):
        raise ValueError(f"`{name}` is not `module:function`, as in my_rules:has_url.")
    return name


def _encoder(given: Any) -> Any:
    choices = {"true": LABSE, "false": None, "none": None}
    return choices.get(str(given).lower(), given)


class RuleSwitches(Settings):
    """The rules, in the order in which they are tried."""

    empty: bool = Field(True, description="Remove a pair with an empty side.")
    untranslated: bool = Field(True, description="Remove one whose sides are the same text.")
    too_long: bool = Field(True, description="Remove one with a side over `max_words`.")
    wrong_script: bool = Field(True, description="Remove one with a side in no usual script.")
    wrong_language: bool = Field(True, description="Remove one with a side in another language.")
    length_ratio: bool = Field(True, description="Remove one whose lengths exceed `max_ratio`.")
    numbers: bool = Field(True, description="Remove one whose sides have different numbers.")
    misaligned: bool = Field(True, description="Remove one whose sides say different things.")
    cut_short: bool = Field(True, description="Remove one with a side that lacks a large part.")
    duplicate: bool = Field(True, description="Remove one that has been kept already.")
    near_duplicate: bool = Field(True, description="The same, but for case and punctuation.")


class CleanSettings(RuleSwitches):
    max_words: PositiveInt = Field(
        150, description="Longest side. In a script without spaces, two characters are a word."
    )
    max_ratio: float = Field(
        3.0, gt=1, description="How many times longer than is usual in the corpus a side may be."
    )
    repair: bool = Field(True, description="Mend mojibake, entities and control characters.")
    embeddings: Annotated[str | None, BeforeValidator(_encoder)] = Field(
        None, description="`true` for LaBSE, or a sentence-transformers model's name or folder."
    )
    custom: Annotated[
        list[Annotated[str, AfterValidator(_function_name)]],
        BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
    ] = Field([], description="Your own rules, each as `module:function`.")


class HoldOutSettings(Settings):
    holdout: AutoInt = Field(
        "auto", description="Pairs to hold out; `auto` is a twentieth of them, up to 1,000."
    )
