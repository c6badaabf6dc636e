"""An experiment with variants and outside systems, and its report in a browser."""

import json
import shutil

import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

from mtsteps.errors import UserError
from mtsteps.experiment.planner import make_plan
from mtsteps.experiment.settings import Config
from mtsteps.experiment.workflow import Experiment
from mtsteps.files import read_lines, write_lines
from mtsteps.systems.external import translate_with
from tests import toy
from tests.workflow.running import mtsteps, run, steps_run, table

MARKUP = '</script><img src=x onerror="window.hit=1"> $(touch hit) <!-- {{ 7 * 7 }}'
TEST = [*toy.pairs(45, seed=2), (MARKUP, MARKUP), ("Schalom.", "שלום עולם")]
SPOILT = 17  # the line that the files get wrong
CONFIG = {
    "source": "de",
    "target": "en",
    "train": {
        "lines": "lines.tsv",
        "book": {"source": "*.de.txt", "target": "*.en.txt", "align": True},
    },
    "dev": {"holdout": 30},
    "test": {"news": "test.tsv"},
    "systems": {
        "copy": {"type": "external", "command": "KEY=secret123 sh copy.sh | cat"},
        "words": {"type": "dictionary", "vary": {"train_size": [12, "all"], "seed": [1, 2]}},
        "agency": {"type": "external", "translations": "agency.txt", "post_edits": "edited.txt"},
    },
}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("comparing")
    toy.write_tsv(folder / "lines.tsv", [*toy.pairs(400), (MARKUP, "")])
    toy.write_tsv(folder / "test.tsv", TEST)
    for language, side in zip(("de", "en"), zip(*toy.pairs(20, seed=1), strict=True), strict=True):
        (folder / f"<img src=y>.{language}.txt").write_text(" ".join(side))
    (folder / "copy.sh").write_text("cat")
    targets = [target for _, target in TEST]
    write_lines(folder / "agency.txt", [*targets[: SPOILT - 1], "Zzz qq", *targets[SPOILT:]])
    write_lines(folder / "edited.txt", [""] * (SPOILT - 1) + ["Zzz qq r s"] + [""] * (47 - SPOILT))
    run(folder, CONFIG)
    return folder


@pytest.fixture
def folder(first_run, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(first_run, tmp_path / "copy"))
    return tmp_path / "copy"


def test_the_tables(first_run):
    scores = table(first_run, "scores.tsv").set_index(["test", "system"])
    news = scores.loc["news"]
    assert list(read_lines(first_run / "results/translations/copy/news.txt")) == [
        s for s, _ in TEST
    ]
    assert not (first_run / "hit").exists()
    assert "agency" not in scores.loc["dev"].index
    assert news.hter.dropna().to_dict() == {"agency": 50}
    assert news.mter.notna().all()
    assert news.pairs["words.train_size=12.seed=2"] == 12
    assert news.trained_on[["copy", "words.train_size=all.seed=1"]].tolist() == [
        "unknown",
        "lines, book",
    ]
    groups = table(first_run, "groups.tsv").query("test == 'news'")
    assert groups.runs.tolist() == [1, 2, 2, 1]
    assert groups.query("chosen").system.tolist() == ["words.train_size=all"]
    assert (first_run / "results/plots/vary-train_size.news.svg").exists()
    assert not (first_run / "results/systems/copy").exists()


def test_a_stored_system_translates_as_it_did_and_a_script_counts_as_an_input(folder):
    name = "words.train_size=all.seed=1"
    before = (folder / f"results/translations/{name}/news.txt").read_text()
    stored = {"type": "trained", "path": f"results/systems/{name}"}
    with pytest.raises(UserError, match="is a result, which this run would replace or remove"):
        Experiment(CONFIG | {"systems": {"old": stored}})
    stored["path"] = str(shutil.copytree(folder / stored["path"], folder / "archive"))
    with pytest.raises(UserError, match="It translates de to en, not de to fr"):
        Experiment(CONFIG | {"target": "fr", "systems": {"old": stored}})
    (folder / "copy.sh").write_text("tr a-z A-Z")
    config = CONFIG | {"systems": {"old": stored, "copy": CONFIG["systems"]["copy"]}}
    assert steps_run(run(folder, config)) == {"copy_model", "translate", "run_command", "score"}
    assert (folder / "results/translations/old/news.txt").read_text() == before
    assert not (folder / "results/plots/vary-train_size.news.svg").exists()


def test_snakemakes_own_report_has_the_plots_and_tables(folder):
    mtsteps(folder, "run", "--configfile", "my.yaml", "--report", "all.zip")
    shutil.unpack_archive(folder / "all.zip", folder / "all")
    names = {path.name for path in (folder / "all").rglob("*")}
    assert names >= {"scores.tex", "scores.md", "vary-train_size.news.svg"}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("head -n 1", "has 1 lines but the set has 2"),
        ("(echo no model >&2; exit 3) | cat", "status 3. no model"),
        (r"printf '\xff\nb\n'", "line 1: not UTF-8"),
    ],
)
def test_a_faulty_command_is_refused(command, message):
    with pytest.raises(UserError, match=message):
        translate_with(command, ["a", "b"])


@pytest.mark.skipif(not shutil.which("apertium"), reason="needs Debian's apertium-eng-spa")
def test_apertium_joins_a_comparison(tmp_path):
    pairs = [
        ("El gato come pescado.", "The cat eats fish."),
        ("La casa es grande.", "The house is big."),
    ]
    toy.write_tsv(tmp_path / "pairs.tsv", pairs)
    given = {"file": "pairs.tsv", "exclude": False}
    systems = {"apertium": {"type": "external", "command": "apertium -u spa-eng"}}
    config = {"source": "es", "target": "en", "train": "pairs.tsv", "dev": given, "test": {}}
    run(tmp_path, config | {"systems": systems}, "results/scores.tsv")
    assert table(tmp_path, "scores.tsv").chrf[0] > 70


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, first_run):
    page, faults = browser.new_page(), []
    address = (first_run / "results/report.html").as_uri()
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("request", lambda request: request.url == address or faults.append(request.url))
    page.goto(address)
    expect(page.locator("#found")).to_have_text("47 of 47 lines.")
    yield page
    page.close()
    assert faults == []


def line_numbers(page):
    return [int(text[5:]) for text in page.locator(".source .note").all_text_contents()]


def test_the_browser_sorts_searches_and_marks(page):
    assert page.locator(".verdict").inner_text().startswith(("agency wins", "No clear winner"))
    page.select_option("#order", "line number")
    page.click("#more")
    assert line_numbers(page) == list(range(1, 21))
    page.get_by_label("copy", exact=True).uncheck()
    page.select_option("#order", "where they differ most")
    assert SPOILT in line_numbers(page)[:2]
    page.fill("#search", "zZZ")
    assert line_numbers(page) == [SPOILT]
    assert page.locator(".output:last-child mark").all_text_contents() == ["Zzz", "qq"]
    page.select_option("#basis", "agency")
    assert page.locator(".output:last-child mark").count() == 0
    page.select_option("#set", "dev")
    expect(page.locator("#found")).to_have_text("0 of 30 lines.")


def test_markup_is_text_and_hebrew_runs_from_the_right(page):
    page.fill("#search", "onerror")
    assert page.locator("article .text").all_text_contents()[:3] == [MARKUP] * 3
    assert MARKUP in page.locator("#data").text_content()
    assert "book: <img src=y>" in page.locator("#alignments").text_content()
    assert (page.locator("img").count(), page.evaluate("window.hit")) == (0, None)
    assert "secret123" not in page.content()
    page.fill("#search", "#47")
    expect(page.locator(".reference .text")).to_have_css("direction", "rtl")


def test_the_page_fits_a_phone_and_follows_the_dark_setting(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    page.evaluate("document.querySelectorAll('details').forEach((part) => (part.open = true))")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator("body")).to_have_css("background-color", "rgb(18, 22, 28)")


def test_the_reports_config_plans_the_same_steps(page, folder):
    config = yaml.safe_load(page.locator("#config").text_content())
    config["systems"]["copy"]["command"] = CONFIG["systems"]["copy"]["command"]
    steps = json.loads((folder / "results/provenance.json").read_text())["steps"]
    assert make_plan(Config.checked(config)).steps.keys() >= steps.keys()
