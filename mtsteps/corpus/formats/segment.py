"""What every reader of a bilingual file gives."""

from typing import NamedTuple

from mtsteps.corpus.streams import Input
from mtsteps.errors import located
from mtsteps.languages import (
    Languages,
    choose_label,
    choose_labels,
    closeness,
    label_code,
    standard_code,
)


class Segment(NamedTuple):
    """Text as the file has it, line breaks and all."""

    source: str
    targets: tuple[str, ...]  # a test set may have several references
    fault: str | None = None  # why it cannot be trusted


def runs_backwards(file: Input, original: str, translation: str, languages: Languages) -> bool:
    """Whether a file's translations are in our source language, from the languages it declares.

    Where it declares neither, its originals are taken to be the English side, if there is one.
    """
    original, translation = label_code(original), label_code(translation)
    with located(file.name):
        if standard_code(original) and standard_code(translation):
            return choose_labels([original, translation], languages).source == translation
        for label, backwards_if in ((translation, "source"), (original, "target")):
            if standard_code(label):
                fits = {role: closeness(label, code) for role, code in languages._asdict().items()}
                role = max(reversed(fits), key=fits.__getitem__)
                choose_label([label], getattr(languages, role))
                return role == backwards_if
    return closeness("en", languages.target) > closeness("en", languages.source)
