"""The memory and the time that a step asks for. docs/experiments.md has them beside its use."""

import math
from typing import NamedTuple

from mtsteps.experiment.plan import PART, Step
from mtsteps.experiment.sizes import Sizes


class Cost(NamedTuple):
    """With a margin, for a slow machine and one thread."""

    megabytes: float
    per_megabyte: float  # of training text
    seconds: float
    seconds_per_megabyte: float
    seconds_per_set_megabyte: float = 0


PLAIN = Cost(500, 0.5, 5, 0.3, 10)  # a pass over the text
COSTS = {
    "read": Cost(1000, 3, 5, 0.3),
    "align_sentences": Cost(1500, 20, 30, 4),
    "clean": Cost(1000, 0.5, 20, 0.6),
    "survey": Cost(600, 1, 5, 0.5),
    "tokenise": Cost(1000, 4, 10, 4),
    "align_words": Cost(2000, 9, 20, 6),
    "train_lm": Cost(1000, 15, 15, 1),
    "extract_phrases": Cost(1500, 18, 20, 3),
    "extract_rules": Cost(3000, 50, 30, 15),
    "label_spans": Cost(1500, 8, 20, 5),
    "count_channel": Cost(800, 10, 10, 1),
    "learn_lexicon": Cost(800, 10, 10, 0.5),
    "index_memory": Cost(800, 10, 10, 0.5),
    "tune": Cost(3000, 18, 300, 1, 2000),
    "learn_subwords": Cost(1000, 2, 10, 1.2),
    "encode": Cost(600, 4, 5, 1),
    "train_nmt": Cost(6000, 6, 600, 900),
    "learn_shortlist": Cost(1500, 4, 20, 2),
    "translate": Cost(1500, 18, 15, 2, 150),
    "synthesise": Cost(1500, 18, 30, 2, 150),
    "tune_reranker": Cost(3000, 18, 60, 2, 3000),
    "run_command": Cost(4000, 0, 600, 0, 3000),
    "score": Cost(600, 0, 10, 0, 20),
    "score_edits": Cost(600, 0, 10, 0),
}
PRETRAINED = Cost(5000, 0, 120, 2000)  # more, for a step that runs an encoder or a parser
RERANKING = Cost(1500, 0, 0, 0, 3000)  # more, to translate by judging whole n-best lists
LEAST_MINUTES, MOST_MINUTES_AT_FIRST = 10, 24 * 60
SHORT_SECONDS, SMALL_MEGABYTES = 90, 2100  # such a step is not worth a wait in the queue


class Estimate(NamedTuple):
    megabytes: float
    seconds: float

    @property
    def is_short(self) -> bool:
        return self.seconds < SHORT_SECONDS and self.megabytes < SMALL_MEGABYTES

    def mem_mb(self, attempt: int) -> int:
        return 100 * math.ceil(self.megabytes * 1.5 ** (attempt - 1) / 100)

    def minutes(self, attempt: int) -> int:
        first = min(max(math.ceil(self.seconds / 60), LEAST_MINUTES), MOST_MINUTES_AT_FIRST)
        return first << attempt - 1


def estimate(step: Step, sizes: Sizes) -> Estimate:
    costs = [COSTS.get(step.rule.removesuffix(PART), PLAIN)]
    if any(map(step.settings.get, ("embeddings", "encoder_files", "parser"))):
        costs.append(PRETRAINED)
    if step.settings.get("system", {}).get("type") == "rerank" and step.rule != "tune_reranker":
        costs.append(RERANKING)
    megabytes, per_megabyte, seconds, rate, set_rate = map(sum, zip(*costs, strict=True))
    text, (_, parts) = sizes.training(step), step.settings.get("share", (0, 1))
    work = rate * text + set_rate * sizes.sets(step)
    return Estimate(megabytes + per_megabyte * text, seconds + work / parts**0.7)
