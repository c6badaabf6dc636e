import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.translate import gale_church as nltk_gale_church

from mtsteps.align.sentences import band
from mtsteps.align.sentences.documents import align_documents
from mtsteps.align.sentences.evaluation import evaluate, parse_beads
from mtsteps.align.sentences.settings import SentenceAlignmentSettings
from mtsteps.align.sentences.tally import Tally
from mtsteps.corpus.pairs import Document, Pair, Paragraph
from mtsteps.languages import Languages
from tests import toy

METHODS = ["gale-church", "char-align", "k-vec", "cognates", "lexical"]


def document(source, target, is_segment=False):
    sides = (
        [p if isinstance(p, Paragraph) else Paragraph(p) for p in side] for side in (source, target)
    )
    return Document("a", *sides, is_segment)


def align(*documents, languages=("de", "en"), known=(), split="none", **given):
    chosen = SentenceAlignmentSettings(split=split, **given)
    return list(align_documents(documents, Languages(*languages), chosen, known))


def pairs_of(aligned):
    return [pair[:2] for pair, _ in aligned.pairs]


def translated_lengths(rng, beads):
    source, target = [], []
    for _ in range(beads):
        m, n = rng.choices([(1, 1), (2, 1), (1, 2), (2, 2)], [12, 2, 2, 1])[0]
        length = rng.randint(40, 200)
        for side, count in ((source, m), (target, n)):
            total = max(20, round(rng.gauss(length, length**0.5)))
            cut = rng.randint(5, total - 5)
            side += [total] if count == 1 else [cut, total - cut]
    return source, target


@pytest.mark.parametrize(("seed", "beads"), [*((seed, 25) for seed in range(12)), (12, 150)])
def test_gale_church_agrees_with_nltk(seed, beads):
    source, target = translated_lengths(random.Random(seed), beads)
    target[-1] += sum(source) - sum(target)  # NLTK takes the ratio of lengths to be 1
    if target[-1] < 1:
        source[-1], target[-1] = source[-1] + 1 - target[-1], 1
    (aligned,) = align(
        document(*(["x" * n for n in side] for side in (source, target))), method="gale-church"
    )
    links = [(i, j) for s, t, _ in aligned.beads for i in s for j in t]
    assert sorted(links) == sorted(nltk_gale_church.align_blocks(source, target))


texts = st.lists(st.text("ab 1.?", max_size=40), max_size=8)


@settings(max_examples=60)
@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=4), st.sampled_from(METHODS))
def test_every_sentence_is_in_one_bead_of_its_own_document(sides, method):
    for (source, target), aligned in zip(
        sides, align(*(document(*s) for s in sides), method=method), strict=True
    ):
        assert [i for bead in aligned.beads for i in bead.source] == list(range(len(source)))
        assert [j for bead in aligned.beads for j in bead.target] == list(range(len(target)))
        assert all(0 <= bead.confidence <= 1 for bead in aligned.beads)


@pytest.mark.parametrize(("m", "n"), [(1, 900), (900, 2), (3000, 300)])
def test_documents_of_very_different_lengths(m, n):
    source, target = zip(*toy.pairs(3000), strict=True)
    (aligned,) = align(document(source[:m], target[:n]))
    assert [sum(len(bead[side]) for bead in aligned.beads) for side in (0, 1)] == [m, n]


def book(count, seed=0):
    """Sentences of varied lengths, of which some have a number."""
    rng, rows = random.Random(seed), []
    for _ in range(count):
        parts = [toy.pair(rng) for _ in range(rng.choice([1, 1, 2, 3, 5]))]
        number = f" {rng.randrange(10**5)}" * (rng.random() < 0.2)
        rows.append(
            tuple(
                " ".join(side).replace(".", "") + number + "." for side in zip(*parts, strict=True)
            )
        )
    return rows


@pytest.mark.parametrize("count", [400, 3000])
def test_a_missing_chapter_is_left_unaligned_and_reported(count, monkeypatch):
    monkeypatch.setattr(band, "MOST_CELLS", 300_000)
    rows = book(count)
    kept = rows[: count // 3] + rows[count // 2 :]
    tally = Tally()
    (aligned,) = tally.count(align(document([s for s, _ in rows], [t for _, t in kept])))
    assert len(set(pairs_of(aligned)) & set(kept)) > 0.98 * len(kept)
    assert len(aligned.pairs) <= len(kept)
    assert "a: source sentences" in tally.report()["unaligned"][0]


def test_an_unrelated_document_is_left_unaligned():
    related = document(*zip(*book(200), strict=True))
    unrelated = document([s for s, _ in book(60, 1)], [t for _, t in book(60, 2)])
    assert [len(aligned.pairs) for aligned in align(related, unrelated)] == [200, 0]
    assert align(unrelated)[0].pairs == []


def test_known_translations_decide_where_lengths_cannot():
    rows = [row for row in toy.pairs(60) if len(row[0].split()) == 4][:8]
    found = align(
        document([s for s, _ in rows], [t for _, t in rows[:3] + rows[4:]]),
        known=[Pair(*row) for row in toy.pairs(1500, 1)],
    )
    assert set(rows[:2] + rows[5:]) <= set(pairs_of(found[0]))


def test_subtitle_times_decide_where_lengths_cannot():
    source = [Paragraph("aaaa bbb cc.", (5 * i, 5 * i + 3)) for i in range(40)]
    target = [Paragraph("xxxx yyy zz.", (5 * i, 5 * i + 3)) for i in range(40) if i != 25]
    beads = align(document(source, target))[0].beads
    assert [(s[-1], t[-1]) for s, t, _ in beads if s and t] == [
        (i, i - (i > 25)) for i in range(40) if i != 25
    ]


def test_documents_in_scripts_of_different_lengths():
    chinese = ["他来了。", "天很冷。风很大。", "我们在家里喝茶，一直谈到深夜才睡。"]
    english = [
        "He has arrived.",
        "It was cold and the wind blew hard.",
        "We drank tea at home, and went on talking until we fell asleep late at night.",
    ]
    (aligned,) = align(
        document(["".join(chinese)], [" ".join(english)]), languages=("zh", "en"), split="sentences"
    )
    assert pairs_of(aligned) == list(zip(chinese, english, strict=True))


def test_a_segment_never_loses_a_sentence():
    source, target = "Ja und nein.", "Yes. " * 7 + "No."
    (aligned,) = align(document([source], [target], is_segment=True), split="sentences")
    assert pairs_of(aligned) == [(source, target)]


def test_strict_scores():
    gold = parse_beads(["[0]:[0]", "[1, 2]:[1]", "[]:[2]", "[3]:[3]"], "a")
    found = parse_beads(["a\t[0]:[0]", "a\t[1]:[1]", "a\t[2]:[]", "a\t[]:[2]", "a\t[3]:[3]"], "")
    assert evaluate(found, gold)[:2] == (3 / 5, 2 / 3)
