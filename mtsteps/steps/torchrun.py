"""Runs a step's `train(job, team)` in several processes: this module is what torchrun starts."""

import importlib
import logging
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path
from tempfile import TemporaryFile

from mtsteps.errors import GpuMemoryError, UserError
from mtsteps.files import read_json, write_json
from mtsteps.nmt.team import joined
from mtsteps.progress import EventLogHandler, listeners, log, print_event, replay_event
from mtsteps.steps.job import Facts, Job

REQUEST, ANSWER = "request.json", "answer.json"


def run_in_processes(module: str, job: Job, count: int) -> Facts:
    inputs = {name: list(map(str, folders)) for name, folders in job.inputs.items()}
    write_json(job.folder / REQUEST, [module, job.values, inputs, max(1, job.threads // count)])
    (job.folder / ANSWER).unlink(missing_ok=True)
    options = ["--standalone", "--local-addr", "127.0.0.1", "--nproc-per-node", str(count)]
    command = [sys.executable, "-P", "-m", "torch.distributed.run", *options, "--no-python"]
    with (
        TemporaryFile("w+") as errors,
        subprocess.Popen(
            [*command, sys.executable, "-P", "-m", __name__, str(job.folder)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        ) as processes,
    ):
        signal.signal(signal.SIGTERM, lambda *_: processes.terminate())
        for line in processes.stdout or ():
            replay_event(line)
        if processes.wait() and not (job.folder / ANSWER).exists():
            errors.seek(0)
            raise RuntimeError(f"torchrun failed:\n{errors.read()[-6000:]}")
    answer = read_json(job.folder / ANSWER)
    for name in (REQUEST, ANSWER):
        (job.folder / name).unlink()
    if isinstance(answer, str):
        raise UserError(answer)
    return answer


def _end_with_the_step() -> None:
    """Its process holds the lock on the folder, and the other end of this pipe."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main(folder: Path) -> None:
    threading.Thread(target=_end_with_the_step, daemon=True).start()
    module, values, inputs, threads = read_json(folder / REQUEST)
    job = Job(
        values,
        {name: list(map(Path, paths)) for name, paths in inputs.items()},
        [],
        folder,
        threads,
    )
    with joined() as team:
        if team.rank == 0:
            listeners.append(print_event)
        log.addHandler(EventLogHandler())
        log.setLevel(logging.INFO)
        try:
            answer = importlib.import_module(module).train(job, team)
        except GpuMemoryError as error:
            write_json(folder / ANSWER, str(error))
            os._exit(1)  # torchrun then stops the other processes, which may be in a collective
        except UserError as error:  # all processes meet it at the same step
            answer = str(error)
        if team.rank == 0:
            write_json(folder / ANSWER, answer)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
