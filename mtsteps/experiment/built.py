"""A system whose steps are planned, as the steps and the systems that use it see it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from mtsteps.experiment.builder import Builder
from mtsteps.experiment.plan import RawFile, StepId
from mtsteps.languages import Languages
from mtsteps.systems.stored import GLOSSARY, modules_of

Parts = dict[str, StepId]


class Feed(NamedTuple):
    """A corpus as a system is trained on it."""

    name: str
    step: StepId
    weight: float
    has_made_up_source: bool = False


class Origin(NamedTuple):
    """All that a system has learnt from, through other systems too."""

    names: Sequence[str] = ()
    corpora: Sequence[StepId] = ()  # of real pairs


UNKNOWN = Origin(["unknown"])


def joined(origins: Iterable[Origin]) -> Origin:
    columns = zip(*origins, strict=True)
    return Origin(
        *(list(dict.fromkeys(one for own in column for one in own)) for column in columns)
    )


class Built(NamedTuple):
    manifest: Mapping[str, Any]
    parts: Parts
    origin: Origin
    feeds: Sequence[Feed] = ()
    files: Sequence[RawFile] = ()  # that its `command` depends on

    @property
    def type(self) -> str:
        return self.manifest["type"]

    @property
    def languages(self) -> Languages:
        return Languages(self.manifest["source"], self.manifest["target"])

    def directed(self, languages: Languages) -> Built | None:
        """The system as it translates in that direction, if it can."""
        if languages == self.languages:
            return self
        if not set(languages).issubset(self.manifest.get("languages", ())):
            return None
        return self.without_glossary()._replace(manifest={**self.manifest, **languages._asdict()})

    def without_glossary(self) -> Built:
        return self._replace(parts={n: step for n, step in self.parts.items() if n != GLOSSARY})

    def step(
        self, builder: Builder, rule: str, label: str, *groups: Any, **inputs: StepId
    ) -> StepId:
        """A step that runs the system."""
        modules = modules_of(self.manifest, self.parts)
        settings = [{"system": self.manifest}, *groups]
        parts = {f"system/{name}": step for name, step in self.parts.items()}
        return builder.step(rule, label, settings, self.files, modules, **inputs, **parts)
