"""The steps that make the corpora and the sets."""

from collections.abc import Sequence
from typing import Any

from mtsteps.align.sentences.settings import SentenceAlignmentSettings
from mtsteps.clean.settings import CleanSettings, HoldOutSettings
from mtsteps.corpus.download import shown
from mtsteps.corpus.locations import DOCUMENTS, format_suffix
from mtsteps.errors import UserError, located
from mtsteps.experiment.builder import Builder, Group
from mtsteps.experiment.file_settings import Files, HeldSet
from mtsteps.experiment.plan import StepId
from mtsteps.experiment.settings import Config
from mtsteps.experiment.stage_settings import Stages
from mtsteps.languages import Languages
from mtsteps.text.settings import WordSettings


class Data(Builder):
    """Sets given as files come first, since a held-out set avoids all that came before it."""

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self._reads: dict[tuple[str, str], StepId] = {}
        self._excluded: list[StepId] = []
        self._devs: dict[frozenset[str], StepId] = {}
        ids = {}
        for place, held in sorted(config.sets.items(), key=lambda item: not item[1].locations):
            if held.locations:
                ids[place] = self.read(place, held, "set", config.languages_of(held))
            else:
                ids[place] = self._hold_out(place, held, for_dev=place == "dev")
            self._excluded = sorted({*self._excluded, *[ids[place]] * held.exclude})
        self.plan.sets = {place.removeprefix("test."): ids[place] for place in config.sets}
        if "dev" in ids:
            self._devs[frozenset(config.languages)] = ids["dev"]
        for name, corpus in config.train.items() if config.systems else ():
            if (pair := frozenset(config.languages_of(corpus))) not in self._devs:
                own = HeldSet(languages=corpus.languages)
                self._devs[pair] = self._hold_out(f"dev of train.{name}", own, for_dev=True)

    def _languages(self, **inputs: Sequence[StepId]) -> dict[str, Any]:
        """For a step whose inputs may be in other languages than its own."""
        return {
            f"languages_of_{name}": [list(self.plan.languages_of(step)) for step in steps]
            for name, steps in inputs.items()
        }

    def _read_corpus(self, name: str, stages: Stages) -> StepId:
        split, corpus = stages.sentence_alignment.split, self.config.train[name]
        if (name, split) not in self._reads:
            is_documents = corpus.align or format_suffix(shown(corpus.locations[0])) in DOCUMENTS
            kind = ("documents" if split == "sentences" else "lines") if is_documents else "pairs"
            languages = self.config.languages_of(corpus)
            self._reads[name, split] = self.read(f"train.{name}", corpus, kind, languages)
        return self._reads[name, split]

    def _sentence_pairs(self, name: str, stages: Stages) -> list[StepId]:
        config, settings = self.config, stages.sentence_alignment
        languages = config.languages_of(config.train[name])
        alike = (other for other, c in config.train.items() if config.languages_of(c) == languages)
        reads = {other: self._read_corpus(other, stages) for other in alike}
        paired = [s for s in reads.values() if self.plan.steps[s].settings["kind"] == "pairs"]
        if reads[name] in paired:
            return [reads[name]]
        dictionary, encoder = [], {}
        if settings.dictionary and languages == config.languages:
            file = Files(file=settings.dictionary)
            dictionary = [self.read("sentence_alignment.dictionary", file, "pairs", languages)]
        if settings.method == "embeddings":
            encoder = {"encoder_files": self.digests.of_encoder(settings.encoder)}
        aligned = self.step(
            "align_sentences",
            f"train.{name}",
            [languages, settings.only(SentenceAlignmentSettings), encoder],
            documents=reads[name],
            dictionary=dictionary,
            known=paired if settings.method in ("lexical", "embeddings") else [],
        )
        return [reads[name], aligned]

    def _hold_out(self, place: str, held: HeldSet, for_dev: bool) -> StepId:
        """Its pairs pass the default rules whatever `clean` says, so that the sets stay put."""
        languages = self.config.languages_of(held)
        fitting = self.config.corpora_between(languages)
        for name in set(held.corpora or ()) - set(fitting):
            raise UserError(f"{place}.from: `{name}` is not in the set's languages, {languages}.")
        if not fitting:
            raise UserError(
                f"{place}: No corpus is in its languages, {languages}, to hold it out of. "
                "Give it as files."
            )
        names = held.corpora or fitting
        corpora = [self._clean(name, self.config, CleanSettings()) for name in names]
        inputs = {"corpora": corpora, "taken": self._excluded}
        groups: list[Group] = [held.only(HoldOutSettings), {"for_dev": for_dev}]
        return self.step(
            "hold_out", place, [languages, *groups, self._languages(**inputs)], **inputs
        )

    def _clean(self, name: str, stages: Stages, settings: CleanSettings) -> StepId:
        corpus, place = self._sentence_pairs(name, stages)[-1], f"train.{name}"
        modules, encoder = [rule.partition(":")[0] for rule in settings.custom], {}
        with located("clean"):
            if settings.embeddings:
                encoder = {"encoder": self.digests.of_encoder(settings.embeddings)}
            groups: list[Group] = [self.plan.languages_of(corpus), settings, encoder]
            return self.step("clean", place, groups, (), modules, corpus=corpus)

    def prepare(self, name: str, stages: Stages) -> list[StepId]:
        """The steps that make a corpus ready to train on."""
        steps = self._sentence_pairs(name, stages)
        if stages.clean.enabled:
            steps.append(self._clean(name, stages, stages.clean.only(CleanSettings)))
        return [*steps, self.exclude(f"train.{name}", steps[-1])]

    def monolingual(self, name: str, used_for: Languages) -> StepId:
        return self.exclude(f"monolingual.{name}", self.plan.monolingual[name][0], used_for)

    def exclude(self, place: str, corpus: StepId, used_for: Languages | None = None) -> StepId:
        """The dev set of other languages than the top level's is kept only out of their corpora."""
        languages, sets = self.plan.languages_of(corpus), self._excluded
        if (dev := self._devs.get(frozenset(used_for or languages))) and dev != self.plan.sets.get(
            "dev"
        ):
            sets = [*sets, dev]
        groups: list[Group] = [languages, self._languages(sets=sets)]
        return self.step("exclude", place, groups, corpus=corpus, sets=sets)

    def turned(self, text: StepId, languages: Languages, kind: str = "corpus") -> StepId:
        """A corpus or a set, which is between these languages, in this direction."""
        if self.plan.languages_of(text) == languages:
            return text
        return self.step("reverse", self.plan.steps[text].label, [languages], **{kind: text})

    def has_dev(self, languages: Languages) -> bool:
        return frozenset(languages) in self._devs

    def dev(self, languages: Languages, place: str) -> StepId:
        if not self.has_dev(languages):
            raise UserError(
                f"{place}: It needs a `dev` set for {languages}, and no corpus has one. "
                "Make those the top level's languages, and give `dev` as files."
            )
        return self.turned(self._devs[frozenset(languages)], languages, "set")

    def compare(self, rule: str, label: str, languages: Languages, sets: list[StepId]) -> StepId:
        """A step that looks for sets' text in all the corpora that share a language with them."""
        corpora = [steps[-1] for steps in self.plan.corpora.values()]
        corpora = [c for c in corpora if set(self.plan.languages_of(c)) & set(languages)]
        groups: list[Group] = [languages, self._languages(corpora=corpora)]
        return self.step(rule, label, groups, corpora=corpora, sets=sets)

    def align_words(
        self, label: str, corpora: list[StepId], stages: Stages, words: WordSettings
    ) -> dict[str, StepId]:
        languages = self.plan.languages_of(corpora[0])
        tokens = self.step("tokenise", label, [languages, words], corpora=corpora)
        links = self.step("align_words", label, [stages.word_alignment], words=tokens)
        return {"words": tokens, "links": links}
