"""A `word` or `phrase` system as the files that Moses loads, and text as those files need it."""

import html
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from mtsteps.arrays import Ints, chunks, ragged
from mtsteps.files import write_lines, writing
from mtsteps.lm.arpa import arpa_blocks
from mtsteps.lm.automaton import as_ngrams
from mtsteps.progress import log, track
from mtsteps.smt.decoder import Model, Search
from mtsteps.smt.features import COUNTS, ORIENTATIONS, Weights
from mtsteps.smt.search.lookup import find_matches
from mtsteps.smt.search.options import Options, candidates_of, choose_options
from mtsteps.text.casing import recase
from mtsteps.text.tokens import JOINER, detokenise, moses_escaped
from mtsteps.text.vocabulary import RESERVED, UNKNOWN

RULES_AT_ONCE = 200_000
USUAL_ORDER, USUAL_FACTORS = 6, 4  # the most that Moses is built for, by default
UNKNOWN_SCORE = -100  # Moses's, of a word that it copies
REORDERING_TYPE = "wbe-msd-bidirectional-fe-allff"
PHRASES, REORDERING, CONFIG = "phrase-table", "reordering-table", "moses.ini"


class Export:
    """A language model of other symbols than the target words gets them as a further factor."""

    def __init__(self, model: Model, weights: Weights, search: Search) -> None:
        self._model, self._weights, self._search = model, weights, search
        self._reorders = ORIENTATIONS[0] in weights
        symbols = model.lms.automata.symbols
        self._factored = [k for k, row in enumerate(symbols) if (row != np.arange(len(row))).any()]
        self._factors = [list(map(moses_escaped, model.wording.target.words))]
        for k in self._factored:
            spellings = self._spellings(k)
            self._factors.append([spellings[symbol] for symbol in symbols[k].tolist()])

    def _spellings(self, lm: int) -> list[str]:
        """A model from elsewhere may be escaped already, so its words go by their numbers."""
        words = self._model.lms.symbols_of(lm)[len(RESERVED) :]
        numbers = (f"{lm}.{number}" for number in range(len(words)))
        return [*RESERVED, *(numbers if lm in self._factored else map(moses_escaped, words))]

    def _options(self) -> Iterator[tuple[range, Options]]:
        """Of each source, just the rules that our decoder would choose from."""
        rules, models = self._model.table.rules, self._model.lms.automata
        vector = self._model.vector(self._weights)
        parts = chunks(np.diff(rules.offsets), RULES_AT_ONCE)
        for bounds in track(parts, "writing rules", len(parts)):
            candidates = candidates_of(rules, models, np.arange(*bounds), np.empty(0, np.int32))
            yield range(*bounds), choose_options(candidates, vector, len(models.roots))

    def _write_tables(self, folder: Path) -> None:
        source_words = list(map(moses_escaped, self._model.wording.source.words))
        target_words = list(map("|".join, zip(*self._factors, strict=True)))
        columns, rules = slice(len(self._model.lms.weights), -len(COUNTS)), self._model.table.rules
        with writing(folder / PHRASES) as phrases, writing(folder / REORDERING) as reordering:
            for sources, options in self._options():
                scores = np.exp(options.features[:, columns], dtype=float).tolist()
                orientations = np.exp(options.reordering, dtype=float).tolist()
                for group, source in enumerate(sources, 1):
                    left = _spell(rules.sources.row(source), source_words)
                    for option in range(*options.groups[group : group + 2]):
                        pair = f"{left} ||| {_spell(options.words.row(option), target_words)} ||| "
                        phrases.write(f"{pair}{_numbers(scores[option])} ||| |||\n")
                        reordering.write(f"{pair}{_numbers(orientations[option])}\n")
        if not self._reorders:
            (folder / REORDERING).unlink()

    def _features(self, folder: Path) -> Iterator[tuple[str, str, list[float]]]:
        """Each feature function's name, its line, and its weights."""
        weights, columns = self._weights, self._model.table.columns
        factors = f"input-factor=0 output-factor={','.join(map(str, range(len(self._factors))))}"
        yield "UnknownWordPenalty", "", [weights["copies"] / UNKNOWN_SCORE]
        yield "WordPenalty", "", [-weights["words"]]
        yield "PhrasePenalty", "", [weights.get("rules", 0)]
        yield "Distortion", "", [-weights["distortion"]]
        line = f"num-features={len(columns)} {factors} table-limit=0 path={folder / PHRASES}"
        yield "PhraseDictionaryMemory", line, [weights[name] for name in columns]
        if self._reorders:
            line = f"num-features=6 type={REORDERING_TYPE} {factors} path={folder / REORDERING}"
            yield "LexicalReordering", line, [weights[name] for name in ORIENTATIONS]
        for k, name in enumerate(self._model.lms.weights):
            factor = 1 + self._factored.index(k) if k in self._factored else 0
            yield "KENLM", f"factor={factor} path={folder / f'lm{k}.arpa'}", [weights[name]]

    def _config(self, folder: Path) -> Iterator[str]:
        features, counts = [], Counter[str]()
        for kind, line, weights in self._features(folder):
            features.append((kind, f"{kind}{counts[kind]}", line, weights))
            counts[kind] += 1
        yield "[input-factors]\n0\n\n[mapping]\n0 T 0\n\n[xml-input]\ninclusive\n"
        yield f"[distortion-limit]\n{self._search.reach}\n"
        yield f"[search-algorithm]\n1\n\n[cube-pruning-pop-limit]\n{self._search.beam}\n\n[feature]"
        yield from (f"{kind} name={name} {line}".strip() for kind, name, line, _ in features)
        yield "\n[weight]"
        yield from (f"{name}= {_numbers(weights)}" for _, name, _, weights in features)

    def write(self, folder: Path, known_as: Path) -> None:
        """`known_as` is the folder's path in the config."""
        self._write_tables(folder)
        cells, roots, _, orders, _ = self._model.lms.automata
        for k, (root, order) in enumerate(zip(roots, orders, strict=True)):
            with (folder / f"lm{k}.arpa").open("wb") as file:  # KenLM loads no unigram models
                file.writelines(
                    arpa_blocks(as_ngrams(cells, root, max(order, 2)), self._spellings(k))
                )
        if orders.max() > USUAL_ORDER or len(self._factors) > USUAL_FACTORS:
            log.warning(
                f"This needs a Moses built with --max-kenlm-order={max(orders.max(), USUAL_ORDER)} "
                f"--max-factors={max(len(self._factors), USUAL_FACTORS)}."
            )
        write_lines(folder / CONFIG, self._config(known_as))

    def tokenise(self, sentence_text: str) -> str:
        """A word that is to be copied comes in markup: moses2 cannot make up its other factors."""
        wording = self._model.wording
        sentence = wording.read(sentence_text)
        ids = ragged([[wording.source.ids.get(word, UNKNOWN) for word in sentence.words]])
        known = set(find_matches(self._model.table._replace(longest=1), ids, 1)["span"].tolist())
        tokens, chance = list(map(moses_escaped, sentence.words)), np.exp(UNKNOWN_SCORE)
        for i in set(range(len(tokens))) - known:
            id_ = wording.target.ids.get(sentence.copies[i], UNKNOWN)
            # With its brackets, <unk> would be markup.
            others = (factor[id_].strip("<>") for factor in self._factors[1:])
            copy = "|".join([moses_escaped(sentence.copies[i]), *others])
            tokens[i] = f'<n translation="{copy}" prob="{chance:.3g}">{tokens[i]}</n>'
        return " ".join(tokens)

    def detokenise(self, line: str) -> str:
        words = [word for word in map(html.unescape, line.split()) if word.strip(JOINER)]
        return detokenise(recase(words) if self._model.wording.target.capitalises else words)


def _spell(ids: Ints, words: Sequence[str]) -> str:
    return " ".join([words[id_] for id_ in ids.tolist()])


def _numbers(values: Sequence[float]) -> str:
    return " ".join([f"{value:.6g}" for value in values])
