"""Cleaned workbooks and documents, as LibreOffice opens them. Every file is synthetic."""

import io
import shutil
import subprocess

import pypdfium2
import pytest
import xlsxwriter
from test_bank_support import cleaned, docx, paragraph, saved

from comarker.formats.archives import Archive, zipped

pytestmark = pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
PACKAGE = "http://schemas.openxmlformats.org/package/2006"
WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml"


def workbook() -> bytes:
    """With the results that Excel would have stored."""
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet, stems = book.add_worksheet("Bank"), ["First?", "Second?", "Third?"]
        sheet.add_table(
            "A1:C4", {"name": "Items", "columns": [{"header": h} for h in ("no", "question", "label")]}
        )
        for row, stem in enumerate(stems, 1):
            sheet.write_formula(row, 0, "=ROW()+100", None, row + 101)
            sheet.write(row, 1, stem)
            sheet.write_formula(row, 2, '="row"&ROW()', None, f"row{row + 1}")
        sheet.write_comment("B4", "Check")
        book.add_worksheet("Total").write_formula("A1", "=COUNTA(Items[question])*111", None, 333)
    return file.getvalue()


def document() -> bytes:
    """Numbered by Word, with the options of one question in a table."""
    cells = "".join(f"<w:tc>{paragraph(text)}</w:tc>" for text in ("A. Gone", "B. Lost"))
    table = f"<w:tbl><w:tr>{cells}</w:tr></w:tbl>"
    body = (
        paragraph("First?", 0) + table + paragraph("Second?", 0) + paragraph("Rain", 1) + paragraph("Dust", 1)
    )
    files = dict(Archive(docx(body)))
    for name in (name for name in files if name.endswith(".rels")):
        files[name] = files[name].replace(
            b"<Relationships>", f'<Relationships xmlns="{PACKAGE}/relationships">'.encode()
        )
    files["[Content_Types].xml"] = (
        f'<Types xmlns="{PACKAGE}/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Override PartName="/word/document.xml" ContentType="{WORD}.document.main+xml"/>'
        f'<Override PartName="/word/numbering.xml" ContentType="{WORD}.numbering+xml"/></Types>'
    ).encode()
    return zipped(files)


def test_libreoffice_shows_what_is_kept_and_calculates_again(tmp_path):
    copies = [
        cleaned(saved(tmp_path / name, made()), 0)
        for name, made in (("a.xlsx", workbook), ("b.docx", document))
    ]
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", tmp_path, *copies]
    subprocess.run(command, check=True, capture_output=True, timeout=300)
    pages = (pypdfium2.PdfDocument(copy.with_suffix(".pdf")) for copy in copies)
    sheets, text = (
        "".join("".join(page.get_textpage().get_text_range() for page in one).split()) for one in pages
    )
    assert "102Second?row2103Third?row3" in sheets and "222" in sheets and "First" not in sheets
    assert text == "1.Second?A.RainB.Dust"
