"""Keys that are numbers, which may count the options from 0 or from 1, or be an option's own text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

from comarker.formats.banks.fields.choices import letters
from comarker.records import Question
from comarker.wording import Message

Hint = Literal["", "text", "numbered columns", "index", "from one"]
"""What else is known: `text` of a caller's records, `index` of a column so headed, and `from one` of a program's template."""

_NUMBERS = re.compile(r"\d\d?\.0|\[?\d\d?(?:\s*[,;，、|\s]\s*\d\d?)*]?")
_MOST = 0.9
"""A few keys that fit no reading are the bank's own faults."""
COUNT_OR_TEXT = Message("its key may count the options or be an option's text; type the keys as letters")
ZERO_OR_ONE = Message("its key may count the options from 0 or from 1; type the keys as letters")


def _counted(key: str, options: Sequence[str], first: int) -> str:
    positions = [int(number) - first for number in re.findall(r"\d+", key.removesuffix(".0"))]
    return letters(positions, options) if all(0 <= n < len(options) for n in positions) else ""


def count_options(questions: list[Question], typed: Mapping[int, str], hint: Hint) -> list[tuple[int, str]]:
    """Read the keys, as typed at these positions, in the one way that fits the table. Gives those left in doubt."""
    keys = {n: key for n, key in typed.items() if _NUMBERS.fullmatch(key)}
    if not keys or (hint != "from one" and len(keys) < _MOST * len(typed)):
        return []
    readings = {
        "text": {n: questions[n].answer if questions[n].answer != key else "" for n, key in keys.items()},
        **{
            f"from {first}": {n: _counted(key, questions[n].options, first) for n, key in keys.items()}
            for first in (1, 0)
        },
    }
    fits = {name: sum(map(bool, reading.values())) for name, reading in readings.items()}
    best = [name for name, fit in fits.items() if fit == max(fits.values()) >= _MOST * len(keys)]
    if hint == "from one":
        best = ["from 1"]
    elif "text" in best and (hint == "text" or readings["text"] == readings["from 1"]):
        best = ["text"]
    elif hint == "index" and "from 0" in best:
        best = ["from 0"]
    elif hint == "numbered columns" and "from 1" in best:
        best = [name for name in best if name != "from 0"]
    doubted: list[tuple[int, str]] = []
    for n, key in keys.items():
        meant = {readings[name][n] for name in best}
        if len(meant) > 1:
            doubted.append((n, COUNT_OR_TEXT if "text" in best else ZERO_OR_ONE))
        answer = meant.pop() or key if len(meant) == 1 else key
        if answer != questions[n].answer:
            questions[n] = replace(questions[n], answer=answer)
    return doubted
