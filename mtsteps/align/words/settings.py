from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt

from mtsteps.settings import Auto, AutoInt, Settings


class WordAlignmentSettings(Settings):
    model: Literal["ibm1", "ibm2", "hmm"] = Field(
        "hmm", description="The other two are trained after Model 1."
    )
    iterations: AutoInt = Field("auto", description="EM iterations of each model.")
    agreement: bool = Field(
        True, description="Train the two directions together, on the links that both believe."
    )
    prefixes: Annotated[list[NonNegativeInt], Field(min_length=1)] | Auto = Field(
        "auto", description="A model for each: words cut to so many letters, or whole for 0."
    )
    cognates: bool | Auto = Field("auto", description="Favour words that are spelt alike.")
    symmetrise: Literal[
        "posterior",
        "grow-diag-final-and",
        "grow-diag-final",
        "grow-diag",
        "intersection",
        "union",
        "forward",
        "reverse",
    ] = Field("posterior", description="How the two directions give links.")
    threshold: Annotated[float, Field(gt=0, lt=1)] | Auto = Field(
        "auto", description="For `posterior`: the least mean of the two directions' posteriors."
    )
