from typing import Literal

from pydantic import Field, NonNegativeInt

from mtsteps.settings import Settings


class PhraseSettings(Settings):
    max_phrase_length: int = Field(
        7, ge=1, le=20, description="In tokens, on either side of a rule without gaps."
    )


class LabelSettings(Settings):
    parser: str | None = Field(
        None, description="A spaCy pipeline for the target language: its name, or its folder."
    )
    label_classes: int = Field(
        8, ge=1, le=100, description="Word classes to make labels of, where there is no parser."
    )


class TuningSettings(Settings):
    tuner: Literal["mira", "mert"] = Field("mira", description="What optimises the weights.")
    tuning_iterations: NonNegativeInt = Field(
        6, description="The most rounds of decoding dev and optimising the weights."
    )


class StackSettings(Settings):
    beam: int = Field(200, ge=1, le=10_000, description="Hypotheses scored for each stack.")
    distortion_limit: int = Field(
        6, ge=0, le=30, description="Longest jump in the source; 0 translates in order."
    )

    @property
    def reach(self) -> int:
        return self.distortion_limit


class ChartSettings(Settings):
    beam: int = Field(30, ge=1, le=2000, description="Hypotheses scored for each span.")
    max_span: int = Field(
        20, ge=1, le=30, description="Source tokens that a rule may cover, with its gaps."
    )

    @property
    def reach(self) -> int:
        return self.max_span


class DictionarySettings(Settings):
    learn: bool = Field(
        True, description="Words that the dictionary lacks come from the learnt lexicon."
    )
