"""The systems that are not trained here: `external` and `trained`."""

import contextlib
import os
import shlex
import shutil
from pathlib import Path

from mtsteps.corpus.locations import expand
from mtsteps.errors import UserError, located
from mtsteps.experiment.builder import Builder
from mtsteps.experiment.built import UNKNOWN, Built
from mtsteps.experiment.system_settings import ExternalSystem, TrainedSystem
from mtsteps.files import files_within
from mtsteps.systems.stored import read_manifest, turned_to

SCRIPTS = {".py", ".sh", ".pl", ".perl", ".rb", ".js", ".jar", ".awk", ".sed"}


def _programs(command: str) -> list[Path]:
    """The programs and scripts that a command names: an edit to one changes the system."""
    words = shlex.shlex(command, posix=True, punctuation_chars=True)
    words.whitespace_split, paths, is_program = True, [], True
    with contextlib.suppress(ValueError, OSError):  # the shell's grammar is wider than shlex's
        for word in map(os.path.expanduser, words):
            if found := shutil.which(word) if is_program or "/" in word else None:
                paths.append(Path(found))
            elif Path(word).suffix in SCRIPTS and Path(word).is_file():
                paths.append(Path(word))
            is_program = word in ("|", "&&", "||", ";", "(") or (is_program and "=" in word)
    return list(dict.fromkeys(paths))


def external(builder: Builder, name: str, system: ExternalSystem) -> Built:
    paths = _programs(system.command or "")
    for text in system.depends or ():
        with located(f"systems.{name}.depends"):
            is_folder = (given := Path(text).expanduser()).is_dir()
            paths += files_within(given) if is_folder else expand(str(given)).values()
    files = [builder.raw(path, path.name) for path in paths if "__pycache__" not in path.parts]
    languages = builder.config.languages_of(system)._asdict()
    manifest = {"type": system.type, **languages, "command": system.command}
    return Built(manifest, {}, UNKNOWN, files=files)


def trained(builder: Builder, name: str, system: TrainedSystem) -> Built:
    """Each part is copied into the store, where it is like a part that was trained here."""
    folder, wanted = Path(system.path).expanduser(), builder.config.languages_of(system)
    with located(f"systems.{name}.path"):
        manifest, parts = turned_to(read_manifest(folder), wanted), {}
        for part in manifest["parts"]:
            if not (paths := files_within(folder / part)):
                raise UserError(f"{folder} is incomplete: it has no {part}/. Copy it again.")
            files = [builder.raw(path, str(path.relative_to(folder / part))) for path in paths]
            parts[part] = builder.step("copy_model", f"{name}, {part}", (), files)
    search = manifest["search"] | ({"beam": system.beam} if system.beam else {})
    if "languages" not in manifest:  # it may have been trained on `pt`, and serve for `pt-BR`
        manifest |= wanted._asdict()
    del manifest["parts"]
    return Built(manifest | {"search": search}, parts, UNKNOWN)
