"""The language models that a system may have, each as a model of its own target words."""

from collections.abc import Iterable

import numpy as np

from mtsteps.arrays import Ragged, ragged
from mtsteps.corpus.streams import Input
from mtsteps.errors import UserError
from mtsteps.lm.classes import induce_classes
from mtsteps.lm.kneser_ney import estimate
from mtsteps.smt.language_models import Member
from mtsteps.text.protect import mask
from mtsteps.text.tokens import as_plain_word, moses_escaped
from mtsteps.text.vocabulary import RESERVED, UNKNOWN, Numbering, Vocabulary

WORD_WEIGHT, OTHER_WEIGHT = 1.0, 0.3  # before tuning
CLASS_ORDER = 6  # the most that Moses loads, as it is usually built
LEAST_KNOWN = 0.5  # of the corpus's tokens, to a model that was made elsewhere


def word_model(corpus: Ragged, known: Vocabulary, order: int) -> Member:
    ngrams = estimate(corpus, len(known), order)
    return Member("language model", WORD_WEIGHT, ngrams, np.arange(len(known)), known.words)


def corpus_model(number: int, corpus: Ragged, known: Vocabulary, order: int) -> Member:
    """Of a corpus with more weight than others. Tuning finds how much its words are to count."""
    return word_model(corpus, known, order)._replace(
        name=f"corpus model {number}", weight=OTHER_WEIGHT
    )


def monolingual_model(
    number: int, sentences: Iterable[str], known: Vocabulary, order: int
) -> Member:
    ids = Numbering(known.ids)
    rows = (known.truecased(known.tokenise(mask(sentence).text)) for sentence in sentences)
    corpus = ragged(map(ids.__getitem__, row) for row in rows)
    ngrams, name = estimate(corpus, len(ids), order), f"monolingual model {number}"
    return Member(name, OTHER_WEIGHT, ngrams, np.arange(len(known)), list(ids))


def class_model(corpus: Ragged, known: Vocabulary, count: int) -> Member:
    classes = induce_classes(corpus, len(known), count)
    ngrams = estimate(
        Ragged(classes[corpus.values], corpus.offsets), len(RESERVED) + count, CLASS_ORDER
    )
    names = [*RESERVED, *(f"C{n + 1}" for n in range(count))]
    return Member("class model", OTHER_WEIGHT, ngrams, classes, names)


def given_model(number: int, file: Input, corpus: Ragged, known: Vocabulary) -> Member:
    """An ARPA model, whose words may lack our joiners and capitals, or be escaped for Moses."""
    from mtsteps.lm.arpa_reading import read_arpa  # pyarrow is slow to import

    ngrams, words = read_arpa(file)
    ids = {word: id_ for id_, word in enumerate(words)}

    def symbol(word: str) -> int:
        plain = as_plain_word(word)
        forms = (word, plain, moses_escaped(plain), plain.lower())
        return next((ids[form] for form in forms if form in ids), UNKNOWN)

    symbols = np.array(list(map(symbol, known.words)))
    if (share := np.mean(symbols[corpus.values] != UNKNOWN)) < LEAST_KNOWN:
        raise UserError(
            f"{file.name} knows only {share:.0%} of the words in the training data's target side. "
            "Is it a model of whole words, in that language?"
        )
    return Member(f"arpa model {number}", OTHER_WEIGHT, ngrams, symbols, words)
