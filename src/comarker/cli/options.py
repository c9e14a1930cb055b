"""Options that several commands share, declared once."""

import functools
import inspect
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from comarker.errors import ComarkerError
from comarker.wording import Message

Options = dict[str, Any]
Command = Callable[..., None]

Essays = Annotated[
    list[Path],
    typer.Argument(
        metavar="INPUT...",
        help="Word, PDF, odt, rtf, HTML, Markdown, text or photos; folders, zips or LMS downloads of them; or tables.",
    ),
]
Banks = Annotated[
    list[Path],
    typer.Argument(
        metavar="BANK...",
        help="Tables, documents, quiz platforms' exports, or folders of them.",
    ),
]
Fast = Annotated[bool, typer.Option("--fast", help="No encoder and no download; less accurate.")]
Language = Annotated[str | None, typer.Option(help="en or zh. Default: that of most essays.")]
Out = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="OUT", help="A .csv, .xlsx or .jsonl file. Default: standard output."
    ),
]
Pages = Annotated[
    int | None, typer.Option(metavar="N", help="Split a class's scanned pages into essays of N pages each.")
]
ModelOut = Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")]


def _column(help: str, metavar: str = "NAME") -> Any:
    return typer.Option(metavar=metavar, help=help, rich_help_panel="Columns with unusual names")


def column_options(
    id_column: Annotated[str | None, _column(help="The column of ids.")] = None,
    name_column: Annotated[str | None, _column(help="The column of students' names.")] = None,
    text_column: Annotated[str | None, _column(help="The column of essays.")] = None,
    mark_column: Annotated[
        list[str] | None,
        _column(help="The column of marks, as NAME or NAME=SCALE, or none. Repeat it for several traits."),
    ] = None,
    weight: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=NUMBER", help="A trait's weight in the total. Repeat it."),
    ] = None,
    cohort_column: Annotated[str | None, _column(help="The column of classes.")] = None,
    prompt_column: Annotated[str | None, _column(help="The column of prompts.")] = None,
    header_row: Annotated[
        int | None, _column(help="The number of the row that holds the headers.", metavar="N")
    ] = None,
) -> Options:
    from comarker.formats.essays.reading import Columns

    named = [typed.partition("=")[::2] for typed in mark_column or ()]
    if len(dict(named)) < len(named):
        raise ComarkerError(Message("One --mark-column is given twice. Keep one."))
    mark, scale = named[0] if len(named) == 1 else ("", "")
    try:
        weights = {name: float(value) for name, _, value in (typed.rpartition("=") for typed in weight or ())}
    except ValueError:
        raise ComarkerError(Message("Write each --weight as NAME=NUMBER, such as content=2.")) from None
    given = {"scale": scale, "traits": dict(named) if len(named) > 1 else None, "weights": weights}
    columns = Columns(
        id_column,
        text_column,
        mark or None,
        cohort_column,
        prompt_column,
        name=name_column,
        header_row=header_row,
    )
    return {"columns": columns, **{name: value for name, value in given.items() if value}}


def question_column_options(
    id_column: Annotated[str | None, _column(help="The column of ids.")] = None,
    stem_column: Annotated[str | None, _column(help="The column of questions.")] = None,
    options_column: Annotated[
        str | None, _column(help="The column of options, or several joined by commas.")
    ] = None,
    answer_column: Annotated[str | None, _column(help="The column of keys.")] = None,
) -> Options:
    from comarker.formats.banks import QuestionColumns

    return {"columns": QuestionColumns(id_column, stem_column, options_column, answer_column)}


def work_options(
    jobs: Annotated[int | None, typer.Option(metavar="N", help="Use at most N cores. Default: all.")] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler. The texts travel to its workers.")
    ] = None,
) -> Options:
    if cluster:  # Dask logs a traceback for each fault that the run tells in one line
        logging.disable(logging.ERROR)
    return {"jobs": jobs, "cluster": cluster}


def report_options(
    report: Annotated[
        Path | None, typer.Option(metavar="OUT.html", help="Write a report, as one web page.")
    ] = None,
    report_language: Annotated[
        str | None, typer.Option(help="en or zh, for the report and feedback. Default: that of the input.")
    ] = None,
) -> Options:
    return {"report": report, "report_language": report_language}


def mark_options(
    scale: Annotated[
        str | None, typer.Option(help="0-15, 1-5:0.5, or labels from the lowest: F,D,C,B,A.")
    ] = None,
    marks: Annotated[
        Path | None, typer.Option(help="A table of `id` and `mark`, such as an earlier output.")
    ] = None,
    standard: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Your standard: it is read, and then keeps this task's marks."),
    ] = None,
    points: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The required points, one on each line.")
    ] = None,
    words: Annotated[str | None, typer.Option(metavar="120-180", help="The word limit.")] = None,
) -> Options:
    given = {"scale": scale, "marks": marks, "standard": standard, "points": points, "words": words}
    return {name: value for name, value in given.items() if value}


def essay_options(
    prompt: Annotated[str | None, typer.Option(help="The task's wording, with any passage.")] = None,
    prompt_file: Annotated[Path | None, typer.Option(help="A document that holds the prompt.")] = None,
    reference: Annotated[
        list[Path] | None, typer.Option(help="A model essay. Repeat it for several.")
    ] = None,
    language: Language = None,
    encoder: Annotated[str | None, typer.Option(help="A Hugging Face model's name, or a folder.")] = None,
    fast: Fast = False,
    pages: Pages = None,
) -> Options:
    given = {
        "prompt": prompt,
        "prompt_file": prompt_file,
        "references": reference,
        "language": language,
        "encoder": encoder,
    }
    return {name: value for name, value in given.items() if value} | {"fast": fast, "pages": pages}


def with_options(*groups: Callable[..., Options]) -> Callable[[Command], Command]:
    """Give a command the parameters of each group. It receives their results as one `options` dict."""

    def decorate(command: Command) -> Command:
        direct = [p for p in inspect.signature(command).parameters.values() if p.name != "options"]
        shared = [inspect.signature(group).parameters for group in groups]

        @functools.wraps(command)
        def run(**values: Any) -> None:
            options: Options = {}
            for group, names in zip(groups, shared, strict=True):
                for name, value in group(**{name: values.pop(name) for name in names}).items():
                    if options.setdefault(name, value) != value:  # only the scale is in two groups
                        twice = Message(
                            "The scale is given twice, as {first} and {second}. Keep one.",
                            first=options[name],
                            second=value,
                        )
                        raise ComarkerError(twice, setting=name)
            command(options=options, **values)

        parameters = [*direct, *(parameter for group in shared for parameter in group.values())]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate
