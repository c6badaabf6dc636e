import math
import random
from collections import Counter

import numpy as np
import pytest

from mtsteps.arrays import ragged
from mtsteps.lm.automaton import score_text
from mtsteps.lm.kneser_ney import estimate
from mtsteps.text.vocabulary import END, RESERVED, START

WORDS = [*RESERVED, *(f"w{i}" for i in range(300))]


def sentences(count, seed):
    rng, ids = random.Random(seed), range(3, len(WORDS))
    return [rng.choices(ids, [i**-1.5 for i in ids], k=rng.randint(0, 9)) for _ in range(count)]


def log_probability(model, sentence):
    return score_text(model, ragged([sentence]))[1].sum()


def test_probabilities_follow_chen_and_goodman():
    order, corpus = 3, [(START, *sentence, END) for sentence in sentences(800, 0)]
    plain = Counter(s[i : i + n] for s in corpus for n in (1, 2, 3) for i in range(len(s) - n + 1))
    counts = Counter(ngram[1:] for ngram in plain if len(ngram) > 1)
    counts.update({g: c for g, c in plain.items() if len(g) == order or (g[0] == START and g[1:])})

    def probability(context, word):
        lower = probability(context[1:], word) if context else 1 / (len(WORDS) - 1)
        seen = [c for ngram, c in counts.items() if ngram[:-1] == context]
        if not seen:
            return lower
        n = Counter(c for ngram, c in counts.items() if len(ngram) == len(context) + 1)
        y = n[1] / (n[1] + 2 * n[2])
        d = [0, 1 - 2 * y * n[2] / n[1], 2 - 3 * y * n[3] / n[2], 3 - 4 * y * n[4] / n[3]]
        count = counts[(*context, word)]
        return (count - d[min(count, 3)] + sum(d[min(c, 3)] for c in seen) * lower) / sum(seen)

    model = estimate(ragged(sentences(800, 0)), len(WORDS), order)
    for sentence in sentences(10, 1):
        s = (START, *sentence, END)
        expected = sum(math.log(probability(s[max(0, i - 2) : i], s[i])) for i in range(1, len(s)))
        assert log_probability(model, sentence) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("count", "order"), [(1, 9), (3, 5), (500, 1), (500, 4)])
def test_probabilities_sum_to_one_even_with_too_few_counts_for_discounts(count, order):
    model = estimate(ragged(sentences(count, 0)), len(WORDS), order)
    words = [w for w in range(len(WORDS)) if w != START]
    for context in ([], [0], *sentences(4, 0), *sentences(4, 1)):
        _, scores = score_text(model, ragged([*context, w] for w in words))
        assert np.exp(scores.reshape(len(words), -1)[:, -2]).sum() == pytest.approx(1, abs=1e-5)
