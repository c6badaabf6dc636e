"""The model's size and its training budget: as the settings say, or else from the corpus's size."""

import math
from typing import Any, NamedTuple

from mtsteps.nmt.network import Shape
from mtsteps.nmt.settings import RecurrentSettings, TrainingSettings, TransformerSettings

# The most target subwords that each is the default for; its width, and its two numbers of layers.
TRANSFORMERS = {
    "tiny": (200_000, 128, 2, 2),
    "small": (3_000_000, 128, 4, 2),
    "medium": (30_000_000, 256, 6, 3),
    "base": (math.inf, 512, 6, 6),
    "big": (0, 1024, 6, 6),
}
RECURRENT = [(200_000, 128, 1, 2), (3_000_000, 192, 2, 2), (math.inf, 512, 2, 2)]
LARGE = 3_000_000  # target subwords
WORTH_COMPILING = 5000  # steps
PARENT_RATE = 0.3  # of the usual learning rate, to go on from a trained network


class Recipe(NamedTuple):
    steps: int
    batch_tokens: int
    length_spread: float  # the most that lengths differ by within a batch, as a factor
    optimiser: str
    learning_rate: float
    weight_decay: float
    dropout: float
    subword_dropout: float
    label_smoothing: float
    consistency: float
    validations: int
    patience: int
    compile: bool
    seed: int


def _or(setting: Any, default: Any) -> Any:
    return default if setting == "auto" else setting


def fit_shape(
    settings: TransformerSettings | RecurrentSettings, vocabulary_size: int, tokens: int
) -> Shape:
    """`tokens` counts the target side's subwords."""
    if isinstance(settings, RecurrentSettings):
        sizes, more = RECURRENT, settings.model_dump(include={"cell", "bidirectional", "attention"})
    elif settings.size == "auto":
        sizes, more = list(TRANSFORMERS.values()), {}
    else:
        sizes, more = [(math.inf, *TRANSFORMERS[settings.size][1:])], {}
    _, width, encoder_layers, decoder_layers = next(size for size in sizes if tokens < size[0])
    return Shape(
        vocabulary_size,
        _or(settings.width, width),
        _or(settings.encoder_layers, encoder_layers),
        _or(settings.decoder_layers, decoder_layers),
        **more,
    )


def fit_recipe(
    settings: TrainingSettings,
    shape: Shape,
    tokens: int,
    seed: int,
    can_compile: bool = False,
    has_parent: bool = False,
) -> Recipe:
    rate = (0.01 if settings.optimiser == "muon" else 0.003) * (PARENT_RATE if has_parent else 1)
    batch_tokens = _or(settings.batch_tokens, min(16_000, max(200, round(2.2 * tokens**0.5))))
    usual = 8 if shape.cell else 14  # at 450,000 subwords
    epochs = _or(settings.epochs, min(40, max(5, usual * (450_000 / tokens) ** 0.35)))
    steps = settings.steps or math.ceil(epochs * tokens / batch_tokens)
    # A model that sees each pair only a few times has little chance to overfit.
    repetition = steps * batch_tokens / tokens / 10
    return Recipe(
        steps=steps,
        batch_tokens=batch_tokens,
        length_spread=1.5 if shape.cell else 100 if tokens < LARGE else 3,
        optimiser=settings.optimiser,
        learning_rate=_or(settings.learning_rate, rate),
        weight_decay=0.15 * min(1, repetition),
        dropout=_or(settings.dropout, min(0.12 * repetition, 0.12 * repetition**0.5, 0.3)),
        subword_dropout=settings.subword_dropout,
        label_smoothing=settings.label_smoothing,
        consistency=settings.consistency,
        validations=min(30, max(4, steps // 250)),
        patience=settings.patience,
        compile=_or(settings.compile, can_compile and steps >= WORTH_COMPILING),
        seed=seed,
    )
