"""Lists of required points, as a teacher types them or as a prompt sets them out."""

import re
from collections.abc import Sequence

from comarker.errors import ComarkerError
from comarker.text.characters import tidy
from comarker.text.languages import Language, language_of
from comarker.wording import Message

MAX_POINTS, MAX_POINT_CHARACTERS = 20, 500

_BULLET = re.compile(
    r"(?:[•·●○■□▪◆◇►➢✓√*\uf0a7\uf0b7]|[-–—+](?!\d)|[①-⑳⑴-⒛]"
    r"|[(（]?(?:\d{1,2}|[a-zA-Z]|[ivx]{2,4}|[一二三四五六七八九十])[)）]"
    r"|(?:\d{1,2}|[一二三四五六七八九十])(?:[.．](?!\d)|、)|[a-z]\.(?= ))\s*"
)


def parse_points(text: str) -> list[str]:
    """One point from each line, without its bullet or number."""
    lines = (
        line[found.end() :] if (found := _BULLET.match(line)) else line for line in tidy(text).split("\n")
    )
    points = [point for point in dict.fromkeys(lines) if language_of(point)]
    if len(points) > MAX_POINTS:
        cause = Message("{count:,} points is over the limit of {most}.", count=len(points), most=MAX_POINTS)
        raise ComarkerError(cause, Message("Put one required point on each line."), "points")
    for number, point in enumerate(points, 1):
        if len(point) > MAX_POINT_CHARACTERS:
            cause = Message(
                "Point {number} is over the limit of {most} characters.",
                number=number,
                most=MAX_POINT_CHARACTERS,
            )
            raise ComarkerError(cause, Message("Put one required point on each line."), "points")
    return points


def propose_points(prompt: str, references: Sequence[str], language: Language) -> list[str]:
    """The points that the prompt lists, or else what the model essay says."""
    listed = [line[found.end() :] for line in tidy(prompt).split("\n") if (found := _BULLET.match(line))]
    said = language.sentences(language.prepare(references[0])) if references else []
    return [point[:MAX_POINT_CHARACTERS] for point in listed or said][:MAX_POINTS]
