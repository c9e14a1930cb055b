"""Banks of numbered questions in docx."""

from collections.abc import Sequence

from comarker.formats.banks import numbered
from comarker.formats.banks.bank import Bank, Part, Source
from comarker.formats.banks.plaintext import Line
from comarker.formats.documents.docx import Document


def _document(source: Source) -> Document:
    return Document(source.files, exact=True)


def read(source: Source, bank: Bank) -> None:
    document = _document(source)

    def place(line: Line) -> str:
        return f"{source.path}, paragraph {document.paragraph_at(line.start) + 1}"

    outline = numbered.read_text(document.text, source, bank, place)
    firsts = (document.paragraphs[document.paragraph_at(draft.first.start)] for draft in outline.drafts)
    if outline.cites_numbers and any(paragraph.label for paragraph in firsts):
        bank.obstacle = (
            "Word numbers its questions, so the numbers in its answers or passages would no longer match"
        )


def write(parts: Sequence[Part]) -> bytes:
    documents = [_document(part.source) for part in parts]
    for document, part in zip(documents, parts, strict=True):
        document.edit(numbered.edits(part, document.text))
    for document, part in zip(documents[1:], parts[1:], strict=True):
        documents[0].append(document, heading=f"--- {part.source.path.stem} ---")
    return documents[0].saved()
