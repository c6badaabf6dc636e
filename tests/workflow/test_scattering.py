"""Steps give the same files in parts as whole."""

import pytest

from mtsteps.align.sentences import documents
from mtsteps.clean import cleaner
from mtsteps.experiment.planner import make_plan
from mtsteps.experiment.settings import Config
from mtsteps.experiment.store import Store
from mtsteps.steps import translate
from tests import toy
from tests.workflow.running import compute_here, run, steps_run

CONFIG = {
    "source": "de",
    "target": "en",
    "train": {
        "lines": "a.tsv",
        "book": {"source": "*.de.txt", "target": "*.en.txt", "align": True},
    },
    "dev": {"holdout": 30},
    "test": {},
    "systems": {"words": {"type": "dictionary"}},
}


@pytest.fixture(autouse=True)
def corpora(here):
    toy.write_tsv(here / "a.tsv", [*toy.pairs(300), *toy.pairs(40), ("Leer", "")])
    for number in range(5):
        sides = zip(*toy.pairs(20, seed=number + 1), strict=True)
        for language, side in zip(("de", "en"), sides, strict=True):
            (here / f"{number}.{language}.txt").write_text(" ".join(side))


def computed(parts):
    plan = make_plan(Config.checked(CONFIG | {"scatter": parts, "cache_dir": f"in-{parts}"}))
    store, blocks = Store(plan.config["cache_dir"]), {}
    for step in compute_here(plan):
        blocks.setdefault(step.rule, []).append(store.record(step.id)["facts"].get("blocks"))
    files = (path for path in store.root.glob("*/*/**/*.*") if path.name != "step.json")
    return {path.relative_to(store.root): path.read_bytes() for path in files}, blocks


def test_three_parts_gather_to_the_whole(monkeypatch):
    monkeypatch.setattr(cleaner, "BLOCK_PAIRS", 25)
    monkeypatch.setattr(documents, "SENTENCES_AT_ONCE", 10)
    monkeypatch.setattr(translate, "LINES_AT_ONCE", 7)
    (whole, _), (gathered, blocks) = computed(1), computed(3)
    assert blocks["align_sentences_part"] == blocks["translate_part"] == [2, 2, 1]
    assert blocks["clean_part"][:3] == [5, 5, 4]
    assert any(b"duplicate\t" in text for text in whole.values())
    assert gathered == whole


def test_the_workflow_runs_the_parts_once(here):
    config = CONFIG | {"train": {"lines": "a.tsv"}, "dev": None, "systems": {}, "scatter": 2}
    assert steps_run(run(here, config, "corpora")) == {"read", "clean_part", "clean", "exclude"}
    assert "Nothing to be done" in run(here, config, "corpora").stderr
