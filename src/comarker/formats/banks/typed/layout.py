"""Inferring how a document was typed: of the readings that its habits allow, the one with most questions whole."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from comarker.errors import cause_of
from comarker.formats.banks.bank import STRAY_TEXT
from comarker.formats.banks.plaintext import Line, with_line_feeds
from comarker.formats.banks.typed.habits.habit import Habit, Page
from comarker.formats.banks.typed.habits.respelling import Respelt
from comarker.formats.banks.typed.question import question_of
from comarker.records import Question

_REMNANT = re.compile(r"\A[-–—:：,，/]|\n[(（] [)）]\Z")


def wholeness(questions: Sequence[Question], problems: int) -> tuple[float, int, int]:
    """Options and a key that fits count for a reading. Doubts, unread parts and the rest of a label count against."""
    points = sum(
        (len(q.options) > 1)
        + bool(q.chosen if q.options else q.answer)
        - (bool(q.doubts) + bool(_REMNANT.search(q.stem))) / 2
        for q in questions
    )
    return points - problems, len(questions), sum(bool(question.number) for question in questions)


class Reading(Page):
    """Its lines and drafts are those of the respelt text."""

    @cached_property
    def _taken_apart(self) -> tuple[dict[int, Question], list[tuple[Line, str]]]:
        drafts, read, problems = self.outline.drafts, {}, [*self.outline.problems]
        for position, draft in enumerate(drafts):
            try:
                read[position] = question_of(draft)
            except ValueError as error:
                problems.append((draft.first, cause_of(error)))
                for neighbour in drafts[max(0, position - 1) : position + 2] if not draft.marked else ():
                    neighbour.doubts.append(STRAY_TEXT)
        for position, question in read.items():
            if doubts := drafts[position].doubts:
                read[position] = replace(question, doubts=(*doubts, *question.doubts))
        return read, problems

    @property
    def questions(self) -> dict[int, Question]:
        """By the positions of their drafts."""
        return self._taken_apart[0]

    @property
    def problems(self) -> list[tuple[Line, str]]:
        return self._taken_apart[1]

    @cached_property
    def wholeness(self) -> tuple[float, int, int]:
        return wholeness([*self.questions.values()], len(self.problems))


def _improved(best: Reading, habits: Sequence[Habit], failed: list[int]) -> Reading:
    for position, habit in enumerate(habits):
        if changes := [*habit.changes(best)]:
            reading = Reading(best.respelt.changed(changes))
            if habit.evident or reading.wholeness > best.wholeness:
                best = reading
            else:
                failed.append(position)
    return best


def best_reading(text: str, habits: Sequence[Habit]) -> Reading:
    """Each habit is tried in turn on the best reading so far. One that gains nothing alone may do so with others."""
    failed: list[int] = []
    best = _improved(Reading(Respelt(with_line_feeds(text))), habits, failed)
    for group in [*([position] for position in failed), *[failed] * (len(failed) > 1)]:
        together = [habit._replace(evident=True) if n in group else habit for n, habit in enumerate(habits)]
        untried = [
            habit
            for n, habit in enumerate(together)
            if n in failed or (n > group[0] and not habits[n].evident)
        ]
        reading = _improved(best, untried, [])
        best = reading if reading.wholeness > best.wholeness else best
    return best
