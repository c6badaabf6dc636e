"""Systems whose translations are known, and ways to fill and check a file."""

import re
import shutil
import subprocess

import pytest

import mtsteps
from mtsteps.languages import Languages

needs_msgfmt = pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs gettext's msgfmt")
STAND_IN = r"\{\d+\}|</?x\d+>"


def shout(line):
    return re.sub(rf"({STAND_IN}|&\w+;)|.", lambda m: m[1] or m[0].upper(), line)


def backwards(line):
    return " ".join(reversed(shout(line).split()))


def reckless(line):
    """Moves placeholders, and adds what is special in one format or another."""
    return backwards(line) + " 5% l'a {b ~c } $d %s {9} <"


class Fake:
    def __init__(self, change=shout, source="en", target="de"):
        self.change, self.languages, self.calls = change, Languages(source, target), []

    def translate(self, lines):
        self.calls.append(list(lines))
        assert not any("\n" in line or not line.isprintable() for line in lines if line.isascii())
        return [self.change(line) for line in lines]


def filled(folder, name, text, system=None, **options):
    (folder / name).write_bytes(text.encode())
    return mtsteps.fill(system or Fake(), folder / name, **options).data.decode()


def msgfmt_errors(data):
    """With the fuzzy entries, which are all that we add, and without."""
    runs = [
        subprocess.run(
            ["msgfmt", "--check", *more, "-o", "/dev/null", "-"], input=data, capture_output=True
        )
        for more in ([], ["--use-fuzzy"])
    ]
    return "".join(run.stderr.decode(errors="replace") for run in runs if run.returncode)
