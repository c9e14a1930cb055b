import typer

import comarker
from comarker.cli.options import (
    Banks,
    Essays,
    Options,
    Out,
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
def essays(inputs: Essays, options: Options, output: Out = None) -> None:
    """List each essay's id, text, mark, cohort and prompt.

    comarker read essays essays/ -o essays.csv
    """
    from comarker.jobs.read import essay_table, read_and_save

    gathered = read_and_save(inputs, options["columns"], output, system_language())
    if output is None:
        show_table(essay_table(gathered.essays))
    tell(*gathered.notices, Message("Read {essays}.", essays=counted(len(gathered.essays), "essay")))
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
