"""The sheet that a third marker fills in: what is written there, and what is kept when it is written again."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from comarker.errors import ComarkerError, cause_of
from comarker.essays.evaluation.referrals import REASONS, SETTLED, Compared, Moderated
from comarker.formats.tables.columns import Role, header_key
from comarker.formats.tables.reading import Row, Table, in_english, read_tables
from comarker.formats.tables.writing import Cell, Output, beyond_cells, cell_text
from comarker.records import Scale
from comarker.wording import Message, counted, translated

HEADERS = ("id", "marker", "mark", "machine", "gap", "refer", "third", "final", "reason")
CHINESE = {
    **dict(
        zip(
            HEADERS,
            "编号 评卷员 教师评分 系统评分 分差 需要三评 三评评分 最终评分 原因说明".split(),
            strict=True,
        )
    ),
    **{"yes": "是", "no": "否", "absent": "缺考"},
}
"""Of a Chinese workbook. It is read back by these, so they never change."""
_TO_MARK = "#FFF176"
_ELSEWHERE = Message("Write to another file.")


@dataclass
class Typed:
    """What people have added to the first marks, by essay id."""

    thirds: dict[str, float] = field(default_factory=dict)
    notes: defaultdict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    note_headers: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    _places: dict[str, str] = field(default_factory=dict)

    def add_third(self, id_: str, typed: str, place: str, scale: Scale) -> None:
        try:
            third = scale.read(typed)
        except ValueError as error:
            cause = Message("{place}: for the third marker, {cause}.", place=place, cause=cause_of(error))
            raise ComarkerError(cause, Message("Correct it, or clear it."), "third") from error
        if self.thirds.setdefault(id_, third) != third:
            cause = Message(
                "{place} gives {id!r} the third mark {mark}, but {other} gives {first}.",
                place=place,
                id=id_,
                mark=typed,
                other=self._places[id_],
                first=scale.show(self.thirds[id_]),
            )
            raise ComarkerError(cause, Message("Make them agree, or clear one."), "third")
        self._places.setdefault(id_, place)


def moderation_sheet(results: Sequence[Moderated], scale: Scale, typed: Typed, language: str) -> Output:
    def shown(mark: float | None) -> Cell:
        return scale.show(mark) if scale.labels and mark is not None else _plain(mark)

    rows: list[dict[str, Cell]] = [
        {
            **typed.notes.get(r.id, {}),
            **{"id": r.id, "marker": r.marker, "gap": _plain(r.gap), "refer": "yes" if r.refer else "no"},
            **{name: shown(getattr(r, name)) for name in ("mark", "machine", "third", "final")},
            **({"mark": "absent"} if r.absent else {}),
            "reason": r.reason,
        }
        for r in results
    ]
    return Output(
        [*HEADERS, *typed.note_headers],
        rows,
        {"reason": 70},
        ("id", "marker", "third"),
        colour=lambda row, header: _TO_MARK if header == "third" and row["refer"] == "yes" else None,
        language=language,
        chinese=CHINESE,
        coded=("refer",),
    )


def _plain(number: float | None) -> Cell:
    return int(number) if number is not None and number == int(number) else number


@dataclass(frozen=True)
class Sheet(Table):
    """Under its English headers."""

    shown: Mapping[str, str] = field(default_factory=dict)
    """Each header as it is in the file."""


def _tables(path: Path) -> list[Sheet]:
    roles = [Role(name, (name, CHINESE[name])) for name in HEADERS]
    tables = ((in_english(table, CHINESE, ["refer"]), table.headers) for table in read_tables(path, roles))
    return [
        Sheet(**vars(table), shown=dict(zip(table.headers, shown, strict=True))) for table, shown in tables
    ]


def own_sheet(path: Path) -> Sheet | None:
    """The sheet that `moderate` wrote there, if it did."""
    return next((table for table in _tables(path) if {*HEADERS} <= {*table.headers}), None)


def sheet_to_replace(path: Path) -> Sheet | None:
    """An earlier output, whose rows are all that the file holds. Any other file is refused."""
    if not (tables := _tables(path) if path.exists() else []):
        return None
    if len(tables) > 1 or tables[0].title or not {*HEADERS} <= {*tables[0].headers} or beyond_cells(path):
        cause = Message("{path} holds other data, which would be lost.", path=path)
        raise ComarkerError(cause, _ELSEWHERE, "output")
    return tables[0]


class SheetReader:
    """Reads earlier sheets into `typed`, for the essays that have these first marks."""

    def __init__(self, marks: Mapping[str, float | None], scale: Scale, typed: Typed) -> None:
        self.marks, self.scale, self.typed = marks, scale, typed
        self._unpadded = defaultdict(list)
        for id_ in marks:
            self._unpadded[id_.lstrip("0")].append(id_)

    def _id(self, row: Row) -> str | None:
        """A spreadsheet saves a CSV's 007 as 7."""
        alike = self._unpadded.get(row.get("id").lstrip("0"), [])
        return row.get("id") if row.get("id") in alike else alike[0] if len(alike) == 1 else None

    def _number(self, row: Row, header: str) -> float | str | None:
        """Whatever is not a mark stays as it was typed."""
        try:
            return self.scale.read(cell) if (cell := row.get(header)) else None
        except ValueError:
            return None if header == "mark" and self.scale.means_absent(cell) else cell

    def take(self, table: Sheet) -> None:
        """A row's first mark must be its essay's, or the sheet may be another exam's, with the same ids."""
        added = [header for header in table.headers if header not in HEADERS]
        self.typed.note_headers += [header for header in added if header not in self.typed.note_headers]
        for row in table.rows:
            notes = {header: row.get(header) for header in added if row.get(header)}
            if not (notes or row.get("third")):
                continue
            if (id_ := self._id(row)) is None:
                cause = Message(
                    "{place}: something is typed for {id!r}, but no essay has that id.",
                    place=row.place,
                    id=row.get("id"),
                )
                raise ComarkerError(cause, Message("Correct the id, or add the essay."), "third")
            if row.get("third") and self._number(row, "mark") != self.marks[id_]:
                cause = Message(
                    "{place} has a third mark, but its first mark is not the one that {id!r} has now. Is it the same essay?",
                    place=row.place,
                    id=id_,
                )
                raise ComarkerError(cause, Message("If it is, correct `mark` in that row."), "third")
            if row.get("third"):
                self.typed.add_third(id_, row.get("third"), row.place, self.scale)
            for header, note in notes.items():
                if self.typed.notes[id_].setdefault(header, note) != note:
                    cause = Message(
                        "{place}: {header!r} differs from the marks file's.", place=row.place, header=header
                    )
                    raise ComarkerError(cause, _ELSEWHERE, "output")
        if count := sum(bool(row.get("third")) for row in table.rows):
            self.typed.notices.append(
                Message(
                    "{place}: third marks were read for {essays}.",
                    place=table.place,
                    essays=counted(count, "essay"),
                )
            )

    def refuse_typing_over(self, table: Sheet, compared: Iterable[Compared] = ()) -> None:
        """What `moderate` wrote in a row follows from that row's mark and score, so a change to it shows.

        A reason can be told from a person's words only once the essays have been `compared`.
        """
        essays = {essay.id: essay for essay in compared}
        sentences = _in_both_languages(REASONS)
        for row in table.rows:
            header = self._out_of_step(row)
            if essay := essays.get(self._id(row) or ""):
                rest = row.get("reason")
                for sentence in [*_in_both_languages(f.reason for f in essay.findings), *sentences]:
                    rest = rest.replace(sentence, "")
                renamed = essay.marker and header_key(row.get("marker")) not in ("", header_key(essay.marker))
                header = header or "reason" * bool(rest.strip()) or "marker" * bool(renamed)
            if header:
                cause = Message(
                    "{place}: `{header}` seems to have been typed over, and each run rewrites it.",
                    place=row.place,
                    header=table.shown[header],
                )
                hint = Message(
                    "Change first marks in their own table, type third marks under `third`, and keep notes in a column of your own. Then clear that cell."
                )
                raise ComarkerError(cause, hint, "output")

    def _out_of_step(self, row: Row) -> str:
        mark, machine, third, final = (self._number(row, h) for h in ("mark", "machine", "third", "final"))
        gap, written = "", row.get("gap").replace(",", ".")
        if isinstance(mark, float) and isinstance(machine, float):
            gap = cell_text(round(mark - machine, 9))
        changed, settled = mark != self.marks.get(self._id(row) or ""), _was_settled(row)
        awaited = row.get("refer") == "yes" and third is None
        faults = {
            "mark": changed and mark is not None and (gap != written if gap else final != mark),
            "machine": isinstance(machine, str),
            "gap": bool(written) and written != gap and mark is not None and machine is not None,
            "refer": row.get("refer") not in ("yes", "no", ""),
            "final": final is not None and not settled and (final not in (mark, third) or awaited),
        }
        return next((header for header, faulty in faults.items() if faulty), "")


def _was_settled(row: Row) -> bool:
    """Whether the row had a third mark when it was written, which its marker may have changed since."""
    return any(sentence in row.get("reason") for sentence in _in_both_languages(SETTLED))


def _in_both_languages(sentences: Iterable[str]) -> list[str]:
    return [translated(sentence, language).strip() for sentence in sentences for language in ("en", "zh")]
