import random

import pytest

from mtsteps.languages import Languages
from mtsteps.text.settings import WordSettings
from mtsteps.text.tokens import detokenise
from mtsteps.text.wording import Wording, learn_wording

STEMS = [a + b + "lich" for a in "bdfgh" for b in "aei"]
PAIRS = [("ein Hund mit Spiel und Platz für Arbeit und Tag , Peter Berg", "a Peter Berg")] * 6
PAIRS += [("ein Spielplatz", "a playground"), *[("ein Spieltag", "a match day")] * 6]
PAIRS += [(f"ein {stem}e {stem}en", "a") for stem in STEMS] + [("ein rundliche", "a round")]


def learn(pairs, source="de", target="en", **settings):
    return learn_wording(lambda: pairs, Languages(source, target), WordSettings(**settings))


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("Spielplatz", "Spiel Platz"),
        ("Arbeitstag", "Arbeit Tag"),
        ("Hundespielplatz", "Hund Spiel Platz"),
        ("Spieltag", "Spieltag"),  # common enough
        ("Spielberg", "Spielberg"),  # one part is a name
        ("rundlichen", "rundliche"),
        ("Petere", "Petere"),
        ("Hunden", "Hund"),
        ("Spieler", "Spieler"),  # it may be a name
        ("Einplatz", "Einplatz"),
        ("Zyxwort", "Zyxwort"),
    ],
)
def test_compounds_are_split_and_inflections_backed_off(tmp_path, word, expected):
    learn(PAIRS)[0].save(tmp_path)
    assert Wording.load(tmp_path).read(f"ein {word}").words[1:] == expected.split()


def test_the_corpus_is_split_as_new_text_is():
    wording, source, _ = learn(PAIRS)
    for i, (text, _) in enumerate(PAIRS):
        assert [wording.source.words[w] for w in source.row(i)] == wording.read(text).words


def test_the_language_and_the_settings_choose_what_is_done():
    text = "ein Arbeitstag rundlichen"
    off = learn(PAIRS, split_compounds=False, back_off_inflections=False)[0]
    assert off.read(text).words == text.split()
    assert learn(PAIRS, "fr")[0].read(text).words == ["ein", "Arbeitstag", "rundliche"]
    assert learn(PAIRS, "fr", split_compounds=True)[0].read("hundplatz").words == ["Hund", "Platz"]


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("ja", ["京都", "寺院", "は", "有名", "である", "江戸時代"]),
        ("th", ["น้ำ", "กิน", "ข้าว", "ที่นี่", "ผู้ใหญ่", "รัก"]),
    ],
)
def test_words_are_learnt_in_scripts_without_spaces(tmp_path, language, words):
    rng = random.Random(0)
    texts = ["".join(rng.choices(words, k=6)) + " (A1)" for _ in range(300)]
    wording, source, _ = learn([(text, "a") for text in texts], language)
    wording.save(tmp_path)
    assert source.lengths.mean() <= 9
    for text in [*texts[:20], "".join(words)[::-1].lstrip("ัิี่้"), "鬱" + words[0]]:
        tokens = Wording.load(tmp_path).source.tokenise(text)
        assert detokenise(tokens) == text
        assert not any(token[0] in "ัิีู่้" for token in tokens)
