import ast
import importlib.util
import inspect
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import snakemake.cli
import typer
import yaml

import mtsteps
from mtsteps.cli.app import app
from mtsteps.experiment import reference, schema
from mtsteps.experiment.settings import Config
from mtsteps.source_code import ROOT

PAGES = [
    *sorted(ROOT.glob("*.md")),
    ROOT / "config/README.md",
    *sorted((ROOT / "docs").glob("*.md")),
]


def test_the_config_reference_is_current():
    assert (ROOT / "config/README.md").read_text("utf-8") == "\n".join(reference.lines()) + "\n"


@pytest.fixture(scope="module")
def validator():
    return jsonschema.Draft202012Validator(json.loads(schema.text()))


def test_the_schema_is_current_and_fits_the_configs(validator):
    assert (
        json.loads((ROOT / "workflow/schemas/config.schema.json").read_text()) == validator.schema
    )
    for path in (ROOT / "config").rglob("*.yaml"):
        validator.validate(config := yaml.safe_load(path.read_text("utf-8")))
        Config.checked(config)
        assert not validator.is_valid(config | {"systems": {"a": {"type": "phrase", "baem": 1}}})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_configs_are_valid_and_links_lead_somewhere(page, validator):
    text = page.read_text("utf-8")
    for block in re.findall(r"```yaml\n(.*?)```", text, re.DOTALL):
        if not block.startswith("# profiles/"):
            config = {"source": "de", "target": "en", "train": "a.tsv"} | yaml.safe_load(block)
            Config.checked(config)
            validator.validate(config)
    for link, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", text):
        assert (file := page.parent / link if link else page).exists()
        assert not anchor or anchor in anchors(file), f"{link}#{anchor}"


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def commands(page):
    """The words of each command in the shell blocks, and of those in the text that are whole."""
    text = page.read_text("utf-8")
    blocks = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).replace("\\\n", "")
    inline = re.findall(r"(?<!`)`((?:mtsteps|snakemake|make|python -m) [^`\n]+)`", text)
    for line in [*blocks.splitlines(), *(own for own in inline if "[" not in own)]:
        for command in re.split(r" \| | && ", line):
            words = shlex.split(command.partition(" > ")[0], comments=True)
            yield [word.removeprefix(".venv/bin/") for word in words], line not in inline


def check_ours(name, arguments, is_whole):
    """It is parsed as the command line does, with an empty file or folder wherever one must be."""
    command = typer.main.get_command(app).commands[name]
    if not is_whole:
        return command.make_parser(typer.Context(command)).parse_args(arguments)
    try:
        command.make_context(name, list(arguments))
    except typer.BadParameter as error:
        if not (missing := re.match(r"(\w+) '(.*)' does not exist", error.message)):
            raise
        (path := Path(missing[2])).parent.mkdir(parents=True, exist_ok=True)
        path.mkdir() if missing[1] == "dir" else path.touch()
        check_ours(name, arguments, is_whole)


def check(words, is_whole):
    match words:
        case ["mtsteps", "run", *arguments] | ["snakemake", *arguments] if is_whole:
            snakemake.cli.get_argument_parser().parse_args(arguments)
        case ["mtsteps", name, *arguments] if name not in ("run", "--help"):
            check_ours(name, arguments, is_whole)
        case ["make", target, *_]:
            assert f"\n{target}:" in (ROOT / "Makefile").read_text()
        case ["python", "-m", "benchmarks.gpu", *arguments]:
            command = [sys.executable, "-m", "benchmarks.gpu", "--help"]
            usage = subprocess.check_output(command, cwd=ROOT, text=True).split()
            assert all(word in usage for word in arguments if word.startswith("--"))
        case ["python", "-m", module, *arguments] if module.startswith(("mtsteps", "benchmarks")):
            source = Path(importlib.util.find_spec(module).origin).read_text()
            assert all(f"def {part.replace('-', '_')}(" in source for part in arguments[1:])
        case ["pip", "install", what] | ["uv", "pip", "install", what]:
            extras = re.findall(r"\[(\w+)\]", what)
            assert all(f"\n{extra} = " in (ROOT / "pyproject.toml").read_text() for extra in extras)
        case [program, *_] if is_whole:
            assert (
                program in ("cd", "echo", "git", "moses2", "tensorboard")
                or (ROOT / program).is_file()
            )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_and_calls_exist_as_they_are_shown(page, here):
    for words, is_whole in commands(page):
        check(words, is_whole)
    for block in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        for call in ast.walk(ast.parse("" if "\nrule " in block else block)):
            if isinstance(call, ast.Call) and ast.unparse(call.func).startswith(
                ("mtsteps.", "system.")
            ):
                is_method = ast.unparse(call.func.value) != "mtsteps"
                function = getattr(mtsteps.Translator if is_method else mtsteps, call.func.attr)
                keywords = {keyword.arg: None for keyword in call.keywords}
                inspect.signature(function).bind(*[None] * is_method, *call.args, **keywords)


@pytest.mark.parametrize(
    "line",
    [
        "mtsteps lm text --odrer 3",
        "mtsteps clean a.tsv -s de",
        "mtsteps lm a --order many",
        "make all",
    ],
)
def test_a_wrong_command_would_be_caught(line, here):
    with pytest.raises(Exception, match=r"odrer|target|integer|all:"):
        check(line.split(), True)
