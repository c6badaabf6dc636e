"""The dictionary, the learnt lexicon and the translation memory."""

import nltk
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtsteps.arrays import ragged
from mtsteps.corpus.bitext import Aligned, Bitext
from mtsteps.corpus.entries import Entry, read_entries
from mtsteps.corpus.parts import parts_of
from mtsteps.corpus.settings import ReadSettings
from mtsteps.errors import UserError
from mtsteps.languages import Languages
from mtsteps.smt.dictionary import Dictionary
from mtsteps.smt.lexicon import learn_lexicon
from mtsteps.smt.memory import Piece, index_memory, nearest, repair
from mtsteps.text.tokens import tokenise
from tests.smt.tiny import pack

WORDS = [list("abcdefghijklmnopqrst")] * 2
SENTENCES = st.lists(st.integers(3, 9), min_size=1, max_size=8)


def entries(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    languages = Languages("en", "de")
    parts = parts_of("", [(path, path.name)], ReadSettings(), languages)
    return read_entries(list(parts), languages)


@pytest.mark.parametrize(
    "content",
    [
        "ship -> Schiff near harbor, open sea\nship -> versenden\n",
        "# A\n" * 200 + "ship --> Schiff\xa0near harbor, open sea\rship <-> versenden # by post",
        "\ufeffTerms\r\n\r\n# sea\r\nship→Schiff  NEAR harbor; open sea\r\n\r\nship\t=>\tversenden",
        "ship -> Schiff near harbor, open sea\nship -> versenden\n".encode("utf-16"),
    ],
)
def test_entries_as_users_write_them(tmp_path, content):
    expected = [Entry("ship", "Schiff", ["harbor", "open sea"]), Entry("ship", "versenden", [])]
    assert entries(tmp_path / "terms.txt", content) == expected


def test_near_may_be_a_translation_and_a_translation_may_be_empty(tmp_path):
    text = 'nahe -> near\nNahost -> "the near east"\nbei -> near to near Haus\ndoch ->\n'
    found = [entry[1:] for entry in entries(tmp_path / "terms.txt", text)]
    assert found == [("near", []), ("the near east", []), ("near to", ["Haus"]), ("", [])]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("terms.csv", "German;English\nSchiff;ship\n;\nHafen;harbor\n"),
        ("terms.json", '{"ship": "Schiff", "harbor": "Hafen"}'),
    ],
)
def test_a_table_is_a_dictionary_too(tmp_path, name, text):
    found = entries(tmp_path / name, text)
    assert found == [Entry("ship", "Schiff", []), Entry("harbor", "Hafen", [])]


def test_a_line_that_is_no_entry_is_named(tmp_path):
    with pytest.raises(UserError, match=r"terms.txt, line 3: write an entry as"):
        entries(tmp_path / "terms.txt", "a -> b\nc -> d\ne = f\n")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We ship today", ["versenden"]),
        ("The Ship, in the harbor.", ["Schiff"]),
        ("on the open sea a ship", ["Schiff"]),
        ("the sea is open to a ship", ["versenden"]),
        ("ship " + "far " * 10 + "harbor", ["versenden"]),
        ("harbor and then a star ship", ["Raumschiff"]),
        ("ship out the bank", ["auslaufen"]),
        ("It’s IT, it is", ["es", "Informatik", "es"]),
        ("Turkey eats turkey", ["Türkei", "Truthahn"]),
    ],
)
def test_the_longest_entry_and_the_nearest_condition_win(text, expected):
    dictionary = Dictionary(
        [
            Entry("ship", "versenden", []),
            Entry("ship", "Schiff", ["harbor", "open sea"]),
            Entry("ship", "Raumschiff", ["star"]),
            Entry("ship out", "auslaufen", []),
            Entry("bank", "Ufer", ["river"]),
            Entry("IT", "Informatik", []),
            Entry("it", "es", []),
            Entry("turkey", "Truthahn", []),
            Entry("Turkey", "Türkei", []),
        ]
    )
    assert [found.entry.target for found in dictionary.find(tokenise(text))] == expected


def test_the_lexicon_has_each_words_commonest_fate():
    sources, targets = [[3, 4]] * 5 + [[3, 5]], [[6, 8]] * 5 + [[7, 8]]
    corpus = Aligned(
        Bitext(ragged(sources), ragged(targets)), ragged([pack([(0, 0), (0, 1)])] * 6), WORDS
    )
    entries, translations = learn_lexicon(corpus)
    assert [translations.row(entries[word]).tolist() for word in (3, 4)] == [[6, 8], []]
    assert entries[5] == -1


@given(
    st.lists(SENTENCES, min_size=1, max_size=15),
    st.lists(st.integers(3, 11), min_size=1, max_size=9),
)
def test_the_index_finds_the_sentence_that_trying_all_finds(sentences, words):
    bitext, links = Bitext(ragged(sentences), ragged(sentences)), ragged([[0]] * len(sentences))
    example, match = nearest(index_memory(Aligned(bitext, links, WORDS)), np.array(words, np.int32))
    matches = [1 - nltk.edit_distance(s, words) / max(len(s), len(words)) for s in sentences]
    assert match == pytest.approx(max(matches))
    assert match == 0 or matches[example] == pytest.approx(match)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ([3, 4, 5], [13, 19, 15, 14]),
        ([3, 9, 5], [13, 19, 15, (1, 2)]),
        ([3, 4], [13, 14]),
        ([9, 9, 3, 4, 5], [(0, 2), 13, 19, 15, 14]),
    ],
)
def test_repair_follows_the_links(words, expected):
    bitext = Bitext(ragged([[3, 4, 5]]), ragged([[13, 19, 15, 14]]))
    memory = index_memory(Aligned(bitext, ragged([pack([(0, 0), (1, 3), (2, 2)])]), WORDS))
    pieces = [Piece(p) if isinstance(p, int) else Piece(None, *p) for p in expected]
    assert repair(memory, 0, words) == pieces
