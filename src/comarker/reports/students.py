"""One essay's result and feedback, as a page or a gradebook shows them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from comarker.essays.feedback.comments import Feedback
from comarker.essays.feedback.proofreading import Mistake
from comarker.records import Essay, Result, Scale
from comarker.wording import Message, joined, translated

CORRECTIONS_IN_TEXT = 10


def display_name(essay: Essay) -> str:
    return f"{essay.name} ({essay.id})" if essay.name and essay.name != essay.id else essay.id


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
    level: str = ""
    """The rubric's words for the score."""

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
    def trait_grades(self) -> list[str]:
        return [
            f"{name}: {part.grade}" + f" ({part.level})" * bool(part.level)
            for name, part in self.traits.items()
            if part.grade
        ]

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
    def passages(self) -> Iterator[tuple[str, Mistake | None]]:
        text, done = self.essay.text, 0
        for mistake in self.feedback.mistakes:
            yield text[done : mistake.start], None
            yield text[mistake.start : mistake.end], mistake
            done = mistake.end
        yield text[done:], None

    @property
    def corrections(self) -> list[tuple[str, Mistake]]:
        """Each different one, once."""
        found = {(text, mistake.suggestion): (text, mistake) for text, mistake in self.passages if mistake}
        return list(found.values())

    def as_text(self, language: str) -> str:
        """For the student. It says nothing of any classmate."""
        corrections = [
            f"{text} → {each.suggestion or '✕'}" for text, each in self.corrections[:CORRECTIONS_IN_TEXT]
        ]
        parts = {
            Message("Scores"): self.trait_grades,
            Message("Strengths"): self.feedback.strengths,
            Message("To work on"): self.feedback.work_on,
            Message(
                "A computer marked these places. It misses mistakes, and is sometimes wrong."
            ): corrections,
        }
        sections = (
            [title, *(joined(["•", point]) for point in points)] for title, points in parts.items() if points
        )
        return translated(joined((joined(lines, "\n") for lines in sections), "\n\n"), language)


def students(
    essays: Sequence[Essay],
    results: Sequence[Result],
    feedback: Mapping[str, Feedback],
    scale: Scale,
    levels: Mapping[float, str],
) -> list[Student]:
    marked = {
        e.id: f"{display_name(e)}: {scale.show(r.mark)}"
        for e, r in zip(essays, results, strict=True)
        if r.mark is not None
    }
    return [
        Student(number, essay, result, said, scale, [marked[id_] for id_ in said.most_like], level=level)
        for number, (essay, result) in enumerate(zip(essays, results, strict=True), 1)
        for said in [feedback.get(essay.id, Feedback())]
        for level in ["" if result.score is None else levels.get(result.score, "")]
    ]
