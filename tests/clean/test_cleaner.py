import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from py3langid import classify

from mtsteps.clean import cleaner
from mtsteps.clean.repair import repair
from mtsteps.clean.settings import CleanSettings
from mtsteps.corpus.pairs import Pair
from mtsteps.languages import Languages
from mtsteps.text.characters import squash
from mtsteps.text.identification import labels, language_scores
from tests import toy
from tests.corpus.files import DE_EN, ENGLISH, GERMAN, ROWS

MADE_UP = Languages("qaa", "qab")


def judge(rows, languages=DE_EN, threads=1, **given):
    settings = CleanSettings.checked(given)
    return list(cleaner.judge(lambda: (Pair(*row) for row in rows), languages, settings, threads))


def reasons(rows, languages=DE_EN, **given):
    return [verdict.rule for verdict in judge(rows, languages, **given)]


FAULTS = {
    "empty": ("Hallo", ""),
    "untranslated": ("Guten Tag!", "guten Tag"),
    "too_long": ("Das ist ein Haus. " * 38, "This is a house. " * 38),
    "wrong_script": ("Wir gehen heute nach Hause.", "Мы сегодня идём домой."),
    "wrong_language": (GERMAN[1], "Nous devons acheter des chaises plus grandes pour demain."),
    "length_ratio": ("Ja.", "This is a sentence that says far more than its source does."),
    "numbers": ("Der Preis beträgt 200 Euro.", "The price is 300 euros."),
    "duplicate": ROWS[0],
    "near_duplicate": ("DIE TÜR IST ZU", "The door is shut!"),
}


def test_each_rule_and_its_switch():
    assert reasons(ROWS * 3 + list(FAULTS.values()))[9:] == list(FAULTS)
    assert reasons(ROWS + list(FAULTS.values()), **dict.fromkeys(FAULTS, False)) == [None] * 12


@pytest.mark.parametrize(
    "pair",
    [
        ("Pizza Margherita bitte", "Bon appétit!"),  # too short for its language to be judged
        ("Es kostet 1.250,50 Euro.", "It costs 1,250.50 euros."),
        ("Wir beginnen um 17:30 Uhr.", "We start at 5.30 p.m."),
        ("Es waren zwölf Gäste da.", "There were 12 guests."),
    ],
)
def test_sound_pairs_stay(pair):
    assert reasons([*ROWS, pair])[-1] is None


def test_a_language_that_the_identifier_does_not_know_is_kept():
    wolof = [
        "Bunt bi dafa tëju léegi.",
        "Dañu wara jënd siis yu gën a mag ngir ëllëg.",
        "Neex na ni yaa ngi fi, duggal ci biir!",
    ]
    assert reasons(list(zip(wolof, ENGLISH, strict=True)), Languages("wo", "en")) == [None] * 3


def test_length_ratios_are_learnt():
    rows = [("这是首都。" * n, "This is the old capital. " * n) for n in range(1, 25)]
    found = reasons([*rows, (rows[20][0], rows[2][1])], Languages("zh", "en"))
    assert found == [None] * 24 + ["length_ratio"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("schÃ¶n, donâ€™t", "schön, don’t"),
        ("Привет, мир".encode().decode("cp1252", "replace").replace("\ufffd", ""), "Привет, мир"),
        ("Привет, как дела".encode().decode("cp1251"), "Привет, как дела"),
        ("京都の寺".encode().decode("latin-1"), "京都の寺"),
        ("a &amp;amp; b&#39;s &lt;c&gt;", "a & b's <c>"),
        ("a\x00b\x07\ufeff c\xadd", "a b cd"),
        ("R&D &copy 5 m² ½ “x” ！ می\u200cخواهم SÃO", "R&D &copy 5 m² ½ “x” ！ می\u200cخواهم SÃO"),
    ],
)
def test_repairs(text, expected):
    assert repair(text) == expected


def test_the_identifier_agrees_with_py3langid():
    texts = [
        *GERMAN,
        *ENGLISH,
        "Мы сегодня идём домой.",
        "今日は天気が良い。",
        "ALL IN CAPITALS HERE",
    ]
    ours = [labels()[i] for i in language_scores(texts).argmax(1)]
    assert ours == [classify(text)[0] for text in texts]


def long_pairs(count):
    sentences = iter(toy.pairs(3 * count))
    groups = zip(sentences, sentences, sentences, strict=True)
    return [tuple(" ".join(side) for side in zip(*group, strict=True)) for group in groups]


def test_noise_is_found_by_thresholds_from_the_corpus(monkeypatch):
    monkeypatch.setattr(cleaner, "BLOCK_PAIRS", 100)
    rows, rng = long_pairs(1500), random.Random(0)
    assert reasons(rows, MADE_UP).count(None) >= 1495
    for i in range(0, 150):
        rows[i] = rows[i][0], rng.choice(rows[300:])[1]
        source, target = rows[150 + i]
        rows[150 + i] = source, target[: int(len(target) * rng.uniform(0.3, 0.6))]
    verdicts = judge(rows, MADE_UP)
    assert Counter(v.rule for v in verdicts[:150])["misaligned"] >= 130
    assert sum(v.rule is not None for v in verdicts[150:300]) >= 100
    assert sum(v.rule is None for v in verdicts[300:]) >= 1185
    assert judge(rows, MADE_UP, threads=3) == verdicts


def test_a_pair_cannot_vouch_for_itself_however_often_it_comes():
    stranger = ("Xylo quartz fjord waltz.", "Hymn jinx zephyr cwm.")
    rows = long_pairs(400)
    once, often = (judge([stranger] * n + rows, MADE_UP)[0].score for n in (1, 30))
    assert often == pytest.approx(once, abs=0.02)
    assert once < np.median([verdict.score for verdict in judge(rows, MADE_UP)])


def test_sides_out_of_step_are_reported_and_not_thinned_out(caplog):
    rows = long_pairs(2100)
    shifted = [(one[0], other[1]) for one, other in zip(rows, rows[1:], strict=False)]  # noqa: RUF007
    assert "misaligned" not in reasons(shifted, MADE_UP)
    assert "in step?" in caplog.text


@settings(max_examples=30)
@given(st.lists(st.tuples(st.text().map(squash), st.text().map(squash)), max_size=6))
def test_any_text_gets_a_verdict(rows):
    verdicts = judge(rows)
    assert len(verdicts) == len(rows)
    assert all(0 <= verdict.score <= 1 for verdict in verdicts)
    assert not any("\t" in text or "\n" in text for v in verdicts for text in v.pair)
