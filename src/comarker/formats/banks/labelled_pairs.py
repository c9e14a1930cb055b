"""Pairs of questions that a person has called the same or different."""

from collections.abc import Iterator
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.formats.banks.fields.choices import resolve_key
from comarker.formats.banks.pair_sheet import CHINESE
from comarker.formats.banks.tables.cells import options_in
from comarker.formats.tables.columns import Role, find_columns, header_key
from comarker.formats.tables.reading import Row, read_tables
from comarker.records import Question
from comarker.wording import Message

_ROLES = (
    Role.called("stem_a", "text1 text_a question1 question_a sentence1 q1 问题1 题目1 题干1 题干a"),
    Role.called("stem_b", "text2 text_b question2 question_b sentence2 q2 问题2 题目2 题干2 题干b"),
    Role.called("label", "is_duplicate 标签 是否重复", "decision 决定"),
    *(
        Role.called(f"{part}_{side}", CHINESE[f"{part}_{side}"])
        for part in ("options", "answer")
        for side in "ab"
    ),
)
_LABELS = {
    **dict.fromkeys(
        "1 yes y true duplicate conflict same similar keepa keepb 保留a 保留b 是 重复 相同 相似".split(), True
    ),
    **dict.fromkeys("0 no n false variant distinct different keepboth 都保留 否 不同 不重复".split(), False),
}


def read_labelled_pairs(path: Path) -> Iterator[tuple[Question, Question, bool]]:
    tables = read_tables(path, _ROLES)
    if not tables:
        raise ComarkerError(
            Message("{path} is empty. It needs the columns text1, text2 and label.", path=path)
        )
    for table in tables:
        found = dict(find_columns(table.headers, _ROLES, table.place))
        if not {"stem_a", "stem_b", "label"} <= found.keys():
            raise ComarkerError(
                Message(
                    "{place} needs the columns text1, text2 and label (1 for the same question, else 0).",
                    place=table.place,
                )
            )
        for row in table.rows:
            typed = row.get(found["label"])
            if not typed and header_key(found["label"]) in ("decision", "决定"):
                continue
            label = _LABELS.get(header_key(typed.removesuffix(".0")))
            if label is None or typed.startswith("-"):
                raise ComarkerError(
                    Message("{place}: the label {typed!r} is not understood.", place=row.place, typed=typed),
                    Message("Write 1 for the same question, else 0."),
                )
            yield _question(row, found, "a"), _question(row, found, "b"), label


def _question(row: Row, headers: dict[str, str], side: str) -> Question:
    stem, options, answer = (row.get(headers.get(f"{part}_{side}")) for part in ("stem", "options", "answer"))
    if not stem:
        raise ComarkerError(
            Message("{place}: a question is empty.", place=row.place),
            Message("Fill it in, or delete the row."),
        )
    offered = options_in(options) if options else []
    return Question("", stem, tuple(offered), resolve_key(answer, offered), place=row.place)
