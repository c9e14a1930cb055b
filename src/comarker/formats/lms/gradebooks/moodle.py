"""Moodle's grading worksheet, in any interface language.

Its columns come in one order: the identifier, the name and other details unless marking is blind, the status, the
group, the grade, its maximum or scale, whether it can be changed, the time of submission, the online text, the time of
grading, the feedback. Where a header is not known, that order and the cells say which is meant.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from comarker.formats.lms.gradebooks.book import Gradebook, number
from comarker.formats.lms.gradebooks.matching import Student
from comarker.formats.lms.names import PARTICIPANT, known_name
from comarker.formats.tables.columns import header_key
from comarker.formats.tables.reading import Row, Table
from comarker.wording import Message

# Moodle's language packs have changed these words between versions.
_IDENTIFIER = "identifier 标识符 识别码 識別碼"
_FULL_NAME = "fullname 全名 姓名"
_GROUP = "group 小组 群组 群組 分组 小組 gruppe groupe grupo gruppo groep grupp grup grupa группа група グループ 그룹"
_GRADE = "grade 成绩 成績"
_MAXIMUM = "maximumgrade 最高分 最高成绩 最高分數"
_SCALE = "scale 量表 量尺"
_CHANGEABLE = "gradecanbechanged 允许更改成绩"
_SUBMITTED = "lastmodifiedsubmission 上次修改作业 最后修改学生 最後修改學生"
_GRADED = "lastmodifiedgrade 上次修改评分 最后修改教师 最後修改老師"
_ONLINE_TEXT = "onlinetext 在线文本"
_FEEDBACK = "feedbackcomments 反馈评语 反馈意见 评语 feedbackalskommentar"
_NO = frozenset(
    "no 否 nein non não nee nej nei nie ne nem nu ei нет ні όχι hayır tidak không いいえ 아니오 لا".split()
)
_NOT_UPLOADED = " (not uploaded)"
_NUMBERED = re.compile(r"(\D+)(\d+)")
_TIME = re.compile(r"-|(?=.*\d{4})(?=.*\d[:.h时]\s?\d\d).{10,80}")


def _header(table: Table, names: str) -> str | None:
    return next((header for header in table.headers if header_key(header) in names.split()), None)


def _limit(headers: Sequence[str], rows: Sequence[Row]) -> str | None:
    """The last column with one number, or one list of words, for everybody. A grade before it may be so too."""

    def is_limit(header: str) -> bool:
        cell = rows[0].get(header)
        return (number(cell) is not None or "\n" in cell) and all(row.get(header) == cell for row in rows)

    end = next(
        (n for n in range(3, len(headers)) if _holds_times(headers[n], rows) and is_limit(headers[n - 2])),
        None,
    )
    return next((header for header in reversed(headers[3:end]) if is_limit(header)), None)


def _holds_times(header: str, rows: Sequence[Row]) -> bool:
    return all(_TIME.fullmatch(row.get(header)) for row in rows)


def moodle_worksheet(table: Table) -> Gradebook | None:
    headers, known = table.headers, _header(table, _IDENTIFIER)
    identifier = known or headers[0]
    if not known and not (table.rows and _NUMBERED.fullmatch(table.rows[0].get(identifier))):
        return None
    rows = [row for row in table.rows if _NUMBERED.fullmatch(row.get(identifier))]
    if not rows:
        return None
    word, translated = rows[0].get(identifier).rstrip("0123456789 "), header_key(identifier) != "identifier"
    limit = _header(table, f"{_MAXIMUM} {_SCALE}") or (_limit(headers, rows) if translated else None)
    later = headers[headers.index(limit) + 1 :] if limit and translated else ()
    times = [header for header in later if _holds_times(header, rows)][:2]
    submitted = _header(table, _SUBMITTED) or (times[0] if len(times) == 2 else None)
    graded = _header(table, _GRADED) or next((header for header in times if header != submitted), None)
    changeable = _header(table, _CHANGEABLE)
    by_headers = known and (changeable or _header(table, f"{_GRADED} {_MAXIMUM}"))
    if not (by_headers or (limit and (PARTICIPANT.fullmatch(word) or submitted))):
        return None
    if not (grade := _header(table, _GRADE) or (headers[headers.index(limit) - 1] if limit else None)):
        return None

    group, name = _header(table, _GROUP), _header(table, _FULL_NAME)
    text, feedback = _header(table, _ONLINE_TEXT), _header(table, _FEEDBACK)
    if translated:
        details = [header for header in headers[1 : headers.index(grade)] if header != group]
        names_differ = len(details) > 1 and 2 * len({row.get(details[0]) for row in rows}) > len(rows)
        name = name or (details[0] if names_differ else None)
        end = headers.index(graded) if graded else len(headers)
        changeable = changeable or next(
            (h for h in later if any(r.get(h).casefold() in _NO for r in rows)), None
        )
        if changeable and times and headers.index(changeable) > headers.index(times[0]):
            changeable = None
        text = text or next(iter(headers[headers.index(submitted) + 1 : end] if submitted else ()), None)
        feedback = feedback or (headers[-1] if end == len(headers) - 2 else None)
    students = [
        Student(
            id_ := re.sub(r"\D", "", row.get(identifier)),
            ""
            if row.get(name).startswith(word) and row.get(name).endswith(id_)
            else known_name(row.get(name)),
            row,
            row.get(grade),
            (id_,),
            row.get(changeable).casefold() in _NO,
            row.get(group),
        )
        for row in rows
    ]
    top = rows[0].get(limit)
    words = tuple(map(str.strip, top.splitlines())) if number(top) is None else ()
    book = Gradebook(
        "moodle",
        table.place,
        students,
        grade,
        top,
        words,
        text,
        feedback,
        in_groups=bool(group),
        advice=(*_advice(graded, translated),),
    )
    return _sparing_feedback(book, table.header_row)


def _sparing_feedback(book: Gradebook, header_row: int) -> Gradebook:
    """The export takes the markup out of feedback, and the importer replaces any that differs from its cell.

    It does so in every row, with a grade or without, but passes over a column whose header it does not know.
    """
    rows = [student.row for student in book.students if student.row.get(book.feedback)]
    if not (book.feedback and rows):
        return book
    header = book.feedback.removesuffix(_NOT_UPLOADED)
    renamed = header + _NOT_UPLOADED
    advice = Message(
        "Students who already have feedback: {count:,}. An upload would strip its links, pictures and paragraphs, so the copy calls that column {renamed!r}, and Moodle takes only the grades. To upload Comarker's feedback too, and make yours plain text, change that header back to {header!r}.",
        count=len(rows),
        renamed=renamed,
        header=header,
    )
    guard = replace(rows[0], number=header_row), book.feedback, renamed
    return replace(book, guards=(guard,), advice=(*book.advice, advice))


def _advice(graded: str | None, translated: bool) -> Iterator[str]:
    if not graded:
        yield Message(
            "Moodle takes a worksheet only with its column for the time of grading, and this one has none. If Moodle refuses it, download the worksheet again."
        )
    # The importer parses the time as English. Failing that, every student whom anybody has opened counts as changed.
    if translated:
        yield Message(
            'When you upload it, tick "Allow updating records that have been modified more recently in Moodle than in the spreadsheet". Moodle cannot read its own dates in this language, and would skip some students.'
        )
