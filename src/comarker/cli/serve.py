from pathlib import Path
from typing import Annotated

import typer


def serve(
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to keep classes. Default: your data folder.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, metavar="N", help="Default: 8642, or any that is free.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Mark essays and review banks in your browser. Nothing leaves this computer.

    comarker serve
    """
    from comarker.web.server import run

    run(data, port, browse=not no_browser)
