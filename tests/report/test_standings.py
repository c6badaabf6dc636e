import random
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from mtsteps.experiment.settings import Config
from mtsteps.metrics.scoring import measure
from mtsteps.report import axes
from mtsteps.report.analysis import length_groups, telling_phrases, word_accuracy
from mtsteps.report.plots import Point, Series, chart, grid
from mtsteps.report.scores import Scored, with_estimates
from mtsteps.report.standings import Standings, group_seeds
from mtsteps.report.tables import latex, markdown
from mtsteps.systems.stored import SoftAlignment
from tests import toy

REFERENCES = [target for _, target in toy.pairs(150)]


def settings(**systems):
    given = {"source": "de", "target": "en", "train": "a.tsv", "systems": systems}
    return Config.checked(given).with_defaults()["systems"]


def standings(systems, **shares):
    """`shares` has, for each set, the share of each system's words that are wrong."""
    rows, rng = [], random.Random(0)
    for test, own in shares.items():
        for name, share in zip(systems, own, strict=True):
            lines = [
                " ".join(w if rng.random() > share else "x" for w in r.split()) for r in REFERENCES
            ]
            (statistics,), facts = measure([lines], [REFERENCES], "en")
            facts |= {"trained_on": "a|b_c & <d>", "pairs": 1200}
            rows.append(Scored(name, test, statistics, facts, {}))
    return Standings(systems, with_estimates(rows))


def test_runs_that_differ_only_in_seed_are_one_entry():
    systems = settings(
        a={"type": "phrase", "vary": {"seed": [1, 2], "beam": [3, 4]}},
        b={"type": "rnn"},
        c={"type": "rnn", "seed": 2},
        twin={"type": "rnn"},
    )
    assert {entry.name: entry.runs for entry in group_seeds(systems)} == {
        "a.beam=3": ["a.seed=1.beam=3", "a.seed=2.beam=3"],
        "a.beam=4": ["a.seed=1.beam=4", "a.seed=2.beam=4"],
        "b, c": ["b", "c"],
        "twin": ["twin"],
    }


def test_the_variant_is_chosen_on_dev_even_if_another_wins_on_test():
    systems = settings(base={"type": "word"}, smt={"type": "phrase", "vary": {"beam": [1, 2]}})
    found = standings(systems, dev=[0.5, 0.1, 0.3], test=[0.5, 0.3, 0.1])
    verdict = found.verdict("test")
    assert verdict.text.startswith("smt.beam=1, chosen on dev, wins, ")
    assert " BLEU above base (95% interval: +" in verdict.text
    assert [row for row in markdown(found.table()).splitlines() if "=2 | **" in row] == []
    assert found.table().query("chosen").system.tolist() == ["smt.beam=1"] * 2
    alone = standings(dict(list(systems.items())[1:]), dev=[0.1, 0.3], test=[0.3, 0.1])
    assert " BLEU below smt.beam=2" in alone.verdict("test").text
    undecided = standings(dict(list(systems.items())[1:]), test=[0.3, 0.1])
    assert "no dev scores to choose it by" in undecided.verdict("test").text


def test_equal_systems_have_no_winner():
    found = standings(settings(a={"type": "word"}, b={"type": "phrase"}), test=[0, 0])
    assert found.verdict("test").text.startswith("No clear winner")


def test_the_tables_have_means_and_spreads_and_keep_text_as_text():
    systems = settings(my_base={"type": "word"}, smt={"type": "phrase", "vary": {"seed": [1, 2]}})
    found = standings(systems, test=[0.9, 0.1, 0.1])
    runs = [run.estimates["bleu"].score for run in found.by_set["test"][1].runs]
    mean, spread = f"{np.mean(runs):.1f}", f"{abs(runs[0] - runs[1]) / 2**0.5:.1f}"
    page = MarkdownIt().enable("table").render(markdown(found.table()))
    assert f"<strong>{mean}</strong> ± {spread}*</td>" in page
    assert "<td>1,200 pairs: a|b_c &amp; &lt;d&gt;</td>" in page
    table = latex(found.table())
    assert rf" & smt & \textbf{{{mean}}} $\pm$ {spread}$^*$ & " in table
    assert r"my\_base" in table
    assert r"b\_c \& \textless{}d" in table


def test_word_accuracy_of_a_worked_example():
    outputs, references = [["the", "the", "cat"]] * 10, [["the", "lynx"]] * 10
    found = word_accuracy(outputs, references, {"the": 1000, "cat": 3})
    assert found == {"0": 0, "1000+": pytest.approx(100 * 2 / 3)}  # precision 1/2, recall 1


def test_telling_phrases_are_those_that_one_system_gets_right():
    references = [["a", "red", "car"]] * 5
    first, second = telling_phrases([["red", "car"]] * 5, [["a", "car"]] * 5, references)
    assert (first, second) == ([(("red", "car"), 5, 0)], [(("a",), 5, 0)])


@given(st.lists(st.integers(0, 60), min_size=40, max_size=200))
def test_length_groups_hold_each_line_once(lengths):
    groups = length_groups(np.array(lengths)).values()
    assert sorted(np.concatenate(list(groups))) == list(range(len(lengths)))
    assert all(map(len, groups))


@given(st.lists(st.floats(0, 1e7).map(lambda value: round(value, 4)), min_size=1))
def test_an_axis_spans_its_values(values):
    axis = axes.fitting(values)
    assert all(-1e-3 <= axis.share(value) <= 1 + 1e-3 for value in values)
    assert 1 <= len(axis.ticks) <= 9


@given(st.text(st.sampled_from("<>&\"'\0\x0cא猫a"), min_size=1, max_size=6))
def test_any_text_in_a_plot_is_well_formed_text(text):
    series = [Series(text, 0, [Point(text, 1.0, (0.5, 2.0))])]
    for svg in chart(series, "x", "y", axes.categories), grid(SoftAlignment([text], ["b"], [[1]])):
        assert text.translate({0: "\ufffd", 12: "\ufffd"}) in ElementTree.fromstring(svg).itertext()
