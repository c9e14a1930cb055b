"""HTML as the text that a browser shows, one line a paragraph."""

import html
import re
from html.parser import HTMLParser

_BLOCKS = frozenset(
    "address article aside blockquote br caption dd div dt figcaption h1 h2 h3 h4 h5 h6 hr li main ol p pre "
    "section table td th tr ul".split()
)
_UNSEEN = frozenset("title script style template noscript svg xml del rt header footer nav".split())
_SCRIPTS = {
    "sup": str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"),
    "sub": str.maketrans("0123456789+-", "₀₁₂₃₄₅₆₇₈₉₊₋"),
}
_SCRIPTED = re.compile(r"<(su[pb])>([^<]*)</\1>")
_EDITOR_TAG = re.compile(r"<(?:p|br|div|span|h\d|[ou]l|b|i|em|strong|img)(?:\s[^<>]*|/)?>", re.IGNORECASE)


def plain_scripts(text: str) -> str:
    """`x<sup>2</sup>` as x². Letters come down to the line, as Word raises those of 1st unasked."""
    return _SCRIPTED.sub(lambda found: found[2].translate(_SCRIPTS[found[1]]), text)


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._open = dict.fromkeys([*_UNSEEN, *_SCRIPTS, "pre"], 0)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._passed(tag, 1)

    def handle_endtag(self, tag: str) -> None:
        self._passed(tag, -1)

    def _passed(self, tag: str, step: int) -> None:
        if tag in self._open:
            self._open[tag] = max(0, self._open[tag] + step)
        if tag in _BLOCKS:
            self.pieces.append("\n")

    def handle_data(self, data: str) -> None:
        if any(self._open[tag] for tag in _UNSEEN):
            return
        for tag in filter(self._open.get, _SCRIPTS):
            data = data.translate(_SCRIPTS[tag])
        self.pieces.append(data if self._open["pre"] else re.sub(r"\s+", " ", data))


def html_text(markup: str) -> str:
    """Raises ValueError with the cause."""
    reader = _Reader()
    try:
        reader.feed(markup)
        reader.close()
    except AssertionError as error:  # how the parser refuses an unknown <![section
        raise ValueError("its HTML is damaged") from error
    return "\n".join(filter(None, (" ".join(line.split()) for line in "".join(reader.pieces).split("\n"))))


def editor_text(cell: str) -> str:
    """What a student typed into a web editor, from an export that may or may not have kept the tags."""
    return html_text(cell) if _EDITOR_TAG.search(cell) else html.unescape(cell).strip()


def as_html(text: str) -> str:
    paragraphs = (paragraph.splitlines() for paragraph in re.split(r"\n\s*\n", text.strip()))
    return "".join(f"<p>{'<br>'.join(map(html.escape, lines))}</p>" for lines in paragraphs if lines)
