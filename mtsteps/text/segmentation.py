"""Words in scripts without spaces, learnt from the corpus by SentencePiece's unigram model."""

import io
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, islice

import regex
import sentencepiece

from mtsteps.text.characters import UNSPACED

LEAST_CHARACTERS = 2000
MOST_RUNS = 500_000
WORDS_PER_ROOT = 2.5  # of the number of characters: 2,500 words from a million
# Katakana is left out: a run of it is one token already.
_LETTER = rf"[[\p{{L}}\p{{M}}]&&[{UNSPACED}]--[\p{{Katakana}}\u30fc]]"
_RUN = regex.compile(f"{_LETTER}+", regex.V1)
_SPACE_BEFORE_MARK = regex.compile(r" (?=\p{M})")


@lru_cache(2**16)
def _is_letter(token: str) -> bool:
    return _RUN.fullmatch(token) is not None


class Segmenter:
    def __init__(self, model: bytes) -> None:
        self.model = model
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=model)

    def segment(self, tokens: Sequence[str]) -> list[str]:
        """The tokens, with their single characters joined into words."""
        words: list[str] = []
        for is_run, run in groupby(tokens, _is_letter):
            if is_run:
                pieces = self._processor.encode("".join(run), out_type=str)
                words += _SPACE_BEFORE_MARK.sub("", " ".join(pieces)).split(" ")
            else:
                words += run
        return words


def _runs(sentences: Iterable[str]) -> Iterator[str]:
    for sentence in sentences:
        yield from () if sentence.isascii() else _RUN.findall(sentence)


def learn_segmenter(sentences: Iterable[str]) -> Segmenter | None:
    """None, where there is too little such text to learn from."""
    runs = list(islice(_runs(sentences), MOST_RUNS))
    text = "".join(runs)
    if len(text) < LEAST_CHARACTERS:
        return None
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(runs),
        model_writer=model,
        vocab_size=len(set(text)) + 3 + int(WORDS_PER_ROOT * len(text) ** 0.5),
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        add_dummy_prefix=False,
        max_sentencepiece_length=12,
        num_threads=1,
        minloglevel=2,
    )
    return Segmenter(model.getvalue())
