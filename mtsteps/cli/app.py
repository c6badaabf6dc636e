"""The commands, and how their messages and errors are shown."""

import logging
import os
import sys

import typer

from mtsteps.cli.align_sentences import align_sentences
from mtsteps.cli.align_words import align_words
from mtsteps.cli.clean import clean
from mtsteps.cli.export import export, tokenise
from mtsteps.cli.extract import extract
from mtsteps.cli.gc import gc
from mtsteps.cli.init import init
from mtsteps.cli.lm import lm
from mtsteps.cli.run import run
from mtsteps.cli.score import score
from mtsteps.cli.translate import translate
from mtsteps.errors import UserError
from mtsteps.process import own_process
from mtsteps.progress import log

app = typer.Typer(
    help="From translated documents to trained, compared machine translation systems.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(init)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(run)
app.command()(translate)
app.command()(score)
app.command()(extract)
app.command()(clean)
app.command()(align_sentences)
app.command()(align_words)
app.command()(lm)
app.command()(export)
app.command()(tokenise)
app.command()(gc)


def main() -> None:
    log.setLevel(logging.INFO)
    log.addHandler(logging.StreamHandler())
    try:
        with own_process():
            app()
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (UserError, OSError) as error:
        sys.exit(f"mtsteps: {error}")
