"""A class's report: charts and the review queue for the teacher, and a page for each student."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from comarker.errors import ComarkerError
from comarker.essays.checks.topic.check import Verdict
from comarker.essays.feedback.comments import NOT_PROSE
from comarker.essays.feedback.corrections import KIND_NAMES
from comarker.records import Scale
from comarker.reports.charts import Axis, Chart, histogram
from comarker.reports.pages import render
from comarker.reports.student_page import page_of
from comarker.reports.students import Student, review_queue
from comarker.wording import Message

MAX_ESSAYS = 3000
EXAMPLES = 6


def check_report_size(essays: int) -> None:
    if essays > MAX_ESSAYS:
        cause = Message("A report holds at most {count:,} essays.", count=MAX_ESSAYS)
        raise ComarkerError(cause, Message("Score each class with --model, or leave out --report."), "report")


def distribution(students: Sequence[Student], scale: Scale) -> Chart:
    def scores(basis: str) -> list[float]:
        return [s.result.score for s in students if s.result.basis == basis and s.result.score is not None]

    series = [
        ("main", Message("your marks"), scores("mark")),
        ("pale", Message("scored"), scores("calibrated")),
        ("warn", Message("provisional"), scores("provisional")),
    ]
    return histogram(
        Message("Scores"), Axis.of_scale(Message("Score"), scale), Message("Essays"), scale, series
    )


def _agreement(students: Sequence[Student], scale: Scale) -> Chart:
    chart = Chart(
        Message("Agreement with your marks"),
        Axis.of_scale(Message("Your mark"), scale),
        Axis.of_scale(Message("Estimate without it"), scale),
        [
            ("main", Message("marked essay")),
            ("bad", Message("flagged")),
            ("guide", Message("exact agreement")),
        ],
    )
    chart.line([(scale.low, scale.low), (scale.high, scale.high)], "guide")
    for each in students:
        if each.result.mark is not None and each.result.estimate is not None:
            chart.dot(
                each.result.mark, each.result.estimate, "bad" if each.result.open_flags else "main", each.name
            )
    return chart


def _relevance(students: Sequence[Student], topics: Sequence[Verdict | None]) -> Chart:
    judged = sorted(
        (topic.relevance, topic.threshold or 0, topic.off_topic, student.name)
        for student, topic in zip(students, topics, strict=True)
        if topic and topic.relevance is not None
    )
    chart = Chart(
        Message("Relevance to the topic"),
        Axis.between(Message("Essays, least relevant first"), 0, len(judged) + 1, 1),
        Axis.between(Message("Relevance"), 0, 1.04),
        [
            ("main", Message("on topic")),
            ("warn", Message("unsure")),
            ("bad", Message("off topic")),
            ("guide", Message("threshold")),
        ],
    )
    chart.line(
        [(place + side, row[1]) for place, row in enumerate(judged, 1) for side in (-0.5, 0.5)], "guide"
    )
    for place, (relevance, _, answer, name) in enumerate(judged, 1):
        chart.dot(place, relevance, {"no": "main", "unsure": "warn", "yes": "bad"}[answer], name)
    return chart


def _commonest_errors(students: Sequence[Student]) -> Iterator[tuple[str, int, int, str]]:
    """Each kind, with how many students made it, how often, and the corrections that most of them need."""
    times = Counter(mistake.kind for each in students for mistake in each.feedback.mistakes)
    makers, corrections = defaultdict(set), defaultdict[str, Counter[str]](Counter)
    for each in students:
        for kind, label in dict.fromkeys((c.mistake.kind, c.label) for c in each.corrections):
            makers[kind].add(each.number)
            corrections[kind][label] += 1
    for kind, count in times.most_common():
        examples = (f"{text} ({n})" if n > 1 else text for text, n in corrections[kind].most_common(EXAMPLES))
        yield KIND_NAMES[kind], len(makers[kind]), count, " · ".join(examples)


class PointTally(NamedTuple):
    number: int
    point: str
    made: int
    unsure: int
    missed: list[Student]


def point_tallies(students: Sequence[Student]) -> list[PointTally]:
    """The most missed first. A student who is absent, or whose essay is not prose, misses nothing."""
    counted = [s for s in students if s.result.points and NOT_PROSE.isdisjoint(s.result.flags)]
    tallies = []
    for place, point in enumerate(students[0].required.points):
        answers = Counter(s.result.points[place] for s in counted)
        missed = [s for s in counted if s.result.points[place] == "no"]
        tallies.append(PointTally(place + 1, point, answers["yes"], answers["unsure"], missed))
    return sorted(tallies, key=lambda tally: (-len(tally.missed), tally.made))


def class_report(
    students: Sequence[Student],
    topics: Sequence[Verdict | None],
    summary: str,
    language: str,
    feedback_language: str,
) -> str:
    charts = [
        distribution(students, students[0].scale),
        _agreement(students, students[0].scale),
        _relevance(students, topics),
    ]
    for name, first in students[0].traits.items():
        own = [each.traits[name] for each in students]
        for chart in (distribution(own, first.scale), _agreement(own, first.scale)):
            charts.append(
                replace(chart, title=Message("{aspect} – {comment}", aspect=name, comment=chart.title))
            )
    return render(
        "essays.html",
        language,
        summary=summary,
        charts=[chart for chart in charts if chart.bars or chart.dots],
        queue=review_queue(students),
        points=point_tallies(students),
        errors=list(_commonest_errors(students)),
        pages=[(student, page_of(student, feedback_language)) for student in students],
    )
