import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtsteps.text.characters import squash
from mtsteps.text.protect import mask, mask_pair, restore, show_slots, slot
from mtsteps.text.sentences import chop, split_paragraphs, split_sentences


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ('<a href="x y">go</a><br/>', ['<a href="x y">', "</a>", "<br/>"]),
        ("%(name)s has %d, %1$s {n} {{ a.b }}", ["%(name)s", "%d", "%1$s", "{n}", "{{ a.b }}"]),
        ("See https://a.org/b?c=1. Or (me@a.org).", ["https://a.org/b?c=1", "me@a.org"]),
        ("見てhttps://a.org/bです", ["https://a.org/b"]),
        ("1,000.50 on 3 May 2020.", ["1,000.50", "2020"]),
        ("ok 👍🏽 &amp; ▁", ["👍🏽", "&amp;", "▁"]),
        ("if a <b and c> d, 5% of it, zu 5%iger", []),
    ],
)
def test_what_is_protected(text, spans):
    assert mask(text).spans == spans


@given(st.text() | st.text("ab <>/%sd{}12.\ue000\ue001"))
def test_masking_is_reversible(text):
    masked = mask(squash(text))
    assert restore(masked.text, masked) == squash(text)


def test_each_span_comes_out_once_whatever_the_system_did():
    masked = mask("{a} sends mail to {b}")
    assert restore("schickt Post", masked) == "{a} schickt Post {b}"
    assert restore(f"{slot(1)} {slot(1)} x {slot(7)} {slot(0)}", masked) == "{b} x {a}"


def test_a_pair_masks_only_what_its_sides_share():
    pair = mask_pair("12 of {a} in {b}", "in {b} zwölf von {a} 99")
    assert list(map(show_slots, pair)) == ["12 of ⟦1⟧ in ⟦2⟧", "in ⟦2⟧ zwölf von ⟦1⟧ 99"]


def test_sentences_do_not_end_at_abbreviations_or_inside_tags():
    text = "Dr. Lee came. <a title=Yes. id=X>Go</a> on."
    assert split_sentences(text, "en-GB") == ["Dr. Lee came.", "<a title=Yes. id=X>Go</a> on."]


def test_line_breaks_wrap_paragraphs_only_where_blank_lines_part_them():
    assert split_paragraphs("Title\n\nIt is\nwrapped. Yes.") == ["Title", "It is wrapped. Yes."]
    assert split_paragraphs("Title\nA line\n") == ["Title", "A line"]


@given(st.text('ab ,.!?"(京。{}<>\n', max_size=200), st.integers(4, 30))
def test_splitting_and_chopping_lose_nothing(text, limit):
    pieces = [piece for sentence in split_sentences(text, "en") for piece in chop(sentence, limit)]
    assert "".join(pieces).replace(" ", "") == "".join(text.split())
    assert all(pieces)


@pytest.mark.parametrize("span", ["10-20", "2024-05-17", "3/4", "1990–1995", "{a}-{b}", "COVID-19"])
def test_a_range_is_one_span(span):
    assert mask(f"von {span}, ja").spans == [span]


@pytest.mark.parametrize(
    ("source", "translation", "expected"),
    [
        ("10 or 20", "01", "10 20"),
        ("<b>10</b>", "012", "<b>10</b>"),
        ("<b>a</b> <i>b</i><br>", "2y3 0x41", "<i>y</i> <b>x<br></b>"),
        ("<b>a</b> <i>b</i>", "1x0 2y3", "<b>x</b> <i>y</i>"),
        ("<b>a <i>b</i></b>", "0x 2y3 1", "<b>x <i>y</i> </b>"),
    ],
)
def test_numbers_stay_apart_and_tags_stay_nested(source, translation, expected):
    slots = "".join(slot(int(c)) if c.isdigit() else c for c in translation)
    assert restore(slots, mask(source)) == expected


def test_identifiers_and_options_are_protected_and_dashes_are_not():
    assert mask("Set max_size (see --dry-run)--now, or _so_.").spans == ["max_size", "--dry-run"]


def test_tags_that_had_words_are_not_left_empty():
    source = mask("Ein <a>Hund</a> <i></i>")
    assert restore("A dog.\ue000\ue001 \ue002\ue003", source) == "A <a>dog</a>. <i></i>"
    assert restore("\ue000\ue001 A dog \ue002\ue003", source) == "<a>A</a> dog <i></i>"
