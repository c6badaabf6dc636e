"""The target side's tags and constituents, from one of spaCy's dependency parsers."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from mtsteps.arrays import Ragged
from mtsteps.errors import UserError
from mtsteps.index import number, pair_keys
from mtsteps.progress import track
from mtsteps.smt.rules.labels import Spans, Syntax
from mtsteps.text.tokens import as_plain_word
from mtsteps.text.vocabulary import Numbering


def _parses(target: Ragged, words: Sequence[str], name: str) -> Iterator[Any]:
    """The parser gets our tokens, not its own, so that the two agree."""
    import spacy  # an optional extra
    from spacy.tokens import Doc

    try:
        pipeline = spacy.load(name, exclude=["ner", "lemmatizer"])
    except (OSError, ValueError, AttributeError) as error:
        raise UserError(f"spaCy cannot load `{name}`: {error}") from None
    plain = [as_plain_word(word) for word in words]
    rows = (target.row(i).tolist() for i in range(target.size))
    for parse in pipeline.pipe(Doc(pipeline.vocab, [plain[w] for w in row]) for row in rows):
        if not parse.has_annotation("DEP"):
            raise UserError(f"The spaCy pipeline `{name}` has no dependency parser.")
        yield parse


def parsed_syntax(target: Ragged, words: Sequence[str], name: str) -> Syntax:
    """A constituent is a word with all that depends on it. A tag is a part of speech."""
    names, (tags, firsts, lengths) = Numbering(), np.empty((3, len(target.values)), np.int32)
    parses = track(_parses(target, words, name), "parsing", target.size)
    for start, parse in zip(target.offsets.tolist(), parses, strict=False):
        for token in parse:
            place, left = start + token.i, token.left_edge.i
            tags[place] = names[token.pos_ or token.dep_]
            firsts[place], lengths[place] = start + left, token.right_edge.i - left + 1
    constituents, index = number(pair_keys(firsts, lengths))
    heads = np.empty(len(index.keys), np.int64)
    heads[constituents] = tags
    return Syntax(Spans(tags, index, heads), list(names))
