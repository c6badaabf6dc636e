"""A known form for a word that training did not meet, by endings learnt from the vocabulary."""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from heapq import nlargest
from itertools import permutations

CAPITALISE_NOUNS = ("de", "lb")
NOUN_ENDINGS = ("n", "s", "e", "en", "es")  # in those
SHORTEST_STEM, LONGEST_ENDING = 4, 3  # letters
WORDS_STUDIED = 20_000

MOST_CHANGES, LEAST_STEMS = 60, 10


def learn_changes(counts: Mapping[str, int]) -> list[tuple[str, str]]:
    """Pairs of endings that many stems have both of, such as ("en", "e"), the commonest first."""
    endings: dict[str, list[str]] = defaultdict(list)
    for word in filter(str.isalpha, nlargest(WORDS_STUDIED, counts, key=counts.__getitem__)):
        for cut in range(max(SHORTEST_STEM, len(word) - LONGEST_ENDING), len(word) + 1):
            endings[word[:cut]].append(word[cut:])
    pairs = (pair for found in endings.values() for pair in permutations(found[:40], 2))
    changes = Counter((one, other) for one, other in pairs if one[:1] != other[:1])
    return [change for change, stems in changes.most_common(MOST_CHANGES) if stems >= LEAST_STEMS]


def known_form(
    word: str,
    changes: Sequence[Sequence[str]],
    counts: Mapping[str, int],
    names: Container[str],
    nouns: bool,
) -> str:
    """The word with the likeliest other ending that makes it known, but no name; else itself.

    A word with a capital is itself taken for a name, unless `nouns` have capitals and it is a
    known one with a noun's ending.
    """
    if not word.islower():
        changes = [(ending, "") for ending in NOUN_ENDINGS] if nouns and changes else []
    for old, new in changes:
        stem = word.removesuffix(old) if word.endswith(old) else ""
        if len(stem) >= SHORTEST_STEM and counts.get(stem + new) and stem + new not in names:
            return stem + new
    return word
