"""Questions that are more than one choice: cloze, matching and ordering."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from comarker.formats.banks.fields.choices import letters
from comarker.wording import Message

GAP = "_____"
_CLOZE = re.compile(r"\{\d*:([A-Z_]+)(?::((?:\\.|[^\\}])*))?}", re.DOTALL)
_WEIGHT = re.compile(r"\s*(=)?\s*(?:%(-?[\d.,]*\d)%)?")
_NUMERIC = re.compile(r"\*|[-+]?[.,]?\d.*", re.DOTALL)


class Answer(NamedTuple):
    text: str
    weight: float


def weighted(typed: str, default: float = 0) -> Answer:
    """From Moodle's `=right`, `%50%half right` or `wrong`."""
    mark = _WEIGHT.match(typed)
    assert mark
    weight = float(mark[2].replace(",", ".")) if mark[2] else 100 if mark[1] else default
    return Answer(typed[mark.end() :].strip(), weight)


def _best(answers: Sequence[Answer]) -> list[int]:
    most = max((answer.weight for answer in answers), default=0)
    return [n for n, answer in enumerate(answers) if answer.weight == most > 0]


def accepted(answers: Sequence[Answer]) -> str:
    return " | ".join(answers[n].text for n in _best(answers))


def choice(answers: Sequence[Answer], single: bool) -> tuple[list[str], str]:
    """The options and the key. Where one option is picked, part marks do not make an option right."""
    options = [answer.text for answer in answers]
    right = _best(answers) if single else [n for n, answer in enumerate(answers) if answer.weight > 0]
    return options, letters(right, options)


def offered(texts: Iterable[str]) -> str:
    """Things to pick from, for a stem. Sorted, since their order is shuffled or gives the key away."""
    return f"({' / '.join(listed)})" if (listed := sorted(set(filter(None, texts)))) else ""


def matching(stem: str, pairs: Sequence[tuple[str, str]]) -> tuple[str, list[str], str]:
    """The stem with both sides, no options, and the pairs as the key. A distractor has no left side."""
    sides = [offered(pair[side] for pair in pairs) for side in (0, 1)]
    return (
        "\n".join([stem, *sides]),
        [],
        "; ".join(sorted(f"{left} → {right}" for left, right in pairs if left)),
    )


def ordering(stem: str, items: Sequence[str]) -> tuple[str, list[str], str]:
    return f"{stem}\n{offered(items)}", [], " → ".join(items)


def has_cloze(text: str) -> bool:
    return bool(_CLOZE.search(text))


def cloze(text: str) -> tuple[str, list[str], str]:
    """From text with Moodle's `{1:SA:=answer}` gaps. Raises ValueError with the cause."""
    keys: list[str] = []

    def gap(found: re.Match[str]) -> str:
        typed = (re.split(r"(?<![\\&])#", one)[0] for one in re.split(r"(?<!\\)~", found[2] or ""))
        answers = [weighted(re.sub(r"\\([}#~/\"\\])", r"\1", one)) for one in typed if one.strip()]
        picked = found[1].startswith("M")
        several = found[1].startswith(("MR", "MULTIRESPONSE"))
        if len(answers) <= picked or max(answer.weight for answer in answers) < (1 if several else 100):
            raise ValueError(
                Message("gap {number} has too few answers, or none that is right", number=len(keys) + 1)
            )
        if found[1].startswith("N") and not all(_NUMERIC.fullmatch(answer.text) for answer in answers):
            raise ValueError(
                Message("gap {number} is numerical, but its answer is not a number", number=len(keys) + 1)
            )
        keys.append(accepted([Answer(text, weight > 0) for text, weight in answers] if several else answers))
        return f"{GAP} {offered(answer.text for answer in answers)}" if picked else GAP

    stem = _CLOZE.sub(gap, text)
    if not keys:
        raise ValueError(Message("it is a cloze question without a gap"))
    return stem, [], "; ".join(keys)
