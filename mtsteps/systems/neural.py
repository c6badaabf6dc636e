"""The neural systems. An ensemble is one with several networks."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mtsteps.arrays import Floats, Ints, Ragged, load_arrays, ragged
from mtsteps.corpus.bitext import Bitext
from mtsteps.errors import UserError
from mtsteps.hardware import use_hardware
from mtsteps.nmt.inference import SCORING_COST, BatchRunner
from mtsteps.nmt.scoring import attention_maps, by_word
from mtsteps.nmt.search import Hypothesis
from mtsteps.nmt.settings import SearchSettings
from mtsteps.nmt.shortlist import Shortlist
from mtsteps.nmt.storing import load_network
from mtsteps.nmt.tags import LEAST_TAGGED, in_order, put_back, take_out
from mtsteps.systems.lines import SentenceTranslator, Source
from mtsteps.systems.stored import Alternative, Application, SoftAlignment, members_of
from mtsteps.text.capitals import Capitals
from mtsteps.text.characters import squash
from mtsteps.text.names import Names, merged
from mtsteps.text.protect import mask_pair, unmask
from mtsteps.text.subwords import Subwords, shared_subwords

LONGEST_SCORED = 2000  # subwords


class System(SentenceTranslator):
    def __init__(
        self, manifest: Mapping[str, Any], parts: Mapping[str, Path], threads: int
    ) -> None:
        super().__init__(manifest)
        self.settings = SearchSettings.checked(manifest["search"])
        hardware = use_hardware(1, "auto")
        device = hardware.device
        members = (
            list(members_of(manifest, parts)) if "members" in manifest else [(manifest, parts)]
        )
        vocabularies = [Subwords.load(own["subwords"]) for _, own in members]
        self.subwords = shared_subwords(vocabularies)
        self.networks = [
            load_network(own["network"], self.subwords.ids_in(vocabulary)).to(device)
            for (_, own), vocabulary in zip(members, vocabularies, strict=True)
        ]
        names = merged(
            [Names.load(own["subwords"]).seen for _, own in members], self.languages.source
        )
        self.is_neural, self.attends = True, self.networks[0].shape.attention != "none"
        self._tags = self.subwords.tags(self.languages.target * ("languages" in members[0][0]))
        lists = [
            load_arrays(own["shortlist"], Shortlist) for _, own in members if "shortlist" in own
        ]
        can_list = (
            device.type == "cpu"
            and len(lists) == len(members)
            and all(len(own.common) for own in lists)
        )
        self._shortlist = max(lists, key=lambda own: len(own.common)) if can_list else None
        self._knows_tags = names.seen.tagged >= LEAST_TAGGED
        self.protector = names.protector(also=[self.subwords.unknown_words()])
        self.capitals, self.features = Capitals(names.seen.counts), ["log-probability", "subwords"]
        self._runner = BatchRunner(self.networks, hardware, threads)

    def _encode(self, sentences: Sequence[Source]) -> Ragged:
        texts = [take_out(*s)[0] if s.tags and not self._knows_tags else s.text for s in sentences]
        return self._tagged(texts)

    def _tagged(self, sources: Sequence[str]) -> Ragged:
        return ragged(self._tags + ids for ids in self.subwords.encode(sources))

    def _attention_maps(self, pairs: Bitext) -> list[Floats]:
        """The first network's, without the language's tag."""
        return [
            weights[:, len(self._tags) :] for weights in attention_maps(self.networks[0], pairs)
        ]

    def _spell(self, source: Source, tokens: list[int]) -> str:
        if self._knows_tags or not source.tags:
            return self.subwords.decode(tokens)
        pair = Bitext(self._encode([source]), ragged([tokens]))
        if self.attends:
            (weights,) = self._attention_maps(pair)
        else:
            weights = in_order(len(tokens), len(pair.source.values))
        return put_back(take_out(*source)[1], tokens, weights, self.subwords)

    def _search(self, sources: Ragged) -> list[list[Hypothesis]]:
        uses_shortlist = self.settings.shortlist and not self.settings.temperature
        shortlist = self._shortlist if uses_shortlist else None
        return self._runner.search_sources(sources, self.settings, shortlist)

    def translate_sentences(self, sentences: Sequence[Source]) -> Iterable[str]:
        found = self._search(self._encode(sentences))
        return [self._spell(s, best.tokens) for s, (best, *_) in zip(sentences, found, strict=True)]

    def list_sentences(self, sentences: Sequence[Source], size: int) -> Iterable[list[Alternative]]:
        """By a beam of at least that size, in fp32, with no margin and no shortlist."""
        wide = {"beam": max(size, self.settings.beam), "beam_margin": None}
        sources = self._encode(sentences)
        found = self._runner.search_sources(
            sources, self.settings.model_copy(update=wide), exact=True
        )
        for source, hypotheses in zip(sentences, found, strict=True):
            yield [
                Alternative(
                    self._spell(source, tokens),
                    score,
                    dict(zip(self.features, (log_probability, len(tokens)), strict=True)),
                )
                for score, tokens, log_probability in hypotheses
            ]

    def score(self, sources: Iterable[str], targets: Iterable[str]) -> list[float]:
        lines = zip(map(squash, sources), map(squash, targets), strict=True)
        masked = [mask_pair(*pair, self.protector) for pair in lines]
        sides = [[pair[side] for pair in masked] for side in (0, 1)]
        pairs = Bitext(self._tagged(sides[0]), ragged(self.subwords.encode(sides[1])))
        lengths = np.maximum(pairs.source.lengths, pairs.target.lengths)
        if lengths.max(initial=0) > LONGEST_SCORED:
            text = masked[lengths.argmax()][0][:40]
            raise UserError(f"The pair of `{text}` has over {LONGEST_SCORED:,} subwords. Split it.")
        return self._runner.score_pairs(pairs)

    def _align_sentences(self, sentences: Sequence[Source]) -> Iterable[SoftAlignment]:
        sources = self._encode(sentences)
        pairs = Bitext(sources, ragged(h[0].tokens for h in self._search(sources)))

        def work(rows: Ints) -> list[Floats]:
            return self._attention_maps(pairs.take(rows))

        for i, weights in enumerate(self._runner.map_batches(SCORING_COST * sources.lengths, work)):
            rows = sources.row(i)[len(self._tags) :], pairs.target.row(i)
            source, target = (self.subwords.words(row.tolist()) for row in rows)
            summed = by_word(weights, *([size for _, size in words] for words in (source, target)))
            yield SoftAlignment([w for w, _ in source], [w for w, _ in target], summed.tolist())

    def attention(self, lines: Iterable[str]) -> list[list[SoftAlignment]]:
        return [
            [
                SoftAlignment(
                    [unmask(w, m) for w in found.source],
                    [unmask(w, m) for w in found.target],
                    found.weights,
                )
                for m, found in line
                if found
            ]
            for line in self._by_line(lines, self._align_sentences)
        ]

    def trace_sentences(self, sentences: Sequence[Source]) -> Iterable[list[Application]]:
        for source, target, weights in self._align_sentences(sentences):
            yield [
                Application(source[np.argmax(row)], word, f"attention {max(row):.2f}")
                for word, row in zip(target, weights, strict=True)
            ]
