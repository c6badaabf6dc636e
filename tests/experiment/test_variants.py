from itertools import chain, compress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtsteps.corpus.pairs import Pair
from mtsteps.corpus.sampling import sample
from mtsteps.errors import UserError
from mtsteps.experiment.planner import make_plan
from mtsteps.experiment.settings import Config


def config(**systems):
    return Config.checked({"source": "de", "target": "en", "train": "a.tsv", "systems": systems})


def test_variants_are_named_for_their_values():
    vary = {"attention": ["none", "dot"], "seed": [1, 2]}
    systems = config(lstm={"type": "rnn", "vary": vary}).systems
    assert list(systems)[1:3] == ["lstm.attention=none.seed=2", "lstm.attention=dot.seed=1"]
    assert [(s.attention, s.seed) for s in systems.values()][1:3] == [("none", 2), ("dot", 1)]


@pytest.mark.parametrize(
    "vary",
    [{"word_alignment.model": ["ibm1", "hmm"]}, {"word_alignment": {"model": ["ibm1", "hmm"]}}],
)
def test_a_stage_is_varied_and_keeps_its_other_settings(vary):
    own = {"type": "phrase", "clean": {"custom": ["a:b"]}, "vary": vary | {"clean": [True, False]}}
    system = config(smt=own).systems["smt.word_alignment.model=ibm1.clean=false"]
    assert (system.word_alignment.model, system.clean.enabled) == ("ibm1", False)
    assert list(system.clean.custom) == ["a:b"]


def test_names_are_different_file_names_with_no_secret_in_them():
    def names(key, *values):
        return " ".join(config(x={"type": "external", "vary": {key: list(values)}}).systems)

    assert names("command", "KEY=k a", "KEY=k b") == "x.command=1 x.command=2"
    assert names("translations", "a/b", "a b") == "x.translations=a_b-1 x.translations=a_b-2"
    assert "secret" not in names("translations", "https://me:secret@a.org/b?key=secret")


@pytest.mark.parametrize(
    "command", ["./mt", "K=1 ./mt", "cat|./mt", "sh mt.sh; true", "tr '~x' a|sh mt.sh"]
)
def test_an_edit_to_a_commands_script_changes_its_steps(here, command):
    (here / "a.tsv").write_text("Hund\tdog\n")
    keys = set()
    for text in ("cat", "rev"):
        for name in ("mt", "mt.sh"):
            (here / name).write_text(text)
            (here / name).chmod(0o755 if name == "mt" else 0o644)
        plan = make_plan(config(x={"type": "external", "command": command}))
        keys.add(plan.systems["x"].translations["test"])
    assert len(keys) == 2


def test_variants_share_every_step_that_they_can(here):
    (here / "a.tsv").write_text("Hund\tdog\n")
    vary = {"train_size": [100, "all"], "seed": [1, 2], "beam": [1, 5]}
    steps = make_plan(config(smt={"type": "phrase", "vary": vary})).steps.values()
    rules = [step.rule for step in steps]
    expected = {
        "clean": 1,
        "sample": 1,
        "align_words": 2,
        "train_lm": 2,
        "tune": 4,
        "translate": 16,
    }
    assert {rule: rules.count(rule) for rule in expected} == expected


@pytest.mark.parametrize(
    ("system", "message"),
    [
        ({"vary": {"seed": 2}}, "`seed` needs a list"),
        ({"vary": {"seed": [1, 1]}}, "`1` is given twice"),
        ({"vary": ["seed"]}, "Give settings with their values"),
        (
            {"vary": {"baem": [1, 2, 3, 4, 5]}},
            "and 2 more: `baem` is not a setting. Did you mean `beam`",
        ),
        ({"vary": {"seed": list(range(99)), "beam": list(range(99))}}, "9,801 systems"),
        ({"post_edits": "a", "vary": {"seed": [1, 2]}}, "are of one output"),
        ({"train_size": 1.5}, "a share such as 0.25"),
        ({"post_edits": {"tset": "a.txt"}}, "Did you mean `test`"),
        ({"type": "external"}, "either a `command`, or files"),
    ],
)
def test_mistakes_are_named(system, message):
    with pytest.raises(UserError, match=message):
        config(smt={"type": "phrase"} | system)


@given(st.integers(2, 40), st.integers(0, 40))
def test_a_larger_sample_holds_a_smaller_one(size, more):
    pairs = [Pair(str(i), "x") for i in range(50)]

    def chosen(size):
        return list(compress(pairs, chain(*sample([pairs[:9], pairs[9:]], size))))

    small, large = chosen(size), chosen(size + more)
    assert (len(small), len(large)) == (size, min(size + more, 50))
    assert small == [pair for pair in pairs if pair in small and pair in large]
    assert chosen(size / 50) == small
