"""Translating messages: from the memory if it has them, or else by the system, in batches."""

from collections.abc import Iterable, Sequence

from mtsteps.filling.drafts import Draft, Way
from mtsteps.filling.memory import Memory, matches
from mtsteps.filling.message import Message
from mtsteps.filling.tally import Tally, Translation
from mtsteps.progress import log, track
from mtsteps.systems.stored import Translator
from mtsteps.text.characters import unwrap

LINES_AT_ONCE = 2000


class Filler:
    def __init__(self, translator: Translator, memory: Memory) -> None:
        self._translator, self._memory = translator, memory
        self.languages, self.tally = translator.languages, Tally()

    def _answers(self, lines: Iterable[str]) -> dict[str, str]:
        distinct = list(dict.fromkeys(lines))
        starts, answers = range(0, len(distinct), LINES_AT_ONCE), []
        for start in track(starts, "translating", len(starts)):
            answers += self._translator.translate(distinct[start : start + LINES_AT_ONCE])
        return dict(zip(distinct, answers, strict=True))

    def recall(self, message: Message) -> Translation | None:
        found = matches(self._memory, message.text, message.variant)
        return next((Translation(text, True) for text in found if message.admits(text)), None)

    def messages(self, messages: Sequence[Message]) -> list[Translation | None]:
        """A message has None if no way gives a translation that keeps its placeholders."""
        made = list(map(self.recall, messages))
        answers: dict[str, str] = {}
        for way in Way:
            drafts = {n: Draft(message, way) for n, message in enumerate(messages) if not made[n]}
            lines = (line for draft in drafts.values() for line in draft.lines())
            answers |= self._answers(line for line in lines if line not in answers)
            for number, draft in drafts.items():
                if (text := draft.finish(answers)) is not None:
                    made[number] = Translation(text, False)
        if failed := [
            m.text for m, translation in zip(messages, made, strict=True) if not translation
        ]:
            log.warning(
                f"The system gave no usable translation of {len(failed):,} texts, "
                f"such as `{unwrap(failed[0])[:60]}`. They are left as they were."
            )
        return made

    def lines(self, lines: Iterable[str]) -> list[str]:
        """Plain text, a line for each line."""
        found = [(line, next(matches(self._memory, line), None)) for line in lines]
        answers = self._answers(line for line, match in found if match is None)
        made = [Translation(unwrap(m) if m else answers[line], bool(m)) for line, m in found]
        for translation in made:
            if translation.text:
                self.tally.add([translation])
        return [translation.text for translation in made]
