"""Routes a job's messages to its log, its status file and, unless silenced, standard error."""

import contextlib
import logging
import os
import sys
from collections.abc import Iterator

from mtsteps.errors import UserError
from mtsteps.experiment.job_status import SILENT_JOBS_VARIABLE, get_status_path
from mtsteps.progress import EventLogHandler, listeners, log
from mtsteps.steps.status_writer import CurveCallback, StatusWriter

INTERRUPTED_EXIT_CODE = 130


def _configure_logging(job_name: str, log_file: str, is_silent: bool) -> None:
    file_handler = logging.FileHandler(log_file, "w", "utf-8")
    formatter = logging.Formatter("[%(job)s] %(message)s", defaults={"job": job_name})
    handlers: list[logging.Handler] = [file_handler]
    if not is_silent:
        handlers.append(logging.StreamHandler())
    for handler in handlers:
        handler.setFormatter(formatter)
        log.addHandler(handler)
    log.addHandler(EventLogHandler())
    log.setLevel(logging.INFO)
    if is_silent and file_handler.stream:  # what libraries print would corrupt the live display
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file_handler.stream.fileno(), stream.fileno())


@contextlib.contextmanager
def reporting(
    job_name: str, log_file: str, on_curve: CurveCallback | None = None
) -> Iterator[None]:
    """Report the progress of the block. If it raises, record the cause and exit."""
    is_silent = bool(os.environ.pop(SILENT_JOBS_VARIABLE, ""))
    original_stderr = os.dup(sys.stderr.fileno())
    _configure_logging(job_name, log_file, is_silent)
    writer = StatusWriter(job_name, get_status_path(log_file), on_curve)
    listeners.append(writer.handle_event)
    writer.start()
    try:
        yield
    except KeyboardInterrupt:
        writer.status.is_interrupted = True
        sys.exit(INTERRUPTED_EXIT_CODE)
    except Exception as error:
        is_expected = isinstance(error, UserError | OSError | MemoryError)
        cause = str(error) or repr(error)
        writer.status.error = cause if is_expected else f"{type(error).__name__}: {error}"
        log.error(f"failed: {cause}", exc_info=not is_expected)
        sys.exit(1)
    finally:
        is_saved = writer.stop()
        if is_silent and writer.status.error and not is_saved:  # as when the disk is full
            os.write(original_stderr, f"[{job_name}] failed: {writer.status.error}\n".encode())
        os.close(original_stderr)
