"""The entries of the config that name files: corpora, sets and translations."""

import re
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    model_validator,
)

from mtsteps.clean.settings import HoldOutSettings
from mtsteps.corpus.download import shown
from mtsteps.corpus.settings import Direction, ReadSettings


def _name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.=+-]*", name) or len(name.encode()) > 200:
        raise ValueError(
            "A name becomes a file's name: use up to 200 letters, digits, `_`, `-` and `.`."
        )
    return name


def listed(given: Any) -> Any:
    return [given] if isinstance(given, str) else given


Name = Annotated[str, AfterValidator(_name)]
Texts = Annotated[list[str], BeforeValidator(listed), Field(min_length=1)]
Weight = Annotated[float, Field(ge=0.001, le=1000)]


class Files(ReadSettings):
    file: str | None = Field(
        None,
        description="A bilingual file: a path, glob, URL, pypi:NAME==VERSION or sacrebleu:NAME.",
    )
    source: str | None = Field(None, description="A file, glob or URL in the source language.")
    target: Texts | None = Field(None, description="Its translation; for a set, any number.")
    sha256: Texts | None = Field(None, description="The digest of each file; a URL needs it.")

    @model_validator(mode="before")
    @classmethod
    def _path_alone(cls, given: Any) -> Any:
        return {"file": given} if isinstance(given, str) else given

    @property
    def locations(self) -> list[str]:
        return [text for text in (self.file, self.source, *(self.target or ())) if text]

    def as_shown(self) -> dict[str, Any]:
        """As data, without the secrets that URLs may hold."""
        return self.model_dump(by_alias=True) | {
            "file": self.file and shown(self.file),
            "source": self.source and shown(self.source),
            "target": self.target and list(map(shown, self.target)),
        }

    def require_files(self) -> None:
        if [bool(self.source), bool(self.target)] != [not self.file] * 2:
            raise ValueError("Give either `file`, or both `source` and `target`.")
        if self.sha256 and len(self.sha256) != len(self.locations):
            raise ValueError("`sha256` needs a digest for each file: the source's first.")


class Bilingual(Files):
    @model_validator(mode="after")
    def _complete(self) -> Self:
        self.require_files()
        if len(self.target or ()) > 1 or len(self.columns or ()) > 2:
            raise ValueError("Only a dev or test set may have more than one `target`.")
        return self


class Corpus(Bilingual):
    align: bool = Field(
        False,
        description="Split into sentences, and align those; implied for HTML, DOCX and the like.",
    )
    weight: Weight = Field(1, description="How much a pair of it counts, beside other corpora's.")
    languages: Direction | None = Field(None, description="Its own, as in [en, fr].")


class HeldSet(Files, HoldOutSettings):
    corpora: Texts | None = Field(None, alias="from", description="The corpora to hold out from.")
    exclude: bool = Field(True, description="Remove the set's sentences from the training data.")
    languages: Direction | None = Field(
        None, description="A test set's own. It scores the systems that translate that way."
    )

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.locations:
            self.require_files()
            if self.holdout != "auto" or self.corpora:
                raise ValueError("Give either files or `holdout`, not both.")
        elif not self.exclude:
            raise ValueError("Held-out pairs are always excluded from training.")
        return self


class Monolingual(Files):
    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not self.file or self.source or self.target or self.columns:
            raise ValueError("Monolingual text is one `file`, in the target language.")
        self.require_files()
        return self


class TranslationFile(Files):
    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not self.file or self.source or self.target or self.columns or self.member:
            raise ValueError("Give one `file` of text, with a line for each line of the set.")
        return self


def _lone(given: Any) -> Any:
    is_lone = isinstance(given, str) or (isinstance(given, dict) and "file" in given)
    return {"": given} if is_lone else given


Translations = Annotated[dict[str, TranslationFile], BeforeValidator(_lone), Field(min_length=1)]
