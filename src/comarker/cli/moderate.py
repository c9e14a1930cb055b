from typing import Annotated

import typer

import comarker
from comarker.cli.options import (
    Essays,
    Options,
    Out,
    column_options,
    essay_options,
    mark_options,
    report_options,
    with_options,
    work_options,
)
from comarker.cli.terminal import show_table, tell, tell_written
from comarker.wording import system_language


@with_options(mark_options, essay_options, report_options, work_options, column_options)
def moderate(
    inputs: Essays,
    options: Options,
    tolerance: Annotated[
        float, typer.Option(metavar="N", help="The largest gap between mark and score that is not referred.")
    ],
    marker: Annotated[str | None, typer.Option(metavar="COL", help="Who gave each first mark.")] = None,
    third: Annotated[str | None, typer.Option(metavar="COL", help="The third marker's marks.")] = None,
    output: Out = None,
) -> None:
    """Check an exam's first marks, and list the essays that need a third marker.

    1. comarker moderate marked.csv --scale 0-15 --tolerance 2 --marker marker -o moderated.xlsx --report markers.html

    2. Fill in `third` where `refer` is yes, and run the same command again for `final`.
    """
    moderation = comarker.moderate(
        inputs,
        tolerance=tolerance,
        marker=marker,
        third=third,
        output=output,
        output_language=system_language(),
        **options,
    )
    if output is None:
        show_table(moderation.table)
    tell(moderation.summary)
    tell_written(output, options["report"])
