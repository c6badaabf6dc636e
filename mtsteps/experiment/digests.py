"""Digests of files and of code, remembered between runs so that planning stays quick."""

import sys
import time
from collections.abc import Callable
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from mtsteps.corpus.download import sha256_of
from mtsteps.errors import NEEDS_EMBEDDINGS, UserError
from mtsteps.experiment.plan import WORK
from mtsteps.files import files_within, read_json, write_json
from mtsteps.source_code import Summary, code_digest, summarise

SETTLED_NS = 2 * 10**9  # a file written this lately may change again within one tick of its clock

library_version = cache(version)


class Digests:
    def __init__(self) -> None:
        self._path = WORK / f"digests-{sys.implementation.cache_tag}.json"
        self._known: dict[str, Any] = read_json(self._path) if self._path.exists() else {}
        self._changed = False
        self.of_code = cache(self._of_code)

    def _remembered(self, path: Path, compute: Callable[[Path], Any]) -> Any:
        status = path.stat()
        identity = [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
        name = f"{compute.__name__} {path.absolute()}"
        if name in self._known and self._known[name][0] == identity:
            return self._known[name][1]
        is_settled = time.time_ns() - status.st_ctime_ns > SETTLED_NS
        value = compute(path)
        if is_settled:
            self._known[name], self._changed = [identity, value], True
        return value

    def of_file(self, path: Path) -> str:
        return self._remembered(path, sha256_of)

    def _of_code(self, *modules: str) -> str:
        return code_digest(modules, lambda path: Summary(*self._remembered(path, summarise)))

    def of_encoder(self, name: str) -> list[str]:
        """The library's version and, for a model in a folder, the digests of its files."""
        try:
            versions = [library_version("sentence-transformers")]
        except PackageNotFoundError:
            raise UserError(NEEDS_EMBEDDINGS) from None
        return versions + self._of_folder(name)

    def of_parser(self, name: str) -> list[str]:
        """spaCy's version, and that of the pipeline's package or the digests of its folder."""
        try:
            versions = [library_version("spacy")]
        except PackageNotFoundError:
            raise UserError('It needs the `syntax` extra: pip install ".[syntax]"') from None
        try:
            return versions + (self._of_folder(name) or [library_version(name)])
        except PackageNotFoundError:
            raise UserError(
                f"`{name}` is no spaCy pipeline here. Try: python -m spacy download {name}"
            ) from None

    def _of_folder(self, name: str) -> list[str]:
        return [self.of_file(path) for path in files_within(Path(name))]

    def save(self) -> None:
        if self._changed:
            write_json(self._path, self._known)
