import textwrap

import pytest

from mtsteps.corpus.monolingual import read_monolingual
from mtsteps.corpus.pairs import read_pairs
from mtsteps.corpus.parts import parts_of
from mtsteps.corpus.settings import ReadSettings
from mtsteps.errors import UserError
from mtsteps.languages import Languages

SENTENCES = [
    f"The {n} old dogs of our neighbour are running through the whole town." for n in range(9)
]


def read(folder, name, text, languages=Languages("de", "en")):  # noqa: B008
    (folder / name).write_text(text)
    read_monolingual(
        folder, parts_of("", [(folder / name, name)], ReadSettings(), languages), languages
    )
    return [pair.target for pair in read_pairs(folder)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("lines.txt", "\r\n\r\n".join(SENTENCES)),
        ("paragraph", " ".join(SENTENCES)),
        ("wrapped.txt", textwrap.fill(" ".join(SENTENCES), 50)),
        ("page.html", f"<p>{'</p><p>'.join(SENTENCES)}</p>"),
    ],
    ids=lambda given: given[:12],
)
def test_sentences_however_they_are_laid_out(tmp_path, name, text):
    assert read(tmp_path, name, text) == SENTENCES


def test_text_in_the_source_language_is_refused(tmp_path):
    with pytest.raises(UserError, match="seems to be in `en`"):
        read(tmp_path, "a.txt", "\n".join(SENTENCES), Languages("en", "de"))
