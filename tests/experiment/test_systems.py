"""Planning systems that are built from systems."""

import re

import pytest
import yaml

from mtsteps.errors import UserError
from mtsteps.experiment.planner import make_plan
from mtsteps.experiment.repeating import config_of
from mtsteps.experiment.settings import Config
from mtsteps.source_code import ROOT
from tests import toy

BASE = """
source: de
target: en
train: {a: a.tsv, b: b.tsv, c: {file: c.tsv, languages: [fr, en]}}
monolingual: {news: news.txt}
"""
EVERY_KIND = """
smt: {type: phrase, train: [a]}
nmt: {type: transformer, train: [a], vary: {seed: [1, 2]}}
back: {type: rnn, languages: [en, de]}
more: {type: transformer, back_translate: news, train_size: 5, weights: {news: 0.5}}
small: {type: transformer, distil: both}
tuned: {type: transformer, continue_from: nmt.seed=1}
counted: {type: word, continue_from: smt, glossary: false}
both: {type: ensemble, of: [nmt, tuned]}
best: {type: rerank, of: [smt, both], with: [back]}
far: {type: pivot, languages: [de, fr]}
many: {type: multilingual, languages: [de, fr]}
"""


@pytest.fixture(autouse=True)
def files(here):
    for seed, name in enumerate(["a.tsv", "b.tsv", "c.tsv", "news.txt", "terms.tsv"]):
        toy.write_tsv(name, toy.pairs(10, seed))


def plan(systems, **more):
    return make_plan(
        Config.checked(yaml.safe_load(BASE) | more | {"systems": yaml.safe_load(systems)})
    )


def steps(plan, rule, system):
    return [step for step in plan.steps.values() if step.rule == rule and system in step.systems]


@pytest.mark.parametrize(
    ("systems", "message"),
    [
        ("x: {type: ensemble, of: [y]}\ny: {type: rerank, of: [x]}", "`x` needs `y` needs `x`"),
        ("x: {type: rnn, distil: techer}\nteacher: rnn", "is no system. Did you mean `teacher`?"),
        (
            "x: {type: rnn, distil: y}\ny: {type: rnn, vary: {seed: [1, 2]}}",
            "`y` is several systems",
        ),
        ("x: {type: ensemble, of: [y]}\ny: phrase", "Only neural systems decode together"),
        (
            "x: {type: ensemble, of: [y, z]}\ny: rnn\nz: {type: rnn, train: a}",
            "vocabularies differ",
        ),
        ("x: {type: rerank, of: [y]}\ny: {type: external, command: cat}", "runs no `command`"),
        ("x: {type: rnn, back_translate: nws}", "no such text. Did you mean `news`?"),
        (
            "x: {type: rnn, back_translate: news, back_translate_with: y}\ny: word",
            "`languages: [en, de]`",
        ),
        (
            "x: {type: rnn, languages: [en, de], back_translate: news}",
            "is in `en`, and not in `de`",
        ),
        ("x: {type: rnn, continue_from: y}\ny: transformer", "cannot go on from `y`"),
        ("x: {type: rnn, continue_from: y, width: 64}\ny: rnn", "x.width: It comes from `y`"),
        ("x: {type: rnn, weights: {c: 2}}", "It does not train on `c`"),
        ("x: {type: rnn, train: [c]}", "`c` is fr to en, and the system is de to en"),
        ("x: {type: rnn, languages: [de, fr]}", "`pivot` or `multilingual` can go through"),
        ("x: {type: rnn, languages: [de]}", "as in [en, fr]"),
        ("x: {type: rnn, continue_from: y, cell: gru}\ny: rnn", "x.cell: It comes from `y`"),
        ("x: pivot", "No third language has a corpus with both"),
        ("x: {type: pivot, via: en}", "Name a third"),
        ("x: {type: multilingual, languages: [de, es]}", "None of its corpora has `es`"),
    ],
)
def test_mistakes_are_named(systems, message):
    with pytest.raises(UserError, match=re.escape(message)):
        plan(systems)


def test_every_step_has_a_rule_and_a_record_plans_the_same_steps():
    first = plan(EVERY_KIND, glossary="terms.tsv", scatter=2)
    text = "".join(path.read_text() for path in (ROOT / "workflow/rules").iterdir())
    assert {s.rule for s in first.steps.values()} <= set(re.findall(r"^rule (\w+):", text, re.M))
    recorded = dict.fromkeys(["inputs", "versions", "hardware", "steps"]) | {"config": first.config}
    assert make_plan(Config.checked(config_of(recorded))).steps.keys() == first.steps.keys()


def test_a_glossary_retrains_nothing():
    before, after = plan(EVERY_KIND), plan(EVERY_KIND, glossary="terms.tsv")
    new = {after.steps[step].rule for step in after.steps.keys() - before.steps.keys()}
    assert new == {"read_dictionary", "translate", "score"}
    assert [name for name, s in after.systems.items() if "glossary" not in s.parts] == [
        "back",
        "counted",
        "far",
        "many",
    ]


def test_the_reverse_system_has_no_more_data_than_the_one_that_it_serves():
    made = plan(EVERY_KIND)
    (tokenise,) = steps(made, "tokenise", "more")
    samples = [made.steps[step].inputs["corpus"][0] for step in tokenise.inputs["corpora"]]
    assert (
        samples
        == [step.id for step in steps(made, "sample", "more")]
        == made.systems["more"].corpora
    )


def test_going_on_from_a_system_takes_the_corpora_that_it_has_not_seen():
    made = plan(EVERY_KIND)
    a, b = (made.corpora[name][-1] for name in "ab")
    assert steps(made, "encode", "tuned")[-1].inputs["corpora"] == [b]
    assert steps(made, "tokenise", "counted")[0].inputs["corpora"] == [a, b]
    assert steps(made, "count_channel", "counted")[0].settings["weights"] == [1, 10]


def test_the_sets_are_excluded_from_every_language_and_from_made_up_pairs():
    made = plan(EVERY_KIND)
    learners = [s for s in made.steps.values() if s.rule in ("tokenise", "encode")]
    for step in (made.steps[corpus] for own in learners for corpus in own.inputs["corpora"]):
        while step.rule in ("reverse", "sample"):
            step = made.steps[step.needs[0]]
        assert step.rule == "exclude"
        assert set(step.inputs["sets"]) >= set(made.sets.values())


def test_a_grandparents_corpus_counts_as_seen():
    chain = """
    x: {type: rnn, train: a}
    y: {type: rnn, train: b, continue_from: x}
    z: {type: rnn, continue_from: y}"""
    made = plan(chain, train={n: f"{n}.tsv" for n in "abc"})
    assert steps(made, "encode", "z")[-1].inputs["corpora"] == [made.corpora["c"][-1]]


def test_monolingual_text_loses_the_dev_set_of_the_system_that_uses_it():
    made = plan("x: {type: phrase, languages: [fr, en]}")
    (model,), (tune,) = steps(made, "train_lm", "x"), steps(made, "tune", "x")
    assert tune.inputs["dev"][0] in made.steps[model.inputs["monolingual"][0]].inputs["sets"]
