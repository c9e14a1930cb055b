"""The command line. Commands import their jobs when they run, so that `--help` is instant."""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from comarker.cli import cache, dedupe, encoders, evaluate, offtopic, read, score, serve, train
from comarker.cli.terminal import ProgressBar, tell
from comarker.errors import ComarkerError
from comarker.runtime.progress import watched_by

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(score.score)
app.command()(offtopic.offtopic)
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


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        with ProgressBar() as bar, watched_by(bar.show):
            app(arguments, prog_name="comarker")
    except (ComarkerError, OSError) as error:
        cause = (
            f"{error.filename}: {error.strerror}." if isinstance(error, OSError) and error.filename else error
        )
        tell(f"comarker: {' '.join(str(cause).splitlines())}")
        sys.exit(2)
