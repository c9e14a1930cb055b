from pathlib import Path
from typing import Annotated

import typer

import comarker
from comarker.cli.options import (
    Essays,
    Options,
    Out,
    column_options,
    essay_options,
    with_options,
    work_options,
)
from comarker.cli.terminal import show_table, tell, tell_written
from comarker.wording import system_language


@with_options(essay_options, work_options, column_options)
def offtopic(
    inputs: Essays,
    options: Options,
    output: Out = None,
    method: Annotated[
        str, typer.Option(help="auto, or a published one: divergence, fixed, estimated.")
    ] = "auto",
    model: Annotated[Path | None, typer.Option(help="A model saved by `comarker train offtopic`.")] = None,
) -> None:
    """Find the essays that are off topic, and say why.

    comarker offtopic essays/ --prompt "Should schools have gardens?"
    """
    report = comarker.find_off_topic(
        inputs, method=method, model=model, output=output, output_language=system_language(), **options
    )
    if output is None:
        show_table(report.table)
    tell(report.summary)
    tell_written(output)
