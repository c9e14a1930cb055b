"""A question as it was read."""

from dataclasses import dataclass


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
    """Where it was read, for messages."""
    subject: str = ""
    """What its bank files it under. The same words under two subjects are two questions."""
    hidden: bool = False
    """Whether it is where an editor does not see it, such as on a hidden sheet."""
    doubts: tuple[str, ...] = ()
    """What was not understood in reading it. While there is any, only an editor removes it or its twin."""


@dataclass(frozen=True)
class Problem:
    """A question, or another part of a bank, that was not read. Cleaning leaves it where it is."""

    place: str
    cause: str
