"""Whether a reader sees some text of an odt or RTF file, by the rules that hold for a docx."""

from dataclasses import dataclass

from comarker.formats.documents.webpages import plain_scripts

SMALLEST_POINTS = 3.5
FAINTEST = 24
"""How far, out of 255, ink must differ from its background in one channel to be seen."""
WHITE = b"\xff\xff\xff"


@dataclass(frozen=True)
class Ink:
    hidden: bool = False
    points: float = 12
    colour: bytes = b""
    """Red, green and blue. Empty for the automatic colour, which always shows."""
    paper: bytes = WHITE
    script: str = ""
    """`sup` or `sub`."""

    def shown(self, text: str) -> str:
        if self.hidden:
            return ""
        faint = self.colour and all(
            abs(a - b) < FAINTEST for a, b in zip(self.colour, self.paper, strict=True)
        )
        if faint or self.points < SMALLEST_POINTS:
            return " "
        return (
            plain_scripts(f"<{self.script}>{text.replace('<', '‹')}</{self.script}>") if self.script else text
        )
