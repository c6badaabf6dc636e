"""Writes `results/curves/`, during training and after it: a table, and TensorBoard's events."""

import csv
import time
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path

from mtsteps.experiment.layout import has_tensorboard
from mtsteps.experiment.ledger import Ledger
from mtsteps.experiment.names import CURVE_FILE
from mtsteps.experiment.plan import Plan, StepId
from mtsteps.files import read_lines, write_lines
from mtsteps.steps.job import format_curve


def _append_events(path: Path, header: str, lines: Sequence[str]) -> None:
    """Append a scalar per row and column. TensorBoard reads a file on from its last offset."""
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.summary.writer.record_writer import RecordWriter

    _, *tags = header.split("\t")
    events = [] if path.exists() else [Event(wall_time=time.time(), file_version="brain.Event:2")]
    for step, *values in csv.reader(lines, delimiter="\t"):
        event = Event(wall_time=time.time(), step=int(step))
        for tag, value in zip(tags, values, strict=True):
            event.summary.value.add(tag=tag, simple_value=float(value))
        events.append(event)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        writer = RecordWriter(file)
        for event in events:
            writer.write(event.SerializeToString())


def _count_written_lines(ledger: Ledger, result: str, lines: list[str]) -> int:
    """Count the leading `lines` that an unfinished curve already has; 0 if it must start anew."""
    names = ledger.get_file_names(result)
    has_all_files = all((ledger.folder / name).exists() for name in names)
    if not (ledger.is_partial(result) and has_all_files and len(names) == 1 + has_tensorboard()):
        return 0
    written_lines = list(read_lines(ledger.folder / result))
    return len(written_lines) if written_lines == lines[: len(written_lines)] else 0


def write_curve_result(ledger: Ledger, result: str, lines: list[str], key: str) -> None:
    """Write the table `result` and its event file. The caller holds the ledger's lock."""
    written_count = _count_written_lines(ledger, result, lines)
    if written_count:
        names = ledger.get_file_names(result)
    else:
        # TensorBoard reads a directory's event files in the order of their names.
        event_file = f"events.out.tfevents.{time.time():.0f}.{uuid.uuid4().hex[:8]}"
        names = [result, f"{result.removesuffix('.tsv')}/{event_file}"][: 1 + has_tensorboard()]
    with ledger.adding(result, key, names, keep_files=written_count > 0):
        for name in names[1:]:
            _append_events(ledger.folder / name, lines[0], lines[max(written_count, 1) :])
        write_lines(ledger.folder / result, lines)


def write_partial_curves(plan: Plan, step: StepId, rows: Sequence[Mapping[str, float]]) -> None:
    """Update the curve of every system that the running `step` trains."""
    ledger = Ledger(plan)
    if not ledger.folder.is_dir():  # a cluster node may not mount `results_dir`
        return
    with ledger.editing():
        for path, result in plan.results.items():
            if result.copies.get(path) == f"{step}/{CURVE_FILE}":
                write_curve_result(ledger, path, format_curve(rows), ledger.get_partial_key(path))
