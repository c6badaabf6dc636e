import random

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.significance import PairedTest

from mtsteps.corpus import pairs
from mtsteps.errors import UserError
from mtsteps.languages import Languages
from mtsteps.metrics.bootstrap import Estimate, estimate, mean_of
from mtsteps.metrics.coverage import survey
from mtsteps.metrics.scoring import edit_rates, measure
from mtsteps.metrics.statistics import bleu_parts, scores
from tests import toy

words = st.sampled_from(["a", "b", "B", "cc", "a,", "1.5", "猫", "。", ",,", "'s", "&amp;", "\t"])
lines = st.lists(words, max_size=14).map(" ".join)


def assert_as_sacrebleu(outputs, references, language):
    (ours,), signatures = measure([outputs], references, language)
    is_chinese = language == "zh"
    metrics = {
        "bleu": sacrebleu.BLEU(tokenize="zh" if is_chinese else "13a", force=True),
        "chrf": sacrebleu.CHRF(),
        "ter": sacrebleu.TER(normalized=is_chinese, asian_support=is_chinese),
    }
    present = [[line if line.strip() else None for line in own] for own in references]
    theirs = [metric._extract_corpus_statistics(outputs, present) for metric in metrics.values()]
    assert ours.tolist() == np.hstack(theirs).tolist()
    found = {name: metric.corpus_score(outputs, present) for name, metric in metrics.items()}
    assert scores(ours.sum(0)) == pytest.approx({name: own.score for name, own in found.items()})
    assert list(signatures.values()) == [str(metric.get_signature()) for metric in metrics.values()]
    parts = list(bleu_parts(ours.sum(0)).values())
    assert parts[:5] == pytest.approx([*found["bleu"].precisions, found["bleu"].bp])


@given(
    st.lists(st.tuples(lines, lines.filter(str.strip), lines), min_size=1, max_size=3),
    st.sampled_from(["en", "zh"]),
)
def test_statistics_scores_and_signatures_are_sacrebleus(rows, language):
    outputs, *references = map(list, zip(*rows, strict=True))
    assert_as_sacrebleu(outputs, references, language)


@pytest.mark.parametrize(
    ("own", "theirs", "kinds"), [(70, 70, 40), (30, 90, 25), (90, 20, 25), (2, 150, 9), (35, 35, 3)]
)
def test_ter_has_tercoms_limits_on_long_lines(own, theirs, kinds):
    rng = random.Random(own)
    output, reference = (
        " ".join(str(rng.randrange(kinds)) for _ in range(n)) for n in (own, theirs)
    )
    (ours,), _ = measure([[output]], [[reference]], "en")
    assert ours[0, -2] == sacrebleu.sentence_ter(output, [reference]).num_edits


def test_hter_and_mter_of_worked_examples():
    """The first line is that of Snover et al. (2006): a shift, two substitutions, an insertion."""
    output = ["this week the saudis denied information published in the new york times", "a b c"]
    own = ["saudi arabia denied this week information published in the american new york times", ""]
    other = ["this week the saudis denied the information published in the new york times", "a b d"]
    assert edit_rates(output, own, [own, other], "en") == pytest.approx(
        {"hter": 100 * 4 / 13, "mter": 100 * (1 + 1) / (13 + 3)}
    )
    assert edit_rates(output, None, [own], "en") == pytest.approx({"mter": 100 * 4 / 13})
    assert edit_rates(output, ["", ""], [["", ""]], "en") == {}


REFERENCES = [target for _, target in toy.pairs(120)]


def spoilt(share, seed):
    rng = random.Random(seed)
    return [" ".join(w if rng.random() > share else "x" for w in r.split()) for r in REFERENCES]


def test_p_values_are_sacrebleus():
    systems = {"a": spoilt(0.2, 0), "b": spoilt(0.21, 1)}
    metrics = {"bleu": sacrebleu.BLEU(), "chrf": sacrebleu.CHRF(), "ter": sacrebleu.TER()}
    _, theirs = PairedTest(list(systems.items()), metrics, [REFERENCES], test_type="bs")()
    a, b = estimate(measure(list(systems.values()), [REFERENCES], "en")[0])
    for name, results in zip(metrics, list(theirs.values())[1:], strict=True):
        assert b[name].p_value(a[name]) == pytest.approx(results[1].p_value, abs=0.02)
        assert np.diff(b[name].interval) / 2 == pytest.approx(results[1].ci, rel=0.05)
        assert a[name].p_value(a[name]) == 1


@pytest.mark.parametrize("runs", [2, 3, 8])
def test_equally_good_groups_seldom_seem_to_differ_and_a_clear_gap_shows(runs):
    rng = np.random.default_rng(0)

    def group(mean):
        scores = rng.normal(mean, 0.5, runs)
        own = [Estimate(score, score + rng.normal(0, 0.1, 1000), 500) for score in scores]
        return mean_of(own, rng.integers(2**30))

    assert np.mean([group(30).p_value(group(30)) < 0.05 for _ in range(300)]) < 0.06
    assert np.median([group(42).p_value(group(30)) for _ in range(20)]) < 0.05


def test_one_line_proves_nothing():
    good, bad = estimate(measure([["a b c d"], ["a x c y"]], [["a b c d"]], "en")[0])
    assert good["bleu"].p_value(bad["bleu"]) == 1


@pytest.mark.parametrize(("language", "name"), [("zh-CN", "zh"), ("th", "char"), ("ko", "13a")])
def test_the_tokeniser_fits_the_language(language, name):
    assert f"tok:{name}|" in measure([["a"]], [["a"]], language)[1]["signature"]


def test_blank_references_are_missing():
    references = [["a b c d", "", ""], [" ", "e f g h", ""]]
    (statistics,), _ = measure([["a b c d", "e f g h", "i"]], references, "en")
    assert (scores(statistics.sum(0))["bleu"], len(statistics)) == (pytest.approx(100), 2)


def test_accents_in_two_forms_are_pointed_out(caplog):
    measure([["café"], ["cafe"]], [["café"]], "fr")
    assert not caplog.text
    measure([["cafe\u0301"]], [["café"]], "fr")
    assert "decomposed (NFD)" in caplog.text


def test_different_lengths_are_refused():
    with pytest.raises(UserError, match="1 translations of 2 lines"):
        measure([["a"]], [["a", "b"]], "en")


def test_a_survey_counts_what_training_lacks():
    training = [pairs.Pair("Ein Hund.", "A dog runs very fast"), pairs.Pair("ein", "in a park")]
    test = pairs.TestSet(
        ["EIN Pferd, ein Pferd", "Hund"], [["a dog runs very far", "very fast in a"]]
    )
    (found,), counts = survey(training, [test], Languages("de", "en"))
    assert counts["a"] == 2
    assert found == {
        "unknown_source": 40,
        "unknown_target": round(100 / 9, 2),
        "seen_ngrams": 33.33,  # none across two training lines
        "unknown_words": ["pferd"],
    }
