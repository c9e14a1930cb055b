"""Lists of required points, as a teacher types them or as a prompt sets them out."""

import re
from collections.abc import Sequence

from comarker.errors import ComarkerError
from comarker.essays.scoring.points.sentences import sentences_of
from comarker.text.characters import tidy
from comarker.text.languages import Language
from comarker.wording import Message

MAX_POINTS, MAX_POINT_CHARACTERS = 20, 500

MAX_PROPOSED, FEWEST_TERMS, QUESTION_CHARACTERS = 8, 2, 250

_NUMBER = (
    r"[•·●○■□▪◆◇►➢✓√\uf0a7\uf0b7①-⑳⑴-⒛]|[(（]?(?:\d{1,2}|[一二三四五六七八九十])[)）]"
    r"|(?:\d{1,2}|[一二三四五六七八九十])(?:[.．](?!\d)|、)"
)
_BULLET = re.compile(
    rf"(?:{_NUMBER}|[-–—+*](?!\d)|[(（]?(?:[a-zA-Z]|[ivx]{{2,4}})[)）]|[a-z]\.(?= )|o(?= [A-Z]))\s*"
)
_INLINE_BULLET = re.compile(rf"(?<=[:：;；,，.。])\s*(?:and )?(?=(?:{_NUMBER})\s*[^\d\s])")
_RULES = re.compile(r"^\W*(?:注意|注\b|notes?\b|n\.?b\b)", re.IGNORECASE)
_RULE = re.compile(
    r"\d\s*(?:words|字|词|个?单词)|词数|字数|适当增[加减]|行文连贯|已(?:为你)?(?:给出|写好)|答题卡|真实.{0,4}[名息]|抄袭|套作"
    r"|文体|自拟|立意|(?:do not|don't) (?:need to )?(?:write|use|include|copy)|spelling|punctuation|handwriting|grammar",
    re.IGNORECASE,
)
_INCLUDING = re.compile(
    r"(?:包括|要点(?:如下)?|includ\w+|mention|cover|points)\s*[:：]\s*([^.。\n]+)", re.IGNORECASE
)
_COURTESY = re.compile(
    r"^(?:(?:dear|hi|hello) |尊敬的|亲爱的)[^,，:：!！\n]{0,30}[,，:：!！\n]|\b(?:yours|best wishes|kind regards|此致)[^.。]{0,40}$",
    re.IGNORECASE,
)


def _unnumbered(line: str) -> str:
    return line[found.end() :] if (found := _BULLET.match(line)) else line


def parse_points(text: str) -> list[str]:
    """One point from each line, without its bullet or number. A first line that ends in a colon is a heading."""
    lines = tidy(text).split("\n")
    if len(lines) > 1 and lines[0].endswith((":", "：")) and not _BULLET.match(lines[0]):
        del lines[0]
    points = [point for point in dict.fromkeys(map(_unnumbered, lines)) if any(map(str.isalnum, point))]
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


def _listed(prompt: str) -> list[str]:
    """The items of its last list, apart from rules about length and form."""
    lists: list[list[str]] = [[]]
    for line in _INLINE_BULLET.sub("\n", tidy(prompt)).split("\n"):
        if _RULES.match(line):
            break
        if _BULLET.match(line):
            lists[-1].append(re.split(r"。|(?<=[a-z]{2})\. (?=[A-Z])", _unnumbered(line))[0])
        else:
            lists.append([])
    lists[:0] = [re.split(r"[;；、,，]\s*(?:and )?", found) for found in _INCLUDING.findall(prompt)]
    kept = (
        [item.rstrip(";；,，.。 ") for item in items if not _RULE.search(item)] for items in reversed(lists)
    )
    return next((items for items in kept if len(items) > 1), [])


def _said(reference: str, prompt: str, language: Language) -> list[str]:
    """Its sentences that add most to the prompt and to one another, in its own order."""
    text = language.prepare(_INLINE_BULLET.sub("\n", _COURTESY.sub("", reference)))
    sentences = list(map(_unnumbered, sentences_of(text, language)))
    asked, chosen = set(language.terms(language.prepare(prompt)[-QUESTION_CHARACTERS:])), list[str]()
    new = {s: set(language.terms(s)) - asked for s in sentences}
    while new and len(chosen) < MAX_PROPOSED:
        best = max(new, key=lambda sentence: len(new[sentence]))
        if len(terms := new.pop(best)) < FEWEST_TERMS:
            break
        chosen.append(best)
        new = {sentence: its - terms for sentence, its in new.items()}
    return sorted(chosen, key=sentences.index)


def propose_points(prompt: str, references: Sequence[str], language: Language) -> list[str]:
    """The points that the prompt lists, or else what the first model essay says."""
    found = _listed(prompt) or (_said(references[0], prompt, language) if references else [])
    return [point for point in dict.fromkeys(found) if 0 < len(point) <= MAX_POINT_CHARACTERS][:MAX_POINTS]
