"""Synthetic documents, downloads and gradebooks, built by code."""

import csv
import io
import struct
import textwrap
from html import escape
from pathlib import Path

from test_bank_support import docx, paragraph

from comarker.formats.archives import zipped

MOODLE = "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,Last modified (submission),Online text,Last modified (grade),Feedback comments"
MOODLE_ZH = "标识符,全名,电子邮件地址,状态,成绩,最高分,允许更改成绩,上次修改（作业）,在线文本,上次修改（评分）,反馈评语"


def saved(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict):
        content = zipped({n: c.encode() if isinstance(c, str) else c for n, c in content.items()})
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def word(text):
    return docx("".join(map(paragraph, filter(None, text.split("\n")))))


def page(text):
    return "".join(f"<p>{escape(line)}</p>\n" for line in text.split("\n") if line)


def canvas_page(name, text):
    heading = f"Essay: A garden: {name}"
    return f"<html><head><title>{heading}</title></head>\n<body>\n<h1>{heading}</h1>\n<div>{page(text)}</div></body></html>"


def line(text, down, left=72, size=11):
    """One line of a PDF page, with its baseline `down` points from the top."""
    try:
        font, data = "F", text.encode("cp1252")
    except UnicodeEncodeError:
        font, data = "Z", text.encode("utf_16_be")
    return f"BT /{font} {size} Tf {left} {842 - down} Td <{data.hex()}> Tj ET\n"


PHOTO = "q 500 0 0 700 40 70 cm /P Do Q\n"


def pdf(*pages, password=False):
    resources = (
        "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>/Z<</Type/Font"
        "/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font"
        "/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>"
        "/FontDescriptor<</FontName/STSong-Light/Flags 6/Ascent 880/Descent -120/FontBBox[0 -120 1000 880]>>"
        ">>]>>>>/XObject<</P 3 0 R>>"
    )
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 595 842]/Resources<<{resources}>>>>",
        "<</Subtype/Image/Width 1/Height 1/ColorSpace/DeviceGray/BitsPerComponent 8/Length 1>>stream\nx\nendstream",
    ]
    for content in pages:
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(content)}>>stream\n{content}\nendstream")
    body, index = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, one in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{one}\nendobj\n"
    lock = f"/ID[<01><01>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'1' * 64}>/U<{'2' * 64}>>>" * password
    count = len(objects) + 1
    return f"{body}xref\n0 {count}\n{index}trailer<</Size {count}/Root 1 0 R{lock}>>\nstartxref\n{len(body)}\n%%EOF".encode()


def typeset(text, header="", width=66, leading=14, gap=8, indent=0):
    """With the header and a page number on each page."""
    pages, down = [], 842
    for one in filter(None, text.split("\n")):
        for number, part in enumerate(textwrap.wrap(one, width, initial_indent=" " * indent)):
            if down > 760:
                pages.append(line(header, 46) + line(f"Page {len(pages) + 1}", 805, 280))
                down = 84
            pages[-1] += line(part.strip(), down, 72 + 7 * indent * (number == 0))
            down += leading
        down += gap
    return pdf(*pages)


def xls(rows):
    """BIFF8 records in the least compound file that can hold them."""

    def record(kind, data=b""):
        return struct.pack("<HH", kind, len(data)) + data

    def opening(kind):
        return record(0x809, struct.pack("<HH12x", 0x600, kind))

    book = opening(5) + record(0x85, struct.pack("<I2xBB", 37, 1, 0) + b"A") + record(10) + opening(16)
    for y, row in enumerate(rows):
        for x, cell in enumerate(row):
            book += record(0x204, struct.pack("<4HB", y, x, 0, len(cell), 1) + cell.encode("utf_16_le"))
    book = (book + record(10)).ljust(4096, b"\0")

    def entry(name, kind, child, start, size):
        fields = struct.pack("<HBB3i36xiQ", 2 * len(name) + 2, kind, 1, -1, -1, child, start, size)
        return name.encode("utf_16_le").ljust(64, b"\0") + fields

    head = struct.pack("<16x5H10xIiIIiIiIi", 62, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, -2, 0, -2, 0, 0)
    sectors = struct.pack("<10i", -3, -2, *range(3, 10), -2).ljust(512, b"\xff")
    folder = (entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 4096)).ljust(512, b"\0")
    return (bytes.fromhex("d0cf11e0a1b11ae1") + head).ljust(512, b"\xff") + sectors + folder + book


def ods(rows):
    def cell(text):
        return f'<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>'

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    return {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<office:document-content><table:table table:name="A">{body}</table:table></office:document-content>',
    }


def csv_bytes(rows, encoding="utf-8-sig", **dialect):
    csv.writer(file := io.StringIO(), **dialect).writerows(rows)
    return file.getvalue().encode(encoding)


def participant(
    id_, name="", grade="", text="", feedback="", maximum="15.00", changeable="Yes", word="Participant "
):
    return [f"{word}{id_}", name, "", "Submitted", grade, maximum, changeable, "-", text, "-", feedback]


def worksheet(rows, headers=MOODLE, name="sheet.csv", **dialect):
    return saved(name, csv_bytes([headers.split(","), *rows], **dialect))
