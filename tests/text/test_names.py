import pytest

from mtsteps.corpus.pairs import Pair
from mtsteps.nmt.encoding import masked_pairs
from mtsteps.text.capitals import Capitals
from mtsteps.text.names import learn_names
from mtsteps.text.protect import USUAL, mask, restore, show_slots

STEMS = [a + b + "lich" for a in "bdfgh" for b in "aei"]
PAIRS = [(f"ein {s}e {s}en Platz in Berlin", "The quick brown fox jumps in Berlin") for s in STEMS]
PAIRS += [("eine rundliche Hand von Meier", "a lazy dog's hand, by Meier")]


@pytest.mark.parametrize(
    ("language", "word", "is_name"),
    [
        ("de", "Zörblax", True),
        ("de", "iPhone", True),
        ("de", "a4", True),
        ("de", "Meier", True),  # seen, but only copied, and too seldom to be learnt
        ("de", "Berlin", False),
        ("de", "Rundliche", False),
        ("de", "Platzes", False),
        ("de", "Platzer", True),
        ("de", "Platzplatz", False),
        ("fr", "Platzplatz", True),
        ("de", "Einplatz", True),
        ("de", "zorblax", False),
        ("de", "Иванов", False),  # the target side cannot have it
    ],
)
def test_what_is_taken_for_a_name(language, word, is_name):
    masked = mask(f"Ein {word}, <b>", learn_names(PAIRS, language).protector())
    assert masked.spans == [word] * is_name + ["<b>"]


def test_slots_are_taught_where_a_corpus_has_none():
    pairs = [Pair("eine Hand in orange", "an orange hand")] * 120
    masked = list(masked_pairs(pairs, learn_names(pairs, "de"), teach=True))
    added = [tuple(map(show_slots, pair)) for pair in masked if pair != pairs[0][:2]]
    assert added == [("eine Hand in ⟦1⟧", "an ⟦1⟧ hand")] * 2
    assert len(masked) == 122


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("EINE STRASSE IN DEN USA", "Eine Straße in den USA"),
        ("IN <b>ZORK</b>: http://A.org/b", "In ⟦1⟧Zork⟦2⟧: ⟦3⟧"),
        ("STRASSE", "Straße"),
        ("USA", "USA"),
        ("ZORK", "ZORK"),
        ("eine STRASSE", "eine STRASSE"),
    ],
)
def test_capitals_are_read_in_the_usual_case_and_given_back(text, seen):
    counts = {"eine": 5, "Eine": 2, "Straße": 1, "in": 3, "den": 2, "USA": 1}
    masked = Capitals(counts).mask(text, USUAL)
    assert show_slots(masked.text) == seen
    assert restore(masked.text, masked) == text
