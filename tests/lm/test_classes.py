import math
import random
from collections import Counter
from itertools import pairwise

from mtsteps.arrays import ragged
from mtsteps.lm.classes import induce_classes


def test_words_that_stand_in_the_same_places_share_a_class():
    rng, groups = random.Random(0), [range(3, 8), range(8, 20), range(20, 24)]
    corpus = ragged([rng.choice(group) for group in groups] for _ in range(500))
    classes = induce_classes(corpus, 24, 3).tolist()
    assert classes[:3] == [0, 1, 2]
    assert sorted(sorted({classes[w] for w in group}) for group in groups) == [[3], [4], [5]]


def test_no_single_move_raises_the_likelihood():
    rng = random.Random(1)
    rows = [rng.choices(range(3, 12), range(1, 10), k=rng.randint(1, 6)) for _ in range(40)]
    text = [2, *(word for row in rows for word in (1, *row, 2))]

    def likelihood(classes):
        pairs = Counter((classes[a], classes[b]) for a, b in pairwise(text))
        sizes = Counter(classes[word] for word in text[1:])
        return sum(n * math.log(n / sizes[a] / sizes[b]) for (a, b), n in pairs.items())

    found = induce_classes(ragged(rows), 12, 3).tolist()
    moves = ([*found[:w], c, *found[w + 1 :]] for w in range(3, 12) for c in (3, 4, 5))
    assert max(map(likelihood, moves)) <= likelihood(found) + 1e-6
