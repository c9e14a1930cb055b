"""HTML from templates, in English or Chinese. Everything that is filled in is escaped."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from comarker.errors import ComarkerError
from comarker.runtime.storage import check_writable, is_report, replacing
from comarker.wording import Message, translated

if TYPE_CHECKING:
    import jinja2


@cache
def environment(language: str, *packages: str) -> "jinja2.Environment":
    import jinja2  # most runs write no page

    templates = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(name) for name in (*packages, "comarker.reports")]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: "" if value is None else translated(value, language),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(_=Message, language=language)
    templates.filters["said_in"] = lambda text, other: str(translated(text, other))
    return templates


def check_report(path: Path, others: Sequence[Path]) -> None:
    """Refuse before any work. A report may replace a report, but not a student's web page."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise ComarkerError(
            Message("{path}: a report's name must end in .html.", path=path), setting="report"
        )
    check_writable(path, others)
    if path.exists() and path.stat().st_size and not is_report(path):
        raise ComarkerError(
            Message("{path} exists and is not a report. Choose another name.", path=path), setting="report"
        )


def check_report_language(language: str | None, has_use: bool) -> None:
    if language and not has_use:
        cause = Message("A language is given for a report, and no report is asked for.")
        raise ComarkerError(
            cause, Message("Add --report, or leave out --report-language."), "report_language"
        )


def render(template: str, language: str, **values: Any) -> str:
    return environment(language).get_template(template).render(values)


def write_page(page: str, path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(page.encode(errors="replace"))
