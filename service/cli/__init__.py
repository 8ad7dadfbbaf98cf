"""The `duskwatch` command. Each command imports what it needs, so that `--help` is quick."""

import os
import sys

import typer

from service.cli import (
    eval_command,
    model_commands,
    run_command,
    serve_commands,
    track_command,
    train_command,
)
from service.errors import InputError

BAD_INPUT = 2

app = typer.Typer(
    help="Finds people in colour and thermal video, follows them and raises alarms.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    serve_commands.demo,
    serve_commands.serve,
    run_command.run,
    model_commands.detect,
    track_command.track,
    train_command.train,
    eval_command.eval,
):
    app.command()(command)


def main() -> None:
    # The matrices here are tiny, and BLAS threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
    try:
        app(prog_name="duskwatch")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
    except OSError as error:
        print(
            f"Error: {error.filename or 'the system'}: {error.strerror or error}", file=sys.stderr
        )
        sys.exit(BAD_INPUT if error.filename else 1)
