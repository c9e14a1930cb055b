"""Banks in Excel's old format. No well-kept library writes it, so the cells are copied into an xlsx, which is cleaned."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace

import xlsxwriter

from comarker.formats.banks.bank import BankFile, Part, Source
from comarker.formats.banks.tables import workbook
from comarker.formats.tables.sheets import read_sheets
from comarker.wording import Message

SAVED_AS = ".xlsx"
_PICTURE = re.compile(rb"[\x22\x32\x42\x52\x62\x72]\x00\x07\xf0")
"""The header of a BLIP store entry ([MS-ODRAW] OfficeArtFBSE), which every embedded picture has."""
_SCRIPT_FONT = re.compile(
    rb"\x31\x00.\x00.[\x00-\x07].\x00..(?:\x90\x01|\xbc\x02)(?:[\x01\x02]\x00|\x00\x00[\x01\x02](?<!\x0c\x00.{5}))",
    re.DOTALL,
)
"""A font record ([MS-XLS] Font) that is raised, lowered or underlined, other than the blue one of links."""
_NUMBER = re.compile(r"0|-?[1-9]\d{0,8}")
_UNSEEN = Message(
    "its workbook has pictures, or raised, lowered or underlined text, which are not read from xls; save it as xlsx"
)


def _converted(source: Source) -> Source:
    if source.data.startswith(b"PK"):
        return source
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheets = [*read_sheets(source.data)]
        for read in sheets:
            sheet = book.add_worksheet(read.name)
            if read.hidden:
                sheet.hide()
            elif read is next(one for one in sheets if not one.hidden):
                sheet.activate()
            for number, cells in read.lines:
                for column, cell in enumerate(cells):
                    if _NUMBER.fullmatch(cell):
                        sheet.write_number(number - 1, column, int(cell))
                    elif cell:
                        sheet.write_string(number - 1, column, cell)
    return replace(source, content=file.getvalue())


def read(source: Source, bank: BankFile) -> None:
    converted = _converted(source)
    workbook.read(converted, bank)
    if converted is not source and (_PICTURE.search(source.data) or _SCRIPT_FONT.search(source.data)):
        bank.obstacle = _UNSEEN
        for position in range(len(bank.questions)):
            bank.doubt(position, _UNSEEN)


def write(parts: Sequence[Part]) -> bytes:
    return workbook.write([part._replace(source=_converted(part.source)) for part in parts])
