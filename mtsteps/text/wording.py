"""From text to the words that a statistical system knows, and back."""

from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from mtsteps.arrays import Ragged, ragged
from mtsteps.files import read_json, write_json
from mtsteps.languages import Languages, base_language, writes_spaces
from mtsteps.text.casing import recase, starts_in_lower_case
from mtsteps.text.compounds import Splitter, links_of
from mtsteps.text.inflections import CAPITALISE_NOUNS, known_form, learn_changes
from mtsteps.text.protect import mask_pair
from mtsteps.text.segmentation import learn_segmenter
from mtsteps.text.settings import WordSettings
from mtsteps.text.tokens import JOINER, as_copied, detokenise
from mtsteps.text.vocabulary import CorpusEncoder, Vocabularies


class Morphology(NamedTuple):
    links: Sequence[str]  # between a compound's parts; with none, nothing is split
    changes: Sequence[Sequence[str]]  # of endings
    capitalises_nouns: bool


class Sentence(NamedTuple):
    words: list[str]  # as the model knows them
    copies: list[str]  # what each becomes if it is not translated
    in_lower_case: bool  # it starts so, unlike most of the corpus
    walls: Sequence[int] = ()  # the words that nothing may be reordered across


class Wording:
    FILE = "morphology.json"

    def __init__(self, vocabularies: Vocabularies, morphology: Morphology) -> None:
        self.source, self.target = vocabularies
        self._morphology = morphology
        self._splitter = Splitter(
            self.source.inner_counts,
            morphology.links,
            self.target.ids,
            morphology.capitalises_nouns,
        )
        self._common = {word for word, count in self.source.inner_counts.items() if count > 50}

    def split(self, word: str) -> list[str]:
        return self._splitter.split(word) if self._morphology.links else [word]

    def _known_words(self, word: str) -> list[str]:
        _, changes, capitalises_nouns = self._morphology
        if word not in self.source.ids:
            word = known_form(
                word, changes, self.source.inner_counts, self.target.ids, capitalises_nouns
            )
        return self.split(word)

    def read(self, text: str, tags: str = "") -> Sentence:
        """`tags` are slots that must keep their places."""
        tokens = self.source.tokenise(text)
        if not tags:
            return self.read_tokens(tokens)
        opening = list(takewhile(lambda token: token.strip(JOINER) in tags, tokens))
        words, copies, in_lower_case, _ = self.read_tokens(tokens[len(opening) :])
        walls = [i for i, word in enumerate(opening + words) if word.strip(JOINER) in tags]
        return Sentence(opening + words, as_copied(opening) + copies, in_lower_case, walls)

    def read_tokens(self, tokens: Sequence[str], is_opening: bool = True) -> Sentence:
        """`is_opening`: whether the tokens start a sentence."""
        words, copies, truecased = [], [], self.source.truecased(tokens) if is_opening else tokens
        for word, copy in zip(truecased, as_copied(tokens), strict=True):
            parts = [word] if word in self._common else self._known_words(word)
            words += parts
            copies += parts if parts[1:] else [copy]
        return Sentence(words, copies, self.source.capitalises and starts_in_lower_case(tokens))

    def write(self, words: Sequence[str], source: Sentence) -> str:
        """A translation's words as text, whose first letter follows the source's."""
        capitalise = self.target.capitalises and not source.in_lower_case
        tags = sum(i == wall for i, wall in enumerate(source.walls))  # that open the sentence
        return detokenise([*words[:tags], *recase(words[tags:])] if capitalise else words)

    def save(self, folder: Path) -> None:
        Vocabularies(self.source, self.target).save(folder)
        write_json(folder / self.FILE, self._morphology._asdict())

    @classmethod
    def load(cls, folder: Path) -> Wording:
        return cls(Vocabularies.load(folder), Morphology(**read_json(folder / cls.FILE)))


def learn_wording(
    read: Callable[[], Iterable[Sequence[str]]], languages: Languages, settings: WordSettings
) -> tuple[Wording, Ragged, Ragged]:
    """The wording of the pairs that `read` gives each time it is called, and their two sides."""
    sources, targets = (
        CorpusEncoder(
            learn_segmenter(pair[side] for pair in read())
            if settings.segment and not writes_spaces(language)
            else None
        )
        for side, language in enumerate(languages)
    )
    for pair in read():
        source, target = mask_pair(pair[0], pair[1])
        sources.add(source)
        targets.add(target)
    (source_words, source_ids), (target_words, target_ids) = sources.finish(), targets.finish()
    splits = settings.split_compounds
    morphology = Morphology(
        (links_of(languages.source) or [""] * (splits is True)) if splits else [],
        learn_changes(source_words.inner_counts) if settings.back_off_inflections else [],
        base_language(languages.source) in CAPITALISE_NOUNS,
    )
    wording = Wording(Vocabularies(source_words, target_words), morphology)
    if morphology.links:
        parts = ragged(
            map(source_words.ids.__getitem__, wording.split(w)) for w in source_words.words
        )
        split = parts.take(source_ids.values)
        source_ids = Ragged(split.values, split.offsets[source_ids.offsets])
    return wording, source_ids, target_ids
