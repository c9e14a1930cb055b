"""Every habit that is known."""

from comarker.formats.banks.fields.kinds import KINDS
from comarker.formats.banks.typed.habits.habit import Habit, spelling
from comarker.formats.banks.typed.habits.keys import (
    dialogue,
    keys_on_the_next_line,
    numbered_answers,
    trivia,
    unnumbered_keys,
    untitled_keys,
    usual_key,
)
from comarker.formats.banks.typed.habits.labels import (
    compound_numbers,
    other_labels,
    other_numbers,
    serial_options,
    ticked_lines,
    unlabelled_options,
    worded_numbers,
)
from comarker.formats.banks.typed.habits.page_furniture import page_numbers, running_titles
from comarker.formats.banks.typed.habits.passages import lettered_passages, untitled_passages
from comarker.formats.banks.typed.habits.quiz_markup import publishers_tags, quiz_markup
from comarker.formats.banks.typed.habits.signs import TICK, TRUTH
from comarker.wording import Message

_PICTURE_AS_DOT = Message("a small picture after one of its labels was taken for a dot")
HABITS = (
    Habit(page_numbers, evident=True),
    Habit(trivia, evident=True),
    Habit(spelling(r"^_{2,}\s*(?=\d+[.)]\s)", "")),
    Habit(spelling(rf"^[【\[(（]?((?:{KINDS})题)[】\])）]?\s*(\d+\s*[.．、])\s*", r"\2(\1)")),
    Habit(compound_numbers, evident=True),
    Habit(worded_numbers),
    Habit(quiz_markup, evident=True),
    Habit(publishers_tags, evident=True),
    Habit(numbered_answers),
    Habit(spelling(rf"^(\d+)\s*(?=[【\[(（](?:{KINDS})题)", r"\1. "), evident=True),
    Habit(
        spelling(rf"^(\d+[.．、]\s*)(.+?)\s*\[((?:{KINDS})题)](?:\s*\*)?$", r"\1(\3)\2", sign="题]"),
        evident=True,
    ),
    Habit(other_numbers),
    Habit(other_labels),
    Habit(
        spelling(r"(^|\s)([A-H]|^\d+)\[picture \w+](?=\s*[^\s\[A-H])", r"\1\2.", _PICTURE_AS_DOT, "[picture ")
    ),
    Habit(spelling(r"(^|\s)([A-H])\s?(?=\[picture )", r"\1\2.", sign="[picture ")),
    Habit(running_titles, evident=True),
    Habit(serial_options),
    Habit(unlabelled_options),
    Habit(ticked_lines),
    Habit(usual_key(r"(?P<key>[A-Ha-h])([.．、)].*?)\s*\*$", r"*\1\2")),
    Habit(usual_key(r"(\d.*[？?。)）：:])\s*(?P<key>[A-H]+)$", "\\1\n答案：\\2")),
    Habit(spelling(rf"^([A-Ha-h][.．、)]\s*\S.*?)\s*{TICK}$", r"*\1")),
    Habit(lettered_passages, evident=True),
    Habit(untitled_passages, evident=True),
    Habit(unnumbered_keys),
    Habit(untitled_keys),
    Habit(spelling(rf"^[(（]\s*([A-H]+|{TRUTH})\s*[)）]\s*(\d+\s*[.．、].*)", "\\2\n答案：\\1")),
    Habit(spelling(rf"^[(（【]\s*({TRUTH})\s*[)）】]$", r"答案：\1")),
    Habit(spelling(rf"(?<=[。.!！?？])\s*(?:[(（【]\s*({TRUTH})\s*[)）】]|([√×✓✗]))$", "\n答案：\\1\\2")),
    Habit(keys_on_the_next_line),
    Habit(dialogue),
)
"""In the order in which they are tried: numbers and labels first, since the later ones go by those."""
