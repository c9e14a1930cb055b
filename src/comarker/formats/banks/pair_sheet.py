"""The table of pairs that `dedupe` writes, and the decisions that an editor types into it."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.formats.tables.columns import Role, find_columns, header_key
from comarker.formats.tables.reading import read_tables
from comarker.formats.tables.writing import Cell, Output
from comarker.questions.cleaning import Decision
from comarker.records import Pair, Question

HEADERS = (
    *("id_a", "id_b", "verdict", "probability", "group", "reason", "decision", "stem_a", "stem_b"),
    *("options_a", "options_b", "answer_a", "answer_b", "removed", "check"),
)
SHOWN_CHARACTERS = 5000
_MEANINGS: dict[Decision, str] = {
    "duplicate": "duplicate, duplicates, dup, same, merge, remove, delete, yes, y, 重复, 相同, 合并, 删除, 是",
    "keep a": "keep a, a, remove b, delete b, 保留a, 删除b",
    "keep b": "keep b, b, remove a, delete a, 保留b, 删除a",
    "keep both": "keep both, keep, both, different, distinct, variant, not duplicate, no, n, 都保留, 保留, 不同, 不重复, 否",
}
_DECISIONS = {
    header_key(typed): meaning for meaning, words in _MEANINGS.items() for typed in words.split(",")
}


@dataclass(frozen=True)
class Decided:
    place: str
    ids: tuple[str, str]
    checks: tuple[str, ...]
    """The two questions' hashes when the row was written. Empty in a table that was typed by hand."""
    typed: str
    cells: dict[str, Cell]

    @property
    def decision(self) -> Decision:
        decision = _DECISIONS.get(header_key(self.typed))
        if decision is None:
            raise ComarkerError(
                f"{self.place}: the decision {self.typed!r} is not understood. Type duplicate, keep a, keep b or keep both."
            )
        return decision


def question_hash(question: Question) -> str:
    text = " ".join("|".join([question.stem, *question.options, question.answer]).split())
    return "q" + hashlib.sha256(text.encode(errors="replace")).hexdigest()[:11]  # never read as a number


def pair_table(pairs: Iterable[Pair], others: Sequence[dict[str, Cell]] = ()) -> Output:
    def row(pair: Pair) -> dict[str, Cell]:
        cells: dict[str, Cell] = {
            name: getattr(pair, name)
            for name in ("verdict", "probability", "group", "reason", "decision", "removed")
        }
        for side, question in (("a", pair.a), ("b", pair.b)):
            options = " ".join(
                f"{chr(65 + place)}. {option}" for place, option in enumerate(question.options[:26])
            )
            texts = {"id": question.id, "stem": question.stem, "options": options, "answer": question.answer}
            cells |= {f"{name}_{side}": text[:SHOWN_CHARACTERS] for name, text in texts.items()}
        return cells | {"check": f"{question_hash(pair.a)} {question_hash(pair.b)}"}

    widths = {"reason": 40, "stem_a": 50, "stem_b": 50, "options_a": 35, "options_b": 35}
    return Output(HEADERS, [*map(row, pairs), *others], widths, ("id_a", "id_b", "decision", "removed"))


def read_decisions(path: Path) -> list[Decided]:
    roles, decided = [Role.called(name, "") for name in HEADERS], []
    for table in read_tables(path, roles):
        found = find_columns(table.headers, roles, table.place)
        if not {"id_a", "id_b", "decision"} <= found.keys():
            raise ComarkerError(
                f"{table.place} needs the columns id_a, id_b and decision. Give an output of `dedupe`."
            )
        for row in (row for row in table.rows if row.get(found["decision"])):
            ids, checks = (
                (row.get(found["id_a"]), row.get(found["id_b"])),
                tuple(row.get(found.get("check")).split()),
            )
            cells: dict[str, Cell] = {name: row.get(header) for name, header in found.items()}
            decided.append(
                Decided(row.place, ids, checks if len(checks) == 2 else (), row.get(found["decision"]), cells)
            )
    return decided
