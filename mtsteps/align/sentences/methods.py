"""Where each method's evidence comes from."""

from collections.abc import Sequence

import numpy as np
import regex

from mtsteps.align.sentences.evidence import Evidence
from mtsteps.align.sentences.search import GAPS, Beads
from mtsteps.align.sentences.sides import Sides
from mtsteps.align.words.expectation import cell_keys
from mtsteps.align.words.lexicon import Lexicon, fold_count, grouped, learn_folds
from mtsteps.align.words.spelling import likeness, spellings
from mtsteps.arrays import Bools, Floats, Ints, Ragged, concatenate, offsets_of, ragged
from mtsteps.corpus.bitext import Bitext
from mtsteps.index import number, pair_keys, split_keys
from mtsteps.text.characters import UNSPACED
from mtsteps.text.vocabulary import Numbering

Texts = Sequence[Sequence[str]]  # [side][sentence]

WEIGHT, LEARNT_WEIGHT, NGRAM_WEIGHT = 0.5, 0.25, 0.125  # of each direction
DOUBT = 20.0  # a word seen this often is half trusted
TRAINING_CELLS = 4_000_000
FOLD_RUN = 8  # neighbours share a fold, for a wrong bead would vouch for those beside it
SAME = 0.8  # the chance that a word which both sides have equally often is translated as itself
LEAST_LIKENESS = 0.58  # Melamed's
LEAST_T_SCORE = 1.65  # Fung and Church's
_WORD = regex.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")


def _size(*tokens: Bitext) -> int:
    return int(max(side.values.max(initial=0) for bitext in tokens for side in bitext)) + 1


def _counts(tokens: Bitext, size: int) -> list[Ints]:
    return [np.bincount(side.values, minlength=size) for side in tokens]


def _frequency(counts: Ints) -> Floats:
    return (counts + 0.5) / (counts.sum() + 500)


def _from_pairs(tokens: Bitext, pairs: Sequence[Ints], strength: Floats, weight: float) -> Evidence:
    """Evidence from a list of word pairs, each likelier as its words are more equally common."""
    size = _size(tokens)
    counts, lexicons = _counts(tokens, size), []
    for side, other in ((0, 1), (1, 0)):
        words, given = pairs[side], pairs[other]
        balance = counts[side][words] / counts[other][given]
        trust = np.zeros(size)
        np.maximum.at(trust, words, strength * np.minimum(1 / balance, 1))
        translations = grouped(given, words, strength * np.minimum(balance, 1), size)
        lexicons.append(Lexicon(*translations, _frequency(counts[side]), trust, np.ones(size)))
    return Evidence(tokens, [lexicons], [np.zeros(side.size, int) for side in tokens], weight)


def identical(tokens: Bitext, weight: float = WEIGHT) -> Evidence:
    """Tokens that both sides have: names, numbers, and the starts of cognates."""
    source, target = _counts(tokens, _size(tokens))
    shared = np.flatnonzero(source * target)
    balance = np.minimum(source, target)[shared] / np.maximum(source, target)[shared]
    return _from_pairs(tokens, [shared, shared], SAME * balance**0.5, weight)


def _words(texts: Texts) -> tuple[Bitext, list[str]]:
    ids = Numbering({" ": 0})
    sides = [ragged(map(ids.__getitem__, _WORD.findall(t.lower())) for t in side) for side in texts]
    return Bitext(*sides), list(ids)


def character_ngrams(texts: Texts) -> Evidence:
    """char_align (Church 1993): the dot plot of 4-grams, in which rare ones weigh the most."""
    ids = Numbering({"": 0})
    grams = (
        ragged(
            (ids[text[i : i + 4]] for i in range(0, len(text) - 3)) for text in map(str.lower, side)
        )
        for side in texts
    )
    return identical(Bitext(*grams), NGRAM_WEIGHT)


def _pieces(tokens: Bitext, beads: Beads, size: int) -> tuple[Ints, Ints, Ints, Bitext]:
    """Cut an alignment into pieces of `size` beads: which words meet, and in how many pieces."""
    sides = []
    for side, cuts in zip(tokens, beads.path, strict=True):
        offsets = side.offsets[np.append(cuts[:-1:size], cuts[-1])]
        owners = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
        pieces, words = split_keys(np.unique(pair_keys(owners, side.values)))
        sides.append(
            Ragged(
                words.astype(np.int32), offsets_of(np.bincount(pieces, minlength=len(offsets) - 1))
            )
        )
    bitext = Bitext(*sides)
    order = np.random.default_rng(0).permutation(bitext.size)
    bitext = bitext.take(
        order[np.cumsum(sides[0].lengths[order] * sides[1].lengths[order]) < 5 * TRAINING_CELLS]
    )
    ids, index = number(cell_keys(bitext))
    sources, targets = split_keys(index.keys)
    real = sources * targets > 0
    return sources[real], targets[real], np.bincount(ids)[real], bitext


def k_vec(texts: Texts, beads: Beads) -> Evidence:
    """K-vec (Fung and Church 1994): words that turn up in the same pieces of the two texts."""
    tokens, _ = _words(texts)
    sources, targets, together, pieces = _pieces(tokens, beads, 4)
    source_counts, target_counts = _counts(pieces, _size(tokens))
    first, second = source_counts[sources], target_counts[targets]
    t_score = (together - first * second / max(pieces.size, 1)) / np.sqrt(together)
    overlap = together / (first + second - together)
    kept = (t_score > LEAST_T_SCORE) & (overlap > 0.3)
    return _from_pairs(tokens, [sources[kept], targets[kept]], SAME * overlap[kept], WEIGHT)


def cognates(texts: Texts, beads: Beads) -> Evidence:
    """Words near each other that are spelt alike (Melamed 1999)."""
    tokens, words = _words(texts)
    sources, targets, _, _ = _pieces(tokens, beads, 8)
    spelt = spellings(words)
    ratios = likeness(spelt, spelt, sources, targets)
    kept = ratios >= LEAST_LIKENESS
    return _from_pairs(tokens, [sources[kept], targets[kept]], SAME * ratios[kept] ** 2.0, WEIGHT)


def _merged(learnt: Lexicon, same: Lexicon) -> Lexicon:
    """As far as it is trusted, what was learnt of a word replaces the guess that it is copied."""
    size = len(learnt.trust)
    given = [learnt.translations.owners, same.translations.owners]
    words = np.concatenate([learnt.translations.values, same.translations.values])
    chances = np.concatenate([learnt.chances, same.chances * (1 - learnt.trust_in_other[given[1]])])
    padding = 0, size - len(same.trust)
    return Lexicon(
        *grouped(np.concatenate(given), words, chances, size),
        np.pad(same.frequency, padding, constant_values=1),
        np.maximum(learnt.trust, np.pad(same.trust, padding)),
        learnt.trust_in_other,
    )


def learnt(sides: Sides, known: Bitext, beads: Beads, sure: Bools, threads: int) -> Evidence:
    """A lexicon from the sure beads and from known translations (Moore 2002)."""
    tokens = Bitext(sides.source.stems, sides.target.stems)
    chosen = np.flatnonzero(sure & (beads.shapes >= GAPS))
    in_beads = [
        Ragged(t.values, t.offsets[cuts]).take(chosen)
        for t, cuts in zip(tokens, beads.path, strict=True)
    ]
    bitext = Bitext(*(concatenate(parts) for parts in zip(in_beads, known, strict=True)))
    count = fold_count(bitext, TRAINING_CELLS)
    bead_folds = np.arange(len(beads.shapes)) // FOLD_RUN % count
    folds = np.append(bead_folds[chosen], np.full(known.size, -1))
    lexicons = learn_folds(
        bitext, _size(tokens, known), folds, count, TRAINING_CELLS, DOUBT, threads
    )
    same = identical(tokens).lexicons[0]
    merged = [list(map(_merged, fold, same, strict=True)) for fold in lexicons]
    return Evidence(
        tokens, merged, [np.repeat(bead_folds, np.diff(cuts)) for cuts in beads.path], LEARNT_WEIGHT
    )
