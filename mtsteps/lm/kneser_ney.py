"""Interpolated modified Kneser-Ney (Chen and Goodman 1998), as in Heafield et al. 2013."""

import numpy as np

from mtsteps.arrays import Floats, Ints, Ragged, offsets_of
from mtsteps.errors import UserError
from mtsteps.kernels import kernel
from mtsteps.lm.ngrams import EMPTY, Ngrams
from mtsteps.text.vocabulary import END, START

FALLBACK_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)
MOST_NGRAMS = 2**31 - 1  # occurrences of all lengths together


def discounts(counts: Ints) -> Floats:
    """What to take off a count of 0, 1, 2, and 3 or more (Chen and Goodman, equation 26)."""
    n = [np.count_nonzero(counts == k) for k in range(5)]  # n[k]: how many were seen k times
    if all(n[1:]):
        y = n[1] / (n[1] + 2 * n[2])
        amounts = np.array([0, *(k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3))])
        if (amounts[1:] > 0).all():
            return amounts
    return np.array(FALLBACK_DISCOUNTS)


def with_sentence_ends(corpus: Ragged) -> Ints:
    """The corpus as one text: </s>, and then each sentence between <s> and </s>."""
    starts = corpus.offsets + 2 * np.arange(corpus.size + 1)
    text = np.full(starts[-1] + 1, END, np.int32)
    is_word = np.ones(len(text), bool)
    is_word[starts] = is_word[starts[:-1] + 1] = False
    text[starts[:-1] + 1], text[is_word] = START, corpus.values
    return text


@kernel
def _extend_left(text: Ints, sorted_: Ints, n: int, ends: Ints, longer: Ints) -> None:
    """One pass of a radix sort: from sorted (n - 1)-grams to sorted n-grams.

    A row is an occurrence: its place in the text, and the id of the (n - 1)-gram. In `longer`,
    each first word has a stretch of rows, filled up to its entry in `ends`.
    """
    for row in range(len(sorted_)):
        place = sorted_[row, 0] - 1
        word = text[place]
        if word != END or n == 1:
            longer[ends[word], 0], longer[ends[word], 1] = place, sorted_[row, 1]
            ends[word] += 1


@kernel
def _number(
    rows: Ints, starts: Ints, ends: Ints, n: int, ngrams: Ngrams, counts: Ints, sorted_: Ints
) -> int:
    """Give ids to the sorted n-grams, and count them. Returns the number of occurrences.

    The count is that of the different words seen before an n-gram. For the longest n-grams, and
    those that start a sentence, it is the plain one.
    """
    new, context, done = ngrams.starts[n - 1] - 1, ngrams.starts[max(n - 2, 0)] - 1, 0
    for first in range(len(ends)):
        is_plain = n == len(ngrams.starts) - 1 or first == START
        last_suffix = last_middle = -1
        new += n == 1
        for row in range(starts[first], ends[first]):
            suffix = rows[row, 1]
            if n > 1 and suffix != last_suffix:
                if ngrams.context[suffix] != last_middle:  # a new context: they come in order too
                    context = context + 1 if n > 2 else first + 1
                    while ngrams.word[context] == END:
                        context += 1
                new, last_suffix, last_middle = new + 1, suffix, ngrams.context[suffix]
                ngrams.context[new], ngrams.suffix[new] = context, suffix
                ngrams.word[new] = ngrams.word[suffix]
                counts[suffix] += 1
            counts[new] += is_plain
            sorted_[done, 0], sorted_[done, 1] = rows[row, 0], new
            done += 1
    ngrams.starts[n] = new + 1
    return done


def count_ngrams(corpus: Ragged, vocabulary_size: int, order: int) -> tuple[Ngrams, Ints]:
    """The n-grams, still without scores, and their adjusted counts."""
    room = 1 + vocabulary_size + (order - 1) * (len(corpus.values) + corpus.size)
    if max(room, len(corpus.values) + 2 * corpus.size) > MOST_NGRAMS:
        raise UserError(
            f"{len(corpus.values):,} tokens are too many for a model of order {order}: "
            f"the most is {MOST_NGRAMS // max(order - 1, 1):,}. Split the text, or lower the order."
        )
    text = with_sentence_ends(corpus)
    ngrams, counts = Ngrams.blank(room, order), np.zeros(room, np.int32)
    ngrams.word[1 : vocabulary_size + 1] = np.arange(vocabulary_size)
    starts = offsets_of(np.bincount(text[1:], minlength=vocabulary_size))[:-1]
    sorted_, longer = np.zeros((2, len(text) - 1, 2), np.int32)
    sorted_[:, 0] = np.arange(2, len(text) + 1, dtype=np.int32)
    for n in range(1, order + 1):
        _extend_left(text, sorted_, n, ends := starts.copy(), longer)
        sorted_ = sorted_[: _number(longer, starts, ends, n, ngrams, counts, sorted_)]
    counts[START + 1] = 0
    return ngrams.trimmed(), counts


@kernel
def _interpolate(ngrams: Ngrams, counts: Ints, first: int, stop: int, discount: Floats) -> None:
    """The probabilities of one order, and the weights of its contexts; not yet logarithms."""
    while first < stop:
        context, end, total, spared = ngrams.context[first], first, 0.0, 0.0
        while end < stop and ngrams.context[end] == context:
            total += counts[end]
            spared += discount[min(counts[end], 3)]
            end += 1
        ngrams.backoff[context] = spared / total
        for i in range(first, end):
            own = counts[i] - discount[min(counts[i], 3)]
            ngrams.score[i] = (own + spared * ngrams.score[ngrams.suffix[i]]) / total
        first = end


def estimate(corpus: Ragged, vocabulary_size: int, order: int) -> Ngrams:
    ngrams, counts = count_ngrams(corpus, vocabulary_size, order)
    ngrams.score[EMPTY] = 1 / (vocabulary_size - 1)  # uniform over all words but <s>
    shorter = ngrams.backoff[: ngrams.starts[-2]]
    shorter[:] = 1
    for ids in ngrams.orders:
        _interpolate(ngrams, counts, ids.start, ids.stop, discounts(counts[ids]))
    np.log(ngrams.score, out=ngrams.score)
    np.log(shorter, out=shorter)
    return ngrams
