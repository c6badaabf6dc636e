"""Where a file's translations came from."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple


class Translation(NamedTuple):
    text: str
    from_memory: bool


@dataclass
class Tally:
    """Of entries, segments, runs of subtitles or lines."""

    memory: int = 0
    system: int = 0
    left: int = 0

    def add(self, parts: Collection[Translation]) -> None:
        """Count one entry, given what was added to it."""
        if not parts:
            self.left += 1
        elif all(part.from_memory for part in parts):
            self.memory += 1
        else:
            self.system += 1

    def __str__(self) -> str:
        return (
            f"{self.memory:,} from the memory, {self.system:,} from the system, "
            f"{self.left:,} left as they were."
        )
