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
    mark_options,
    report_options,
    with_options,
    work_options,
)
from comarker.cli.terminal import show_table, tell, tell_written
from comarker.wording import system_language

ON_TERMINAL = ("id", "mark", "score", "low", "high", "estimate", "basis", "flags", "review", "mark_next")


@with_options(mark_options, essay_options, report_options, work_options, column_options)
def score(
    inputs: Essays,
    options: Options,
    output: Out = None,
    model: Annotated[Path | None, typer.Option(help="A scorer saved by `comarker train scorer`.")] = None,
    method: Annotated[str, typer.Option(help="auto, or keywords (needs --reference).")] = "auto",
    gradebook: Annotated[
        tuple[Path, Path] | None,
        typer.Option(metavar="SHEET OUT", help="Your gradebook or class list, and its filled-in copy."),
    ] = None,
    assignment: Annotated[str | None, typer.Option(metavar="NAME", help="The column to fill in.")] = None,
    convert: Annotated[
        bool,
        typer.Option("--convert", help="Convert the grades to the gradebook's maximum, if it has another."),
    ] = False,
    handouts: Annotated[
        Path | None, typer.Option(metavar="OUT.zip", help="Write a Word file of feedback for each student.")
    ] = None,
    feedback_language: Annotated[
        str | None, typer.Option(help="en or zh, for what the students read. Default: that of the report.")
    ] = None,
    strike: Annotated[
        list[str] | None,
        typer.Option(
            metavar="WORDS", help="Leave out every correction of these words. Give it once for each."
        ),
    ] = None,
) -> None:
    """Score essays on your scale, from as few as 20 marks.

    1. comarker score essays/ --scale 0-15 -o class.xlsx

    2. Fill in `mark` for the rows that `mark_next` numbers.

    3. comarker score essays/ --scale 0-15 --marks class.xlsx -o class.xlsx

    4. Add --gradebook worksheet.csv upload.csv, and upload that to your platform.
    """
    marking = comarker.score(
        inputs,
        model=model,
        method=method,
        output=output,
        output_language=system_language(),
        gradebook=gradebook,
        assignment=assignment,
        convert=convert,
        handouts=handouts,
        feedback_language=feedback_language,
        strike=strike or (),
        **options,
    )
    if output is None:
        table, traits = marking.sheet(system_language()), [f"{name}_score" for name in marking.traits]
        show_table(table, ["id", *traits, *(header for header in ON_TERMINAL[1:] if header in table.headers)])
    tell(marking.summary)
    tell_written(output, options["report"], handouts)
    if marking.gradebook:
        tell(marking.gradebook.summary)
