"""The features of the log-linear model, and their weights before tuning.

A decoder's vector has the STRUCTURE features, one for each language model, those that are stored
with each rule, and the COUNTS. A system names and tunes only those that it uses.
"""

from collections.abc import Mapping
from pathlib import Path

from mtsteps.files import read_json, write_json

Weights = Mapping[str, float]

# A phrase's orientation after the phrase before it; add BEFORE for that before the next phrase.
MONOTONE, SWAP, DISCONTINUOUS = range(3)
BEFORE = 3
ORIENTATIONS = [
    f"{way} {side}" for side in ("after", "before") for way in ("monotone", "swap", "discontinuous")
]

STRUCTURE = ["distortion", *ORIENTATIONS, "label matches"]  # of how rules are put together
DISTORTION, REORDERING, MATCHES, LANGUAGE_MODELS = 0, 1, 7, len(STRUCTURE)
COUNTS = ["words", "rules", "copies", "glue"]  # a copy is a word passed through untranslated

TRANSLATION = {
    "p(target|source)": 0.8,
    "lex(target|source)": 0.2,
    "p(source|target)": 0.7,
    "lex(source|target)": 0.2,
    "rarity": -0.3,  # 1 / how often the rule was seen
}
SHAPES = {"one gap": -0.3, "two gaps": -0.5, "swapped gaps": -0.2}
_COUNTED = {"words": 2.0, "rules": 0.5, "copies": -2.0}

WORD = {"channel": 1.0, "distortion": -0.7, "words": 0.0, "copies": -2.0}
PHRASE = TRANSLATION | _COUNTED | {"distortion": -0.2} | dict.fromkeys(ORIENTATIONS, 0.5)
HIERARCHICAL = TRANSLATION | SHAPES | _COUNTED | {"rules": -0.3, "glue": 1.0}
SYNTAX = HIERARCHICAL | {"label matches": 0.1}


def save_weights(folder: Path, weights: Weights) -> None:
    write_json(folder / "weights.json", weights)


def load_weights(folder: Path) -> Weights:
    return read_json(folder / "weights.json")
