"""Collect the names that users' configs, command lines and programs can depend on.

`public_names.json` has those of the last release. At a release, regenerate it with:

    python -m tests.compatibility.public_names > tests/compatibility/public_names.json
"""

import contextlib
import csv
import dataclasses
import inspect
import json
import tempfile
from pathlib import Path

import typer

import mtsteps
from mtsteps.cli import bundled
from mtsteps.cli.app import app
from mtsteps.experiment import run as run_state
from mtsteps.experiment.planner import make_plan
from mtsteps.experiment.settings import Config
from mtsteps.filling.files import Filled
from mtsteps.filling.tally import Tally
from mtsteps.systems.stored import Alternative, Application, SoftAlignment
from tests import toy
from tests.workflow import running

NETWORK = {"steps": 4, "width": 32, "encoder_layers": 1, "decoder_layers": 1}
EXPERIMENT = {
    "source": "de",
    "target": "en",
    "train": {
        "lines": "lines.tsv",
        "book": {"source": "book.de", "target": "book.en", "align": True},
    },
    "dev": "dev.tsv",
    "test": {},
    "systems": {
        "smt": {"type": "phrase", "tuning_iterations": 1, "post_edits": {"dev": "dev.en"}},
        "nmt": {"type": "transformer", **NETWORK},
    },
}


def collect_command_line():
    names = set()
    for name, command in typer.main.get_command(app).commands.items():
        names.add(name)
        options = [option for parameter in command.params for option in parameter.opts]
        options += [option for parameter in command.params for option in parameter.secondary_opts]
        names |= {f"{name} {option}" for option in options if option.startswith("-")}
    return names


def collect_config_keys():
    """Return each key as a dotted path, and each enumerated value as `path=value`."""
    schema = Config.model_json_schema()

    def walk_schema(node, path):
        if "$ref" in node:
            node = schema["$defs"][node["$ref"].rpartition("/")[2]]
        if system_type := node.get("properties", {}).get("type", {}).get("const"):
            path += f"[{system_type}]"
        for value in node.get("enum", [node["const"]] if "const" in node else []):
            yield f"{path}={value}"
        for key, child in node.get("properties", {}).items():
            child_path = f"{path}.{key}".lstrip(".")
            yield child_path
            # A system's copy of a top-level group has the same keys.
            if not (path and key in ("clean", "sentence_alignment", "word_alignment")):
                yield from walk_schema(child, child_path)
        values = [node.get("additionalProperties"), *node.get("patternProperties", {}).values()]
        for child in [*node.get("anyOf", ()), *node.get("oneOf", ()), node.get("items"), *values]:
            if isinstance(child, dict):
                yield from walk_schema(child, path)

    return set(walk_schema(schema, ""))


def collect_python_api():
    names = {f"mtsteps.{name}" for name in mtsteps.__all__ if hasattr(mtsteps, name)}
    names |= {f"Translator.{name}" for name in inspect.get_annotations(mtsteps.Translator)}
    methods = inspect.getmembers(mtsteps.Translator, inspect.isfunction)
    for function in [mtsteps.load, mtsteps.fill, *(f for name, f in methods if name[0] != "_")]:
        parameters = inspect.signature(function).parameters
        names |= {f"{function.__qualname__}({name})" for name in parameters if name != "self"}
    for record in (Alternative, Application, SoftAlignment, Filled):
        names |= {f"{record.__name__}[{i}].{name}" for i, name in enumerate(record._fields)}
    names |= {f"Tally.{field.name}" for field in dataclasses.fields(Tally)}
    names |= {f"mtsteps.cli.bundled.{name}" for name in vars(bundled) if name.isupper()}
    names = {name for name in names if "._" not in name}
    return names | {f"${run_state.RUN_FILE}", f"${run_state.FORCED}"}


def run_experiment(directory):
    toy.write_tsv(directory / "lines.tsv", toy.pairs(200))
    toy.write_tsv(directory / "dev.tsv", toy.pairs(5, seed=2))
    toy.write_tsv(directory / "dev.en", [pair[1:] for pair in toy.pairs(5, seed=2)])
    sources, targets = zip(*toy.pairs(20, seed=1), strict=True)
    (directory / "book.de").write_text(" ".join(sources))
    (directory / "book.en").write_text(" ".join(targets))
    with contextlib.chdir(directory):
        list(running.compute_here(make_plan(Config.checked(EXPERIMENT))))
    running.run(directory, EXPERIMENT)


def collect_rules(directory):
    listing = running.run(directory, EXPERIMENT, "--list-rules").stdout
    return {line.split()[0] for line in listing.splitlines() if line[:1].isalpha()}


def collect_results(directory):
    """Return the files, the columns of the tables and the keys of the provenance."""
    results = directory / "results"
    files = [path.relative_to(results) for path in results.rglob("*") if path.is_file()]
    # A system's parts are pinned by `test_format1.py`, and the plots depend on the scores.
    files = [path for path in files if path.parts[0] not in (".mtsteps", "plots")]
    names = {str(path) for path in files if path.parts[0] != "systems" or len(path.parts) == 3}
    for path in [*results.glob("*.tsv"), *results.glob("curves/*.tsv")]:
        header = next(csv.reader(path.read_text().splitlines(), delimiter="\t"))
        names |= {f"{path.relative_to(results)}: {column}" for column in header}
    provenance = json.loads((results / "provenance.json").read_text())
    keys = [*provenance, *(f"{k}.{n}" for k in ("versions", "hardware") for n in provenance[k])]
    for step_id, step in provenance["steps"].items():
        keys += [f"steps.{key}" for key in step]
        keys += [f"steps.{step_id.partition('/')[0]}.found.{key}" for key in step["found"]]
    return names | {f"provenance.json: {key}" for key in keys}


STATIC_COLLECTORS = {
    "command_line": collect_command_line,
    "config_keys": collect_config_keys,
    "python_api": collect_python_api,
}
EXPERIMENT_COLLECTORS = {"rules": collect_rules, "results": collect_results}


def main():
    names = {group: collect() for group, collect in STATIC_COLLECTORS.items()}
    with tempfile.TemporaryDirectory() as directory:
        run_experiment(Path(directory))
        names |= {group: f(Path(directory)) for group, f in EXPERIMENT_COLLECTORS.items()}
    print(json.dumps({group: sorted(values) for group, values in names.items()}, indent=0))


if __name__ == "__main__":
    main()
