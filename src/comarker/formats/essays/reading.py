"""Essays from tables, documents, folders and zips."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from comarker.errors import ComarkerError, cause_of
from comarker.formats.documents.batches import READING, document_texts, is_slow
from comarker.formats.documents.reading import too_long
from comarker.formats.documents.webpages import editor_text, has_tags
from comarker.formats.essays.folders import Found, files_in
from comarker.formats.essays.headers import NO_COLUMN, Columns, marks_notice
from comarker.formats.essays.tables import Gathered, read_essay_table
from comarker.formats.lms.downloads import NOT_ESSAYS, Owner
from comarker.formats.lms.gradebooks import Gradebook, number
from comarker.formats.lms.names import group_key
from comarker.formats.lms.submissions import Submission, one_each, owners, read_submission
from comarker.formats.scans.pages import NEEDS_EXTRA, can_read_scans, is_scan
from comarker.formats.scans.splitting import Paper
from comarker.formats.tables.reading import TABLE_SUFFIXES
from comarker.records import Essay
from comarker.runtime.executor import Executor
from comarker.runtime.progress import tracked
from comarker.text.characters import tidy
from comarker.text.languages import ENGLISH
from comarker.wording import Message

__all__ = ["NO_COLUMN", "Columns", "Gathered", "identified", "read_essay_files", "text_hash"]

_JOINED_SENTENCES = re.compile(r"""(?:(?<=[a-z\d]{2}[.!?:,])|(?<=[a-z][.!?]["”’)]))(?=[A-Z][a-z ']|[A-Z]’)""")
_JOINED_WORDS = re.compile(r"\b([A-Za-z][a-z]+)([A-Z][a-z]*)\b")
KNOWN_NAME_ZIPF = 2.0
"""YouTube and McDonald are this common in the word list, which is how they are told from a lost line break."""


def text_hash(text: str) -> str:
    """The same for one essay, however it was saved."""
    return hashlib.sha256(tidy(text).replace("\n", " ").encode()).hexdigest()


def read_essay_files(
    inputs: Iterable[Path], chosen: Columns, apart_from: Collection[Path], executor: Executor, paper: Paper
) -> Gathered:
    """The essays that the inputs hold. Files `apart_from` are passed over inside folders."""
    given, passed_over = list(inputs), {path.resolve() for path in apart_from}
    tables = [path for path in given if path.suffix.lower() in TABLE_SUFFIXES and not path.is_dir()]
    found = [(path, file) for path in given if path not in tables for file in files_in(path, passed_over)]
    handed = [
        (path, file, owner)
        for (path, file), owner in zip(found, owners([file for _, file in found]), strict=True)
        if (owner.kind != "index" if owner else file.suffix not in NOT_ESSAYS)
    ]
    for path in sorted({*given} - {*tables} - {path for path, _, _ in handed}):
        raise ComarkerError(
            Message(
                "{path} holds no essays. Put a document in it for each, or give a table by itself.", path=path
            )
        )
    gathered = Gathered(files=[*tables, *dict.fromkeys(file.path for _, file, _ in handed)])
    if count := len({(owner.folder, owner.id) for _, _, owner in handed if owner and owner.folder}):
        gathered.notices.append(
            Message("Each student's own folder or zip was read as one essay: {count:,} in all.", count=count)
        )
    worksheets = [sheet for path in tables for sheet in read_essay_table(path, chosen, gathered)]
    submissions = _submissions({file: owner for _, file, owner in handed}, paper, executor, gathered)
    for worksheet in worksheets:
        submissions += _typed_in(worksheet, submissions, alone=len(given) == 1)
    essays = one_each(submissions)
    for worksheet in worksheets:
        essays = _with_grades(essays, worksheet, chosen, gathered)
    gathered.essays += essays
    return gathered


def _submissions(
    handed: Mapping[Found, Owner | None], paper: Paper, executor: Executor, gathered: Gathered
) -> list[Submission]:
    """Without the extra, a scan is read as a document: its scanner may have read it."""
    scans = {file: owner for file, owner in handed.items() if is_scan(file)}
    readable = bool(scans) and can_read_scans()
    if paper.pages and not scans:
        cause = Message("There are no photos or scanned pages to split into essays.")
        raise ComarkerError(cause, Message("Leave out {option}.", option="--pages"), "pages")
    documents = [file for file in handed if not (readable and file in scans)]
    texts, submissions = document_texts([*filter(is_slow, documents)], executor), []
    for file in tracked(documents, READING, len(documents)):
        one = read_submission(file, handed[file], texts.get(file, ""))
        lacking = file in scans and one.essay.unreadable
        submissions.append(replace(one, essay=replace(one.essay, unreadable=NEEDS_EXTRA)) if lacking else one)
    if readable:
        from comarker.formats.scans.reading import read_scans

        from_paper, notices = read_scans(scans, paper, executor)
        gathered.notices += notices
        submissions += from_paper
    return submissions


def _typed_in(worksheet: Gradebook, others: Sequence[Submission], alone: bool) -> list[Submission]:
    """A group's text stands in each member's row, and is one essay."""
    group_ids = {group_key(one.essay.name): one.essay.id for one in others}
    typed = []
    for student in worksheet.students:
        if cell := student.row.get(worksheet.text):
            id_, name = student.id, student.name
            if student.group:
                id_, name = group_ids.get(group_key(student.group), f"group-{student.group}"), student.group
            essay = Essay(id_, "", name=name, place=student.row.place, platform="moodle")
            try:
                essay = replace(
                    essay, text=editor_text(cell) if has_tags(cell) else _with_breaks(editor_text(cell))
                )
            except ValueError as error:
                essay = replace(essay, unreadable=cause_of(error))
            typed.append(Submission((id_,), essay, Message("the online text"), typed=True))
    if alone and not typed:
        raise ComarkerError(
            Message(
                "{place} holds no typed essays. Give the zip from Download all submissions.",
                place=worksheet.place,
            ),
            Message("This sheet goes after --gradebook."),
        )
    return typed


def _with_breaks(text: str) -> str:
    """Moodle's worksheet drops tags and leaves nothing in their place: `My TitleDogs are loyal.Cats are not.`"""

    def parted(found: re.Match[str]) -> str:
        known = ENGLISH.zipf.get(found[0].lower(), 0) >= KNOWN_NAME_ZIPF
        return found[0] if known or found[1] in ("Mc", "Mac") else f"{found[1]}\n{found[2]}"

    return _JOINED_WORDS.sub(parted, _JOINED_SENTENCES.sub("\n", text))


def _with_grades(
    essays: Sequence[Essay], worksheet: Gradebook, chosen: Columns, gathered: Gathered
) -> list[Essay]:
    places = {s.row.place for s in worksheet.students if not has_tags(s.row.get(worksheet.text))}
    if any(essay.place in places for essay in essays):
        gathered.notices.append(
            Message(
                "{place}: Moodle dropped the line breaks from the online text. They were put back where English words ran together, but paragraphs may be lost. The zip from Download all submissions keeps them, and is better.",
                place=worksheet.place,
            )
        )
    grades, notices = worksheet.marks(vouched=worksheet.is_named(chosen.mark))
    gathered.notices += notices + [marks_notice(worksheet.place, worksheet.grade)] * bool(grades)
    gathered.headers |= {"mark": worksheet.grade} if grades else {}
    marks, out_of = worksheet.by_essay(grades, essays), number(worksheet.maximum)
    return [replace(e, mark=marks[e.id], out_of=out_of) if e.id in marks else e for e in essays]


def identified(essays: Sequence[Essay]) -> list[Essay]:
    """The essays, each with an id of its own. A missing id comes from the content, never the row.

    So does one in place of a running number that two sheets both use.
    """
    uses = Counter(essay.id for essay in essays)
    restarted = any(essay.id and not essay.identified and uses[essay.id] > 1 for essay in essays)
    named = list(essays)
    twins: Counter[str] = Counter()
    for row, essay in sorted(enumerate(essays), key=lambda pair: (pair[1].mark, pair[1].prompt)):
        if not essay.id or (restarted and not essay.identified):
            stem = "essay-" + text_hash(f"{essay.name}|{essay.cohort}|{essay.text}")[:10]
            twins[stem] += 1
            id_ = stem if twins[stem] == 1 else f"{stem}-{twins[stem]}"
            named[row] = replace(essay, id=id_, identified=False)
    first: dict[str, Essay] = {}
    for essay in named:
        if (other := first.setdefault(essay.id, essay)) is not essay:
            raise ComarkerError(
                Message(
                    "Two essays have the id {id!r} ({first}; {second}). Give each its own.",
                    id=essay.id,
                    first=other.place,
                    second=essay.place,
                )
                if essay.place
                else Message("Two essays have the id {id!r}. Give each its own.", id=essay.id),
                setting="columns.id",
            )
    return [
        replace(e, text="", unreadable=cause, scan=None) if (cause := too_long(e.text)) else e for e in named
    ]
