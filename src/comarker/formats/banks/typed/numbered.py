"""Banks of numbered questions, as teachers type them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from comarker.formats.banks.bank import BankFile, Part, Source, line_place
from comarker.formats.banks.plaintext import cuts, joined, line_finder
from comarker.formats.banks.typed import keysection
from comarker.formats.banks.typed.drafts import Draft, Entry
from comarker.formats.banks.typed.habits.habit import Habit
from comarker.formats.banks.typed.habits.known import HABITS
from comarker.formats.banks.typed.habits.respelling import Respelt
from comarker.formats.banks.typed.layout import Reading, best_reading
from comarker.formats.banks.typed.numbering import COMPOUND_NUMBER
from comarker.formats.documents.pictures import with_pictures
from comarker.formats.splicing import Edit
from comarker.records import Question


class Extent(NamedTuple):
    """Where a question is in the text of its document."""

    cuts: list[Edit]
    entries: list[Entry]
    """Its keys among the answers at the end."""
    every_entry: list[Entry]
    """The whole document's."""


def add_reading(
    reading: Reading,
    source: Source,
    bank: BankFile,
    place: Callable[[int], str],
    finish: Callable[[Question, Draft, Respelt], Question] = lambda question, *_: question,
    category: str = "",
) -> None:
    """`place` names an offset in the document. `finish` adds what the document holds beyond its text."""
    respelt, drafts = reading.respelt, reading.outline.drafts
    entries = [[entry._replace(span=respelt.span(*entry.span)) for entry in d.entries] for d in drafts]
    every_entry = [entry for own in entries for entry in own]
    for position, read in reading.questions.items():
        draft = drafts[position]
        spans = [*cuts(reading.text, draft.first, draft.last), *draft.other_cuts]
        noted = respelt.noted_in(*respelt.span(draft.first.start, draft.last.end))
        start = respelt.original(draft.first.start + 1) - 1
        compound = COMPOUND_NUMBER.match(respelt.as_typed, respelt.original(draft.first.start))
        question = replace(
            read,
            number=compound[1]
            if compound and not reading.text.startswith(compound[1], draft.first.start)
            else read.number,
            stem=with_pictures(read.stem, source.find_picture),
            options=tuple(with_pictures(option, source.find_picture) for option in read.options),
            place=place(start),
            doubts=(*read.doubts, *(change.note for change in noted if change.note and not change.stays)),
        )
        extent = Extent([cut for span in spans for cut in respelt.cuts(span)], entries[position], every_entry)
        bank.add(finish(question, draft, respelt), extent, category)
    problems = [(respelt.original(line.start + 1) - 1, cause) for line, cause in reading.problems]
    problems += [(change.start, change.note) for change in respelt.noted if change.stays and change.note]
    for offset, cause in sorted(problems):
        bank.report(place(offset), cause)


def read(source: Source, bank: BankFile, habits: Sequence[Habit] = HABITS) -> None:
    line_at = line_finder(source.text)
    add_reading(
        best_reading(source.text, habits), source, bank, lambda at: line_place(source.path, line_at(at))
    )


def edits(part: Part) -> Iterator[Edit]:
    """The numbers that were typed stay as they are, so references to them still hold."""
    gone: list[Extent] = part.gone()
    yield from (edit for extent in gone for edit in extent.cuts)
    if entries := {entry for extent in gone for entry in extent.entries}:
        yield from keysection.cuts(gone[0].every_entry, entries)


def write(parts: Sequence[Part]) -> bytes:
    def headed(part: Part) -> Iterator[Edit]:
        if part is not parts[0]:  # which ends the last passage and section of the bank before
            yield Edit(0, 0, f"--- {part.source.path.stem} ---\n\n")
        yield from edits(part)

    return joined(parts, headed)
