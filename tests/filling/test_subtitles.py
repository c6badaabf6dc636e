import re

import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mtsteps
from mtsteps import UserError
from mtsteps.filling.dealing import deal
from tests.filling.fakes import Fake, backwards, filled


def srt(*cues):
    return "".join(
        f"{n}\n00:00:{n:02},000 --> 00:00:{n:02},900\n{text}\n\n" for n, text in enumerate(cues, 1)
    )


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_sentence_is_translated_whole_and_dealt_back(tmp_path, mark, newline):
    before = srt("<i>one two</i>\n<i>six ten</i>", "{\\an8}red dog.", "- a b?\n- c d!", "", "42")
    after = srt("<i>DOG. RED</i>\n<i>TEN SIX</i>", "{\\an8}TWO ONE", "- B? A\n- D! C", "", "42")
    before, after = (mark + text.replace("\n", newline) for text in (before, after))
    system = Fake(backwards)
    assert filled(tmp_path, "a.srt", before, system) == after
    assert system.calls == [["one two six ten red dog.", "a b?", "c d!"]]


def test_styled_words_stay_in_one_cue(tmp_path):
    made = filled(tmp_path, "a.srt", srt("a", "b <b>c d e f</b> g."))
    assert made == srt("A", "B <b>C D E F</b> G.")


def test_too_few_words_leave_no_cue_or_line_empty(tmp_path):
    made = filled(tmp_path, "a.srt", srt("<i>thank\nyou</i>", "a lot."), Fake(lambda _: "Danke."))
    assert made == srt("<i>Danke.</i>", "Danke.")


def test_the_memory_may_have_a_sentence_or_a_cue(tmp_path):
    (memory := tmp_path / "m.tsv").write_text("Good day.\tGuten Tag.\nWell,\tNun,\n")
    made = filled(tmp_path, "a.srt", srt("Good", "day.", "Well,", "go."), memory=memory)
    assert made == srt("Guten", "Tag.", "Nun,", "GO.")


def test_webvtt_keeps_its_notes_names_and_settings(tmp_path):
    text = "WEBVTT\n\nfirst\n00:01.000 --> 00:02.000 line:0\n<v Ann Lee>{}\n\nNOTE a note\n"
    system = Fake(lambda line: line.replace("and", "&"))
    made = filled(tmp_path, "a.vtt", text.format("a and b &lt; c"), system)
    assert made == text.format("a &amp; b &lt; c")


def test_a_code_page_becomes_utf8(tmp_path):
    (path := tmp_path / "a.srt").write_text(srt("The café is “closed”."), "cp1252")
    assert mtsteps.fill(Fake(), path).data.decode() == srt("THE CAFÉ IS “CLOSED”.")


@pytest.mark.parametrize(
    ("text", "message"),
    [("Just words.\n", "no subtitles"), (srt("a", "b").replace("00:00:02,900", ""), "line 6")],
)
def test_bad_files_are_explained(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        filled(tmp_path, "a.srt", text)


def test_cuts_prefer_punctuation_and_need_no_spaces():
    assert deal(
        "Wenn es regnet, bleiben wir hier.", ["If it rains a lot today,", "we stay here."]
    ) == [
        "Wenn es regnet,",
        "bleiben wir hier.",
    ]
    assert deal("雨なら、家にいます。", ["If it rains,", "we stay in."]) == [
        "雨なら、",
        "家にいます。",
    ]


@given(st.lists(st.text("abc,", min_size=1), min_size=1), st.lists(st.text("ab ,"), min_size=1))
def test_dealing_keeps_every_word_and_fills_every_part_that_it_can(words, like):
    parts = deal(" ".join(words), like)
    assert " ".join(parts).split() == words
    assert list(map(bool, parts)) == [n < len(words) for n in range(len(like))]


def test_public_subtitles_keep_their_cues_and_words(shared):
    for path in (shared / "formats/srt").glob("*.srt"):
        before = pysubs2.load(str(path))
        after = pysubs2.SSAFile.from_string(mtsteps.fill(Fake(str), path).data.decode())
        assert [(cue.start, cue.end) for cue in after] == [(cue.start, cue.end) for cue in before]
        old, new = (re.sub(r"\s", "", "".join(c.plaintext for c in f)) for f in (before, after))
        assert new == old
