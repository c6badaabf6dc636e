"""What scores leave out of multi30k-combined: python -m benchmarks.building DATA_DIR [PART]...

The parts are student and terms. Run it where that config has left its results/.
"""

import re
from pathlib import Path

from benchmarks.derive import FOLDER
from benchmarks.measuring import MTSTEPS, lines_of, measure, run_parts
from mtsteps.files import write_lines

RESULTS = Path("results").resolve()


def student(corpus: Path, folder: Path) -> None:
    """Whole commands, on all of the corpus's German."""
    write_lines(folder / "text", lines := lines_of(corpus / "train.de.gz"))
    for name, *options in (["nmt"], ["nmt", "--beam", "1"], ["student"]):
        command = [*MTSTEPS, "translate", str(RESULTS / "systems" / name), "text", *options]
        print(
            name, *options, f"{len(lines):,} lines:", measure([*command, "--threads", "1"], folder)
        )


def terms(corpus: Path, folder: Path) -> None:
    """Counted on plain words, apart from the product's own matching."""
    glossary = dict(line.lower().split("\t") for line in lines_of(FOLDER / "terms.tsv"))
    wanted = [
        {
            glossary[word.lower()]
            for word in re.findall(r"\w+", line)
            if word.istitle() and word.lower() in glossary
        }
        for line in lines_of(corpus / "test.de")
    ]
    for name in ("phrase", "phrase-terms", "nmt", "nmt-terms"):
        outputs = lines_of(RESULTS / "translations" / name / "test.txt")
        pairs = zip(wanted, outputs, strict=True)
        hits = [own <= set(re.findall(r"\w+", output.lower())) for own, output in pairs if own]
        print(f"{name}: {sum(hits) / len(hits):.1%} of {len(hits)} sentences have all their terms")


if __name__ == "__main__":
    run_parts(student, terms, within="corpora/multi30k")
