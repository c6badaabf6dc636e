import pytest

from mtsteps.clean.exclusion import KnownText, overlap
from mtsteps.clean.holdout import hold_out
from mtsteps.clean.settings import HoldOutSettings
from mtsteps.corpus import pairs
from mtsteps.corpus.pairs import Pair
from mtsteps.errors import UserError
from mtsteps.languages import Languages
from tests import toy

LANGUAGES = Languages("de", "en")


@pytest.mark.parametrize(
    ("source", "target", "excluded"),
    [
        ("DER HUND BELLT", "Something else.", True),
        ("Etwas anderes.", "the dog barks!!", True),
        ("Es regnet. Der Hund bellt.", "It rains, and there is noise.", True),
        ("Die Katze schläft.", "A nap.", True),
        ("{1}Die <b>Katze</b> schläft{2}.", "A nap.", True),
        ("Die Katze schlÃ¤ft.", "A nap.", True),
        ("Der Hund bellt laut.", "The dog barks loudly.", False),
    ],
)
def test_exclusion_goes_sentence_by_sentence_on_either_side(source, target, excluded):
    test_set = pairs.TestSet(["Der Hund bellt. Die Katze schläft.", ""], [["The dog barks.", ""]])
    assert KnownText(LANGUAGES, [test_set]).touches(Pair(source, target)) == excluded
    assert overlap(test_set, [Pair(source, target)], LANGUAGES) == excluded


def held(rows, size, for_dev=False):
    settings = HoldOutSettings(holdout=size)
    return hold_out((Pair(*row) for row in rows), KnownText(LANGUAGES), settings, for_dev).sources


def test_held_out_sets_are_distinct_and_stable():
    rows = toy.pairs(2000)
    test = held(rows + rows, 100)
    assert len(set(test)) == 100
    assert not set(test) & set(held(rows, 100, for_dev=True))
    assert held(rows[::-1], 100) == test
    assert len(set(held(rows + toy.pairs(100, seed=1), 100)) & set(test)) >= 90
    assert len(held(rows, "auto")) == 100


def test_too_large_a_holdout_is_refused():
    with pytest.raises(UserError, match="Cannot hold out 90 of 100"):
        held(toy.pairs(100), 90)
