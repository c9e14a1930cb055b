"""Students' names and ids, as platforms, lists and folders spell them."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

from comarker.formats.tables.columns import FIRST_NAME, LAST_NAME, header_key
from comarker.formats.tables.reading import Row
from comarker.text.characters import HAN, tidy

PARTICIPANT = re.compile(
    r"(?i)(?:participante?(?:\(e\))?|partecipante|teilnehmer\W?(?:in)?|deelnemer|delta[gk][ae]re?|uczestnik|účastník|"
    r"участник|учасник|katılımcı|osallistuja|résztvevő|peserta|partaidea|参加者|참가자|参与者|参与人|參與者)\s*\d*"
)
"""What Moodle calls a student, in some of its languages."""
_STUDENT_NUMBER = re.compile(
    r"(?<![A-Za-z\d])(?!20\d\d(?!\d))(?:[A-Za-z]{1,3}\d{2,}|\d{3,})[A-Za-z]?(?![A-Za-z\d])"
)
_CHINESE_NAME = re.compile(rf"(?<![{HAN}])[{HAN}·]{{2,12}}(?![{HAN}])")


def plain_id(typed: str) -> str:
    return unicodedata.normalize("NFC", tidy(typed))  # macOS decomposes accents in file names


def known_name(name: str) -> str:
    """Empty where blind marking hides it."""
    return "" if PARTICIPANT.fullmatch(name) else plain_id(name)


def name_letters(name: str) -> Counter[str]:
    """What stays of a name when an LMS reorders it and strips its spaces, accents and punctuation."""
    return Counter(filter(str.isalpha, unicodedata.normalize("NFKD", name.casefold())))


def _bare(name: str) -> str:
    decomposed = unicodedata.normalize("NFKD", name.casefold())
    return re.sub("['’]", "", "".join(c for c in decomposed if not unicodedata.combining(c)))


def _words(name: str) -> list[str]:
    """Without case, accents or punctuation. A run of Chinese characters is one word, however it is spaced."""
    runs = re.findall(rf"[{HAN}](?:[\s,]*[{HAN}])*|[^\W_{HAN}]+", _bare(name))
    return [re.sub(r"[\s,]", "", run) for run in runs]


def group_key(name: str) -> str:
    """What stays of a group's name in a file's."""
    return "".join(_words(name))


def spellings(name: str) -> set[str]:
    """`Lee, Ann`, `Ann Lee` and `leeann` share one. `Ann Marie Lee` shares none with them."""
    parts = re.findall(r"[^\W_]+", _bare(name[:200]))
    return {"".join(parts[turn:] + parts[:turn]) for turn in range(len(parts))}


def same_person(first: str, second: str) -> bool:
    """Whether two names bear out one id.

    They may be reordered or run together, and one may have more parts: a middle name, a user name, a group.
    """
    fewer, more = sorted(
        ([_in_any_order(word) for word in _words(name)] for name in (first, second)), key=len
    )
    if len(fewer) < len(more) and sorted("".join(fewer)) == sorted("".join(more)):
        return True
    return len("".join(fewer)) > 1 and not "".join(fewer).isdecimal() and {*fewer} <= {*more}


def _in_any_order(word: str) -> str:
    """Moodle may put a Chinese surname last."""
    return "".join(sorted(word)) if re.match(f"[{HAN}]", word) else word


def id_and_name(label: str) -> tuple[str, str]:
    """From what a file or a folder is called: `2026001-张三`, `Ann Lee (s001)`, `s001` or `Ann Lee`."""
    number = max(reversed([*_STUDENT_NUMBER.finditer(label)]), key=lambda found: len(found[0]), default=None)
    if not number or "@" in label:
        return "", "" if "@" in label else label
    before, after = label[: number.start()], label[number.end() :]
    for name in (*_CHINESE_NAME.findall(after)[:1], *_CHINESE_NAME.findall(before)[-1:]):
        return number[0], name
    names = (re.sub(r"^[\W_]+|[\W\d_]+$", "", side).replace("_", " ") for side in (after, before))
    return number[0], next(filter(None, names), "")


@lru_cache(maxsize=64)
def _name_parts(headers: tuple[str, ...]) -> list[str | None]:
    return [next(iter(role.candidates(headers)), None) for role in (FIRST_NAME, LAST_NAME)]


def full_name(row: Row, header: str | None) -> str:
    """From the column of names, or else from one for each part."""
    first, last = map(row.get, _name_parts((*row.cells,)))
    if first and last and not row.get(header):
        return last + first if _CHINESE_NAME.fullmatch(last + first) else f"{first} {last}"
    if last and not first and header_key(header or "") in ("name", "名字") and last not in row.get(header):
        return f"{row.get(header)} {last}"
    return row.get(header) or first or last
