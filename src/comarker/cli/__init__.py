"""The command line. Commands import their jobs when they run, so that `--help` is instant."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from typing import Annotated

import typer
from typer.main import get_command

from comarker.cli import (
    cache,
    chinese,
    dedupe,
    encoders,
    evaluate,
    moderate,
    offtopic,
    read,
    score,
    serve,
    train,
)
from comarker.cli.terminal import ProgressBar, tell
from comarker.errors import ComarkerError, cause_of, unloadable
from comarker.runtime import RARE_COLLECTIONS
from comarker.runtime.progress import watched_by
from comarker.wording import Message, system_language, translated

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(score.score)
app.command()(offtopic.offtopic)
app.command()(moderate.moderate)
app.command()(evaluate.evaluate)
app.command()(dedupe.dedupe)
app.command()(serve.serve)
app.add_typer(train.app, name="train")
app.add_typer(read.app, name="read")
app.add_typer(encoders.app, name="encoders")
app.add_typer(cache.app, name="cache")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("comarker"))
        raise typer.Exit


@app.callback()
def comarker(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """A second marker that runs on your own computer. Mark 20 essays, and it scores the rest."""


def _run(arguments: Sequence[str] | None) -> None:
    command, in_english = get_command(app), system_language() == "en"
    if not in_english:
        chinese.translate_help(command)
    try:
        sys.exit(command.main(arguments, "comarker", standalone_mode=in_english) or 0)
    except chinese.UsageError as error:
        if type(error).__name__ == "NoArgsIsHelpError":  # the help has been shown
            sys.exit(error.exit_code)
        raise chinese.misuse(error) from None


def main(arguments: Sequence[str] | None = None) -> None:
    if arguments is None:  # the process is the command's own
        gc.set_threshold(RARE_COLLECTIONS)
        atexit.register(gc.freeze)
        # An idle BLAS thread spins for 2 to this power of cycles. By default it takes a core from other work.
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")
    try:
        with ProgressBar() as bar, watched_by(bar.show):
            _run(arguments)
    except (ComarkerError, OSError, ImportError) as raised:
        error = unloadable(raised) if isinstance(raised, ImportError) else raised
        line = error.line if isinstance(error, ComarkerError) else cause_of(error)
        if isinstance(error, OSError) and error.filename:
            line = Message("{path}: {cause}.", path=error.filename, cause=line)
        tell("comarker: " + " ".join(translated(line, system_language()).splitlines()))
        sys.exit(2)
