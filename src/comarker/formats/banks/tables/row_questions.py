"""Questions from rows of cells, whatever kind of file holds them, and from a caller's own records."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import Any

from comarker.formats.banks.bank import STRAY_TEXT, BankFile, Source, tidied
from comarker.formats.banks.fields.choices import key_and_reason, letters, split_options, unlabelled
from comarker.formats.banks.fields.kinds import kind_named
from comarker.formats.banks.fields.number_keys import count_options
from comarker.formats.banks.tables.cells import ANY_NUMBER, listed_in, numbered_stem, offered_in
from comarker.formats.banks.tables.rows import Layout, Record
from comarker.formats.documents.pictures import Finder, referenced, with_pictures
from comarker.formats.tables.columns import header_key
from comarker.formats.tables.reading import json_cell
from comarker.records import Question
from comarker.wording import Message

_ROLES = (
    "id",
    "stem",
    "options",
    "answer",
    "explanation",
    "passage",
    "picture",
    "subject",
    "category",
    "kind",
    "number",
)
_INSTRUCTION = re.compile(r"Text of the question\s+\(required\)")
"""Quizizz's template explains its columns in the row under the header."""
_TOO_WIDE = Message(
    "it has more cells than the header; put quotation marks round any cell that holds the separator"
)


def _resolved(options: list[str], key: str, kind: str) -> tuple[str, str]:
    """The key as letters, and the reason after it. Empty last options are dropped."""
    while options and not options[-1]:
        options.pop()
    if options and key.startswith("[") and key not in options:
        key = " | ".join(listed_in(key) or [key])
    return key_and_reason(key, options, kind)


def _explained(reason: str, explanation: str) -> str:
    return f"{reason}\n{explanation}" if reason else explanation


def _texts(values: Sequence[Any]) -> list[str]:
    """A caller's values may be numbers or None."""
    try:
        "".join(values).encode()
    except (TypeError, UnicodeEncodeError):
        return [*map(json_cell, values)]
    return [*map(str.strip, values)]


def normalised_records(records: Iterable[Question]) -> list[Question]:
    """A caller's own records, as they would be read from the rows of a table."""
    questions, keys = list[Question](), {}
    for one in records:
        stem, typed, explanation, subject, printed, category, stated, *listed = _texts(
            (
                one.stem,
                one.answer,
                one.explanation,
                one.subject,
                one.number,
                one.category,
                one.stated_kind,
                *(one.options or ()),
            )
        )
        kind, number, stem = numbered_stem(stem)
        options, kind = unlabelled(listed), kind_named(stated) or kind
        key, reason = _resolved(options, typed, kind)
        if typed and options:
            keys[len(questions)] = typed
        read = Question(
            "",
            stem,
            tuple(options),
            key,
            _explained(reason, explanation),
            one.place,
            subject,
            one.hidden,
            one.doubts,
            printed or number,
            category,
            kind,
            one.passage_lines,
        )
        questions.append(tidied(read, str(one.id)))
    count_options(questions, keys, "text")
    return questions


def normalised(record: Question) -> Question:
    return normalised_records([record])[0]


def _with_pictures_from(cell: str, stem: str, find: Finder) -> str:
    for name in [cell] if (several := listed_in(cell)) is None else several:
        marked = with_pictures(name, find)
        stem += " " + (marked if "picture " in marked else referenced(name, find))
    return stem


class RowReader:
    """Reads one table into a bank. What only the whole table shows is settled by `finish`."""

    def __init__(self, bank: BankFile, source: Source, place: Callable[[int], str], sheet: str = "") -> None:
        self._bank, self._find, self._place, self._sheet = bank, source.find_picture, place, sheet
        self._kind = kind_named(sheet)
        self._first = len(bank.questions)
        self._keys: dict[int, str] = {}
        """As typed, for the questions with options."""
        self._numbered = 0
        self._unnumbered: list[int] = []
        self._layout: Layout | None = None

    def read(self, layout: Layout, records: Iterable[Record]) -> "RowReader":
        bank, find, width, self._layout = self._bank, self._find, len(layout.headers), layout
        named = itemgetter(*(layout.roles.get(name, width) for name in _ROLES))
        lettered = [n for role, n in layout.roles.items() if role.startswith("option ")]
        wrong = [n for role, n in layout.roles.items() if role.startswith("distractor ")]
        # A key may be the header of its option's column.
        by_header = {header_key(layout.headers[n]): n for n in lettered}
        for row, anchor, cells, hidden in records:
            if cells == layout.headers:  # as in files that were pasted together
                continue
            if len(cells) > width and any(cells[width:]):
                bank.report(self._place(row), _TOO_WIDE)
                continue
            cells = cells + [""] * (width + 1 - len(cells))
            id, stem, listed, typed, explanation, passage, pictures, subject, category, label, printed = (
                named(cells)
            )
            if layout.key_hint == "from one" and (
                _INSTRUCTION.match(stem) or not (stem or any(cells[n] for n in lettered))
            ):
                continue  # a template's own rows
            kind, number, stem = numbered_stem(stem)
            options: list[str] = []
            if not listed and typed.startswith("[{"):
                listed, typed = typed, ""
            if listed:
                options, flagged, stated = offered_in(listed)
                typed, kind = typed or flagged, kind or stated
            elif lettered:
                options = unlabelled([cells[n] for n in lettered])
                if len(typed) > 2 and header_key(typed) in by_header and typed not in options:
                    typed = letters([lettered.index(by_header[header_key(typed)])], options)
            elif wrong:
                options = [typed, *(option for n in wrong for option in listed_in(cells[n]) or [cells[n]])]
                typed = typed and "A"
            elif "options" not in layout.roles and (split := split_options(stem))[0]:
                stem, options = split
            kind = kind_named(label) or kind or self._kind
            if kind == "blank" and not typed and layout.key_hint == "from one":
                typed, options = " | ".join(filter(None, options)), []  # each is an answer that is accepted
            if not stem and len(bank.questions) > self._first:
                if not any(cell for cell in cells if cell not in (id, printed)):
                    continue  # rows that were numbered in advance
                bank.doubt(-1, STRAY_TEXT)  # such as an option on a row of its own
            key, reason = _resolved(options, typed, kind)
            position, shared = len(bank.questions), passage.count("\n") + 1 if passage else 0
            if passage and stem:
                stem = f"{passage}\n{stem}"
            if pictures:
                stem = _with_pictures_from(pictures, stem, find)
            if "<" in (text := "".join((stem, *options))) or "![" in text:
                stem, *options = (with_pictures(one, find) for one in (stem, *options))
            question = Question(
                id,
                stem,
                tuple(options),
                key,
                _explained(reason, explanation),
                self._place(row),
                subject,
                hidden,
                (),
                number or printed.rstrip(".、"),
                category,
                kind,
                shared,
            )
            bank.add(question, anchor, category or self._sheet)
            if len(bank.questions) > position:
                if typed and options:
                    self._keys[position] = typed
                if number:
                    self._numbered += 1
                elif not passage:
                    self._unnumbered.append(position)
        return self

    def finish(self) -> None:
        bank = self._bank
        self._take_other_numbers()
        doubted = count_options(bank.questions, self._keys, self._layout.key_hint if self._layout else "")
        for position, doubt in doubted:
            bank.doubt(position, doubt)
        for position, doubt in doubted[:1]:
            more = Message("{cause} (and so for {count:,} more)", cause=doubt, count=len(doubted) - 1)
            bank.report(bank.questions[position].place, more if len(doubted) > 1 else doubt)

    def _take_other_numbers(self) -> None:
        """Where every stem opens with a number, `12.2008年` is question 12, unless most may be decimals or years."""
        questions, found = self._bank.questions, {}
        for position in self._unnumbered:
            if not (number := ANY_NUMBER.match(questions[position].stem)):
                return
            found[position] = number
        unclear = sum(
            bool(re.match(r"\d+[.．、]\d|(?:1\d|20)\d\d\D|[(（]1\D", one.string)) for one in found.values()
        )
        if 2 * unclear > len(found) + self._numbered or len(found) + self._numbered < 2:
            return
        for position, number in found.items():
            stem = number.string[number.end() :]
            questions[position] = replace(questions[position], stem=stem, number=number[1] or number[2])
