"""Where a corpus is: paths and globs, expanded and paired without opening anything."""

import glob
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path, PurePath

from mtsteps.errors import UserError, suggest
from mtsteps.progress import log

COMPRESSIONS = {".gz", ".xz", ".bz2", ".zst"}
ARCHIVES = {".zip", ".whl"}
DOCUMENTS = {".docx", ".htm", ".html", ".markdown", ".md", ".srt", ".vtt", ".xhtml"}


def content_suffix(name: str) -> str:
    """The suffix that says what a file holds: `.tsv` for `corpus.TSV.gz`."""
    path = PurePath(name.lower())
    return (path.with_suffix("") if path.suffix in COMPRESSIONS else path).suffix


def format_suffix(name: str) -> str:
    """The same, also for a lone file in a zip: `.tmx` for `memory.tmx.zip`."""
    return content_suffix(name.lower().removesuffix(".zip"))


def _missing(path: Path) -> UserError:
    if path.is_dir():
        return UserError(f"{path} is a folder. Name its files, as in {path / '*.txt'}.")
    while not path.parent.is_dir():
        path = path.parent
    neighbours = [other.name for other in path.parent.iterdir() if other != path]
    hint = suggest(path.name, neighbours, or_list=False)
    return UserError(f"{path} does not exist. {hint}".strip())


def expand(pattern: str) -> dict[str, Path]:
    """The files that a path or a glob names, each under the text that its `*` matched."""
    path = Path(pattern).expanduser()
    if "*" not in pattern:
        if not path.is_file():
            raise _missing(path)
        return {"": path}
    parts = re.split(r"(\*\*/|\*+)", str(path))
    wildcards = "".join(part if "*" in part else glob.escape(part) for part in parts)
    matcher = re.compile("".join("(.*)" if "*" in p else re.escape(p) for p in parts), re.DOTALL)
    found = {
        "/".join(filter(None, (group.strip("/") for group in match.groups()))): Path(name)
        for name in sorted(glob.glob(wildcards, recursive=True))  # noqa: PTH207
        if Path(name).is_file() and (match := matcher.fullmatch(name))
    }
    if not found:
        raise UserError(f"No file matches {pattern}.")
    return found


def pair_up[T](
    sides: Sequence[Mapping[str, T]], name_of: Callable[[T], str], may_skip: bool
) -> dict[str, list[T]]:
    """The files of each side that belong together, since `*` matched the same text in them."""
    groups = {n: [side[n] for side in sides] for n in sides[0] if all(n in side for side in sides)}
    alone = [name_of(file) for side in sides for name, file in side.items() if name not in groups]
    listed = ", ".join(alone[:5]) + (f" and {len(alone) - 5:,} more" if len(alone) > 5 else "")
    if alone and not (may_skip and groups):
        raise UserError(f"No partner for {listed}: `*` must match the same text on both sides.")
    if alone:
        log.warning(f"Left out for want of a partner: {listed}")
    return groups
