"""Questions from rows of cells, whatever kind of file holds them."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any, NamedTuple

from comarker.errors import ComarkerError
from comarker.formats.banks.bank import STRAY_TEXT, BankFile, QuestionColumns, Source, tidied
from comarker.formats.banks.choices import letters, resolve_key, split_options, typed_letters, unlabelled
from comarker.formats.documents.pictures import referenced, with_pictures
from comarker.formats.tables.columns import Role, find_columns, header_key
from comarker.formats.tables.reading import HEADER_WITHIN_ROWS, json_cell
from comarker.records import Question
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
    "key correct answers",
)
_OTHERS = (
    Role.called(
        "explanation",
        "general_feedback 解析 答案解析 试题解析 题目解析",
        "rationale feedback solution analysis 解释",
    ),
    Role.called(
        "subject",
        "subject_name 科目 学科 學科 考试科目 所属科目 所属学科",
        "course course_name discipline 课程 课程名称 所属课程 課程",
    ),
    Role.called("category", "source_sheet 分类 类别 分類", "topic"),
    Role.called("passage", "材料 阅读材料 共用题干", "context article"),
    Role.called("picture", "image img figure image_url pictures images 图片 配图 题目图片 图片地址 圖片"),
)
_ONE_OPTION = re.compile(
    r"(?:option|opt|choice|answer|选项|選項|答案|备选项)([a-z]|\d\d?)|([a-j])(?:选项|選項|项)?"
)
_DISTRACTOR = re.compile(r"(?:distractor|(?:wrong|incorrect)(?:answer)?|干扰项|错误选项)(?:s|\d)?")
_RUNNING_NUMBER = re.compile(
    r"(?!1\d{3}|20\d\d)\d{1,4}(?:[、．]\s*(?!.{1,3}、)|\.\s+|\.(?=[一-鿿]))(?=[^\d\s])"
)
"""Not one that may be a year."""
NO_STEM = Message("no column holds the questions. Head one 'question' or '题干'")

_TOO_WIDE = Message(
    "it has more cells than the header; put quotation marks round any cell that holds the separator"
)


class Record(NamedTuple):
    number: int
    anchor: Any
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


def row_place(table: object, number: int) -> str:
    return Message("{table}, row {number}", table=table, number=number)


def without_stems(source: Source) -> ComarkerError:
    line = Message("{place}: {cause}.", place=source.path, cause=NO_STEM)
    return ComarkerError(line, Message("Or name it with --stem-column."), "columns.stem")


def _roles(columns: QuestionColumns) -> list[Role]:
    return [
        ID.named(columns.id),
        STEM.named(columns.stem),
        OPTIONS.named(columns.options),
        ANSWER.named(columns.answer),
    ]


def _option_columns(headers: Sequence[str], columns: QuestionColumns) -> list[int]:
    keys = [
        header_key(re.sub(r"[(（].*[)）]", "", header)) if len(header) < 100 else "" for header in headers
    ]
    chosen = [header_key(name) for name in re.split("[,，]", columns.options or "")]
    if len(chosen) > 1 and set(chosen) <= set(keys):
        return [keys.index(name) for name in chosen]
    found = [(m[1] or m[2], n) for n, key in enumerate(keys) if (m := _ONE_OPTION.fullmatch(key))]
    return [n for _, n in sorted(found, key=lambda pair: pair[0].zfill(2))] if len(found) > 1 else []


def header_fit(cells: Sequence[str], columns: QuestionColumns) -> int:
    """How much a row looks like the header: 0 if it names no stem."""
    roles = _roles(columns)
    if not roles[1].candidates(cells):
        return 0
    return sum(bool(role.candidates(cells)) for role in roles) + bool(_option_columns(cells, columns))


def headed_layout(headers: list[str], columns: QuestionColumns, place: str, first_row: int = 0) -> Layout:
    lettered = _option_columns(headers, columns)
    free = [header for n, header in enumerate(headers) if n not in lettered]
    found = find_columns(free, _roles(columns), place)
    roles = {role: headers.index(header) for role, header in found.items()}
    for role in _OTHERS:
        for header in role.candidates([header for header in free if header not in found.values()])[:1]:
            roles[role.name] = headers.index(header)
    if not (columns.options and "options" in roles):
        roles |= {f"option {k}": n for k, n in enumerate(lettered)}
    wrong = [n for n, header in enumerate(headers) if _DISTRACTOR.fullmatch(header_key(header))]
    return Layout(headers, roles | {f"distractor {k}": n for k, n in enumerate(wrong)}, first_row)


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
            return Layout(headers, roles | ({"id": 0} if stem else {}), start, headed=False)
    return None


def find_layout(
    records: Iterable[Record], columns: QuestionColumns, place: str
) -> tuple[Layout | None, list[Record], Iterator[Record]]:
    """The layout, the records down to the header, and those under it. Empty records are passed over."""
    filled = (record for record in records if any(record.cells))
    early = list(islice(filled, HEADER_WITHIN_ROWS))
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


def _listed(cell: str) -> list[str] | None:
    """The items of a JSON or Python list, or the values of an object such as {"A": ...}."""
    if cell[:1] + cell[-1:] not in ("[]", "{}"):
        return None
    try:
        try:
            value = json.loads(cell)
        except ValueError:
            with warnings.catch_warnings(action="ignore"):
                value = ast.literal_eval(cell)
        if isinstance(value, dict):
            value = (
                value["text"] if isinstance(value.get("text"), list) else [value[k] for k in sorted(value)]
            )
        return [json_cell(item.get("text", item) if isinstance(item, dict) else item) for item in value]
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def options_in(cell: str) -> list[str]:
    if (listed := _listed(cell)) is not None:
        return unlabelled(listed)
    before, options = split_options(cell)
    if options and not before:
        return [option.rstrip("|;；").strip() for option in options]
    separator = next((sign for sign in ("\n", "$;$", "||", "|", "；", ";") if sign in cell), "\n")
    return [option.strip() for option in cell.split(separator) if option.strip()]


def _count_options(questions: list[Question], typed_keys: Sequence[str]) -> None:
    """Where every key is a number and not all are an option's text, the numbers count the options.

    The keys are those of the last questions.
    """
    first = len(questions) - len(typed_keys)
    keys = {n: key for n, key in enumerate(typed_keys, first) if key and questions[n].options}
    if not all(key.isdecimal() and len(key) < 3 for key in keys.values()):
        return
    if all(key in questions[n].options for n, key in keys.items()):
        return
    from_zero = all(int(key) < len(questions[n].options) for n, key in keys.items())
    from_one = all(0 < int(key) <= len(questions[n].options) for n, key in keys.items())
    for n, key in keys.items():
        answer = key if from_zero == from_one else letters([int(key) - from_one], questions[n].options)
        questions[n] = replace(questions[n], answer=answer)


def _as_typed(stem: str, options: list[str], key: str) -> tuple[str, list[str], str]:
    """Without a running number or empty last options, and with the key as letters."""
    while options and not options[-1]:
        options.pop()
    if stem[:1].isdigit() and (running := _RUNNING_NUMBER.match(stem)):
        stem = stem[running.end() :]
    if options and key.startswith("[") and key not in options:
        key = " | ".join(_listed(key) or [key])
    return stem, options, resolve_key(key, options)


def normalised_records(records: Iterable[Question]) -> list[Question]:
    """A caller's own records, as they would be read from the rows of a table."""
    questions, keys = [], []
    for record in records:
        keys.append(json_cell(record.answer))
        typed = unlabelled([json_cell(option) for option in record.options or ()])
        stem, options, key = _as_typed(json_cell(record.stem), typed, keys[-1])
        explanation, subject = json_cell(record.explanation), json_cell(record.subject)
        read = replace(
            record, stem=stem, options=tuple(options), answer=key, explanation=explanation, subject=subject
        )
        questions.append(tidied(read, str(record.id)))
    _count_options(questions, keys)
    return questions


def normalised(record: Question) -> Question:
    return normalised_records([record])[0]


def read_rows(
    bank: BankFile,
    source: Source,
    layout: Layout,
    records: Iterable[Record],
    place: Callable[[int], str],
    sheet: str = "",
) -> None:
    width, find = len(layout.headers), source.find_picture
    names = ("id", "stem", "options", "answer", "explanation", "passage", "picture", "subject", "category")
    columns = [layout.roles.get(name, width) for name in names]
    lettered = [n for role, n in layout.roles.items() if role.startswith("option ")]
    wrong = [n for role, n in layout.roles.items() if role.startswith("distractor ")]
    keys: list[str] = []
    first = len(bank.questions)
    for number, anchor, cells, hidden in records:
        if cells == layout.headers:  # as in files that were pasted together
            continue
        if any(cells[width:]):
            bank.report(place(number), _TOO_WIDE)
            continue
        cells = cells + [""] * (width + 1 - len(cells))
        id, stem, listed, typed, explanation, passage, pictures, subject, category = (
            cells[n] for n in columns
        )
        if listed:
            options = options_in(listed)
        elif lettered:
            options = unlabelled([cells[n] for n in lettered])
        elif wrong:
            options = [typed, *(option for n in wrong for option in _listed(cells[n]) or [cells[n]])]
            typed = typed and "A"
        elif "options" not in layout.roles and (split := split_options(stem))[0]:
            stem, options = split
        else:
            options = []
        if not stem and len(bank.questions) > first:  # such as an option on a row of its own
            bank.doubt(-1, STRAY_TEXT)
        stem, options, key = _as_typed(stem, options, typed)
        if passage and stem:
            stem = f"{passage}\n{stem}"
        if pictures:
            for name in [pictures] if (several := _listed(pictures)) is None else several:
                marked = with_pictures(name, find)
                stem += " " + (marked if "picture " in marked else referenced(name, find))
        shown = tuple(with_pictures(option, find) for option in options)
        question = Question(
            id, with_pictures(stem, find), shown, key, explanation, place(number), subject, hidden
        )
        bank.add(question, anchor, category or sheet)
        keys += [typed] * (len(bank.questions) - first - len(keys))
    _count_options(bank.questions, keys)


def union(tables: Sequence[tuple[Layout, Iterable[list[str]]]]) -> Iterator[list[str]]:
    """A header and the rows of all tables. Columns with one role, or else one name, become one."""
    headers: dict[tuple[str, int], str] = {}
    targets = []
    for layout, _ in tables:
        roles = {n: f"role {role}" for role, n in layout.roles.items()}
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
