"""A zip with a Word file for each student."""

from collections.abc import Sequence
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.formats.archives import safe_name, zipped
from comarker.reports.class_report import MAX_ESSAYS
from comarker.reports.student_page import page_of
from comarker.reports.students import Student
from comarker.runtime.storage import HANDOUTS_COMMENT, check_writable, is_report, replacing
from comarker.wording import Message


def check_handouts(path: Path, others: Sequence[Path]) -> None:
    """Refuse before any work. Handouts may replace handouts, but not a zip of essays."""
    if path.suffix.lower() != ".zip":
        raise ComarkerError(
            Message("{path}: the handouts' name must end in .zip.", path=path), setting="handouts"
        )
    check_writable(path, others, "handouts")
    if path.exists() and path.stat().st_size and not is_report(path):
        cause = Message("{path} exists and is not a set of handouts. Choose another name.", path=path)
        raise ComarkerError(cause, setting="handouts")


def check_handout_count(essays: int) -> None:
    if essays > MAX_ESSAYS:
        cause = Message("Feedback is made for at most {count:,} essays at once.", count=MAX_ESSAYS)
        raise ComarkerError(cause, Message("Score each class with --model."), "handouts")


def file_stem(student: Student) -> str:
    return f"{student.number:03} {safe_name(student.name)}"


def _file_name(student: Student) -> str:
    """Moodle gives a feedback file to the student whose number follows the first underscore of its name."""
    essay = student.essay
    if essay.platform == "moodle" and essay.id.isdecimal():
        name = safe_name(essay.name or essay.id).replace("_", " ")[:60]
        return f"{name}_{essay.id}_assignsubmission_file_feedback.docx"
    return f"{file_stem(student)}.docx"


def zipped_handouts(students: Sequence[Student], language: str) -> bytes:
    from comarker.reports.word_page import word_page  # so that only handouts load python-docx

    check_handout_count(len(students))
    present = (student for student in students if not student.absent)
    return zipped({_file_name(s): word_page(s, page_of(s, language)) for s in present}, HANDOUTS_COMMENT)


def write_handouts(students: Sequence[Student], language: str, path: Path) -> None:
    data = zipped_handouts(students, language)
    with replacing(path) as scratch:
        scratch.write_bytes(data)
