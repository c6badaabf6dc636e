"""The steps that train each type of system."""

from typing import TYPE_CHECKING, Any, NamedTuple

from mtsteps.errors import located
from mtsteps.experiment import system_settings as config
from mtsteps.experiment.built import Built, Feed, Origin, Parts, joined
from mtsteps.experiment.continuing import parent_of, with_parents
from mtsteps.experiment.data import Data
from mtsteps.experiment.feeding import Feeder
from mtsteps.experiment.file_settings import Files
from mtsteps.experiment.plan import StepId
from mtsteps.experiment.stage_settings import Stages
from mtsteps.languages import Languages
from mtsteps.lm.settings import LanguageModelSettings
from mtsteps.nmt.settings import (
    RecurrentSettings,
    SearchSettings,
    TrainingSettings,
    TransformerSettings,
)
from mtsteps.smt.settings import (
    ChartSettings,
    LabelSettings,
    PhraseSettings,
    StackSettings,
    TuningSettings,
)
from mtsteps.text.settings import SubwordSettings, WordSettings

if TYPE_CHECKING:
    from mtsteps.experiment.systems import Systems

Searching = (
    config.WordSystem | config.PhraseSystem | config.HierarchicalSystem | config.SyntaxSystem
)


class Training(NamedTuple):
    """What any system is trained from."""

    data: Data
    name: str
    languages: Languages
    feeds: list[Feed]
    stages: Stages

    @property
    def corpora(self) -> list[StepId]:
        return [feed.step for feed in self.feeds]

    @property
    def weights(self) -> dict[str, list[float]]:
        """The setting of a step that weighs its corpora: none where they count alike."""
        weights = [feed.weight / min(f.weight for f in self.feeds) for feed in self.feeds]
        return {"weights": weights if max(weights) > 1 else []}

    def dev(self, languages: Languages | None = None) -> StepId:
        return self.data.dev(languages or self.languages, f"systems.{self.name}")

    def step(self, rule: str, *groups: Any, **inputs: StepId | list[StepId]) -> StepId:
        return self.data.step(rule, self.name, groups, **inputs)

    def aligned(self, system: WordSettings) -> Parts:
        words = system.only(WordSettings)
        return self.data.align_words(self.name, self.corpora, self.stages, words)


def _dictionary(training: Training, system: config.DictionarySystem) -> Parts:
    aligned = training.aligned(system)
    parts = {"words": aligned["words"]}
    if system.learn:
        parts["lexicon"] = training.step("learn_lexicon", training.weights, **aligned)
    if system.dictionary:
        place = f"systems.{training.name}.dictionary"
        parts["dictionary"] = training.data.read(
            place, system.dictionary, "pairs", training.languages, "read_dictionary"
        )
    return parts


def _example(training: Training, system: config.ExampleSystem) -> Parts:
    """Of equal examples the first is used, so the heaviest corpus goes first."""
    training = training._replace(feeds=sorted(training.feeds, key=lambda feed: -feed.weight))
    aligned = training.aligned(system)
    return {
        "words": aligned["words"],
        "lexicon": training.step("learn_lexicon", training.weights, **aligned),
        "memory": training.step("index_memory", **aligned),
    }


def _monolingual(training: Training, system: config.TunedSystem) -> list[str]:
    top = training.data.config
    texts = list(top.monolingual) if training.languages.target == top.target else []
    return [name for name in texts if system.monolingual is None or name in system.monolingual]


def _language_models(training: Training, system: config.TunedSystem, words: StepId) -> StepId:
    data, place = training.data, f"systems.{training.name}.arpa"
    with located(place):
        given = [
            data.files(place, Files(file=path), training.languages) for path in system.arpa or ()
        ]
    return data.step(
        "train_lm",
        training.name,
        [system.only(LanguageModelSettings), training.weights],
        [file for files, _ in given for file in files],
        words=words,
        monolingual=[
            data.monolingual(name, training.languages) for name in _monolingual(training, system)
        ],
        downloads=[step for _, downloads in given for step in downloads],
    )


def _rules(training: Training, system: Searching, aligned: Parts) -> StepId:
    if isinstance(system, config.WordSystem):
        return training.step("count_channel", training.weights, **aligned)
    groups = system.only(PhraseSettings), training.weights
    if isinstance(system, config.PhraseSystem):
        return training.step("extract_phrases", *groups, **aligned)
    syntax = []
    if isinstance(system, config.SyntaxSystem):
        with located(f"systems.{training.name}.parser"):
            parser = training.data.digests.of_parser(system.parser) if system.parser else []
        labels = system.only(LabelSettings), {"parser_files": parser}
        syntax = [training.step("label_spans", *labels, words=aligned["words"])]
    return training.step("extract_rules", *groups, syntax=syntax, **aligned)


def _statistical(training: Training, system: Searching) -> Parts:
    aligned = training.aligned(system)
    parts = {
        "words": aligned["words"],
        "lm": _language_models(training, system, aligned["words"]),
        "rules": _rules(training, system, aligned),
    }
    tuning = system.only(TuningSettings), {"seed": training.stages.seed, "reach": system.reach}
    return parts | {"weights": training.step("tune", *tuning, dev=training.dev(), **parts)}


def _neural(training: Training, system: config.NeuralSystem, parent: Parts) -> Parts:
    """A shortlist is left out where the training data would not tell what a sentence needs."""
    corpora, data = training.corpora, training.data
    directions = list(map(data.plan.languages_of, corpora))
    tested = [own for own in dict.fromkeys([training.languages, *directions]) if data.has_dev(own)]
    is_tagged = isinstance(system, config.MultilingualSystem)
    into = [own.target * is_tagged for own in directions]
    subwords = training.step(
        "learn_subwords",
        training.languages,
        system.only(SubwordSettings),
        {"tags": sorted({code for own in directions for code in own}) if is_tagged else []},
        corpora=corpora,
        parent=[parent["subwords"]] if parent else [],
    )
    tags = {"into": into, "made_up": [feed.has_made_up_source for feed in training.feeds]}
    encoded = training.step("encode", tags, corpora=corpora, subwords=subwords)
    shape = RecurrentSettings if isinstance(system, RecurrentSettings) else TransformerSettings
    inputs: dict[str, Any] = {
        "encoded": encoded,
        "subwords": subwords,
        "dev": list(map(training.dev, tested)),
    }
    dev_tags = {"into": [own.target * is_tagged for own in tested]}
    network = training.step(
        "train_nmt",
        {} if parent else system.only(shape),
        system.only(TrainingSettings),
        {"seed": training.stages.seed} | training.weights | dev_tags,
        parent=[parent["network"]] if parent else [],
        parents_subwords=[parent["subwords"]] if parent else [],
        **inputs,
    )
    parts = {"subwords": subwords, "network": network}
    if not (parent or is_tagged):
        parts["shortlist"] = training.step("learn_shortlist", dev_tags, network=network, **inputs)
    return parts


def _parts(
    training: Training, system: config.Trainable, parent: Built | None
) -> tuple[Parts, dict[str, Any]]:
    """The steps whose models make up the system, and its search settings."""
    if isinstance(system, config.DictionarySystem):
        return _dictionary(training, system), {}
    if isinstance(system, config.ExampleSystem):
        return _example(training, system), {}
    if isinstance(system, config.NeuralSystem):
        parts = _neural(training, system, parent.parts if parent else {})
        return parts, system.only(SearchSettings).model_dump()
    search = ChartSettings if isinstance(system, ChartSettings) else StackSettings
    return _statistical(training, system), system.only(search).model_dump()


def train(systems: Systems, name: str, system: config.Trainable) -> Built:
    data, parent, feeder = (
        systems.data,
        parent_of(systems, name, system),
        Feeder(systems, name, system),
    )
    languages, stages = data.config.languages_of(system), data.config.stages_of(system)
    training = Training(data, name, languages, feeder.feeds(parent), stages)
    if parent and not isinstance(system, config.NeuralSystem):
        training = training._replace(feeds=with_parents(training.feeds, system, parent))
    parts, search = _parts(training, system, parent)
    manifest = {"type": system.type, **languages._asdict(), "search": search}
    if isinstance(system, config.MultilingualSystem):
        manifest["languages"] = data.plan.steps[parts["subwords"]].settings["tags"]
    texts = _monolingual(training, system) if isinstance(system, config.TunedSystem) else []
    more = [f"{text} (monolingual)" for text in texts]
    more += [kind for kind in ("dictionary", "arpa") if getattr(system, kind, None)]
    return Built(manifest, parts, joined([feeder.origin, Origin(more)]), training.feeds)
