"""A saved web page of numbered questions. It is read as a browser shows it, and cannot be written back."""

import re

from comarker.formats.banks.bank import BankFile, Source
from comarker.formats.banks.typed.habits.known import HABITS
from comarker.formats.banks.typed.layout import best_reading
from comarker.formats.banks.typed.numbered import add_reading
from comarker.formats.documents.pictures import with_pictures
from comarker.formats.documents.webpages import html_text
from comarker.wording import Message

_OPENING = re.compile(
    r"\s*(?><!--.*?-->\s*|<\?xml.*?>\s*)*<(?:!doctype\s+html|html|head|body|div|table|meta)\b", re.I
)


def fits(text: str) -> bool:
    return bool(_OPENING.match(text))


def read(source: Source, bank: BankFile) -> None:
    text = html_text(with_pictures(source.text, source.find_picture))
    add_reading(best_reading(text, HABITS), source, bank, lambda _: str(source.path))
    bank.obstacle = Message("it is a web page, and not text that was copied from one")
