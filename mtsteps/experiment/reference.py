"""Writes config/README.md from the settings: `python -m mtsteps.experiment.reference`."""

import json
from collections.abc import Iterator
from typing import Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from mtsteps.align.words.settings import WordAlignmentSettings
from mtsteps.experiment import system_settings as config
from mtsteps.experiment.file_settings import Corpus, HeldSet
from mtsteps.experiment.settings import Config
from mtsteps.experiment.stage_settings import Cleaning, SentenceAlignment
from mtsteps.nmt.settings import TransformerSettings
from mtsteps.settings import Settings
from mtsteps.smt import settings as smt
from mtsteps.text.settings import WordSettings

INTRODUCTION = """\
# The config

<!-- Made from the settings, by: python -m mtsteps.experiment.reference > config/README.md -->

`config.yaml` is the default experiment, and `benchmarks/` has others. Paths are relative to the
working directory. A corpus, a set, a `dictionary` or a `monolingual` text that is just a path is
short for `{file: PATH}`. `auto` suits a setting to the corpus, and `results/provenance.json` says
what was chosen. For editors, `workflow/schemas/config.schema.json` is a JSON Schema of all this.

A system may have its own `seed`, `clean`, `sentence_alignment` and `word_alignment`; what it
leaves out of those comes from the top level."""

SECTIONS: dict[str, type[Settings]] = {
    "Top level": Config,
    "A corpus in `train`": Corpus,
    "`dev`, and a set in `test`": HeldSet,
    "`clean`": Cleaning,
    "`sentence_alignment`": SentenceAlignment,
    "`word_alignment`": WordAlignmentSettings,
    "Any system": config.Compared,
    "`external`": config.ExternalSystem,
    "Any system but `external`": config.Storable,
    "`trained`": config.TrainedSystem,
    "`ensemble`": config.EnsembleSystem,
    "`rerank`": config.RerankSystem,
    "`pivot`": config.PivotSystem,
    "Any other system": config.SystemBase,
    "Words, in every system that is not neural": WordSettings,
    "A system of `type: dictionary`": config.DictionarySystem,
    "`word`, `phrase`, `hierarchical` and `syntax`": config.TunedSystem,
    "`word` and `phrase`": smt.StackSettings,
    "`hierarchical` and `syntax`": smt.ChartSettings,
    "`phrase`, `hierarchical` and `syntax`": smt.PhraseSettings,
    "`syntax`": smt.LabelSettings,
    "`rnn`, `transformer` and `multilingual`": config.NeuralSystem,
    "`rnn`": config.RecurrentSystem,
    "`transformer` and `multilingual`": TransformerSettings,
    "`multilingual`": config.MultilingualSystem,
}


def _row(name: str, field: FieldInfo) -> str:
    if field.is_required():
        default = "required"
    elif field.default is None or field.default_factory:
        default = ""
    else:
        default = "`" + json.dumps(field.default).replace('"', "") + "`"
    meaning = field.description
    if get_origin(field.annotation) is Literal and len(choices := get_args(field.annotation)) > 1:
        meaning = f"{meaning} One of: {', '.join(f'`{choice}`' for choice in choices)}."
    return f"| `{field.alias or name}` | {default} | {meaning} |"


def lines() -> Iterator[str]:
    yield INTRODUCTION
    for title, group in SECTIONS.items():
        bases = [base for base in SECTIONS.values() if base in group.__mro__[1:]]
        told = {name for base in bases for name in base.model_fields}  # in another section
        yield f"\n## {title}\n\n| key | default | meaning |\n|---|---|---|"
        fields = sorted(group.model_fields.items(), key=lambda item: not item[1].is_required())
        yield from (
            _row(name, field) for name, field in fields if field.description and name not in told
        )


if __name__ == "__main__":
    print(*lines(), sep="\n")
