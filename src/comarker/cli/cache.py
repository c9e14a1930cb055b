import typer

from comarker.cli.terminal import show_table, tell

app = typer.Typer(no_args_is_help=True, help="Show or clear the work that is kept between runs.")


@app.command()
def show() -> None:
    """Show the cache's size, limit and place. COMARKER_CACHE_GB sets the limit."""
    from comarker.jobs.cache import cache_table

    show_table(cache_table())


@app.command()
def clear() -> None:
    """Empty the cache. Encoders, models and the app's classes stay."""
    from comarker.jobs.cache import clear_cache

    tell(clear_cache())
