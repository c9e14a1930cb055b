from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

import comarker
from comarker.cli.options import (
    Banks,
    Fast,
    Options,
    Out,
    question_column_options,
    report_options,
    with_options,
    work_options,
)
from comarker.cli.terminal import show_table, tell, tell_written
from comarker.errors import ComarkerError
from comarker.wording import system_language

if TYPE_CHECKING:
    from comarker.jobs.bank.matchers import Method

ON_TERMINAL = ("id_a", "id_b", "verdict", "reason", "decision", "stem_a", "stem_b")


@with_options(report_options, work_options, question_column_options)
def dedupe(
    banks: Banks,
    options: Options,
    output: Out = None,
    against: Annotated[
        list[Path] | None, typer.Option(help="An existing bank, which is only read. Repeat it for several.")
    ] = None,
    decisions: Annotated[
        Path | None, typer.Option(help="An earlier output with `decision` filled in.")
    ] = None,
    clean: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Write the bank without its sure duplicates.")
    ] = None,
    method: Annotated[str, typer.Option(help="auto, or siamese (needs --model).")] = "auto",
    model: Annotated[Path | None, typer.Option(help="A matcher saved by `comarker train matcher`.")] = None,
    fast: Fast = False,
) -> None:
    """Find repeated questions and conflicting keys.

    1. comarker dedupe bank.xlsx -o pairs.xlsx

    2. Fill in `decision`: duplicate, keep a, keep b or keep both.

    3. comarker dedupe bank.xlsx --decisions pairs.xlsx -o pairs.xlsx --clean cleaned.xlsx
    """
    obstacles = []

    def not_cleanable(obstacle: ComarkerError) -> None:
        obstacles.append(obstacle)
        tell(obstacle.line)

    found = comarker.dedupe(
        banks,
        against=against,
        decisions=decisions,
        clean=clean,
        method=cast("Method", method),
        model=model,
        fast=fast,
        output=output,
        output_language=system_language(),
        if_not_cleanable=not_cleanable,
        **options,
    )
    if output is None:
        show_table(found.table, ON_TERMINAL)
    tell(found.summary)
    tell_written(output, options["report"])
    if obstacles:
        raise SystemExit(2)
