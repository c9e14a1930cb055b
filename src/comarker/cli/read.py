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
from comarker.cli.terminal import show_table, tell

app = typer.Typer(no_args_is_help=True, help="Show what is read from your files, as a table.")


@app.command()
@with_options(column_options)
def essays(inputs: Essays, options: Options, output: Out = None) -> None:
    """List each essay's id, text, mark, cohort and prompt.

    comarker read essays essays/ -o essays.csv
    """
    from comarker.jobs.read import essay_table
    from comarker.reports.summary import counted

    found = comarker.read_essays(inputs, columns=options["columns"], output=output)
    if output is None:
        show_table(essay_table(found))
    tell(f"Read {counted(len(found), 'essay')}.")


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
    tell(reading_summary(len(found.questions), found.problems))
