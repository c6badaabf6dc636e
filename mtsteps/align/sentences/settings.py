from typing import Literal

from pydantic import Field

from mtsteps.settings import Settings

LABSE = "sentence-transformers/LaBSE"


class SentenceAlignmentSettings(Settings):
    method: Literal["lexical", "gale-church", "char-align", "k-vec", "cognates", "embeddings"] = (
        Field("lexical", description="How sentences are paired.")
    )
    split: Literal["sentences", "none"] = Field(
        "sentences", description="With `none`, each line of a text is a sentence."
    )
    min_confidence: float = Field(
        0.0, ge=0, le=1, description="Beads less likely than this give no pair."
    )
    encoder: str = Field(LABSE, description="For `embeddings`: a model's name or folder.")
