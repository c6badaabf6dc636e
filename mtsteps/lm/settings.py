from pydantic import Field

from mtsteps.settings import Settings


class LanguageModelSettings(Settings):
    lm_order: int = Field(5, ge=1, le=9, description="Longest n-gram of the language model.")
    word_classes: int = Field(
        100,
        ge=0,
        le=1000,
        description="Classes of a second language model, over those; 0 for none.",
    )
