"""Finding the header of a table of questions, and what each of its columns holds."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from typing import Any, NamedTuple

from comarker.errors import ComarkerError
from comarker.formats.banks.bank import NoBank, QuestionColumns, Source
from comarker.formats.banks.fields.choices import typed_letters
from comarker.formats.banks.fields.number_keys import Hint
from comarker.formats.tables.columns import Role, find_columns, header_key
from comarker.formats.tables.reading import HEADER_WITHIN_ROWS
from comarker.wording import Message, joined

ID = Role.called(
    "id",
    "question_id qid item_id idnumber 题目编号 试题编号 题目id 试题id",
    "no number 编号 序号 题号 編號 序號 題號",
)
STEM = Role.called(
    "stem",
    "question question_text question_stem 题干 问题 题目内容 试题内容 试题题干 題幹 問題",
    "题目 试题 題目 試題 题目名称 questions problem text prompt content 内容",
)
OPTIONS = Role.called(
    "options", "choices 选项 备选项 备选答案 试题选项 选项内容 選項", "option answer_options"
)
ANSWER = Role.called(
    "answer",
    "correct_answer answer_key right_answer correct_option 答案 正确答案 标准答案 参考答案 正确选项 试题答案 正確答案",
    "key correct answers ans",
)
EXPLANATION = Role.called(
    "explanation",
    "general_feedback answer_explanation 解析 答案解析 试题解析 题目解析",
    "rationale feedback solution analysis 解释",
)
SUBJECT = Role.called(
    "subject",
    "subject_name 科目 学科 學科 考试科目 所属科目 所属学科",
    "course course_name discipline 课程 课程名称 所属课程 課程",
)
CATEGORY = Role.called("category", "source_sheet 分类 类别 分類", "topic")
PASSAGE = Role.called("passage", "材料 阅读材料 共用题干", "context article")
_OTHERS = (
    EXPLANATION,
    SUBJECT,
    CATEGORY,
    PASSAGE,
    Role.called(
        "picture", "image img figure image_url image_link pictures images 图片 配图 题目图片 图片地址 圖片"
    ),
    Role.called("kind", "question_type qtype 题型 题目类型 试题类型 題型", "type 类型"),
)
_NUMBER = Role.called("number", "no question_no question_number 序号 题号 序號 題號")
_ONE_OPTION = re.compile(
    r"(?:option|opt|choice|answer|选项|選項|答案|备选项)([a-z]|\d\d?)|([a-j])(?:选项|選項|项)?"
)
_DISTRACTOR = re.compile(r"(?:distractor|(?:wrong|incorrect)(?:answer)?|干扰项|错误选项)(?:s|\d)?")
_REMARK = re.compile(r"\s+[-–—]\s.*|\(s\)", re.DOTALL)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\da-zA-Z_]+")
_OF_THE_QUESTION = re.compile(r"^(?:(?:question|ques|quiz|item|q) |题目|试题)(?=.)")
_FILLER = re.compile(
    r"(?<=.)(?: (?:content|text|title|body|desc|description|list|str|html|json|index|idx)|内容|描述|标题|文本)$"
)
_TEMPLATE = re.compile(r"timelimitsec|timeinseconds|^time$")
"""Kahoot, Quizizz and Blooket give each question a time, and count its options from 1."""
_BACKS = {"front": "back", "term": "definition", "正面": "背面"}
"""The two sides of a card."""
_OWN_TABLES = ({"removed", "kept"}, {"stem_a", "stem_b"}, {"题干a", "题干b"})
OWN_TABLE = Message("it is a list that Comarker wrote, and not a bank")
DOWN_ROWS = Message("the questions of one run down several rows")
NO_STEM = Message("no column holds the questions. Head one 'question' or '题干'")


class Record(NamedTuple):
    number: int
    anchor: Any
    """In a table, a list of what to cut."""
    cells: list[str]
    hidden: bool = False


@dataclass(frozen=True)
class Layout:
    headers: list[str]
    roles: dict[str, int]
    """The column of each role. Options with a column each are `option 0`, `option 1`..."""
    first_row: int
    """How many records stand above the questions."""
    headed: bool = True
    key_hint: Hint = ""


def row_place(table: object, number: int) -> str:
    return Message("{table}, row {number}", table=table, number=number)


def without_stems(source: Source) -> ComarkerError:
    line = Message("{place}: {cause}.", place=source.path, cause=NO_STEM)
    return NoBank(line, Message("Or name it with --stem-column."), "columns.stem").because(NO_STEM)


def _roles(columns: QuestionColumns) -> list[Role]:
    return [
        ID.named(columns.id),
        STEM.named(columns.stem),
        OPTIONS.named(columns.options),
        ANSWER.named(columns.answer),
    ]


@lru_cache(maxsize=4096)
def _plain(header: str) -> str:
    """`Question - max 120 characters` as `Question`, and `Question #` as `Question no`."""
    return _REMARK.sub("", header).replace("#", " no") if len(header) < 200 else ""


@lru_cache(maxsize=4096)
def _gist(header: str) -> str:
    """`questionContent` as `question`, and `questionAnswer` as `answer`."""
    words = " ".join(_WORD.findall(_plain(header))).casefold()
    return _OF_THE_QUESTION.sub("", _FILLER.sub("", words))


def _names(headers: Sequence[str], role: Role) -> list[str]:
    """Headers are taken as typed, and only for their gist if none then plays the role."""
    if role.chosen:
        return [*headers]
    plain = [*map(_plain, headers)]
    if role.candidates(plain):
        return plain
    gists = [
        gist if gist not in ("text", "content", "prompt", "内容") else "" for gist in map(_gist, headers)
    ]
    if role.name == "stem" and not role.candidates(gists):
        gists = ["stem" if gist in _BACKS and _BACKS[gist] in gists else gist for gist in gists]
    if (
        role.name == "stem"
        and not role.candidates(gists)
        and (OPTIONS.candidates(gists) or ANSWER.candidates(gists))
    ):
        return ["stem" if gist in ("title", "q", "标题") else gist for gist in gists]
    return gists


def roles_in(headers: Sequence[str], roles: Iterable[Role]) -> dict[str, int]:
    """The first column that may play each role."""
    found = {}
    for role in roles:
        names = _names(headers, role)
        for name in role.candidates(names)[:1]:
            found[role.name] = names.index(name)
    return found


@lru_cache(maxsize=256)
def stem_names(names: tuple[str, ...], columns: QuestionColumns) -> list[str]:
    return [names[column] for column in roles_in(names, [STEM.named(columns.stem)]).values()]


def _option_columns(headers: Sequence[str], columns: QuestionColumns) -> list[int]:
    keys = [header_key(re.sub(r"[(（].*[)）]", "", _plain(header))) for header in headers]
    chosen = [header_key(_plain(name)) for name in re.split("[,，]", columns.options or "")]
    if len(chosen) > 1 and set(chosen) <= set(keys):
        return [keys.index(name) for name in chosen]
    found = [(m[1] or m[2], n) for n, key in enumerate(keys) if (m := _ONE_OPTION.fullmatch(key))]
    return [n for _, n in sorted(found, key=lambda pair: pair[0].zfill(2))] if len(found) > 1 else []


def header_fit(cells: Sequence[str], columns: QuestionColumns) -> int:
    """How much a row looks like the header: 0 if it names no stem."""
    roles = _roles(columns)
    if not roles_in(cells, roles[1:2]):
        return 0
    return len(roles_in(cells, roles)) + bool(_option_columns(cells, columns))


def _key_hint(headers: Sequence[str], lettered: Sequence[int]) -> Hint:
    if not lettered or not re.search(
        r"(?<!\d)1\W*$", re.sub(r"[(（].*[)）]", "", _plain(headers[lettered[0]]))
    ):
        return ""
    return (
        "from one" if any(_TEMPLATE.search(header_key(header)) for header in headers) else "numbered columns"
    )


def headed_layout(headers: list[str], columns: QuestionColumns, place: str, first_row: int = 0) -> Layout:
    lettered, roles = _option_columns(headers, columns), dict[str, int]()

    def free() -> list[str]:
        return ["" if n in lettered or n in roles.values() else header for n, header in enumerate(headers)]

    # Beside a column for the key, `answers` holds the options.
    listed = [n for n, header in enumerate(headers) if header_key(header) == "answers"]
    keyed = roles_in(["" if n in listed else header for n, header in enumerate(headers)], [ANSWER, OPTIONS])
    if listed and [*keyed] == ["answer"] and not lettered and not columns.options and not columns.answer:
        roles["options"] = listed[0]
    for role in sorted(_roles(columns), key=lambda role: not role.chosen):
        names = _names(free(), role)
        if names != [*map(_plain, free())] and not role.chosen and len(role.candidates(names)) > 1:
            names = names if role.name == "stem" else []
        for name in find_columns(names, [role], place).values():
            roles.setdefault(role.name, names.index(name))
    gists = [*map(_gist, headers)]
    if "stem" in roles and (back := _BACKS.get(gists[roles["stem"]])) in gists:
        roles.setdefault("answer", gists.index(back))
    roles |= roles_in(free(), _OTHERS) | roles_in(headers, [_NUMBER])
    if not (columns.options and "options" in roles):
        roles |= {f"option {k}": n for k, n in enumerate(lettered)}
    wrong = [n for n, header in enumerate(headers) if _DISTRACTOR.fullmatch(header_key(header))]
    roles |= {f"distractor {k}": n for k, n in enumerate(wrong)}
    if (hint := _key_hint(headers, lettered)) == "from one" and not headers[0]:
        roles["number"] = 0  # as in Kahoot's template
    if "answer" in roles and header_key(headers[roles["answer"]]).endswith(("index", "idx")):
        hint = "index"
    return Layout(headers, roles, first_row, key_hint=hint)


def headless_layout(rows: Sequence[list[str]]) -> Layout | None:
    """A table without a header: perhaps a number, the question, two options or more, then a letter."""
    start = next((n for n, cells in enumerate(rows) if sum(map(bool, cells)) > 1), len(rows))
    body = rows[start:]
    stem = int(all(cells[0].rstrip(".、").isdecimal() for cells in body))
    for key in reversed(range(stem + 3, len(body[0]) if body else 0)):
        named = [typed_letters(cells[key]) if key < len(cells) else [] for cells in body]
        fits = [bool(positions) and max(positions) < key - stem - 1 for positions in named]
        if fits[0] and sum(fits) >= 0.8 * len(body):
            options = range(key - stem - 1)
            headers = [*["id"] * stem, "question", *(chr(ord("A") + k) for k in options), "answer"]
            headers += [f"column {n + 1}" for n in range(key + 1, max(map(len, body)))]
            roles = {"stem": stem, "answer": key} | {f"option {k}": stem + 1 + k for k in options}
            return Layout(headers, roles | ({"id": 0, "number": 0} if stem else {}), start, headed=False)
    return None


def find_layout(
    records: Iterable[Record], columns: QuestionColumns, place: str
) -> tuple[Layout | None, list[Record], Iterator[Record]]:
    """The layout, the records down to the header, and those under it. Empty records are passed over."""
    filled = (record for record in records if any(record.cells))
    early = list(islice(filled, HEADER_WITHIN_ROWS))
    if early and any(names <= set(early[0].cells) for names in _OWN_TABLES):
        raise NoBank(Message("{place}: {cause}.", place=place, cause=OWN_TABLE)).because(OWN_TABLE)
    fits = [header_fit(record.cells, columns) for record in early]
    layout = headless_layout([record.cells for record in early]) if max(fits, default=0) < 2 else None
    if any(fits) and (layout is None or fits.index(max(fits)) <= layout.first_row):
        row = fits.index(max(fits))
        layout = headed_layout(early[row].cells, columns, place, row + 1)
    top = layout.first_row if layout else 0
    return layout, early[:top], chain(early[top:], filled)


def check_chosen(layouts: Sequence[Layout], source: Source) -> None:
    for role, header in vars(source.columns).items():
        wanted = {role, "option 0"} if role == "options" else {role}
        named = role != "options" or "," in (header or "").replace("，", ",")
        if header and layouts and not any((wanted if named else {role}) & {*one.roles} for one in layouts):
            present = joined(filter(None, layouts[0].headers), ", ")
            raise ComarkerError(
                Message("{path} has no column {header!r}.", path=source.path, header=header),
                Message("Give --{role}-column one of: {present}.", role=role, present=present),
                f"columns.{role}",
            )


def union(tables: Sequence[tuple[Layout, Iterable[list[str]]]]) -> Iterator[list[str]]:
    """A header and the rows of all tables. Columns with one role, or else one name, become one."""
    headers: dict[tuple[str, int], str] = {}
    targets = []
    for layout, _ in tables:
        roles = {n: f"role {role}" for role, n in reversed(layout.roles.items())}
        names = [roles.get(n, header.casefold()) for n, header in enumerate(layout.headers)]
        keys = [(name, names[:n].count(name)) for n, name in enumerate(names)]
        for key, header in zip(keys, layout.headers, strict=True):
            headers.setdefault(key, header)
        targets.append([[*headers].index(key) for key in keys])
    yield [*headers.values()]
    for (layout, rows), columns in zip(tables, targets, strict=True):
        for cells in rows:
            if [cell.strip() for cell in cells] != layout.headers:
                placed = dict(zip(columns, cells, strict=False))
                yield [placed.get(n, "") for n in range(len(headers))] + cells[len(columns) :]
