"""A stage's figures as Markdown."""

from collections.abc import Iterable, Iterator, Sequence

from benchmarks.stages.timing import Peer, Row

GOAL = 2  # times the speed of each peer
COLUMNS = ["workflow", "command", "call", "start-up", "compiling"]


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]])


def _time(seconds: float | None) -> str:
    return (
        "" if seconds is None else f"{seconds:.{0 if seconds >= 20 else 1 if seconds >= 1 else 2}f}"
    )


def _ratio(peer: Peer, seconds: float | None) -> str:
    if not (seconds and peer.seconds):
        return ""
    ratio = peer.seconds / seconds
    text = f"{ratio:.{1 if ratio >= 1 else 2}f}"
    return text if ratio >= GOAL else f"**{text}**"


def _lines(row: Row, compiling: float) -> Iterator[list[str]]:
    own = [
        row.input,
        *map(_time, (row.workflow, row.command, row.call, row.start_up, compiling)),
        row.quality,
    ]
    for name, peer in row.peers.items() or [("", Peer(0))]:
        ratios = (_ratio(peer, seconds) for seconds in (row.workflow, row.command, row.call))
        yield [
            *own,
            name,
            _time(peer.seconds or None),
            peer.quality,
            " / ".join(filter(None, ratios)),
        ]
        own = [""] * len(own)


def speed_table(rows: Iterable[Row], compiling: float, quality: str = "") -> str:
    """Less the columns that have nothing."""
    header = ["input", *COLUMNS, quality, "peer", "its time", f"its {quality}", "ratios"]
    lines = [line for row in rows for line in _lines(row, compiling)]
    kept = [i for i in range(len(header)) if any(line[i] for line in lines)]
    return table([header[i] for i in kept], ([line[i] for i in kept] for line in lines))
