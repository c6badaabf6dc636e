"""How much of a test set the training data has seen."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from mtsteps.corpus.pairs import Pair, TestSet
from mtsteps.languages import Languages, writes_spaces
from mtsteps.text.characters import plain_words

OVERLAP_ORDER = 4
PAIRS_AT_ONCE = 2000
UNKNOWN_LISTED = 10


def ngrams(words: Sequence[str], order: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[i:] for i in range(order)), strict=False)


def _per_cent(flags: Sequence[bool]) -> float:
    return round(100 * sum(flags) / max(len(flags), 1), 2)


def survey(
    pairs: Iterable[Pair], sets: Sequence[TestSet], languages: Languages
) -> tuple[list[dict[str, Any]], Mapping[str, int]]:
    """What each set has that is new, and the training count of each target word."""

    def words(lines: Iterable[str], side: int) -> list[str]:
        return plain_words("\n".join(lines), writes_spaces(languages[side]))

    texts = [(words(s.sources, 0), words((r[0] for _, r in s.lines() if r), 1)) for s in sets]
    runs = [[n for n in ngrams(target, OVERLAP_ORDER) if "\n" not in n] for _, target in texts]
    unseen, counts, pairs = set().union(*runs), (Counter[str](), Counter[str]()), iter(pairs)
    while block := list(islice(pairs, PAIRS_AT_ONCE)):
        counts[0].update(words((pair.source for pair in block), 0))
        counts[1].update(target := words((pair.target for pair in block), 1))
        unseen.difference_update(ngrams(target, OVERLAP_ORDER))
    found = []
    for sides, own in zip(texts, runs, strict=True):
        source, target = ([word for word in side if word != "\n"] for side in sides)
        unknown = Counter(word for word in source if word not in counts[0])
        found.append(
            {
                "unknown_source": _per_cent([word in unknown for word in source]),
                "unknown_target": _per_cent([word not in counts[1] for word in target]),
                "seen_ngrams": _per_cent([ngram not in unseen for ngram in own]),
                "unknown_words": [word for word, _ in unknown.most_common(UNKNOWN_LISTED)],
            }
        )
    return found, counts[1]
