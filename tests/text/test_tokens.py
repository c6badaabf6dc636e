import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mtsteps.text.casing import recase
from mtsteps.text.characters import squash
from mtsteps.text.tokens import as_copied, detokenise, tokenise
from tests import toy

AWKWARD = "ab Z1 .,'(￭％0020\xa0\u3000京都カナーกิ้。、\u200c\u0301\t\ue000▁"


@settings(max_examples=1000)
@given(st.text() | st.text(AWKWARD))
def test_tokenising_is_reversible(text):
    tokens = tokenise(text)
    assert detokenise(tokens) == squash(text)
    assert " ".join(tokens).split() == tokens


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("(dog), cat", "(￭ dog ￭) ￭, cat"),
        ("T-Shirt", "T ￭-￭ Shirt"),
        ("नमस्ते दुनिया", "नमस्ते दुनिया"),
        ("cafe\u0301 می\u200cخواهم", "cafe\u0301 می\u200cخواهم"),
        ("5 m² ½", "5 m² ½"),
        ("京都のカメラ。", "京 都 の カメラ 。"),
        ("ที่ นี่", "ที่ ％0020 นี่"),
        ("<s> |||", "<￭ s ￭> | ￭| ￭|"),
    ],
)
def test_tokens(text, tokens):
    assert tokenise(text) == tokens.split(" ")


def test_truecasing_lowers_only_what_is_lower_inside_sentences():
    lines = ["The dog saw the cat.", "Anna saw Anna.", '"The end', "IT is it", "Unseen"]
    (vocabulary, _), bitext = toy.encode(zip(lines, lines, strict=True))
    rows = [[vocabulary.words[w] for w in bitext.source.row(i)] for i in range(len(lines))]
    assert [row[:2] for row in rows] == [
        ["the", "dog"],
        ["Anna", "saw"],
        ['"￭', "the"],
        ["IT", "is"],
        ["Unseen"],
    ]
    assert [detokenise(recase(row)) for row in rows] == lines
    assert [vocabulary.truecased(tokenise(line)) for line in lines] == rows


def test_a_word_copied_out_of_japanese_does_not_stick_to_its_new_neighbours():
    assert as_copied(tokenise("のNHK-1は"))[1:4] == ["NHK", "￭-￭", "1"]


def test_a_slot_in_quotes_is_the_same_token_as_anywhere_else():
    assert tokenise("'\ue000' (\ue001)") == ["'￭", "\ue000", "￭'", "(￭", "\ue001", "￭)"]
