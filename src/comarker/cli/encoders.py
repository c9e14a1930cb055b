from pathlib import Path
from typing import Annotated

import typer

from comarker.cli.terminal import show_table, tell
from comarker.wording import Message

app = typer.Typer(no_args_is_help=True, help="Manage encoders, and carry them to a computer with no network.")

Names = Annotated[list[str] | None, typer.Argument(help="Encoders' names, or `en` or `zh` for a language's.")]
Archive = Annotated[Path, typer.Argument(help="A zip file.")]


@app.command("list")
def list_() -> None:
    """Show the default encoders and those on this computer."""
    from comarker.jobs.encoders import encoder_table

    show_table(encoder_table())


@app.command()
def download(names: Names = None) -> None:
    """Fetch encoders now, not on first use. Default: those for every language."""
    from comarker.jobs.encoders import download_encoders

    tell(*(Message("{name} is ready.", name=card.name) for card in download_encoders(names or [])))


@app.command()
def export(archive: Archive, names: Names = None) -> None:
    """Pack encoders into one file. Default: all that are on this computer."""
    from comarker.jobs.encoders import pack_encoders

    tell(*(Message("Packed {name}.", name=card.name) for card in pack_encoders(archive, names or [])))


@app.command("import")
def import_(archive: Archive) -> None:
    """Install the encoders in a file from `comarker encoders export`."""
    from comarker.text.encoder_store import import_encoders

    tell(*(Message("{name} is ready.", name=card.name) for card in import_encoders(archive)))
