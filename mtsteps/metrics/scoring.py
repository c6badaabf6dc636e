"""From text to each line's statistics. sacreBLEU tokenises, and signs each metric."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple
from unicodedata import is_normalized

import numpy as np
from sacrebleu.metrics import BLEU, CHRF, TER

from mtsteps.arrays import Floats, Ints, Ragged, chunks, ragged
from mtsteps.errors import UserError, suggest
from mtsteps.languages import is_chinese, writes_spaces
from mtsteps.metrics.bleu import BleuReferences
from mtsteps.metrics.chrf import ChrfReferences, characters
from mtsteps.metrics.statistics import Texts, referenced
from mtsteps.metrics.ter import TerReferences, ter
from mtsteps.parallel import ordered_map
from mtsteps.progress import log
from mtsteps.text.vocabulary import Numbering

CHARACTERS_AT_ONCE = 30_000  # of references, whose n-grams then stay in the cache

Encoder = Callable[[Sequence[str], Numbering, bool], Ragged]  # lines, ids, whether references


class Metric(NamedTuple):
    definition: Any  # sacreBLEU's
    encode: Encoder
    references: type[BleuReferences | ChrfReferences | TerReferences]


def bleu_tokeniser(language: str) -> str:
    if is_chinese(language):
        return "zh"
    return "13a" if writes_spaces(language) else "char"


def _bleu(tokeniser: str) -> Metric:
    if tokeniser not in BLEU.TOKENIZERS:
        raise UserError(f"`{tokeniser}` is no tokeniser. {suggest(tokeniser, BLEU.TOKENIZERS)}")
    try:
        definition = BLEU(tokenize=tokeniser)
    except (RuntimeError, ImportError) as error:  # it needs a package, which the message names
        raise UserError(str(error).strip()) from None

    def encode(lines: Sequence[str], ids: Numbering, _: bool) -> Ragged:
        tokenised = (definition.tokenizer(line.rstrip()) for line in lines)
        return ragged(map(ids.__getitem__, line.split()) for line in tokenised)

    return Metric(definition, encode, BleuReferences)


def _ter(language: str) -> Metric:
    is_unspaced = not writes_spaces(language)
    definition = TER(normalized=is_unspaced, asian_support=is_unspaced)

    def encode(lines: Sequence[str], ids: Numbering, are_references: bool) -> Ragged:
        # sacreBLEU tokenises references twice, and `,,` splits further the second time.
        for _ in range(2 if are_references else 1):
            lines = [definition.tokenizer(line.rstrip()) for line in lines]
        return ragged(map(ids.__getitem__, line.split()) for line in lines)

    return Metric(definition, encode, TerReferences)


def _measure(
    metrics: Sequence[Metric], outputs: Texts, references: Texts, threads: int
) -> list[Floats]:
    for lines in (*outputs, *references):
        if len(lines) != len(references[0]):
            raise UserError(
                f"There are {len(lines):,} translations of {len(references[0]):,} lines."
            )
    if not (kept := referenced(references)):
        raise UserError("There is nothing to score against: every line is blank.")

    def block(bounds: tuple[int, int]) -> Floats:
        rows, ids, columns = kept[slice(*bounds)], Numbering(), []
        own, theirs = (
            [[lines[i] for i in rows] for lines in texts] for texts in (outputs, references)
        )
        present = np.array([[bool(line.strip()) for line in lines] for lines in theirs]).T
        for _, encode, index in metrics:
            indexed = index([encode(lines, ids, True) for lines in theirs], present)
            encoded = (encode(lines, ids, False) for lines in own)
            columns.append([indexed.statistics(e, np.arange(len(rows))) for e in encoded])
        return np.concatenate(columns, -1, dtype=np.float64)

    sizes = np.array([len(references[0][i]) + 20 for i in kept])
    blocks = ordered_map(block, chunks(sizes, CHARACTERS_AT_ONCE), threads)
    return list(np.concatenate(list(blocks), 1))


def _warn_of_mixed_accents(texts: Texts) -> None:
    """To normalise them would depart from sacreBLEU."""
    joined = ["".join(lines) for lines in texts]
    forms = {(is_normalized("NFC", text), is_normalized("NFD", text)) for text in joined}
    if forms >= {(True, False), (False, True)}:
        log.warning(
            "accents are composed (NFC) in some of the texts and decomposed (NFD) in others, "
            "so equal words will not match; convert them to one form"
        )


def measure(
    outputs: Texts, references: Texts, language: str, tokeniser: str | None = None, threads: int = 1
) -> tuple[list[Floats], dict[str, str]]:
    """Each system's statistics, for the lines that have a reference; and the signatures."""
    metrics = {
        "signature": _bleu(tokeniser or bleu_tokeniser(language)),
        "chrf_signature": Metric(CHRF(), lambda lines, *_: characters(lines), ChrfReferences),
        "ter_signature": _ter(language),
    }
    _warn_of_mixed_accents([*outputs, *references])
    statistics = _measure(list(metrics.values()), outputs, references, threads)
    if unreferenced := len(references[0]) - len(statistics[0]):
        log.warning(f"{unreferenced:,} lines have no reference, and are not scored")
    counts = {sum(bool(line.strip()) for line in row) for row in zip(*references, strict=True)}
    counts.discard(0)
    for metric in metrics.values():
        metric.definition.num_refs = max(counts) if len(counts) == 1 else -1
    return statistics, {name: str(m.definition.get_signature()) for name, m in metrics.items()}


def list_statistics(
    texts: Sequence[str], offsets: Ints, references: Sequence[Sequence[str]], language: str
) -> Ints:
    """BLEU's statistics of each line's list of translations, against that line's references."""
    encode, ids = _bleu(bleu_tokeniser(language)).encode, Numbering()
    columns = list(zip_longest(*references, fillvalue=""))
    present = np.array([list(map(bool, column)) for column in columns]).T
    indexed = BleuReferences([encode(column, ids, True) for column in columns], present)
    lines = np.repeat(np.arange(len(references)), np.diff(offsets))
    return indexed.statistics(encode(texts, ids, False), lines)


def edit_rates(
    output: Sequence[str], own: Sequence[str] | None, everyones: Texts, language: str
) -> dict[str, float]:
    """TER against a system's own post-edits, and against the closest of all."""
    against = {"mter": everyones} | ({"hter": [own]} if own else {})
    return {
        name: float(ter(_measure([_ter(language)], [output], edits, 1)[0].sum(0)))
        for name, edits in against.items()
        if referenced(edits)
    }
