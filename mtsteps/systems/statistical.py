"""The systems that search: `word`, `phrase`, `hierarchical` and `syntax`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from mtsteps.parallel import ordered_map
from mtsteps.progress import track
from mtsteps.smt.decoder import Decoded, Model, Search
from mtsteps.smt.derivations import applied_rules
from mtsteps.smt.features import load_weights
from mtsteps.smt.settings import ChartSettings, StackSettings
from mtsteps.systems.lines import SentenceTranslator, Source
from mtsteps.systems.stored import Alternative, Application
from mtsteps.text.capitals import Capitals
from mtsteps.text.wording import Sentence


class System(SentenceTranslator):
    def __init__(
        self, manifest: Mapping[str, Any], parts: Mapping[str, Path], threads: int
    ) -> None:
        super().__init__(manifest)
        self.model, self.weights = Model.load(parts), load_weights(parts["weights"])
        self.features = list(self.weights)
        self.capitals = Capitals(self.model.wording.source.inner_counts)
        group = ChartSettings if self.model.table.has_gaps else StackSettings
        settings = group.checked(manifest["search"])
        self.search, self._threads = Search(settings.beam, settings.reach), threads

    def decode[T](
        self,
        sentences: Sequence[Sentence],
        size: int,
        describe: Callable[[Decoded, int, Sentence], T],
    ) -> Iterator[T]:
        """Decode in batches, and describe what was found for each sentence."""

        def decode_batch(part: slice) -> list[T]:
            batch = self.model.prepare(sentences[part], self.search)
            decoded = self.model.decode(batch, self.weights, self.search, size)
            return [describe(decoded, i, sentence) for i, sentence in enumerate(sentences[part])]

        parts = self.model.batches(sentences, size)
        for found in track(
            ordered_map(decode_batch, parts, self._threads), "translating", len(parts)
        ):
            yield from found

    def _read(self, sentences: Sequence[Source]) -> list[Sentence]:
        return [self.model.wording.read(*sentence) for sentence in sentences]

    def translate_sentences(self, sentences: Sequence[Source]) -> Iterable[str]:
        def best(decoded: Decoded, number: int, sentence: Sentence) -> str:
            return self.model.wording.write(decoded.spell(number), sentence)

        return self.decode(self._read(sentences), 1, best)

    def list_sentences(self, sentences: Sequence[Source], size: int) -> Iterable[list[Alternative]]:
        def alternatives(decoded: Decoded, number: int, sentence: Sentence) -> list[Alternative]:
            listed = []
            for row in range(*decoded.found.offsets[number : number + 2]):
                features = dict(
                    zip(self.weights, decoded.found.features[row].tolist(), strict=True)
                )
                score = sum(self.weights[name] * value for name, value in features.items())
                text = self.model.wording.write(decoded.spell(row), sentence)
                listed.append(Alternative(text, score, features))
            return listed

        return self.decode(self._read(sentences), size, alternatives)

    def trace_sentences(self, sentences: Sequence[Source]) -> Iterable[list[Application]]:
        def trace(decoded: Decoded, number: int, sentence: Sentence) -> list[Application]:
            rules = applied_rules(decoded, number, sentence, self.model.table)
            return [Application(*rule) for rule in rules]

        return self.decode(self._read(sentences), 1, trace)
