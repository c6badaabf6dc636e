"""Which language a text is in: py3langid's model (Lui and Baldwin 2012), applied by a kernel."""

import contextlib
import math
import shutil
import tempfile
import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Floats, Ints, load_arrays, offsets_of, save_arrays
from mtsteps.kernels import cache_name, get_cache_directory, kernel
from mtsteps.languages import closeness

GLANCE, LONGEST = 40, 300  # characters looked at
SURE = 3.0
UNIT = 1 / 16  # of the weights, which are bytes: the time goes on fetching them from memory


class Identifier(NamedTuple):
    """Naive Bayes over byte n-grams, which an automaton finds."""

    moves: Ints  # [row, byte]: the next state
    rows: Ints  # by state
    features: Ints  # by state: the n-gram that ends there, or -1
    weights: Ints  # [feature, language]: how far below the feature's best language, in UNITs
    priors: Floats
    labels: Ints  # ASCII codes, [language, letter]


def _unpack() -> Identifier:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    model = LanguageIdentifier.from_model_file(MODEL_FILE)
    weights = model.nb_ptc.astype(np.float32)
    return Identifier(
        np.array(model.tk_nextmove, np.int32).reshape(-1, 256),
        np.array(model.tk_row, np.int32),
        np.array(model.tk_output, np.int32),
        np.minimum(np.rint((weights.max(1, keepdims=True) - weights) / UNIT), 255).astype(np.uint8),
        model.nb_pc.astype(np.float32),
        np.array(model.nb_classes, "S8").view(np.uint8).reshape(-1, 8),
    )


@cache
def identifier() -> Identifier:
    """The model takes a second to unpack, so it is kept unpacked in the user's cache."""
    folder = get_cache_directory() / cache_name(__name__) / f"py3langid-{version('py3langid')}"
    if folder.exists():
        return load_arrays(folder, Identifier)
    model = _unpack()
    with contextlib.suppress(OSError):  # the cache is read-only, or another job was quicker
        folder.parent.mkdir(parents=True, exist_ok=True)
        part = Path(tempfile.mkdtemp(dir=folder.parent))
        try:
            save_arrays(part, model)
            part.rename(folder)
        finally:
            shutil.rmtree(part, ignore_errors=True)
    return model


@kernel
def _score(
    model: Identifier, data: Ints, offsets: Ints, counts: Ints, found: Ints, scores: Floats
) -> None:
    for text in range(len(scores)):
        state = size = 0
        for i in range(offsets[text], offsets[text + 1]):
            state = model.moves[model.rows[state], data[i]]
            feature = model.features[state]
            if feature >= 0:
                found[size] = feature
                size += counts[feature] == 0
                counts[feature] += 1
        row = scores[text]
        for i in range(size):
            count, weights = counts[found[i]], model.weights[found[i]]
            factor = np.float32(UNIT * (math.log(2) if count == 1 else math.log1p(count)))
            for language in range(len(row)):
                row[language] -= factor * np.float32(weights[language])
            counts[found[i]] = 0


def language_scores(texts: Sequence[str]) -> Floats:
    """[text, label]: log-probabilities up to a constant, tempered for length as py3langid does."""
    model = identifier()
    folded = (text.lower() if text.isupper() else text for text in texts)
    data = [unicodedata.normalize("NFC", text[:LONGEST]).encode(errors="ignore") for text in folded]
    lengths = np.fromiter(map(len, data), np.int64, len(data))
    scores = np.tile(model.priors, (len(data), 1))
    counts, found = np.zeros((2, len(model.weights) + 1), np.int32)
    _score(
        model, np.frombuffer(b"".join(data), np.uint8), offsets_of(lengths), counts, found, scores
    )
    return scores / np.sqrt(np.maximum(lengths, 1), dtype=np.float32)[:, None]


def labels() -> list[str]:
    return [row.tobytes().rstrip(b"\0").decode() for row in identifier().labels]


@cache
def labels_of(language: str) -> list[int]:
    """The model's labels for a language: none if it does not know it."""
    return [i for i, label in enumerate(labels()) if closeness(label, language)]


def margins(texts: Sequence[str], language: str) -> Floats:
    """How far the language is ahead of the best other one, up to SURE; 0 if it is not known.

    Most texts are sure from their first words, and the rest of those is not read.
    """
    found, own = np.zeros(len(texts), np.float32), labels_of(language)
    for length in (GLANCE, LONGEST) if own else ():
        unsure = [
            i
            for i in np.flatnonzero(found < SURE).tolist()
            if length == GLANCE or len(texts[i]) > GLANCE
        ]
        scores = language_scores([texts[i][:length] for i in unsure])
        found[unsure] = scores[:, own].max(1)
        scores[:, own] = -np.inf
        found[unsure] -= scores.max(1)
    return np.minimum(found, SURE)


def likeliest(texts: Sequence[str]) -> str | None:
    """The language of most of the texts, if they are enough to tell."""
    if sum(sum(map(str.isalpha, text)) for text in texts) < 30:
        return None
    scores = language_scores(texts)
    evidence = np.maximum(scores - scores.max(1, keepdims=True), -5).sum(0)
    return labels()[evidence.argmax()]
