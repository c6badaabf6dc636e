"""Progress of long loops: occasional log lines, and frequent events for a live display."""

import itertools
import json
import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

log = logging.getLogger("mtsteps")

LOG_INTERVAL_SECONDS = 10
EVENT_INTERVAL_SECONDS = 0.5

type Event = dict[str, Any]  # JSON values; `kind` is "progress", "loop_end", "curve" or "log"

listeners: list[Callable[[Event], None]] = []
_loop_ids = itertools.count()


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def publish_event(event: Event) -> None:
    for listener in listeners:
        listener(event)


def publish_curve(rows: Sequence[Mapping[str, float]]) -> None:
    """Publish all validation results so far. The first column is the step or round."""
    publish_event({"kind": "curve", "rows": [dict(row) for row in rows]})


def _publish_progress(loop_id: int, **progress: Any) -> None:
    publish_event({"kind": "progress", "loop_id": loop_id, "progress": progress})


def track[T](
    items: Iterable[T], what: str, total: int | None = None, initial_count: int = 0
) -> Iterator[T]:
    """Yield `items`, and periodically report how many have been processed.

    A resumed loop has already processed `initial_count` of its `total` items.
    """
    loop_id = next(_loop_ids)
    start_time = log_time = event_time = time.monotonic()
    _publish_progress(loop_id, name=what, count=initial_count, total=total, remaining_seconds=None)
    try:
        for count, item in enumerate(items, initial_count + 1):
            yield item
            now = time.monotonic()
            if now - event_time < EVENT_INTERVAL_SECONDS:
                continue
            event_time = now
            seconds_per_item = (now - start_time) / (count - initial_count)
            remaining = seconds_per_item * max(total - count, 0) if total else None
            _publish_progress(
                loop_id, name=what, count=count, total=total, remaining_seconds=remaining
            )
            if now - log_time < LOG_INTERVAL_SECONDS:
                continue
            log_time = now
            if total and remaining is not None:
                message = f"{what}: {count / total:.0%}, about {duration(remaining)} left"
            else:
                message = f"{what}: {count:,} so far"
            log.info(message, extra={"is_progress": True})
    finally:
        publish_event({"kind": "loop_end", "loop_id": loop_id})


def print_event(event: Event) -> None:
    """Send an event from a worker process to its parent, which calls `replay_event`."""
    print(json.dumps(event), flush=True)


class EventLogHandler(logging.Handler):
    """Publish each log record as an event."""

    def emit(self, record: logging.LogRecord) -> None:
        publish_event(
            {
                "kind": "log",
                "level": record.levelno,
                "message": record.getMessage(),
                "is_progress": getattr(record, "is_progress", False),
            }
        )


def replay_event(line: str) -> None:
    """Publish a line of a worker's standard output here. A line that is no event is logged."""
    try:
        event = json.loads(line)
    except ValueError:
        event = None
    match event:
        case {"kind": "log", "level": level, "message": message, "is_progress": is_progress}:
            log.log(level, message, extra={"is_progress": is_progress})
        case {"kind": str()}:
            publish_event(event)
        case _:
            log.info(line.rstrip())
