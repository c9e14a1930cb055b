from pathlib import Path
from typing import Annotated, Any, cast

import typer

import comarker
from comarker.cli.options import (
    Essays,
    Fast,
    Language,
    ModelOut,
    Options,
    column_options,
    essay_options,
    mark_options,
    with_options,
    work_options,
)
from comarker.cli.terminal import tell, tell_written

app = typer.Typer(no_args_is_help=True, help="Fit a model to your own data and save it.")


@app.command()
@with_options(mark_options, essay_options, work_options, column_options)
def scorer(
    inputs: Essays,
    options: Options,
    output: ModelOut,
    method: Annotated[str, typer.Option(help="gp, the Gaussian process, or the published mlsn.")] = "gp",
    vectors: Annotated[Path | None, typer.Option(help="A word2vec file, text or .bin, for mlsn.")] = None,
) -> None:
    """Save a scorer for later classes on the same task.

    comarker train scorer essays/ --scale 0-15 --marks class.xlsx -o garden.comarker
    """
    tell(comarker.train_scorer(inputs, output, method=method, vectors=vectors, **options).summary)
    tell_written(output)


@app.command()
@with_options(column_options)
def offtopic(
    inputs: Essays,
    options: Options,
    output: ModelOut,
    method: Annotated[str, typer.Option(help="divergence, fixed or estimated.")] = "divergence",
    corpus: Annotated[
        list[Path] | None, typer.Option(help="Background essays, for IDF and word2vec.")
    ] = None,
    vectors: Annotated[Path | None, typer.Option(help="A word2vec file, text or .bin.")] = None,
    language: Language = None,
    fast: Fast = False,
) -> None:
    """Fit a published off-topic method to essays with `cohort` and `off_topic` columns.

    comarker train offtopic labelled.csv -o topics.comarker
    """
    tell(
        comarker.train_off_topic(
            inputs,
            output,
            method=method,
            corpus=corpus,
            vectors=vectors,
            language=language,
            fast=fast,
            **options,
        )
    )
    tell_written(output)


@app.command()
def matcher(
    pairs: Annotated[
        list[Path], typer.Argument(metavar="PAIRS...", help="Tables of `text1`, `text2` and `label`.")
    ],
    output: ModelOut,
    method: Annotated[str, typer.Option(help="auto, or the published siamese.")] = "auto",
    corpus: Annotated[
        list[Path] | None, typer.Option(help="Banks on the subject, for siamese's word2vec.")
    ] = None,
    fast: Fast = False,
) -> None:
    """Teach `dedupe` what you count as the same question.

    comarker train matcher pairs.csv -o biology.comarker
    """
    tell(comarker.train_matcher(pairs, output, method=cast(Any, method), corpus=corpus, fast=fast))
    tell_written(output)
