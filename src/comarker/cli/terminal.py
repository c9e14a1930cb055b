"""What the commands show: tables on standard output, everything else on standard error."""

import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from comarker.wording import Message, system_language, translated

if TYPE_CHECKING:
    from rich.progress import Progress

    from comarker.formats.tables.writing import Output

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
"""A terminal would obey these, and they may come from a student's file."""
SHOWN_CHARACTERS = 160


def tell(*lines: str) -> None:
    for line in lines:
        print(_CONTROLS.sub(" ", translated(line, system_language())), file=sys.stderr)


def tell_written(*paths: Path | None) -> None:
    for path in filter(None, paths):
        tell(Message("Wrote {path}.", path=path))


def show_table(output: "Output", on_terminal: Sequence[str] | None = None) -> None:
    """The chosen columns as a table on a terminal, and all of them as CSV on a pipe."""
    from comarker.formats.tables.writing import cell_text, csv_text

    output = replace(output, language=system_language())
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(csv_text(output).encode())
        sys.stdout.buffer.flush()
        return
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    headers = [h for h in on_terminal or output.headers if any(cell_text(row.get(h)) for row in output.rows)]
    table = Table(*headers, box=None, pad_edge=False, padding=(0, 1, 0, 0))
    for row in output.rows:
        cells = (
            " ".join(_CONTROLS.sub(" ", cell_text(output.cell(row, header))).split()) for header in headers
        )
        table.add_row(
            *(Text(cell[:SHOWN_CHARACTERS] + "…" * (len(cell) > SHOWN_CHARACTERS)) for cell in cells)
        )
    Console().print(table)


class ProgressBar:
    """One bar at a time, on a terminal only, which goes when its task ends."""

    def __init__(self) -> None:
        self._bar: Progress | None = None

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = None

    def show(self, task: str, done: int, total: int) -> None:
        task = translated(task, system_language())
        if done == total or (self._bar and self._bar.tasks[0].description != task):
            self.__exit__()
        if done < total and not self._bar and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            self._bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._bar.add_task(task, total=total)
            self._bar.start()
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=done, total=total)
