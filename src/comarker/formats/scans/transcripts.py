"""Transcripts as people correct them: `[word?]` is a doubtful word. And the columns that carry them in a table."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from comarker.errors import ComarkerError
from comarker.formats.lms.names import plain_id
from comarker.formats.scans.decoding import Word
from comarker.formats.scans.splitting import names_a_student
from comarker.records import Essay, Scan
from comarker.records.scans import Span
from comarker.text.languages import CHINESE, Language
from comarker.wording import Message

CHINESE_HEADERS = {
    "proposed_id": "建议编号",
    "proposed_name": "建议姓名",
    "confirmed": "已确认",
    "hard_to_read": "难以辨认",
    "pages": "所在页",
    "scan": "扫描件校验码",
}
HEADERS = tuple(CHINESE_HEADERS)
_DOUBTFUL = re.compile(r"\[([^\[\]\n?？]{1,100})[?？]]")
_KEY = re.compile(r"[0-9a-f]{24}-\d+")
_YES, _NO = {"yes", "y", "true", "1", "是", "✓", "√"}, {"", "no", "n", "false", "0", "否"}


def written_out(words: Sequence[Word], language: Language) -> str:
    """One paragraph. The gaps around a hand's punctuation say nothing, so they are always the usual ones."""
    text, quoting, tight = "", False, True
    for word in words:
        opens = word.text in "($£" or (word.text == '"' and not quoting)
        quoting ^= word.text == '"'
        in_number = word.text[0].isdigit() and re.search(r"\d[.,:]$", text[-2:])
        spaced = (word.text[0].isalnum() or opens or word.text == "&") and not (tight or in_number)
        text += " " * (spaced and language is not CHINESE) + (
            f"[{word.text}?]" if word.doubtful else word.text
        )
        tight = opens or word.text in "-/"
    return text


def parsed(transcript: str) -> tuple[str, tuple[Span, ...]]:
    """The text, and where its doubtful words are."""
    text, spans = "", []
    for number, part in enumerate(_DOUBTFUL.split(transcript)):
        if number % 2:
            spans.append((len(text), len(text) + len(part)))
        text += part
    return text, tuple(spans)


def pieces(text: str, doubtful: Iterable[Span]) -> list[tuple[str, bool]]:
    """The text in order, each piece with whether it is doubtful."""
    edges = [0, *(edge for span in doubtful for edge in span), len(text)]
    return [(text[edges[n] : edges[n + 1]], n % 2 == 1) for n in range(len(edges) - 1)]


def transcript_of(essay: Essay) -> str:
    parts = pieces(essay.text, essay.scan.doubtful if essay.scan else ())
    return "".join(f"[{part}?]" if doubtful else part for part, doubtful in parts)


def transcribed(essay: Essay, transcript: str, hard: bool) -> Essay:
    """With this transcript. Even if it is not said to be `hard` to read, too much of it may be doubtful."""
    text, doubtful = parsed(transcript.replace("\r\n", "\n").strip())
    unread = Message("no writing could be made out") if hard and not text else ""
    return replace(
        essay, text=text, unreadable=unread, scan=replace(essay.scan or Scan(), doubtful=doubtful, hard=hard)
    )


def as_students(essay: Essay, id_: str, name: str) -> Essay:
    """Once a person has said whose it is."""
    id_, name = plain_id(id_), plain_id(name)
    return replace(
        essay, id=id_ or essay.id, name=name or essay.name, identified=essay.identified or bool(id_)
    )


def table_cells(essay: Essay) -> dict[str, str]:
    if not (scan := essay.scan):
        return dict.fromkeys(HEADERS, "")
    return {
        "text": transcript_of(essay),
        "proposed_id": scan.proposed_id,
        "proposed_name": scan.proposed_name,
        "confirmed": "",
        "hard_to_read": "yes" if essay.hard_to_read else "no",
        "pages": _cell(essay.cells, "pages") or essay.place,
        "scan": " ".join(scan.pages),
    }


def _cell(cells: Mapping[str, str], header: str) -> str:
    return (cells.get(header) or cells.get(CHINESE_HEADERS[header]) or "").strip()


def _is_yes(essay: Essay, header: str) -> bool:
    typed = _cell(essay.cells, header)
    if typed.casefold() not in _YES | _NO:
        cause = Message(
            "{place}: {header} is {typed!r}. Write yes or no.", place=essay.place, header=header, typed=typed
        )
        raise ComarkerError(cause)
    return typed.casefold() in _YES


def from_table(essay: Essay) -> Essay:
    """A row of `table_cells`, perhaps corrected. Any other row is left as it is."""
    if not (keys := _KEY.findall(_cell(essay.cells, "scan"))):
        return essay
    id_, name = _cell(essay.cells, "proposed_id"), _cell(essay.cells, "proposed_name")
    essay = replace(essay, identified=essay.identified and names_a_student(essay.id, counts=not essay.name))
    if _is_yes(essay, "confirmed"):
        essay, id_, name = as_students(essay, id_, name), "", ""
    essay = replace(essay, scan=Scan(tuple(keys), proposed_id=id_, proposed_name=name))
    return transcribed(essay, essay.text, _is_yes(essay, "hard_to_read"))
