"""A question as it was read."""

import re
from dataclasses import dataclass
from string import ascii_uppercase

KINDS = ("single", "multiple", "true/false", "blank", "open")
_PLAIN_TRUTHS = {
    **dict.fromkeys(("对", "對", "正确", "正確", "√", "✓", "✔", "t", "true"), True),
    **dict.fromkeys(("错", "錯", "错误", "錯誤", "×", "✗", "✘", "f", "false"), False),
}
TRUTHS = {
    **_PLAIN_TRUTHS,
    **dict.fromkeys(("是", "y", "yes"), True),
    **dict.fromkeys(("否", "x", "n", "no"), False),
}
"""Those beyond `_PLAIN_TRUTHS` are also ordinary answers, so alone they make no question true/false."""
_LETTERS = re.compile(r"(?=.)A?B?C?D?E?F?G?")
_BLANK = re.compile(r"_{2,}(?![A-Za-z])|＿|\\_\\_|(?<![A-Za-z])[(（]\s*[)）]")


def _are_truths(options: tuple[str, ...]) -> bool:
    words = {option.casefold().rstrip(".。") for option in options}
    return set(map(TRUTHS.get, words)) == {True, False} and words != {"x", "y"}


@dataclass(frozen=True)
class Question:
    """A picture stands in the text as `[picture HASH]`, or as `[missing picture NAME]` if its bytes are absent."""

    id: str
    stem: str
    options: tuple[str, ...] = ()
    answer: str = ""
    """The key: the letters of the right options, counted from A, or else its text."""
    explanation: str = ""
    place: str = ""
    """Where it was read: its file, its sheet if there are several, and its row, line or paragraph."""
    subject: str = ""
    """What its bank files it under. The same words under two subjects are two questions."""
    hidden: bool = False
    """Whether it is where an editor does not see it, such as on a hidden sheet."""
    doubts: tuple[str, ...] = ()
    """What was not understood in reading it. While there is any, only an editor removes it or its twin."""
    number: str = ""
    """As printed, without its punctuation. Numbers may repeat."""
    category: str = ""
    """The category, sheet, deck or heading that holds it, as typed."""
    stated_kind: str = ""
    """One of `KINDS`, if its file says which."""
    passage_lines: int = 0
    """How many of the stem's first lines are a passage that it shares with other questions."""

    @property
    def chosen(self) -> tuple[int, ...]:
        """The positions of the right options. Empty if the key names none."""
        letters = ascii_uppercase[: len(self.options)]
        if len(self.answer) == 1 and (position := letters.find(self.answer)) >= 0:
            return (position,)
        if len(set(self.answer)) == len(self.answer) and not self.answer.strip(letters):
            return tuple(map(letters.index, self.answer))
        texts = [self.answer] if self.answer in self.options else self.answer.split(" | ")
        return tuple(map(self.options.index, texts)) if set(texts) <= set(self.options) else ()

    @property
    def kind(self) -> str:
        """One of `KINDS`. What is stated counts unless the options and the key show that it is wrong."""
        stated = self.stated_kind
        if self.options:
            if len(self.options) == 2 and (stated == "true/false" or _are_truths(self.options)):
                return "true/false"
            several = len(self.answer) > 1 and len(self.chosen) > 1
            return "multiple" if several or stated == "multiple" else "single"
        if stated not in ("blank", "open") and self.answer.casefold() in _PLAIN_TRUTHS:
            return "true/false"
        if not stated and _LETTERS.fullmatch(self.answer):
            return "single" if len(self.answer) == 1 else "multiple"  # whose options the file lacks
        return stated or ("blank" if _BLANK.search(self.stem) else "open")

    @property
    def truth(self) -> bool | None:
        """What the key of a true/false question says, however it is spelt."""
        if self.kind != "true/false":
            return None
        key = self.options[self.chosen[0]] if len(self.chosen) == 1 else self.answer
        return TRUTHS.get(key.casefold().rstrip(".。"))


@dataclass(frozen=True)
class Problem:
    """A question, or another part of a bank, that was not read. Cleaning leaves it where it is."""

    place: str
    cause: str
