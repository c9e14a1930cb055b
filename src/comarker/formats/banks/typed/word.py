"""Banks in docx: numbered questions, or tables of them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from comarker.formats.banks.bank import STRAY_TEXT, BankFile, Part, Source
from comarker.formats.banks.fields.marks import LOST_MARK
from comarker.formats.banks.plaintext import cut
from comarker.formats.banks.typed import numbered
from comarker.formats.banks.typed.drafts import Draft
from comarker.formats.banks.typed.habits.known import HABITS
from comarker.formats.banks.typed.habits.respelling import Respelt
from comarker.formats.banks.typed.layout import best_reading
from comarker.formats.banks.typed.word_tables import read_tables
from comarker.formats.documents.docx import IN_A_CHUNK, Document
from comarker.formats.documents.docx_runs import Piece
from comarker.formats.splicing import Edit, spliced
from comarker.records import Question
from comarker.wording import Message

_FRAGMENT = re.compile(r"[^\s()（）](?:[^\n()（）]*[^\s()（）])?")
"""Text that stands in a question just as in the document. A key may have been taken out of brackets."""


def _document(source: Source) -> Document:
    return Document(source.files, exact=True)


def _tagged(text: str, marks: Sequence[tuple[str, ...]]) -> str:
    tagged = ""
    for tags, characters in groupby(zip(text, marks, strict=True), lambda pair: pair[1]):
        run = "".join(character for character, _ in characters)
        words = inner = run.strip()
        for tag in reversed(tags if words else ()):
            inner = f"<{tag}>{inner}</{tag}>"
        tagged += run.replace(words, inner, 1)
    return tagged


def _marked_text(document: Document, span: tuple[int, int]) -> str:
    text, marked = document.text[slice(*span)], _marks_by_offset(document.noted(*span))
    return _tagged(text, [marked.get(offset, ()) for offset in range(*span)]) if marked else text


def _marks_by_offset(noted: Sequence[tuple[int, Piece]]) -> dict[int, tuple[str, ...]]:
    return {at + n: piece.marks for at, piece in noted if piece.marks for n in range(len(piece.text))}


def _finished(document: Document, question: Question, draft: Draft, respelt: Respelt) -> Question:
    """With its doubts, underlining and dots. These come last, since an underlined number or key is still one."""
    spans = [*([draft.passage.span] if draft.passage else []), (draft.first.start, draft.last.end)]
    around = [
        *spans,
        (draft.last.end, cut(respelt.text, draft.first, draft.last).end),
        *(e.span for e in draft.entries),
    ]
    spans = [respelt.span(*span) for span in spans]
    noted = [pair for span in around for pair in document.noted(*respelt.span(*span))]
    if not noted:
        return question
    doubts = [*question.doubts, *(piece.doubt for _, piece in noted if piece.doubt)]
    if not (marked := _marks_by_offset(noted)):
        return replace(question, doubts=tuple(doubts))
    source, cursor = "".join(document.text[start:end] for start, end in spans), 0
    marks = [marked.get(offset, ()) for span in spans for offset in range(*span)]

    def restored(fragment: re.Match[str]) -> str:
        nonlocal cursor
        if (start := source.find(fragment[0], cursor)) < 0:
            # Only a passage's first line is reworded by the reader.
            doubts.extend([LOST_MARK] * bool(cursor or not draft.passage))
            return fragment[0]
        cursor = start + len(fragment[0])
        return _tagged(fragment[0], marks[start:cursor])

    stem, *options = (_FRAGMENT.sub(restored, text) for text in (question.stem, *question.options))
    return replace(question, stem=stem, options=tuple(options), doubts=tuple(doubts))


def read(source: Source, bank: BankFile) -> None:
    document = _document(source)

    def place(offset: int) -> str:
        return Message(
            "{file}, paragraph {number}", file=source.path, number=document.paragraph_at(offset) + 1
        )

    tables = BankFile(source.path, "")
    spans = read_tables(document, source, tables, place, partial(_marked_text, document))
    reading = best_reading(
        spliced(document.text, (Edit(a, b, " " * (b - a - 1) + "\n") for a, b in spans)), HABITS
    )
    if len(tables.questions) > len(reading.questions):
        bank.extend(tables)
        for position, question in reading.questions.items():  # a table may be part of it
            reading.questions[position] = replace(question, doubts=(*question.doubts, STRAY_TEXT))
    elif spans:
        reading = best_reading(document.text, HABITS)
    numbered.add_reading(reading, source, bank, place, partial(_finished, document))
    starts = (reading.respelt.original(draft.first.start + 1) - 1 for draft in reading.outline.drafts)
    firsts = [document.paragraphs[document.paragraph_at(start)] for start in starts]
    if firsts and all(IN_A_CHUNK in question.doubts for question in bank.questions):
        bank.obstacle = IN_A_CHUNK
    if reading.outline.cites_numbers and any(paragraph.label for paragraph in firsts):
        bank.obstacle = Message(
            "Word numbers its questions, so the numbers in its answers or passages would no longer match"
        )


def write(parts: Sequence[Part]) -> bytes:
    documents = [_document(part.source) for part in parts]
    for document, part in zip(documents, parts, strict=True):
        document.edit(numbered.edits(part))
    for document, part in zip(documents[1:], parts[1:], strict=True):
        documents[0].append(document, heading=f"--- {part.source.path.stem} ---")
    return documents[0].saved()
