"""Sentences as vectors, by a multilingual encoder."""

import threading
from collections.abc import Sequence

import numpy as np

from mtsteps.arrays import Floats
from mtsteps.errors import NEEDS_EMBEDDINGS, UserError
from mtsteps.progress import track

TEXTS_AT_ONCE = 256


class Encoder:
    def __init__(self, name: str, threads: int) -> None:
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError:
            raise UserError(NEEDS_EMBEDDINGS) from None
        from mtsteps.hardware import use_hardware

        self._hardware = use_hardware(threads, "auto")
        try:
            self._model = SentenceTransformer(name, trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise UserError(f"The encoder {name} cannot be loaded: {error}") from None
        self._kept: dict[str, Floats] = {}
        self._busy = threading.Lock()  # torch has the threads already

    def _vectors(self, texts: Sequence[str]) -> dict[str, Floats]:
        new = sorted(set(texts) - self._kept.keys(), key=lambda text: (len(text), text))
        batches = [new[i : i + TEXTS_AT_ONCE] for i in range(0, len(new), TEXTS_AT_ONCE)]
        vectors: dict[str, Floats] = {}
        with self._busy, self._hardware.autocast():
            for batch in track(batches, "encoding", len(batches)):
                rows = self._model.encode(batch, normalize_embeddings=True, show_progress_bar=False)
                vectors.update(zip(batch, rows, strict=True))
        return vectors

    def keep(self, texts: Sequence[str]) -> None:
        """Encode these now, for they will be asked about more than once."""
        self._kept |= self._vectors(texts)

    def encode(self, texts: Sequence[str]) -> Floats:
        """[text, dimension], each of length 1."""
        vectors = self._kept | self._vectors(texts)
        return np.array([vectors[text] for text in texts] or np.empty((0, 1)), np.float32)
