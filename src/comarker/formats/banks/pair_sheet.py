"""The table of pairs that `dedupe` writes, and the decisions that an editor types into it."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from comarker.errors import ComarkerError
from comarker.formats.tables.columns import Role, find_columns, header_key
from comarker.formats.tables.reading import read_tables
from comarker.formats.tables.writing import Cell, Output
from comarker.records import Pair, Question
from comarker.wording import Message

Meaning = Literal["duplicate", "keep a", "keep b", "keep both"]

PLACE_HEADERS = ("number_a", "place_a", "number_b", "place_b")
"""A sheet from version 0.1 lacks these."""
HEADERS = (
    *("id_a", "id_b", "verdict", "probability", "group", "reason", "decision", "stem_a", "stem_b"),
    *("options_a", "options_b", "answer_a", "answer_b", "removed", "check", *PLACE_HEADERS),
)
REMOVAL_HEADERS = (
    "removed",
    "kept",
    "reason",
    "number",
    "place",
    "stem",
    "kept_number",
    "kept_place",
    "kept_stem",
)
"""A list from version 0.1 has only the first two."""
CHINESE = {
    **{"id_a": "题号a", "id_b": "题号b", "verdict": "结论", "probability": "相同的概率", "group": "组"},
    **{"reason": "原因", "decision": "决定", "stem_a": "题干a", "stem_b": "题干b", "options_a": "选项a"},
    **{"options_b": "选项b", "answer_a": "答案a", "answer_b": "答案b", "removed": "删除", "check": "校验码"},
    **{"number_a": "原编号a", "place_a": "位置a", "number_b": "原编号b", "place_b": "位置b"},
    **{"keep a": "保留a", "keep b": "保留b", "keep both": "都保留"},
}
STALE = Message("not applied: one of these questions has changed, or is no longer in the bank")
SHOWN_CHARACTERS = 5000
_MEANINGS: dict[Meaning, str] = {
    "duplicate": "duplicate, duplicates, dup, same, merge, remove, delete, yes, y, 重复, 相同, 合并, 删除, 是",
    "keep a": "keep a, a, remove b, delete b, 保留a, 删除b",
    "keep b": "keep b, b, remove a, delete a, 保留b, 删除a",
    "keep both": "keep both, keep, both, different, distinct, variant, not duplicate, no, n, 都保留, 保留, 不同, 不重复, 否",
}
_DECISIONS = {
    header_key(typed): meaning for meaning, words in _MEANINGS.items() for typed in words.split(",")
}


def _hash(*parts: str) -> str:
    return hashlib.sha256(" ".join("|".join(parts).split()).encode(errors="replace")).hexdigest()


def question_hash(question: Question) -> str:
    return "q" + _hash(question.stem, *question.options, question.answer)[:11]  # never read as a number


class Identity(NamedTuple):
    """What a decision knows a question by. A hash that is empty is not known, and fits any question."""

    text: str
    """The hash of its stem, options and key."""
    rest: str
    """The hash of its explanation and its subject, and of whether it is hidden."""
    id: str

    @classmethod
    def of(cls, question: Question) -> "Identity":
        rest = _hash(question.explanation, question.subject, str(question.hidden))[:6]
        return cls(question_hash(question), rest, question.id)

    def fits(self, other: "Identity") -> bool:
        return self.text in ("", other.text) and self.rest in ("", other.rest)


@dataclass(frozen=True)
class DecidedRow:
    place: str
    sides: tuple[Identity, ...]
    typed: str
    cells: dict[str, Cell]

    @property
    def meaning(self) -> Meaning:
        if (meaning := _DECISIONS.get(header_key(self.typed))) is None:
            raise ComarkerError(
                Message(
                    "{place}: the decision {typed!r} is not understood.", place=self.place, typed=self.typed
                ),
                Message("Type duplicate, keep a, keep b or keep both."),
                "decisions",
            )
        return meaning


def pair_table(pairs: Iterable[Pair], language: str, stale: Sequence[DecidedRow] = ()) -> Output:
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
            cells |= {f"number_{side}": question.number, f"place_{side}": question.place}
        sides = map(Identity.of, (pair.a, pair.b))
        return cells | {"check": " ".join(f"{side.text}-{side.rest}" for side in sides)}

    widths = {"reason": 40, "stem_a": 50, "stem_b": 50, "options_a": 35, "options_b": 35}
    widths |= {"place_a": 30, "place_b": 30}
    lapsed = (row.cells | {"reason": STALE, "removed": "", "group": ""} for row in stale)
    return Output(
        HEADERS,
        [*map(row, pairs), *lapsed],
        widths,
        ("id_a", "id_b", "decision", "removed", "number_a", "number_b"),
        language=language,
        chinese=CHINESE,
        coded=("verdict", "decision"),
    )


def removal_table(removals: Iterable[tuple[Question, Question, str]], language: str) -> Output:
    """From each removed question, the one that is kept for it, and the reason."""

    def cells(question: Question) -> tuple[str, ...]:
        return question.number, question.place, question.stem[:SHOWN_CHARACTERS]

    rows = [
        dict(zip(REMOVAL_HEADERS, (gone.id, kept.id, reason, *cells(gone), *cells(kept)), strict=True))
        for gone, kept, reason in removals
    ]
    return Output(REMOVAL_HEADERS, rows, language=language)


def read_decisions(path: Path) -> list[DecidedRow]:
    roles, decided = [Role.called(name, CHINESE[name]) for name in HEADERS], []
    for table in read_tables(path, roles):
        found = find_columns(table.headers, roles, table.place)
        if not {"id_a", "id_b", "decision"} <= found.keys():
            raise ComarkerError(
                Message("{place} needs the columns id_a, id_b and decision.", place=table.place),
                Message("Give an output of `dedupe`."),
                "decisions",
            )
        for row in (row for row in table.rows if row.get(found["decision"])):
            checks = row.get(found.get("check")).split()
            sides = tuple(
                Identity(*check.partition("-")[::2], row.get(found[column]))
                for check, column in zip(
                    checks if len(checks) == 2 else ("", ""), ("id_a", "id_b"), strict=True
                )
            )
            cells: dict[str, Cell] = {name: row.get(header) for name, header in found.items()}
            decided.append(DecidedRow(row.place, sides, row.get(found["decision"]), cells))
    return decided
