"""A student's page as a Word file, with each correction as a comment in the margin."""

import io
import re
from functools import cache

import docx
from docx.document import Document
from docx.enum.text import WD_TAB_ALIGNMENT
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from comarker.essays.feedback.lines import Line
from comarker.reports.student_page import Page
from comarker.reports.students import Student
from comarker.wording import translated

AUTHOR = "Comarker"
WIDTH, HEIGHT, MARGIN = 210, 297, 20
"""A4, in millimetres."""
_NOT_IN_XML = re.compile("[\x00-\x08\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_BREAK = re.compile(r"\s*[\n\r\v\f]\s*")
_STYLES = ("Heading1", "Heading2", "ListBullet")
_UNUSED_PARTS = ("stylesWithEffects", "webSettings", "customXml", "thumbnail", "fontTable")
_MAIN, _SOFT = RGBColor(0x1F, 0x60, 0x79), RGBColor(0x5B, 0x66, 0x72)


def _legal(text: str) -> str:
    return _NOT_IN_XML.sub("", re.sub("[\v\f]", "\n", text))


def _run(paragraph: Paragraph, text: str) -> Run:
    return paragraph.add_run(_legal(text))


def _saved(document: Document) -> bytes:
    document.save(file := io.BytesIO())
    return file.getvalue()


@cache
def _blank() -> bytes:
    """Without the parts of python-docx's template that go unused, which take most of the time of each file."""
    document = docx.Document()
    for style in document.styles.element.xpath("w:style[not(@w:default)] | w:latentStyles"):
        if style.get(qn("w:styleId")) not in _STYLES:
            style.getparent().remove(style)
    for part in (document.styles.element, document.part.numbering_part.element):
        for link in list(part.iter(qn("w:link"), qn("w:pStyle"))):
            if link.get(qn("w:val")) not in _STYLES:
                link.getparent().remove(link)
    for owner in (document.part, document.part.package):
        for id_, relation in list(owner.rels.items()):
            if relation.reltype.rpartition("/")[2] in _UNUSED_PARTS:
                del owner.rels[id_]
    sheet, about = document.sections[0], document.core_properties
    sheet.page_width, sheet.page_height = Mm(WIDTH), Mm(HEIGHT)
    sheet.left_margin = sheet.right_margin = sheet.top_margin = sheet.bottom_margin = Mm(MARGIN)
    about.author, about.comments = AUTHOR, ""
    normal = document.styles["Normal"]
    normal.font.name, normal.paragraph_format.space_after = "Calibri", Pt(6)
    # Without this, Word may draw Chinese in a Japanese font.
    normal.element.rPr.rFonts.set(qn("w:eastAsia"), "SimSun")
    for language in document.styles.element.iter(qn("w:lang")):
        language.set(qn("w:eastAsia"), "zh-CN")
    for name in ("Heading 1", "Heading 2"):
        document.styles[name].font.color.rgb = _MAIN
    return _saved(document)


def _add_line(document: Document, line: Line) -> None:
    paragraph = document.add_paragraph(style=None if line.key == "comment" else "List Bullet")
    if line.title:
        _run(paragraph, f"{line.title}\n").bold = True
    _run(paragraph, line.text)
    if quotation := line.quotation:
        _run(paragraph, f"\n“{quotation.before}").font.color.rgb = _MAIN
        marked = _run(paragraph, quotation.marked)
        marked.font.color.rgb, marked.underline = _MAIN, True
        _run(paragraph, f"{quotation.after}”").font.color.rgb = _MAIN
    if line.remedy:
        _run(paragraph, f"\n{line.remedy}")


def _add_essay(document: Document, student: Student, language: str) -> None:
    paragraph = document.add_paragraph()
    for text, correction in student.passages:
        if correction:
            (run := _run(paragraph, text)).underline = True
            document.add_comment(run, _legal(translated(correction.explained, language)), AUTHOR, AUTHOR[0])
            continue
        for number, part in enumerate(_BREAK.split(text)):
            paragraph = document.add_paragraph() if number else paragraph
            _run(paragraph, part)


def word_page(student: Student, page: Page) -> bytes:
    document = docx.Document(io.BytesIO(_blank()))
    document.core_properties.title = _legal(page.name)[:250]
    title = document.add_heading(_legal(f"{page.name}\t{page.grade}".strip()), 1).paragraph_format
    title.space_before = Pt(0)
    title.tab_stops.add_tab_stop(Mm(WIDTH - 2 * MARGIN), WD_TAB_ALIGNMENT.RIGHT)
    for section in page.shown:
        document.add_heading(section.heading, 2)
        for line in section.lines:
            _add_line(document, line)
    if page.essay_heading:
        document.add_heading(page.essay_heading, 2)
        if page.caution:
            _run(document.add_paragraph(), page.caution).font.color.rgb = _SOFT
        _add_essay(document, student, page.language)
    return _saved(document)
