from pathlib import Path
from typing import Annotated

import typer

import comarker
from comarker.cli.options import (
    Banks,
    Essays,
    Options,
    Out,
    Pages,
    column_options,
    question_column_options,
    with_options,
)
from comarker.cli.terminal import show_table, tell, tell_written
from comarker.wording import Message, counted, system_language

PLACES_LISTED = 100

app = typer.Typer(no_args_is_help=True, help="Show what is read from your files, as a table.")


@app.command()
@with_options(column_options)
def essays(
    inputs: Essays,
    options: Options,
    output: Out = None,
    pages: Pages = None,
    class_list: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Match the names on scanned pages to these students.")
    ] = None,
) -> None:
    """List each essay's id, text, mark, cohort and prompt.

    comarker read essays essays/ -o essays.csv

    For essays on paper it writes transcripts, which you can correct and then score.

    comarker read essays class.pdf --pages 2 --class-list 7b.xlsx -o transcripts.xlsx
    """
    from comarker.jobs.read import essay_table, read_and_save

    gathered = read_and_save(inputs, options["columns"], output, system_language(), pages, class_list)
    if output is None:
        show_table(essay_table(gathered.essays))
    tell(*gathered.notices, Message("Read {essays}.", essays=counted(len(gathered.essays), "essay")))
    if output and any(essay.scan for essay in gathered.essays):
        tell(
            Message(
                "In the table, [word?] is a doubtful word: correct it and take the brackets away. Where the proposed "
                "student is right, write yes under `confirmed`. Then score the table."
            )
        )
    tell_written(output)


@app.command()
@with_options(question_column_options)
def questions(banks: Banks, options: Options, output: Out = None) -> None:
    """List each question's id, stem, options and answer.

    comarker read questions quiz.xml -o quiz.csv
    """
    from comarker.jobs.bank.files import question_table
    from comarker.reports.banks import reading_summary

    found = comarker.read_questions(banks, output=output, **options)
    if output is None:
        show_table(question_table(found.questions))
    tell(
        reading_summary(len(found.questions), found.problems),
        found.health.summary(PLACES_LISTED),
        *found.obstacles,
    )
    tell_written(output)
