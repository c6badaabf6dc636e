"""The subwords worth scoring for a sentence: common ones, its own, and their usual translations.

Each sentence has its own list, so that its translation does not depend on its batch.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mtsteps.arrays import Floats, Ints, Ragged, offsets_of
from mtsteps.kernels import f32, kernel, u64
from mtsteps.nmt.vectors import LANES, dot
from mtsteps.text.subwords import END


class Shortlist(NamedTuple):
    common: Ints  # with none, there is no shortlist
    translations: Ragged  # by source subword

    def of(self, sources: Ragged) -> Ragged:
        """Each sentence's subwords in order, so that those up to END come first."""
        listed = np.zeros((sources.size, self.translations.size), bool)
        sentences, found = sources.owners, self.translations.take(sources.values)
        listed[:, self.common] = listed[:, : END + 1] = listed[sentences, sources.values] = True
        listed[np.repeat(sentences, found.lengths), found.values] = True
        return Ragged(np.flatnonzero(listed) % self.translations.size, offsets_of(listed.sum(1)))


@kernel
def _multiply(
    states: Floats, embeddings: Floats, width: int, lists: Ragged, sentences: Ints, logits: Floats
) -> None:
    for row in range(len(sentences)):
        first, stop = lists.offsets[sentences[row]], lists.offsets[sentences[row] + 1]
        for i in range(first, stop):
            word, total = lists.values[u64(i)] * width, f32(0)
            for part in range(0, width, LANES):
                total += dot(states, row * width + part, embeddings, word + part)
            logits[row, u64(i - first)] = total


def listed_log_probabilities(
    states: Tensor, embeddings: Tensor, lists: Ragged, sentences: Ints
) -> Tensor:
    """[row, place in its sentence's list]"""
    logits = torch.full((len(sentences), int(lists.lengths[sentences].max())), -torch.inf)
    rows, table = (values.detach().contiguous().view(-1).numpy() for values in (states, embeddings))
    _multiply(rows, table, states.shape[1], lists, sentences, logits.numpy())
    return logits.log_softmax(-1)
