"""Inferring how a document was typed: of the readings that its habits allow, the one with most questions whole."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from comarker.errors import cause_of
from comarker.formats.banks.bank import STRAY_TEXT
from comarker.formats.banks.habit import Habit, Page
from comarker.formats.banks.plaintext import Line
from comarker.formats.banks.respelling import Respelt
from comarker.formats.banks.typed import question_of
from comarker.records import Question


def wholeness(questions: Sequence[Question], problems: int) -> tuple[float, int, int]:
    """Options and a key that fits count for a reading, and doubts and unread parts against. Then counts decide."""
    points = sum(
        (len(q.options) > 1) + bool(q.chosen if q.options else q.answer) - bool(q.doubts) / 2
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


def best_reading(text: str, habits: Sequence[Habit]) -> Reading:
    """Each habit is tried in turn on the best reading so far. One that failed is tried again after a later gain."""
    best, failed = Reading(Respelt(text)), list[tuple[Habit, Reading]]()

    def tried(habit: Habit) -> Reading:
        if not (changes := [*habit.changes(best)]):
            return best
        reading = Reading(best.respelt.changed(changes))
        if habit.evident or reading.wholeness > best.wholeness:
            return reading
        failed.append((habit, best))
        return best

    for habit in habits:
        best = tried(habit)
    for habit, reading in [*failed]:
        best = tried(habit) if reading is not best else best
    return best
