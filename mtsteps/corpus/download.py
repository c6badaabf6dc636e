"""Corpora that are not on this machine: a URL, a wheel on PyPI, or one of sacreBLEU's test sets."""

import hashlib
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from mtsteps.errors import UserError, suggest
from mtsteps.files import read_lines, write_lines
from mtsteps.languages import Languages, base_language

PINNED_WHEEL = re.compile(r"pypi:[A-Za-z0-9][\w.-]*==\w[\w.!+-]*")
TIMEOUT = 60  # seconds without an answer


def shown(location: str) -> str:
    """A location without the password or the signed query that a URL may have."""
    return re.sub(r"(?<=://)[^/]*@|\?.*", "", location) if "://" in location else location


def _sacrebleu_pair(name: str, languages: Languages) -> str:
    from sacrebleu.dataset import DATASETS

    if name not in DATASETS:
        raise UserError(f"sacreBLEU has no test set `{name}`. {suggest(name, DATASETS)}")
    pairs = DATASETS[name].langpairs
    for pair in ("-".join(languages), "-".join(map(base_language, languages))):
        if pair in pairs:
            return pair
    raise UserError(f"{name} has no {'-'.join(languages)}. It has: {', '.join(pairs)}.")


def remote_location(location: str, sha256: str | None, languages: Languages) -> str | None:
    """The location to download, checked as far as can be without the network; None for a path."""
    if re.fullmatch(r"[a-z]+\d[\w/-]*|multi30k/\d+", location) and not Path(location).is_file():
        from sacrebleu.dataset import DATASETS

        location = f"sacrebleu:{location}" if location in DATASETS else location
    scheme, _, rest = location.partition(":")
    if scheme == "pypi" and not PINNED_WHEEL.fullmatch(location):
        raise UserError(f"{location} is not pinned. Write pypi:NAME==VERSION.")
    if scheme in ("http", "https") and not sha256:
        raise UserError(f"{shown(location)} needs its `sha256`, which `sha256sum FILE` prints.")
    if scheme == "sacrebleu":
        _sacrebleu_pair(rest, languages)
    return location if scheme in ("pypi", "http", "https", "sacrebleu") else None


def file_name(location: str) -> str:
    """What a download is saved as. Its suffixes say what it holds."""
    if "://" not in location:
        return "download.whl" if location.startswith("pypi:") else "download.jsonl"
    suffixes = PurePosixPath(unquote(urlsplit(location).path)).suffixes[-2:]
    return "download" + "".join(s for s in suffixes if re.fullmatch(r"\.[\w-]{1,20}", s))


def _wheel(requirement: str, destination: Path) -> None:
    """From the index that pip is set to use. None of the wheel's code is run."""
    folder = destination.parent
    options = "--no-deps --only-binary=:all: --ignore-requires-python --no-input --quiet"
    command = [sys.executable, "-m", "pip", "download", *options.split(), "-d", str(folder)]
    pip = subprocess.run([*command, "--", requirement], capture_output=True, text=True)
    if pip.returncode:
        cause = "\n".join(pip.stderr.strip().splitlines()[-2:])
        raise UserError(
            f"pip could not download {requirement}:\n{cause}\n"
            "Check the name and the network, or download the wheel yourself and give its path."
        )
    next(folder.glob("*.whl")).rename(destination)


def _url(url: str, destination: Path) -> None:
    import requests
    import urllib3

    try:
        plain = {"Accept-Encoding": "identity"}  # the bytes that the digest is of
        with requests.get(url, headers=plain, stream=True, timeout=TIMEOUT) as response:
            if not response.ok:
                raise UserError(f"{shown(url)} answers {response.status_code} {response.reason}.")
            with destination.open("wb") as file:
                shutil.copyfileobj(response.raw, file)
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        raise UserError(
            f"{shown(url)} could not be downloaded ({type(error).__name__}). "
            "Try again, or download it yourself and give its path."
        ) from None


def _sacrebleu_set(name: str, languages: Languages, destination: Path) -> None:
    from sacrebleu.utils import get_reference_files, get_source_file

    pair = _sacrebleu_pair(name, languages)
    try:
        files = [get_source_file(name, pair), *get_reference_files(name, pair)]
    except (OSError, SystemExit) as error:
        raise UserError(f"sacreBLEU could not download {name}: {error}") from None
    rows = zip(*(read_lines(Path(file)) for file in files), strict=True)
    write_lines(destination, (json.dumps({"source": s, "target": refs}) for s, *refs in rows))


def download(location: str, sha256: str | None, languages: Languages, folder: Path) -> Path:
    destination = folder / file_name(location)
    scheme, _, rest = location.partition(":")
    if scheme == "pypi":
        _wheel(rest, destination)
    elif scheme == "sacrebleu":
        _sacrebleu_set(rest, languages, destination)
    else:
        _url(location, destination)
    check_digest(shown(location), sha256_of(destination), sha256)
    return destination


def check_digest(name: str, actual: str, expected: str | None) -> None:
    if expected and actual != expected.lower():
        raise UserError(
            f"{name} has the sha256 {actual}, not {expected}. "
            "If it is the right file, put its digest in the config."
        )


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
