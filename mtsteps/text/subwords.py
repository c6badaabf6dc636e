"""Subwords, by SentencePiece."""

import io
import struct
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
import sentencepiece

from mtsteps.arrays import Ints
from mtsteps.errors import UserError
from mtsteps.text.characters import UNSPACED, count_words, is_unspaced
from mtsteps.text.protect import slot
from mtsteps.text.settings import SubwordSettings

UNKNOWN, START, END = 0, 1, 2  # SentencePiece's defaults
SPACE = "▁"
SLOTS = [slot(number) for number in range(16)]
FIRST_SLOT = END + 1  # its id
MOST_SENTENCES = 2_000_000  # a sample beyond this changes the subwords little
_NORMAL, _CONTROL = 1, 3  # SentencePiece's types of piece; no text encodes to a control


def _piece(text: str, kind: int) -> bytes:
    """One more of a ModelProto's `pieces`, with the lowest score: Protocol Buffers merge so."""
    fields = struct.pack("<BB", 0x0A, len(text.encode())) + text.encode()
    fields += struct.pack("<BfBB", 0x15, -1e9, 0x18, kind)
    return struct.pack("<BB", 0x0A, len(fields)) + fields


class Subwords:
    FILE = "subwords.model"

    def __init__(self, model: bytes) -> None:
        self._model = model
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=model)

    def __len__(self) -> int:
        return self._processor.get_piece_size()

    def encode(self, sentences: Sequence[str], threads: int = 1) -> list[list[int]]:
        return self._processor.encode(list(sentences), num_threads=threads)

    def decode(self, ids: Sequence[int]) -> str:
        return self._processor.decode(list(ids))

    @cached_property
    def pieces(self) -> list[str]:
        return self._processor.id_to_piece(list(range(len(self))))

    def words(self, ids: Sequence[int]) -> list[tuple[str, int]]:
        """Each word, and its number of subwords. In a script without spaces, a subword is one."""
        words: list[list[int]] = []
        for i, id_ in enumerate(ids):
            piece, is_after_space = self.pieces[id_], i and self.pieces[ids[i - 1]] == SPACE
            if not i or (not is_after_space and (piece[0] == SPACE or is_unspaced(piece[0]))):
                words.append([])
            words[-1].append(id_)
        return [(self.decode(word).strip(), len(word)) for word in words]

    def halves(self) -> Ints:
        """By subword, the two earliest ones that it can be merged from; or -1 and -1."""
        ids = {piece: id_ for id_, piece in enumerate(self.pieces)}

        def rank(pair: tuple[int, int]) -> int:  # single characters have the last ids
            return max(id_ if len(self.pieces[id_]) > 1 else 0 for id_ in pair)

        def best(piece: str) -> tuple[int, int]:
            cuts = ((piece[:cut], piece[cut:]) for cut in range(1, len(piece)))
            found = [(ids[a], ids[b]) for a, b in cuts if a in ids and b in ids]
            return min(found, key=rank, default=(-1, -1))

        return np.array(list(map(best, self.pieces)), np.int32)

    def unknown_words(self) -> str:
        """A pattern for the words that have a character which the model cannot spell."""
        known = "".join(f"\\U{ord(piece):08x}" for piece in self.pieces if len(piece) == 1)
        letter = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]"
        unknown = rf"[^\x20{known}]"
        return (
            rf"(?<!{letter})(?={letter}*?[{unknown}&&{letter}]){letter}++|(?:{unknown}\p{{M}}*+)++"
        )

    def tags(self, language: str, is_made_up: bool = False) -> list[int]:
        """What opens a source: any language to translate into, and a mark if it is made up.

        START never occurs in a source otherwise, so it serves as that mark (Caswell et al. 2019).
        """
        ids = [self._processor.piece_to_id(f"\t{language}")] if language else []
        return ids + [START] * is_made_up

    def extended(self, characters: Iterable[str], languages: Iterable[str]) -> "Subwords":
        """With those of the characters and the languages' tags that it lacks, after all it has."""
        kinds = dict.fromkeys(sorted(characters), _NORMAL) | {
            f"\t{code}": _CONTROL for code in languages
        }
        known = {*self.pieces, " "}
        added = (_piece(text, kind) for text, kind in kinds.items() if text not in known)
        return Subwords(self._model + b"".join(added))

    def ids_in(self, other: "Subwords") -> list[int]:
        """Each subword's id in another vocabulary, or -1."""
        ids = {piece: id_ for id_, piece in enumerate(other.pieces)}
        return [ids.get(piece, -1) for piece in self.pieces]

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / self.FILE).write_bytes(self._model)

    @classmethod
    def load(cls, folder: Path) -> "Subwords":
        return cls((folder / cls.FILE).read_bytes())


def shared_subwords(vocabularies: Sequence[Subwords]) -> Subwords:
    """One for them all. They may differ only in what `extended` has added."""
    first, *others = vocabularies
    added = {piece for own in others for piece in set(own.pieces) ^ set(first.pieces)}
    if any(len(piece) > 1 and piece[0] != "\t" for piece in added):
        raise UserError("The systems of an ensemble need one vocabulary. `rerank` combines any.")
    tags = sorted(piece[1:] for piece in added if len(piece) > 1)
    return first.extended({piece for piece in added if len(piece) == 1}, tags) if added else first


def _fitting_size(words: int) -> int:
    """About 4,000 subwords for 700,000 words, doubling for four times the text."""
    return min(32_000, max(500, int(round(4.8 * words**0.5, -2))))


def learn_subwords(read: Callable[[], Iterable[str]], settings: SubwordSettings) -> Subwords:
    """Learn byte-pair encoding on the sentences that `read` gives each time it is called."""
    characters, words, sentences = set(SLOTS), 0, 0
    for sentence in read():
        characters.update(sentence)
        words += count_words(sentence)
        sentences += 1
    least = len(characters | {" "}) + END + 1
    size = settings.vocabulary_size
    if size == "auto":
        size = max(_fitting_size(words), least + _fitting_size(words) // 2)
    elif size < least:
        raise UserError(
            f"vocabulary_size is {size:,}, but the corpus's characters alone need {least:,}. "
            "Raise it, or leave it out."
        )
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=islice(read(), 0, None, sentences // MOST_SENTENCES + 1),
        model_writer=model,
        model_type="bpe",
        vocab_size=size,
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",  # NFKC would turn m² into m2
        user_defined_symbols=SLOTS,
        unk_piece="\tunknown",  # no sentence has a tab, so `<unk>` and `<s>` stay ordinary text
        bos_piece="\tstart",
        eos_piece="\tend",
        num_threads=1,
        minloglevel=2,
    )
    return Subwords(model.getvalue())
