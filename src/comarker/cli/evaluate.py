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
def evaluate(
    inputs: Essays,
    options: Options,
    output: Out = None,
    method: Annotated[
        str, typer.Option(help="auto, or a published one to compare with it: keywords, mlsn.")
    ] = "auto",
    rater: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="One rater's marks. Give two.")
    ] = None,
    group: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="Groups to check for fairness. Repeat it.")
    ] = None,
) -> None:
    """Find out, on your own marked essays, whether the scorer can be trusted.

    comarker evaluate marked.csv --scale 2-12 --rater first --rater second --group school --report validity.html
    """
    evaluation = comarker.evaluate(
        inputs,
        method=method,
        raters=rater or (),
        groups=group or (),
        output=output,
        output_language=system_language(),
        **options,
    )
    if output is None:
        show_table(evaluation.table)
    tell(evaluation.summary)
    tell_written(output, options["report"])
