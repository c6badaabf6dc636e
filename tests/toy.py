"""A made-up language pair whose right translations and alignments are known."""

import random
from pathlib import Path

from mtsteps.align.words.aligner import train_and_align
from mtsteps.align.words.settings import WordAlignmentSettings
from mtsteps.corpus.bitext import Aligned, Bitext
from mtsteps.smt.decoder import Model
from mtsteps.smt.language_models import combine
from mtsteps.smt.modelling import word_model
from mtsteps.smt.rules.grammars import phrase_table
from mtsteps.smt.settings import PhraseSettings
from mtsteps.text.vocabulary import CorpusEncoder
from mtsteps.text.wording import Morphology, Wording


def _words(letters, count):
    rng, words = random.Random(letters), {}
    while len(words) < count:
        words["".join(rng.choice(letters) + rng.choice("aeiou") for _ in range(3))] = None
    return list(words)


LEXICON = dict(zip(_words("bdgkpt", 60), _words("lmnrsv", 60), strict=True))
NOUNS, ADJECTIVES, VERBS = list(LEXICON)[:30], list(LEXICON)[30:45], list(LEXICON)[45:]


def pair(rng):
    """Adjectives come before their nouns in the source, and after them in the target."""

    def noun_phrase():
        return [rng.choice(ADJECTIVES)] * rng.randint(0, 1) + [rng.choice(NOUNS)]

    first, verb, second = noun_phrase(), rng.choice(VERBS), noun_phrase()
    source = [*first, verb, *second]
    target = [LEXICON[word] for word in [*first[::-1], verb, *second[::-1]]]
    return " ".join(source).capitalize() + ".", " ".join(target).capitalize() + "."


def pairs(count, seed=0):
    rng = random.Random(seed)
    return [pair(rng) for _ in range(count)]


def write_tsv(path, rows):
    Path(path).write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")


def encode(rows):
    """The two vocabularies and the bitext."""
    encoders = CorpusEncoder(), CorpusEncoder()
    for row in rows:
        for encoder, sentence in zip(encoders, row, strict=True):
            encoder.add(sentence)
    vocabularies, sides = zip(*(encoder.finish() for encoder in encoders), strict=True)
    return vocabularies, Bitext(*sides)


def phrase_model(rows):
    vocabularies, bitext = encode(rows)
    words = [vocabulary.words for vocabulary in vocabularies]
    _, links = train_and_align(bitext, words, WordAlignmentSettings())
    table = phrase_table(Aligned(bitext, links, words), PhraseSettings())
    models = combine([word_model(bitext.target, vocabularies[1], 3)])
    return Model(Wording(vocabularies, Morphology([], [], False)), table, models)
