"""One essay's result and feedback, as a page or a gradebook shows them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, pairwise
from typing import NamedTuple

from comarker.essays.care import WELFARE, WordLimit
from comarker.essays.care.length import in_units
from comarker.essays.feedback.comments import Feedback
from comarker.essays.feedback.corrections import Correction, corrections_in
from comarker.essays.feedback.lines import Edits
from comarker.essays.scoring.points import PointFinding
from comarker.essays.scoring.results import ABSENT
from comarker.records import Essay, Result, Scale
from comarker.text.languages import ENGLISH, Language
from comarker.wording import Message, joined


def display_name(essay: Essay) -> str:
    return f"{essay.name} ({essay.id})" if essay.name and essay.name != essay.id else essay.id


@dataclass(frozen=True)
class Requirements:
    """What the task asks of every essay, and where each one meets it."""

    language: Language = ENGLISH
    words: WordLimit | None = None
    points: Sequence[str] = ()
    coverage: Mapping[str, tuple[PointFinding, ...]] = field(default_factory=dict)
    """By id."""


class Piece(NamedTuple):
    text: str
    correction: Correction | None
    points: tuple[int, ...]
    """The numbers, from 1, of the required points that it makes or may make."""
    opens: tuple[int, ...]
    """Those of them whose sentence starts here."""
    doubtful: bool
    """Whether it was read from paper, and may be misread."""


@dataclass(frozen=True)
class Student:
    number: int
    essay: Essay
    result: Result
    feedback: Feedback
    scale: Scale
    like: Sequence[str]
    """The marked essays most like this one, each named with its mark."""
    traits: Mapping[str, "Student"] = field(default_factory=dict)
    levels: Mapping[float, str] = field(default_factory=dict, repr=False)
    """The rubric's words for each score."""
    required: Requirements = field(default=Requirements(), repr=False)
    edits: Edits = field(default_factory=Edits, repr=False)

    @property
    def name(self) -> str:
        return display_name(self.essay)

    @property
    def score(self) -> str:
        return "" if self.result.score is None else self.scale.show(self.result.score)

    @property
    def grade(self) -> str:
        """What the student may see: never a score that is provisional or awaits review."""
        if not self.score or (
            self.result.mark is None and (self.result.basis != "calibrated" or self.result.review)
        ):
            return ""
        return self.score if self.scale.labels else f"{self.score} / {self.scale.high:g}"

    @property
    def absent(self) -> bool:
        return ABSENT in self.result.flags

    @property
    def standing(self) -> str:
        result, show = self.result, self.scale.show
        if result.mark is not None:
            return Message("You marked it {mark}.", mark=self.score)
        if result.score is None or result.low is None or result.high is None:
            return "" if self.traits else Message("It has no score.")
        values = {"score": self.score, "low": show(result.low), "high": show(result.high)}
        if result.basis == "calibrated":
            return Message("Scored {score}. You would probably give {low} to {high}.", **values)
        return Message("Provisional score {score}, between {low} and {high}. It is not a grade.", **values)

    @property
    def why(self) -> Iterator[str]:
        def listed(sign: int) -> str:
            digits = 1 if self.scale.span >= 10 else 2
            effects = (
                joined([name, f"{points:+.{digits}f}"])
                for name, points in self.feedback.effects
                if points * sign > 0
            )
            return joined(effects, ", ")

        if listed(1):
            yield Message("Raised the estimate: {effects}.", effects=listed(1))
        if listed(-1):
            yield Message("Lowered the estimate: {effects}.", effects=listed(-1))
        if self.like:
            yield Message("Most like these marked essays: {essays}.", essays=joined(self.like, "; "))

    @property
    def may_need_help(self) -> bool:
        return WELFARE in self.result.open_flags

    @property
    def points(self) -> list[tuple[str, PointFinding]]:
        return list(zip(self.required.points, self.required.coverage.get(self.essay.id, ()), strict=False))

    @property
    def length(self) -> str:
        if self.result.words is None:
            return ""
        language, limit = self.required.language, self.required.words
        length = in_units(self.result.words, language)
        if limit is None:
            return length
        return Message("{length}; the task asks for {limit}", length=length, limit=limit.described(language))

    @property
    def corrections(self) -> list[Correction]:
        return corrections_in(self.essay.text, self.feedback.mistakes)

    @property
    def passages(self) -> Iterator[tuple[str, Correction | None]]:
        text, done = self.essay.text, 0
        for correction in self.corrections:
            yield text[done : correction.mistake.start], None
            yield correction.written, correction
            done = correction.mistake.end
        yield text[done:], None

    @property
    def pieces(self) -> Iterator[Piece]:
        """The passages, cut again wherever a point's sentence or a doubtful word starts or ends. No mistake is cut."""
        spans = {number: found.span for number, (_, found) in enumerate(self.points, 1) if found.span}
        doubtful = self.essay.scan.doubtful if self.essay.scan else ()
        edges = sorted({edge for span in (*spans.values(), *doubtful) for edge in span})
        done, opened = 0, set[int]()
        for text, correction in self.passages:
            cuts = [edge for edge in edges if done < edge < done + len(text) and not correction]
            for start, end in pairwise([done, *cuts, done + len(text)]):
                points = tuple(number for number, (a, b) in spans.items() if a < end and start < b)
                opens, unsure = tuple(sorted({*points} - opened)), any(a <= start < b for a, b in doubtful)
                yield Piece(self.essay.text[start:end], correction, points, opens, unsure)
                opened.update(points)
            done += len(text)


def review_queue(students: Iterable[Student]) -> list[Student]:
    """Any who may need help, then those with no score, the flagged, and the doubtful."""
    return sorted(
        (student for student in students if student.result.in_queue),
        key=lambda s: (not s.may_need_help, s.result.score is not None, not s.result.open_flags),
    )


def students(
    essays: Sequence[Essay],
    results: Sequence[Result],
    feedback: Mapping[str, Feedback],
    scale: Scale,
    levels: Mapping[float, str],
    required: Requirements,
    edits: Mapping[str, Edits],
) -> list[Student]:
    marked = {
        e.id: f"{display_name(e)}: {scale.show(r.mark)}"
        for e, r in zip(essays, results, strict=True)
        if r.mark is not None
    }

    def student(number: int, essay: Essay, result: Result) -> Student:
        said, changes = feedback.get(essay.id, Feedback()), edits.get(essay.id, Edits())
        like = [marked[id_] for id_ in said.most_like]
        return Student(number, essay, result, said, scale, like, {}, levels, required, changes)

    return list(map(student, count(1), essays, results))
