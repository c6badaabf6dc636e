import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from mtsteps.errors import UserError
from mtsteps.experiment.planner import make_plan
from mtsteps.experiment.settings import Config
from mtsteps.experiment.workflow import refuse_repeated_keys
from mtsteps.source_code import ROOT, summarise
from tests import toy

BASE = {"source": "de", "target": "en", "train": {"a": "a.tsv"}}


@pytest.fixture(autouse=True)
def corpus(here):
    toy.write_tsv("a.tsv", toy.pairs(10))


def plan(text=""):
    return make_plan(Config.checked(BASE | (yaml.safe_load(text) or {})))


def new_rules(before, after):
    return {after.steps[step].rule for step in after.steps.keys() - before.steps.keys()}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sytems: {}", "config: `sytems` is not a setting. Did you mean `systems`?"),
        (
            "systems: {a: {type: phrase, baem: 3}}",
            "systems.a: `baem` is not a setting. Did you mean `beam`?",
        ),
        ("systems: {a: {type: Transfomer}}", "Did you mean `transformer`?"),
        ("systems: {a: {}}", "systems.a: A system needs a `type`"),
        (
            "systems: {a: {type: phrase, train: [aa]}}",
            "systems.a.train: `aa` is no corpus. Did you mean `a`?",
        ),
        (
            "systems: {a: {type: transformer, epochs: 0}}",
            "systems.a.epochs: It should be greater than 0",
        ),
        ("systems: {a: {type: transformer, epochs: 1, steps: 1}}", "not both"),
        ("systems: {<script>: {type: phrase}}", "A name becomes a file's name"),
        ("systems: {'=SUM(1)': {type: phrase}}", "A name becomes a file's name"),
        (
            "word_alignment: {model: hm}",
            "word_alignment.model: `hm` is unknown. Did you mean `hmm`?",
        ),
        ("train: {a: a.tvs}", "train.a: a.tvs does not exist. Did you mean `a.tsv`?"),
        ("train: {a: {source: a.tsv}}", "train.a: Give either `file`, or both"),
        ("train: {a: 'pypi:pretix'}", "not pinned"),
        ("train: {a: {file: a.tsv, sha256: abc}}", "a.tsv has the sha256"),
        (
            "train: {a: 'https://me:secret@example.org/a.tmx'}",
            "https://example.org/a.tmx needs its",
        ),
        ("test: {a: 'sacrebleu:wmt41'}", "sacreBLEU has no test set `wmt41`"),
        ("{source: gn, test: {a: wmt14}}", "wmt14 has no gn-en"),
        ("clean: {wrong_langauge: false}", "Did you mean `wrong_language`?"),
        ("clean: {custom: 'absent:rule'}", "clean: There is no module `absent`"),
        ("source: German", "source: `German` is not a language code"),
        ("target: deu", "both `de`"),
        ("test: {dev: a.tsv}", "cannot be named `dev`"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(UserError, match=re.escape(message)):
        plan(text)


def test_a_repeated_key_is_refused():
    Path("a.yaml").write_text("train:\n  a: x.tsv\n  a: y.tsv\n")
    with pytest.raises(UserError, match="line 3: `a` is given twice"):
        refuse_repeated_keys("a.yaml")


def test_yaml_surprises():
    config = plan(
        "{source: no, target: pt_br, systems: {1: {type: transformer, learning_rate: 3e-4}}}"
    ).config
    assert (config["source"], config["target"]) == ("no", "pt-BR")
    assert config["systems"]["1"]["learning_rate"] == 0.0003


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        (
            "systems: {x: {type: phrase, beam: 7}, y: {type: transformer, beam: 2}}",
            "translate score",
        ),
        ("systems: {x: {type: phrase, lm_order: 3}}", "train_lm tune translate score"),
        ("seed: 2", "tune train_nmt learn_shortlist translate score"),
        ("{results_dir: a, cache_dir: b, systems: {x: {type: phrase, beam: 200}}}", ""),
    ],
)
def test_a_setting_changes_just_the_steps_that_depend_on_it(text, rules):
    assert new_rules(plan(), plan(text)) == set(rules.split())


def test_keys_follow_content_and_not_names_or_dates():
    before = plan()
    shutil.copy("a.tsv", "b.tsv")
    assert not new_rules(before, plan("train: {other: b.tsv}"))
    Path("a.tsv").write_text(Path("a.tsv").read_text().swapcase())
    os.utime("a.tsv", (0, 0))
    assert "read" in new_rules(before, plan())


def test_a_system_overrides_part_of_a_stage():
    text = """
    clean: {max_words: 9}
    systems: {a: {type: phrase, clean: {max_ratio: 4}}, b: {type: phrase, clean: false}}
    """
    steps = plan(text).steps.values()
    cleaning = [(step.systems, step.settings) for step in steps if step.rule == "clean"]
    assert [(systems, s["max_words"], s["max_ratio"]) for systems, s in cleaning] == [
        (["a", "b"], 150, 3),  # for holding out
        ([], 9, 3),
        (["a"], 9, 4),
    ]
    assert ["b"] in [step.systems for step in steps if step.rule == "exclude"]


def test_a_users_rule_and_what_it_imports_are_part_of_the_key():
    Path("mine.py").write_text("from helper import LIMIT\nimport re\n")
    Path("helper.py").write_text("LIMIT = 1")
    before = plan("clean: {custom: 'mine:rule'}")
    Path("helper.py").write_text("LIMIT = 22")
    summarise.cache_clear()
    changed = new_rules(before, plan("clean: {custom: 'mine:rule'}"))
    assert "clean" in changed
    assert changed.isdisjoint({"read", "hold_out"})


def test_without_systems_nothing_is_held_out():
    assert plan("systems: {}").sets == {}


def test_code_changes_just_the_steps_that_import_it(here):
    shutil.copytree(ROOT / "mtsteps", "mtsteps", ignore=shutil.ignore_patterns("__pycache__"))
    script = f"""
import sys
from mtsteps.experiment.workflow import Experiment
for step in Experiment({BASE}).plan.steps.values():
    print(step.rule, *step.systems, step.key)
assert not {{"torch", "numba", "numpy", "pandas"}} & set(sys.modules)
"""

    def steps():
        return set(subprocess.check_output([sys.executable, "-c", script], text=True).splitlines())

    before, decoder = steps(), here / "mtsteps/smt/search/stacks.py"
    decoder.write_text(decoder.read_text().replace("Stack decoding", "Stacks") + "\n# A comment\n")
    assert steps() == before
    decoder.write_text(decoder.read_text() + "\nEDITED = True\n")
    changed = {line.rpartition(" ")[0] for line in steps() - before}
    assert changed == {"tune smt", "translate smt", "score smt"}


@pytest.mark.parametrize("path", sorted((ROOT / "config").rglob("*.yaml")), ids=lambda p: p.name)
def test_the_shipped_configs_are_valid(path):
    assert Config.checked(yaml.safe_load(path.read_text())).systems
