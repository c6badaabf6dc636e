"""The config of the stages, which the top level sets and a system may set for itself."""

from typing import Annotated, Any

from pydantic import (
    BeforeValidator,
    Field,
)

from mtsteps.align.sentences.settings import SentenceAlignmentSettings
from mtsteps.align.words.settings import WordAlignmentSettings
from mtsteps.clean.settings import CleanSettings
from mtsteps.settings import Settings


def _switch(given: Any) -> Any:
    """A stage may be just `true` or `false`; `--config` passes those as text."""
    if isinstance(given, bool | str) and str(given).lower() in ("true", "false"):
        return {"enabled": given}
    return given


Seed = Annotated[int, Field(ge=0, lt=2**32)]


class Cleaning(CleanSettings):
    enabled: bool = Field(True, description="`clean: false` is short for `enabled: false`.")


class SentenceAlignment(SentenceAlignmentSettings):
    dictionary: str | None = Field(None, description="A file of known translations, in any format.")


class Stages(Settings):
    """What the config sets for all systems, and a system may set for itself."""

    seed: Seed = Field(1, description="Of the random choices in training and tuning.")
    clean: Annotated[Cleaning, BeforeValidator(_switch)] = Field(default_factory=Cleaning)
    sentence_alignment: SentenceAlignment = Field(default_factory=SentenceAlignment)
    word_alignment: WordAlignmentSettings = Field(default_factory=WordAlignmentSettings)
