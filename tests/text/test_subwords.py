import pytest

from mtsteps.errors import UserError
from mtsteps.text.protect import Protector, mask, protected_pattern
from mtsteps.text.settings import SubwordSettings
from mtsteps.text.subwords import learn_subwords, shared_subwords

LINES = ["5 m² und ½ Liter！", "<s> a <unk> | [b] \\ ^ # -", "ein Hund\xa0läuft \ue000"]


@pytest.mark.parametrize("size", ["auto", 30_000])
def test_a_tiny_corpus_fits_and_its_text_survives(size):
    subwords = learn_subwords(lambda: LINES, SubwordSettings(vocabulary_size=size))
    assert [subwords.decode(ids) for ids in subwords.encode(LINES)] == LINES


def test_the_default_makes_room_for_a_large_script():
    lines = [chr(0x4E00 + i) + chr(0x4E01 + i) for i in range(3000)]
    assert len(learn_subwords(lambda: lines, SubwordSettings())) > 3000
    with pytest.raises(UserError, match="characters alone need 3,021"):
        learn_subwords(lambda: lines, SubwordSettings(vocabulary_size=1000))


def test_words_that_cannot_be_spelt_are_protected():
    pattern = protected_pattern(learn_subwords(lambda: LINES, SubwordSettings()).unknown_words())
    assert mask("ein Łuda läuft § 京都 [b] \\ #", Protector(pattern)).spans == ["Łuda", "§", "京都"]


def test_vocabularies_that_grew_apart_share_one():
    parent = learn_subwords(lambda: ["ab ba abba"] * 9, SubwordSettings())
    one, other = parent.extended("øa", []), parent.extended("ž", ["fr"])
    both = shared_subwords([one, other])
    assert both.pieces == [*parent.pieces, "ø", "ž", "\tfr"]
    assert both.ids_in(other)[-3:] == [-1, len(parent), len(parent) + 1]
    assert both.decode(both.tags("fr") + both.encode(["žab ø"])[0]) == "žab ø"
