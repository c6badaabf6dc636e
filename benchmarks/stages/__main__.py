"""Writes docs/benchmarks.md: python -m benchmarks.stages DATA_DIR [STAGE]...

A stage gives the tables that go into page.md. Where stages are named, the others keep the tables
that they have.
"""

import re
import shutil
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from benchmarks.measuring import MTSTEPS, measure
from benchmarks.stages import aligning, preparing, translating
from benchmarks.stages.inputs import WORK, config_of, corpus_named, run_workflow
from benchmarks.stages.tables import table
from mtsteps.files import write_lines
from mtsteps.hardware import use_hardware
from mtsteps.parallel import available_threads

TEXT, PAGE = Path(__file__).with_name("page.md"), Path("docs/benchmarks.md")
DEFAULT = {"smt": "phrase", "nmt": {"type": "transformer", "steps": 5}}


def starting(data: Path) -> Iterator[str]:
    corpus = corpus_named(data, "warm-up")
    config = config_of(corpus, **DEFAULT)
    config["train"]["align"] = True
    run_workflow(WORK / "compiled", config)  # so that no later figure includes compiling
    asking = min(measure([*MTSTEPS, "--help"], WORK).wall_s for _ in range(5))
    rows = [
        ["`mtsteps --help`, by the clock; the least of five", f"{asking:.2f}"],
        [
            "compiling all that the default experiment uses",
            f"{translating.first_run(data, **DEFAULT):.0f}",
        ],
    ]
    yield table(["", "seconds"], rows)


STAGES = [
    starting,
    preparing.cleaning,
    aligning.sentence_alignment,
    aligning.word_alignment,
    preparing.language_model,
    translating.statistical_training,
    translating.statistical_translation,
    translating.neural_training,
    translating.neural_translation,
    preparing.scoring,
]


def _machine() -> str:
    (name, *_) = *re.findall("model name\t: (.*)", Path("/proc/cpuinfo").read_text()), "CPU"
    precision = use_hardware(1, "auto").describe()["precision"]
    return f"{available_threads()} cores ({name}, training in {precision})"


def _write_page(measured: Mapping[str, str]) -> None:
    """Each table goes under a comment with its name, by which a later run finds it."""
    earlier = PAGE.read_text("utf-8") if PAGE.exists() else ""
    tables = dict(re.findall(r"<!-- (\w+\[\d\]) -->\n\n(.+(?:\n.+)*)", earlier)) | dict(measured)
    text = re.sub(
        r"\{(\w+\[\d\])\}",
        lambda name: f"<!-- {name[1]} -->\n\n{tables.get(name[1], 'Not measured.')}",
        TEXT.read_text("utf-8").replace("{machine}", _machine()),
    )
    write_lines(PAGE, [text.strip()])


def main(data: str, *chosen: str) -> None:
    stages = {stage.__name__: stage for stage in STAGES}
    if unknown := set(chosen) - set(stages):
        sys.exit(f"{min(unknown)} is none of: {', '.join(stages)}")
    if not chosen:  # or a cached step would keep its last figure
        shutil.rmtree(WORK, ignore_errors=True)
    for name in chosen or stages:
        tables = list(stages[name](Path(data).resolve()))
        print(name, *tables, sep="\n\n", flush=True)
        _write_page({f"{name}[{number}]": own for number, own in enumerate(tables)})


if __name__ == "__main__":
    main(*sys.argv[1:])
