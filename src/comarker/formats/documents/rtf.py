"""The body of an RTF file, without hidden or deleted text, comments, notes, headers and footers."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace

from comarker.formats.documents.ink import WHITE, Ink
from comarker.wording import Message

MAX_DEPTH = 1_000
_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?|\\'(?P<byte>[0-9a-fA-F]{2})|\\(?P<symbol>.)"
    rb"|(?P<brace>[{}])|(?P<text>[^\\{}\r\n]+)|[\r\n]+|\\",
    re.DOTALL,
)
_NOT_BODY = frozenset(
    "stylesheet info pict objdata header headerl headerr headerf footer footerl footerr footerf footnote "
    "annotation fldinst listtext pntext shprslt nonshppict sp listtable listoverridetable revtbl xe tc "
    "nonesttables".split()
)
_CHARACTERS = {
    **dict.fromkeys("par line sect page cell nestcell row \n \r".split(" "), "\n"),
    **dict.fromkeys(("tab", "emspace", "enspace", "qmspace", "~"), " "),
    **dict(zip("emdash endash lquote rquote ldblquote rdblquote bullet _".split(), "—–‘’“”•-", strict=True)),
}
_CODE_PAGES = {
    77: "mac_roman", 128: "cp932", 129: "cp949", 134: "gb18030", 136: "cp950", 161: "cp1253", 162: "cp1254",
    163: "cp1258", 177: "cp1255", 178: "cp1256", 186: "cp1257", 204: "cp1251", 222: "cp874", 238: "cp1250",
}  # fmt: skip
"""By a font's character set."""
_SCRIPTS = {"super": "sup", "sub": "sub", "nosupersub": ""}


@dataclass(frozen=True)
class _Group:
    """What holds until the closing brace."""

    place: str = "body"
    """`body`, `fonttbl`, `colortbl`, or `elsewhere`."""
    ink: Ink = field(default_factory=Ink)
    deleted: bool = False
    font: int | None = None
    shading: bytes = WHITE
    """The paragraph's."""
    stand_ins: int = 1
    """How many characters follow a Unicode one, for readers that lack it."""


class _Reader:
    def __init__(self) -> None:
        self.groups, self.pieces = [_Group()], list[str]()
        self.pending, self.to_skip, self.optional = bytearray(), 0, False
        self.code_page, self.usual_font, self.fonts = "cp1252", 0, dict[int | None, str]()
        self.colours, self.channels = list[bytes](), bytearray()

    def read(self, data: bytes) -> str:
        # Word escapes all but ASCII. Programs that fill in a template do not.
        position, in_utf_8 = 0, data.decode(errors="ignore").encode() == data
        while position < len(data) and (token := _TOKEN.match(data, position)):
            position, symbol = token.end(), token["symbol"] or b""
            if token["text"] and not token["text"].isascii() and in_utf_8:
                self._flush()
                self._add(token["text"].decode(errors="ignore"))
            elif token["text"] or token["byte"] or (symbol and symbol in b"\\{}"):
                self._bytes(token["text"] or symbol or bytes.fromhex(token["byte"].decode()))
            elif token["word"] == b"bin":
                position += max(0, int(token["number"] or 0))
            elif token["word"] or symbol:
                self._flush()
                number = int(token["number"]) if token["number"] else None
                self._control((token["word"] or symbol).decode("latin_1"), number)
            elif token["brace"]:
                self._flush()
                self.to_skip = 0
                if token["brace"] == b"{":
                    self.groups.append(self.groups[-1])
                elif self.groups.pop() and len(self.groups) < 2:
                    text = "".join(self.pieces).encode("utf_16", "surrogatepass").decode("utf_16", "ignore")
                    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))
                if len(self.groups) > MAX_DEPTH:
                    break
        raise ValueError(Message("it is damaged"))  # it was cut short, and the essay with it

    def _bytes(self, data: bytes) -> None:
        data, self.to_skip = data[self.to_skip :], max(0, self.to_skip - len(data))
        if self.groups[-1].place == "body":
            self.pending += data
        elif self.groups[-1].place == "colortbl":
            for _ in range(data.count(b";")):
                self.colours.append(bytes(self.channels) if len(self.channels) == 3 else b"")
                self.channels.clear()

    def _flush(self) -> None:
        """Bytes wait for each other, as a Chinese character is two."""
        if self.pending:
            font = self.groups[-1].font
            encoding = self.fonts.get(self.usual_font if font is None else font, self.code_page)
            self._add(self.pending.decode(encoding, "replace"))
            self.pending.clear()

    def _add(self, text: str) -> None:
        group = self.groups[-1]
        if group.place == "body" and not group.deleted:
            ink = replace(group.ink, paper=group.shading) if group.ink.paper == WHITE else group.ink
            self.pieces.append(text if text == "\n" else ink.shown(text))

    def _control(self, word: str, number: int | None) -> None:
        group, optional, self.optional = self.groups[-1], self.optional, word == "*"
        if word in _NOT_BODY or (optional and word != "shpinst"):  # which holds a text box
            self.groups[-1] = replace(group, place="elsewhere")
        elif word in ("fonttbl", "colortbl"):
            self.groups[-1] = replace(group, place=word)
        elif word in _CHARACTERS or word == "shptxt":
            self._add(_CHARACTERS.get(word, "\n"))
        elif word == "u" and number is not None:
            self._add(chr(number % 0x10000))
            self.to_skip = group.stand_ins
        elif word in ("red", "green", "blue"):
            self.channels.append((number or 0) % 256)
        elif word == "fcharset" and number in _CODE_PAGES:
            self.fonts[group.font] = _CODE_PAGES[number]
        elif word == "fcharset" and number == 0:
            self.fonts[group.font] = "cp1252"
        elif word == "deff":
            self.usual_font = number or 0
        elif word == "ansicpg":
            with suppress(LookupError):
                self.code_page = codecs.lookup(f"cp{number}").name
        else:
            self.groups[-1] = self._formatted(group, word, number)

    def _formatted(self, group: _Group, word: str, number: int | None) -> _Group:
        colour = self.colours[number] if number is not None and 0 <= number < len(self.colours) else b""
        match word:
            case "plain":
                return replace(group, ink=Ink(), deleted=False, font=None)
            case "pard" | "cbpat":
                return replace(group, shading=colour or WHITE)
            case "f":
                return replace(group, font=number)
            case "uc":
                return replace(group, stand_ins=max(0, number or 0))
            case "deleted" | "mvf":
                return replace(group, deleted=number != 0)
            case "v":
                return replace(group, ink=replace(group.ink, hidden=number != 0))
            case "fs":
                return replace(group, ink=replace(group.ink, points=(number or 24) / 2))
            case "cf":
                return replace(group, ink=replace(group.ink, colour=colour))
            case "cb" | "highlight" | "chcbpat":
                return replace(group, ink=replace(group.ink, paper=colour or WHITE))
            case "super" | "sub" | "nosupersub":
                return replace(group, ink=replace(group.ink, script=_SCRIPTS[word]))
        return group


def rtf_text(data: bytes) -> str:
    """Raises ValueError with the cause."""
    return _Reader().read(data)
