"""The logger plug-in: turns Snakemake's log records into calls on a `RunDisplay`.

Every `snakemake` command in the environment imports this module, so its other imports are lazy.
Snakemake writes its own log file whichever plug-in has the terminal.
"""

import logging
import os
import sys
from collections.abc import Callable
from functools import cached_property

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
lazy from snakemake.logging import DefaultFilter, is_quiet_about, show_logs

lazy from mtsteps.console.display import RunDisplay
lazy from mtsteps.console.jobs import RunningJob, describe_exit
lazy from mtsteps.experiment.job_status import SILENT_JOBS_VARIABLE

# These messages have no event type, so they are recognised by how they start.
NOTHING_TO_DO = "Nothing to be done"
INTERRUPTED = ("Terminating processes on user request", "Will exit after finishing")
LOG_FILE_HINT = "Complete log(s): "
SHOWN_MESSAGES = (NOTHING_TO_DO, *INTERRUPTED, "Trying to restart job", "Waiting at most")
REDUNDANT_MESSAGES = (
    "Assuming unrestricted shared filesystem usage",
    "Exiting because a job execution failed",
    "WorkflowError:\nAt least one job did not complete successfully",
)


class LogHandler(LogHandlerBase):
    writes_to_stream = True
    writes_to_file = False
    has_filter = True  # `--quiet` must not hide the events that the summary is built from
    has_formatter = False  # Snakemake supplies its default, for the records that pass through
    needs_rulegraph = False

    def __post_init__(self) -> None:
        # The workflow sets this. It is called after a successful run, with whether any job ran.
        self.print_results: Callable[[bool], None] | None = None
        self._is_executing = False  # as opposed to `--summary`, `--lint` and the like
        self._is_cluster_run = False
        self._is_complete = False
        self._is_interrupted = False
        self._is_summarised = False
        self._shell_errors: list[str] = []
        self._log_file_hint = ""
        settings = self.common_settings
        self._default_filter = DefaultFilter(
            settings.quiet,
            settings.debug_dag,
            settings.verbose,
            settings.dryrun,
            settings.printshellcmds,
        )
        os.environ[SILENT_JOBS_VARIABLE] = "" if settings.verbose else "1"

    def _is_quiet_about(self, topic: str) -> bool:
        return is_quiet_about(self.common_settings.quiet or (), topic)

    @cached_property
    def _display(self) -> RunDisplay:
        settings = self.common_settings
        return RunDisplay(
            sys.stdout if settings.stdout else sys.stderr,
            use_color=not settings.nocolor,
            show_jobs=not (self._is_quiet_about("rules") or self._is_quiet_about("progress")),
            allow_live=not settings.verbose,
        )

    def emit(self, record: logging.LogRecord) -> None:
        try:
            is_handled = self._handle_event(record)
            if (self.common_settings.verbose or not is_handled) and self._is_shown(record):
                self._print_record(record)
        except Exception:  # it would end Snakemake's logging thread
            self.handleError(record)

    def _handle_event(self, record: logging.LogRecord) -> bool:
        """Update the display, and return whether that replaces Snakemake's own message."""
        fields = vars(record)
        match fields.get("event"):
            case LogEvent.WORKFLOW_STARTED:
                self._is_executing = True
            case LogEvent.RESOURCES_INFO:
                self._is_cluster_run |= "nodes" in fields
            case LogEvent.RUN_INFO:
                self._display.total_count = fields["stats"]["total"]
            case LogEvent.PROGRESS:
                self._display.total_count = fields["total"]
                self._is_complete = fields["done"] == fields["total"]
            case LogEvent.JOB_INFO:
                self._start_job(record)
            case LogEvent.JOB_FINISHED:
                self._display.finish_job(fields["job_id"])
            case LogEvent.JOB_ERROR:
                self._handle_job_error(record)
            case LogEvent.GROUP_INFO | LogEvent.GROUP_ERROR | LogEvent.JOB_STARTED:
                pass  # each job has events of its own
            case LogEvent.SHELLCMD | LogEvent.DEBUG_DAG:
                return False  # the default filter drops these unless an option asks for them
            case _:
                return self._handle_message(record)
        return True

    def _handle_message(self, record: logging.LogRecord) -> bool:
        message = record.getMessage()
        self._is_complete |= message.startswith(NOTHING_TO_DO)
        self._is_interrupted |= message.startswith(INTERRUPTED)
        if message.startswith(LOG_FILE_HINT):
            self._log_file_hint = message.removeprefix(LOG_FILE_HINT)
        if message.startswith("RuleException:\nCalledProcessError"):
            self._shell_errors.append(message)  # its job's JOB_ERROR follows
            return True
        if message.startswith(REDUNDANT_MESSAGES):
            return True
        is_routine = record.levelno < logging.WARNING and not message.startswith(SHOWN_MESSAGES)
        return self._is_executing and is_routine

    def _start_job(self, record: logging.LogRecord) -> None:
        job = RunningJob.from_record(record, self._is_cluster_run)
        if not self.common_settings.dryrun:
            self._display.start_job(vars(record)["jobid"], job)
        elif not self._is_quiet_about("rules"):
            self._display.print_text(job.label)

    def _handle_job_error(self, record: logging.LogRecord) -> None:
        fields = vars(record)
        job = self._display.running_jobs.get(fields["jobid"]) or RunningJob(fields["rule_name"])
        job.log_files = list(map(str, fields["log"]))  # an executor adds its own log
        command = (fields["shellcmd"] or "").strip()
        shell_errors = [error for error in self._shell_errors if command and command in error]
        cause = fields["rule_msg"] or describe_exit("\n".join(shell_errors))
        # An interrupt also kills the jobs that have not begun to report their status.
        default_cause = None if self._is_interrupted else cause or "The job reported no cause."
        self._display.record_failure(fields["jobid"], job, default_cause)
        if self.common_settings.show_failed_logs and not self.common_settings.verbose:
            self._display.print_text("\n".join(show_logs(job.log_files)))

    def _is_shown(self, record: logging.LogRecord) -> bool:
        return record.levelno >= logging.ERROR or self._default_filter.filter(record)

    def _print_record(self, record: logging.LogRecord) -> None:
        text = self.format(record)
        if text and text != "None":  # the queue turns a missing message into "None"
            styles = {logging.WARNING: "yellow", logging.ERROR: "red"}
            self._display.print_text(text, styles.get(record.levelno, ""))

    def close(self) -> None:
        """Snakemake calls this after the last record, and `logging` calls it again at exit."""
        if self._is_executing and not self._is_summarised:
            self._is_summarised = True
            self._display.stop_live_view()
            self._print_summary()
        super().close()

    def _print_summary(self) -> None:
        display = self._display
        if self.common_settings.dryrun:
            if display.total_count:
                display.print_text(f"This was a dry run. Steps to run: {display.total_count}")
            return
        display.print_warnings()
        display.print_failures()
        if self._is_complete:
            if self.print_results:
                self.print_results(display.total_count > 0)
        elif self._is_interrupted:
            display.print_text("\nThe run was interrupted. The same command continues it.")
        elif self._log_file_hint:
            display.print_text(f"\nSnakemake's log is {os.path.relpath(self._log_file_hint)}")
