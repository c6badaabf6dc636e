from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from mtsteps.settings import Auto, AutoInt, Settings

Share = Annotated[float, Field(ge=0, lt=1)]
Layers = Annotated[int, Field(ge=1, le=100)] | Auto


class NetworkSettings(Settings):
    width: Annotated[int, Field(gt=0, le=8192, multiple_of=32)] | Auto = Field(
        "auto", description="Size of the embeddings and of each layer; a multiple of 32."
    )
    encoder_layers: Layers = Field("auto", description="Layers of the encoder.")
    decoder_layers: Layers = Field("auto", description="Layers of the decoder.")


class TransformerSettings(NetworkSettings):
    size: Literal["auto", "tiny", "small", "medium", "base", "big"] = Field(
        "auto", description="The width and the layers that are left on `auto`."
    )


class RecurrentSettings(NetworkSettings):
    cell: Literal["rnn", "gru", "lstm"] = Field("lstm", description="Of every layer.")
    bidirectional: bool = Field(True, description="The encoder also reads from right to left.")
    attention: Literal["none", "dot", "multiplicative", "additive"] = Field(
        "multiplicative", description="How the decoder scores each source word."
    )


class TrainingSettings(Settings):
    epochs: PositiveFloat | Auto = Field("auto", description="Passes over the training data.")
    steps: PositiveInt | None = Field(None, description="Updates, instead of `epochs`.")
    batch_tokens: AutoInt = Field("auto", description="Target subwords per update.")
    optimiser: Literal["muon", "adamw"] = Field("muon", description="Of the weight matrices.")
    learning_rate: PositiveFloat | Auto = Field("auto", description="Its peak rate.")
    dropout: Share | Auto = Field("auto", description="Dropout on embeddings and sublayers.")
    subword_dropout: Share = Field(
        0, description="The chance that a subword is split in two, each time it is trained on."
    )
    label_smoothing: Share = Field(0.1, description="Probability spread over all subwords.")
    consistency: float = Field(
        0,
        ge=0,
        le=20,
        description="How firmly two passes with dropout must agree; above 0, steps cost double.",
    )
    patience: NonNegativeInt = Field(
        6, description="Validations without a gain before training stops; 0 never stops early."
    )
    precision: Literal["auto", "fp32", "bf16"] = Field(
        "auto", description="Of matrix products; `auto` is bf16 where the hardware has it."
    )
    processes: Annotated[int, Field(ge=1, le=64)] | Auto = Field(
        "auto", description="That share each batch; `auto` is one for each GPU."
    )
    compile: bool | Auto = Field(
        "auto", description="Use torch.compile on a Transformer; `auto` is for long runs on a GPU."
    )

    @model_validator(mode="after")
    def _one_budget(self) -> Self:
        if self.steps is not None and self.epochs != "auto":
            raise ValueError("Give `epochs` or `steps`, not both.")
        return self


class SearchSettings(Settings):
    beam: PositiveInt = Field(5, le=1000, description="Hypotheses kept at each step; 1 is greedy.")
    beam_margin: PositiveFloat | None = Field(
        2.5, description="Drop hypotheses whose log-probability is this far behind; null for none."
    )
    shortlist: bool = Field(
        True, description="On a CPU, score only the subwords that may be needed."
    )
    length_penalty: float = Field(
        1.0, ge=0, le=10, description="Scores are divided by the length to this power."
    )
    temperature: float = Field(
        0, ge=0, le=100, description="Above 0, translations are sampled and not searched for."
    )
    sampling_seed: NonNegativeInt = Field(1, lt=2**32, description="Of those samples.")
