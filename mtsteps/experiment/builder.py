"""Adds steps to a plan. Steps with the same key are one step."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

from mtsteps.corpus.download import check_digest, file_name, remote_location, shown
from mtsteps.corpus.locations import content_suffix, expand, pair_up
from mtsteps.corpus.settings import ReadSettings
from mtsteps.errors import located
from mtsteps.experiment.digests import Digests, library_version
from mtsteps.experiment.file_settings import Files
from mtsteps.experiment.plan import Plan, RawFile, Step, StepId, digest
from mtsteps.experiment.settings import Config
from mtsteps.languages import Languages
from mtsteps.settings import Settings

# The libraries whose version defines a rule's result.
LIBRARIES = {
    "align_sentences": ["sentencex"],
    "read": ["chardet", "py3langid", "sentencex"],
    "read_dictionary": ["chardet", "py3langid"],
    "tokenise": ["sentencepiece"],
    "clean": ["ftfy", "py3langid"],
    "hold_out": ["ftfy", "sentencex"],
    "exclude": ["ftfy", "sentencex"],
    "align_words": ["anyascii"],
    "learn_subwords": ["sentencepiece"],
    "synthesise": ["sentencex"],
    "translate": ["sentencex"],
    "tune_reranker": ["sacrebleu", "sentencex"],
    "score": ["sacrebleu"],
    "score_edits": ["sacrebleu"],
}

Group = Settings | Languages | dict[str, Any]


def _values(group: Group) -> dict[str, Any]:
    if isinstance(group, Settings):
        return group.model_dump(mode="json")
    return group._asdict() if isinstance(group, Languages) else group


class Builder:
    def __init__(self, config: Config) -> None:
        self.config, self.plan, self.digests = config, Plan(config.with_defaults()), Digests()

    def step(
        self,
        rule: str,
        label: str,
        groups: Sequence[Group] = (),
        files: Sequence[RawFile] = (),
        modules: Sequence[str] = (),
        /,
        **inputs: StepId | list[StepId],
    ) -> StepId:
        """Add a step. `groups` hold its settings; `modules` are code that it imports by name."""
        settings = {name: value for group in groups for name, value in _values(group).items()}
        needs = {name: [ids] if isinstance(ids, str) else ids for name, ids in inputs.items()}
        modules = [f"mtsteps.steps.{rule}", *modules]
        code = self.digests.of_code(*modules)
        libraries = {name: library_version(name) for name in LIBRARIES.get(rule, ())}
        contents = [(file.part, content_suffix(file.path), file.digest) for file in files]
        key = digest([rule, settings, needs, contents, code, libraries])
        step = Step(rule, key, settings, needs, list(files), modules, code, libraries, label)
        return self.plan.steps.setdefault(step.id, step).id

    def raw(self, path: Path, part: str = "") -> RawFile:
        return RawFile(part, str(path), str(path), self.digests.of_file(path))

    def read(
        self, place: str, given: Files, kind: str, languages: Languages, rule: str = "read"
    ) -> StepId:
        with located(place):
            files, downloads = self.files(place, given, languages, kind)
        settings: list[Group] = [languages, given.only(ReadSettings), {"kind": kind}]
        return self.step(rule, place, settings, files, downloads=downloads)

    def files(
        self, place: str, given: Files, languages: Languages, kind: str = ""
    ) -> tuple[list[RawFile], list[StepId]]:
        """The files to read, and the steps that download some of them."""
        config, sides, downloads = self.config, [], []
        for text, sha256 in zip_longest(given.locations, given.sha256 or ()):
            if location := remote_location(text, sha256, languages):
                wanted = {"location": location, "sha256": sha256}
                downloads.append(self.step("fetch", place, [languages, wanted]))
                path = Path(config.cache_dir, downloads[-1], file_name(location)).expanduser()
                sides.append({"": RawFile("", shown(location), str(path), downloads[-1])})
                continue
            paths = expand(str(config.data_dir / Path(text).expanduser()))
            sides.append({part: self.raw(path, part) for part, path in paths.items()})
            for file in sides[-1].values():
                check_digest(file.path, file.digest, sha256)
        groups = pair_up(sides, lambda file: file.name, may_skip=kind in ("documents", "lines"))
        return [file for group in groups.values() for file in group], downloads
