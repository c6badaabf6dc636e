"""`mtsteps init`."""

import json
import os
import re
import shutil
from pathlib import Path
from typing import Annotated

import typer

from mtsteps.cli.bundled import DEFAULT_CONFIG, PROFILES
from mtsteps.errors import UserError
from mtsteps.files import write_lines

SNAKEFILE = """\
from mtsteps.cli.bundled import PIPELINE


include: PIPELINE


rule all:
    input: EVERYTHING
    default_target: True
    message: "Done"
"""

CONFIG = """\
# Paths are relative to the folder that holds the Snakefile.
source: {source}
target: {target}

train:
{train}
  # captions: {{source: data/train.{plain_source}, target: data/train.{plain_target}}}
  # manual: {{source: "a/*.html", target: "b/*.html"}}  # documents, paired by the *

# Without these, pairs are held out of the training data.
# dev: {{holdout: 500}}
# test:
#   news: {{source: data/news.{plain_source}, target: data/news.{plain_target}}}

systems:  # the first is the baseline of the significance tests
  smt: {{type: phrase}}
  nmt: {{type: transformer}}  # `epochs` or `steps` sets its budget
"""


def _corpora(files: list[str], folder: Path, source: str, target: str) -> dict[str, dict[str, str]]:
    """Each file is a corpus, except that `NAME.<source>` and `NAME.<target>` make one."""
    from mtsteps.corpus.locations import content_suffix, expand
    from mtsteps.languages import closeness

    corpora: dict[str, dict[str, str]] = {}
    for file in files:
        if ":" not in file:
            expand(file)
        code = content_suffix(file)[1:]
        fits = {"file": 0, "source": closeness(code, source), "target": closeness(code, target)}
        role = max(fits, key=fits.__getitem__)
        name = re.sub(r"\W+", "-", Path(file).name.partition(".")[0]).strip("-") or "corpus"
        if name in ("file", "source", "target", "holdout"):
            name += "s"
        while corpora.get(name) and (role == "file" or {"file", role} & set(corpora[name])):
            name += "_"
        path = (
            file
            if Path(file).is_absolute() or ":" in file
            else os.path.relpath(file, folder.resolve())
        )
        corpora.setdefault(name, {})[role] = path
    return corpora


def _config_text(folder: Path, source: str | None, target: str | None, train: list[str]) -> str:
    from mtsteps.corpus.settings import LanguageSettings
    from mtsteps.experiment.settings import Config

    if not train:
        if source or target:
            raise UserError(
                "-s and -t go with --train FILE. Without all three you get the example."
            )
        return DEFAULT_CONFIG.read_text("utf-8")
    if not source or not target:
        raise UserError("Name the corpus's languages, as in: -s de -t en")
    languages = LanguageSettings.checked({"source": source, "target": target})
    source, target = languages.source, languages.target
    corpora = _corpora(train, folder, source, target)
    Config.checked({"source": source, "target": target, "train": corpora})
    lines = (f"  {_yaml(name)}: {_yaml(corpus)}" for name, corpus in corpora.items())
    return CONFIG.format(
        source=_yaml(source),
        target=_yaml(target),
        plain_source=source,
        plain_target=target,
        train="\n".join(lines),
    )


def _yaml(value: str | dict[str, str]) -> str:
    import yaml

    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_yaml(text)}" for key, text in value.items()) + "}"
    is_plain = re.fullmatch(r"[\w./-]{2,}", value) and yaml.safe_load(value) == value
    return value if is_plain else json.dumps(value, ensure_ascii=False)


def init(
    folder: Annotated[Path, typer.Argument(help="Where the experiment goes.")] = Path(),
    source: Annotated[str | None, typer.Option("--source", "-s", help="A code such as de.")] = None,
    target: Annotated[str | None, typer.Option("--target", "-t", help="A code such as en.")] = None,
    train: Annotated[
        list[str] | None,
        typer.Option(help="A bilingual file; or, given twice, NAME.de and NAME.en."),
    ] = None,
) -> None:
    """Start an experiment: on your corpus, or without --train on a real example."""
    texts = {
        folder / "config" / "config.yaml": _config_text(folder, source, target, train or []),
        folder / "Snakefile": SNAKEFILE,
    }
    profiles = {folder / "profiles" / p.relative_to(PROFILES): p for p in PROFILES.rglob("*.yaml")}
    for path in [*texts, *profiles]:
        if path.exists():
            raise UserError(f"{path} exists already. Choose another folder.")
    for path, text in texts.items():
        write_lines(path, [text.rstrip()])
    for path, original in profiles.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, path)
    typer.echo(f"Wrote {next(iter(texts))}. In {folder}, start it with: mtsteps run", err=True)
