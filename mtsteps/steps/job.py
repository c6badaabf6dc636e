"""What a step is given."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mtsteps.experiment.names import CURVE_FILE, RECORD, TRANSLATION_FILE
from mtsteps.files import read_json, read_lines, write_lines
from mtsteps.languages import Languages
from mtsteps.settings import Settings

Facts = dict[str, Any]  # what a step found, or chose for a setting left on `auto`


def facts_of(step: Path) -> Facts:
    return read_json(step / RECORD)["facts"]


def translation_of(step: Path) -> list[str]:
    return list(read_lines(step / TRANSLATION_FILE))


def format_curve(rows: Sequence[Mapping[str, float]]) -> list[str]:
    return ["\t".join(rows[0]), *("\t".join(map(str, row.values())) for row in rows)]


def write_curve(step: Path, rows: Sequence[Mapping[str, float]]) -> None:
    write_lines(step / CURVE_FILE, format_curve(rows))


class Job(NamedTuple):
    values: Mapping[str, Any]
    inputs: Mapping[str, Sequence[Path]]  # the folders of other steps
    files: Sequence[Any]
    folder: Path
    threads: int
    parts: Sequence[Path] = ()  # if it was scattered

    def settings[S: Settings](self, group: type[S]) -> S:
        return group(**{name: self.values[name] for name in group.model_fields})

    def input(self, name: str) -> Path:
        (folder,) = self.inputs[name]
        return folder

    def with_languages(self, name: str) -> list[tuple[Path, Languages]]:
        """Inputs that may be in other languages than the step."""
        languages = map(Languages._make, self.values[f"languages_of_{name}"])
        return list(zip(self.inputs[name], languages, strict=True))

    @property
    def languages(self) -> Languages:
        return Languages(self.values["source"], self.values["target"])
