"""Writing files and reading them back as a corpus."""

from pathlib import Path

from mtsteps.corpus.parts import parts_of
from mtsteps.corpus.reading import as_pairs
from mtsteps.corpus.settings import ReadSettings
from mtsteps.languages import Languages

DE_EN = Languages("de", "en")
GERMAN = [
    "Die Tür ist zu.",
    "Wir müssen für morgen größere Stühle kaufen.",
    "Schön, dass du hier bist; komm herein!",
]
ENGLISH = [
    "The door is shut.",
    "We have to buy larger chairs for tomorrow.",
    'It is "good" that you are here; come in!',
]
ROWS = list(zip(GERMAN, ENGLISH, strict=True))


def parts(files, languages=DE_EN, **settings):
    """`files` maps names to text, bytes, or None for a file that is there already."""
    for name, content in files.items():
        if content is not None:
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    named = [(Path(name), str(name)) for name in files]
    return list(parts_of("", named, ReadSettings.checked(settings), languages))


def read(files, languages=DE_EN, **settings):
    return [pair[:2] for pair in as_pairs(parts(files, languages, **settings), languages, [])]
