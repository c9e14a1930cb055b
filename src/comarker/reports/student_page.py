"""What one student is handed, in their language. The web page, the Word file and Moodle's text all show this."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from comarker.essays.care import WELFARE
from comarker.essays.care.length import in_units
from comarker.essays.feedback.advice import ADD_MORE
from comarker.essays.feedback.comments import NOT_PROSE, in_words
from comarker.essays.feedback.corrections import SPACE_LEGEND, Correction
from comarker.essays.feedback.lines import Line
from comarker.essays.feedback.sentences import quoted
from comarker.reports.students import Student
from comarker.wording import Message, joined, translated

CORRECTIONS_IN_TEXT = 10
_NOTHING_TO_READ = {
    "empty": Message("There was no writing in the work that you handed in. Please talk to your teacher."),
    "unreadable": Message("The file that you handed in could not be read. Please talk to your teacher."),
}
_NOT_THE_TASK = {
    "wrong_language": Message("Your essay is not in the language that the task asks for."),
    "gibberish": Message("Your work, or a part of it, could not be read as sentences."),
    "off_topic": Message("Your essay does not answer the task that was set. Read the task again, and check what it asks you to write about."),
    "partly_off_topic": Message("Part of your essay is not about the task that was set. Check that each paragraph helps to answer it."),
}  # fmt: skip


@dataclass(frozen=True)
class Section:
    heading: str
    lines: Sequence[Line]


@dataclass(frozen=True)
class Page:
    """Every text in it is in `language`, and none concerns a classmate or a flag that is still open."""

    language: str
    name: str
    grade: str
    sections: Sequence[Section]
    """The teacher's comment is the last. Only the lines that are `shown` are for the student."""
    essay_heading: str
    corrections: Sequence[Correction]
    caution: str
    """What to know about the corrections, if there are any."""
    text: str
    """All of it as plain text, for a gradebook, with some corrections in place of the essay."""

    @property
    def shown(self) -> list[Section]:
        kept = (Section(s.heading, [line for line in s.lines if line.shown]) for s in self.sections)
        return [section for section in kept if section.lines]


def _marked_down(student: Student) -> bool:
    """Whether the teacher's verdict bears a flag out: no grade, or a low mark that the writing does not explain."""
    marked = [s for s in student.traits.values() or [student] if s.result.mark is not None]
    if not marked:
        return all(s.result.score is None for s in student.traits.values() or [student])

    def share(part: Student, value: float | None) -> float:
        return 1 if value is None else (value - part.scale.low) / part.scale.span

    given = fmean(share(s, s.result.mark) for s in marked)
    return given == 0 or given < min(0.5, fmean(share(s, s.result.estimate) for s in marked))


def _notices(student: Student) -> Iterator[Line]:
    """A flag is settled by a mark too. If that mark says the flag was wrong, the line is only offered."""
    result, parts = student.result, student.traits.values() or [student]
    marked = any(part.result.mark is not None for part in parts)
    for flag in (flag for flag in result.flags if marked or flag in result.settled):
        if flag in _NOTHING_TO_READ:
            yield Line(flag, _NOTHING_TO_READ[flag])
        elif flag in _NOT_THE_TASK:
            yield Line(flag, _NOT_THE_TASK[flag], shown=_marked_down(student))


def _points(student: Student) -> Iterator[Line]:
    for point, found in student.points:
        if found.answer == "yes":
            text = Message("You covered this point: “{point}”", point=point)
        elif found.answer == "unsure":
            text = Message("Check that you covered this point clearly: “{point}”", point=point)
        elif found.corrected:
            text = Message("You missed this point: “{point}”", point=point)
        else:
            text = Message("We could not find this point in your essay: “{point}”", point=point)
        yield Line(f"point:{found.answer}:{point}", text)


def _length(student: Student) -> Iterator[Line]:
    count, limit, language = student.result.words, student.required.words, student.required.language
    if count is None:
        return
    length = in_units(count, language)
    if limit is None:
        yield Line("length", Message("You wrote {length}.", length=length))
        return
    fact = Message("You wrote {length}, and the task asks for {limit}.", length=length, limit=limit.described(language))  # fmt: skip
    verdict = {
        "under": Message("That is too short. {how}", how=ADD_MORE),
        "within": Message("That is about the right length."),
        "over": Message("That is too long. Cut what you repeat, and what your main points do not need."),
    }[limit.place(count)]
    yield Line(f"length:{limit}", joined([fact, verdict]))


def _level(part: Student) -> str:
    """The rubric's words for a score, or those on either side of it."""
    score, levels = part.result.score or 0, part.levels
    if score in levels:
        return Message("That means: “{level}”", level=levels[score])
    below, above = [mark for mark in levels if mark < score], [mark for mark in levels if mark > score]
    if below and above:
        return Message(
            "That is between “{lower}” and “{upper}”.", lower=levels[max(below)], upper=levels[min(above)]
        )
    return ""


def _scores(student: Student) -> Iterator[Line]:
    for name, part in student.traits.items():
        if part.grade:
            score = Message("For {criterion}, you got {grade}.", criterion=name, grade=part.grade)
            yield Line(f"score:{name}:{part.grade}", joined(filter(None, [score, _level(part)])))
    if student.grade and _level(student):
        score = Message("You got {grade}.", grade=student.grade)
        yield Line(f"score:{student.grade}", joined([score, _level(student)]))


def _task(student: Student, with_scores: bool) -> list[Line]:
    if student.absent:
        return []
    read = [*_points(student), *_length(student)] if NOT_PROSE.isdisjoint(student.result.flags) else []
    return [*_notices(student), *read, *(_scores(student) if with_scores else ())]


def _in_context(student: Student, correction: Correction) -> str:
    """Without the essay beside it, a correction needs the words round it."""
    if WELFARE in student.result.flags:
        return correction.explained
    mistake = correction.mistake
    words = str(quoted(student.essay.text, mistake.start, mistake.end, student.required.language))
    return joined([Message("“{sentence}”", sentence=words), correction.remedy])


def _as_text(student: Student, sections: Sequence[Section], caution: str) -> str:
    def bullets(lines: Sequence[Line]) -> list[str]:
        return [
            line.text if line.key == "comment" else joined(["•", in_words(line)])
            for line in lines
            if line.shown
        ]

    cured_first = sorted(student.corrections, key=lambda each: each.mistake.suggestion is None)
    different = [*{each.label: each for each in cured_first}.values()][:CORRECTIONS_IN_TEXT]
    parts: list[tuple[str, Sequence[str]]] = [
        *((section.heading, bullets(section.lines)) for section in sections),
        (caution, [joined(["•", _in_context(student, each)]) for each in different]),
    ]
    return joined((joined([heading, *lines], "\n") for heading, lines in parts if lines), "\n\n")


def _essay_heading(student: Student) -> str:
    """Empty if the essay is not to be shown. A scrawl's transcript is not what the student wrote."""
    essay = student.essay
    if essay.hard_to_read or not essay.text.strip():
        return ""
    if essay.scan:
        return Message("Your essay, as a computer read it from your handwriting")
    return Message("Your essay")


def page_of(student: Student, language: str, with_scores: bool = True) -> Page:
    def said(text: str) -> str:
        return str(translated(text, language))

    def in_language(line: Line) -> Line:
        return replace(line, text=said(line.text), title=said(line.title), remedy=said(line.remedy))

    feedback, comment = student.feedback, student.edits.comment.strip()
    sections = [
        Section(Message("The task"), student.edits.applied(_task(student, with_scores))),
        Section(Message("What works well"), feedback.praise),
        Section(Message("To work on"), feedback.advice),
        Section(Message("From your teacher"), [Line("comment", comment)] if comment else []),
    ]
    corrections = student.corrections
    caution = Message("A computer marked these places. It misses mistakes, and is sometimes wrong.")
    spaced = any(each.changes_spacing for each in corrections)
    return Page(
        language,
        student.name,
        student.grade,
        [Section(said(s.heading), [*map(in_language, s.lines)]) for s in sections if s.lines],
        said(_essay_heading(student)),
        corrections,
        said(joined([caution, SPACE_LEGEND]) if spaced else caution) if corrections else "",
        said(_as_text(student, sections, caution)),
    )


def gradebook_texts(students: Sequence[Student], language: str) -> tuple[dict[str, str], dict[str, str]]:
    """By id: everyone's page, and that of each student to whom the teacher has something to say.

    The second has no scores, as it stands beside a grade that Comarker did not fill in.
    """
    spoken_to = [s for s in students if s.edits.comment or s.edits.lines or any(n.shown for n in _notices(s))]
    return (
        {student.essay.id: page_of(student, language).text for student in students},
        {student.essay.id: page_of(student, language, with_scores=False).text for student in spoken_to},
    )
