"""What `mtsteps lm` does."""

from pathlib import Path

import numpy as np

from mtsteps.arrays import Ragged
from mtsteps.cli.output import emit_bytes
from mtsteps.corpus.settings import ReadSettings
from mtsteps.corpus.streams import Input
from mtsteps.corpus.tokenised import read_tokens
from mtsteps.errors import UserError
from mtsteps.lm.arpa import arpa_blocks
from mtsteps.lm.automaton import score_text
from mtsteps.lm.kneser_ney import estimate
from mtsteps.progress import log
from mtsteps.text.vocabulary import RESERVED, UNKNOWN, Numbering

# In the text these are words like any other, so the file must spell them otherwise.
ESCAPED = {word: word.replace("<", "&lt;").replace(">", "&gt;") for word in RESERVED}


def _read(path: Path, ids: Numbering) -> Ragged:
    corpus, words = read_tokens(Input(path, str(path), ReadSettings()))
    if not len(corpus.values):
        raise UserError(f"There are no words in {path}.")
    renumbered = np.array([UNKNOWN, *(ids[ESCAPED.get(w, w)] for w in words[1:])], np.int32)
    return Ragged(renumbered[corpus.values], corpus.offsets)


def estimate_and_write(text: Path, order: int, test: Path | None, output: Path | None) -> None:
    ids = Numbering.of(RESERVED)
    corpus = _read(text, ids)
    words = list(ids)
    test_corpus = _read(test, ids) if test else None
    ngrams = estimate(corpus, len(words), order)
    emit_bytes(arpa_blocks(ngrams, words), output)
    if test_corpus:
        test_corpus.values[test_corpus.values >= len(words)] = UNKNOWN
        tokens, scores = score_text(ngrams, test_corpus)
        log.info(
            f"perplexity {np.exp(-scores.mean()):.4f} with unknown words, "
            f"{np.exp(-scores[tokens != UNKNOWN].mean()):.4f} without; "
            f"{np.count_nonzero(tokens == UNKNOWN):,} of {len(tokens):,} tokens are unknown"
        )
