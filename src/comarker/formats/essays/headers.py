"""Which column of a class's table is which: above all, whether one holds a person's marks or a student's id."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from comarker.errors import ComarkerError
from comarker.formats.tables import columns
from comarker.formats.tables.columns import Role, find_columns, header_key
from comarker.formats.tables.reading import Row, Table, in_english
from comarker.formats.tables.sheets import DateCell
from comarker.wording import Message, counted, joined

NO_COLUMN = "none"
"""In place of a header: no column plays that role."""
TRAIT_RESULTS = ("score", "low", "high", "estimate")
CHINESE_HEADERS = {
    "id": "编号",
    "name": "姓名",
    "essay": "作文",
    "mark": "教师评分",
    "mark_next": "建议先评",
    "score": "系统评分",
    "review": "需要复核",
    "flags": "问题标记",
    "reason": "原因说明",
    "low": "区间下限",
    "high": "区间上限",
    "estimate": "估计值",
    "basis": "评分依据",
    "check": "校验码",
    "words": "字数统计",
    "comment": "教师评语",
}
"""Of a result workbook. Teachers' sheets are read back by these, so they never change."""
CHINESE_POINT = "是否写到要点"
CHECK = re.compile(r"#([0-9a-f]{8}):(.*):([0-9a-f]*)(?:\+([0-9a-f]*))?")
"""A result row's hash of its essay, its score, its seals, and those of `words` and the points."""
_COUNTED = re.compile(r"words|point([1-9]\d?)")

_FORMS_OWN = Message("a form works out this score by itself")
_SCHOOL_YEARS = Message("it may hold school years")
_FORM_STAMPS = frozenset(
    map(
        header_key,
        """timestamp completiontime 时间戳记 時間戳記 提交答卷时间 开始答题时间 zeitstempel marcatemporal horodateur
        carimbodedatahora informazionicronologiche タイムスタンプ 타임스탬프 fertigstellungszeit heuredefin
        horadefinalización""".split(),
    )
)
_FORM_TIMES = ({"开始时间", "完成时间"}, {"開始時間", "完成時間"})
"""Either alone could be in any list."""
_FORM_SCORES = frozenset("score points total 总分 得分 分数".split())
LABEL_CHARACTERS = 40
_FIGURE = re.compile(r"[\d.,%]+")
_ZERO = re.compile(r"0+(?:[.,]0+)?\s*(?:/.*|分)?")
_YEAR = re.compile(r"(?i)(?:grade|year|g|y)\s*\d\d?|\d\d?(?:st|nd|rd|th)(?: grade)?|\d\d?[a-h]|.+年级")
_USUAL_IDS = Role("id", columns.ID.names, asked=True)
_NEVER_IDS = Role("id", ("序号", "序號", "sn"), asked=True)
_EMAIL = Role.called(
    "email", "email_address username 邮箱 电子邮箱 电子邮件地址 电子邮件 電子郵件", asked=True
)
_SUMMARY = re.compile(
    r"(?:class|grand|overall)?(?:average|avg|mean|median|totals?|sum|subtotal|count|maximum|minimum|highest|lowest"
    r"|stdev|sd|standarddeviation|pointspossible|outof)(?:marks?|scores?|grades?)?"
    r"|(?:全班|班级)?(?:平均|均|总|最高|最低|满)(?:分|值|成绩)?|[合总總共小][计計]|中位数|标准差|人数|[及合]格率"
)


@dataclass(frozen=True)
class Columns:
    """Headers, for the columns that do not have their usual names. "none" says that there is no such column."""

    id: str | None = None
    text: str | None = None
    mark: str | None = None
    """Naming it also says that it holds a person's marks, whatever it looks like."""
    cohort: str | None = None
    prompt: str | None = None
    only_that_mark: bool = False
    """Whether no other column may stand in where `mark` is absent, as with one trait among several."""
    name: str | None = None
    header_row: int | None = None
    """As a spreadsheet numbers it."""


def is_none(header: str | None) -> bool:
    return (header or "").casefold() == NO_COLUMN


def chosen_role(role: Role, header: str | None) -> Role:
    return Role(role.name, ()) if is_none(header) else role.named(header)


def listed_headers(table: Table) -> Message:
    return joined((repr(header[:30]) for header in table.headers[:12]), ", ")


def is_form(table: Table) -> bool:
    """Whether it is the export of a form, such as Google's, Microsoft's or 问卷星."""
    keys = set(map(header_key, table.headers))
    return bool(keys & _FORM_STAMPS) or any(pair <= keys for pair in _FORM_TIMES)


def chinese_headers(traits: Sequence[str]) -> dict[str, str]:
    parts = ("mark", *TRAIT_RESULTS)
    return (
        CHINESE_HEADERS
        | {f"{t}_{part}": f"{t}_{CHINESE_HEADERS[part]}" for t in traits for part in parts}
        | {f"point_{number}": f"{CHINESE_POINT}{number}" for number in range(1, 100)}
    )


def counted_place(header: str) -> int | None:
    """0 for `words`, 1 for `point_1` and so on, and None for any other header."""
    found = _COUNTED.fullmatch(header_key(header))
    return int(found[1] or 0) if found else None


def counted_headers(table: Table) -> list[str]:
    """`words` and the points, where Comarker wrote them. In a sheet from before it did, they are a person's."""
    headers = {h: place for h in table.headers if (place := counted_place(h)) is not None}
    if not (headers and is_result_sheet(table)):
        return []
    checks = [check for row in table.rows if (check := CHECK.fullmatch(row.get("check")))]
    sealed = max((len(check[4] or "") // 3 for check in checks), default=len(headers))
    return [header for header, place in headers.items() if place < sealed]


def under_english_headers(table: Table) -> Table:
    """A Chinese result workbook as the English one. Any other table stays as it is."""
    suffix = "_" + CHINESE_HEADERS["score"]
    traits = [header.removesuffix(suffix) for header in table.headers if header.endswith(suffix)]
    ours = traits or {CHINESE_HEADERS["score"], CHINESE_HEADERS["check"]} & {*table.headers}
    return in_english(table, chinese_headers(traits)) if ours else table


def is_result_sheet(table: Table) -> bool:
    keys = set(map(header_key, table.headers))
    ours = keys & {"estimate", "basis", "marknext", "check", "low", "high"}
    return ("score" in keys and len(ours) > 1) or bool(trait_result_headers(table.headers))


def trait_result_headers(headers: Sequence[str]) -> list[str]:
    """The columns in which Comarker wrote its results for traits."""
    traits = [header.removesuffix("_score") for header in headers if header.endswith("_score")]
    whole = (trait for trait in traits if {f"{trait}_estimate", f"{trait}_high"} <= {*headers})
    return sorted({f"{trait}_{part}" for trait in whole for part in TRAIT_RESULTS} & {*headers})


def is_running(table: Table, header: str) -> bool:
    """Whether a column only counts the rows, so that the next sheet may give its numbers to other students."""
    numbers = [int(cell) for row in table.rows if re.fullmatch(r"[1-9]\d{0,8}", cell := row.get(header))]
    if _USUAL_IDS.candidates([header]):  # Microsoft's forms call their count of answers ID
        return is_form(table) and header_key(header) == "id" and 0 < max(numbers, default=0) < 10_000
    counts = bool(numbers) and min(numbers) == 1 and max(numbers) <= 2 * len(table.rows)
    return counts or bool(_NEVER_IDS.candidates([header]))


def id_role(table: Table, chosen: str | None) -> Role:
    """A student's number before an address, and an address before a running number."""
    if chosen:
        return chosen_role(columns.ID, chosen)
    named = [header for header in table.headers if columns.ID.candidates([header])]
    real = [header for header in named if not is_running(table, header)]
    headers = columns.ID.candidates(real) or _addresses(table) or named[:1]
    return columns.ID.named(headers[0]) if len(headers) == 1 else Role("id", tuple(headers))


def _addresses(table: Table) -> list[str]:
    """The column of addresses, if each is one student's. In a form, a student may have answered twice."""
    names = columns.NAME.candidates(table.headers)
    for header in _EMAIL.candidates(table.headers):
        users = defaultdict(list)
        for row in table.rows:
            users[row.get(header)].append(tuple(header_key(row.get(name)) for name in names))
        users.pop("", None)
        most = max((len({*rows} if is_form(table) else rows) for rows in users.values()), default=0)
        if most == 1 and all("@" in address for address in users):
            return [header]
    return []


def mark_role(table: Table, options: Columns) -> Role:
    """In a sheet that Comarker wrote, or what is left of one, `score` is the machine's and never a mark."""
    keys, chosen, ours = set(map(header_key, table.headers)), options.mark, is_result_sheet(table)
    machine = {
        *TRAIT_RESULTS,
        *map(header_key, [*trait_result_headers(table.headers), *counted_headers(table)]),
    }
    if chosen and ours and header_key(f"{chosen}_mark") in keys:
        return columns.MARK.named(f"{chosen}_mark")
    if chosen and header_key(chosen) in keys and not (ours and header_key(chosen) in machine):
        return columns.MARK.named(chosen)
    if options.only_that_mark:
        return Role("mark", ())
    return chosen_role(
        columns.MARK, "mark" if ours or ({"mark", "score"} <= keys and not is_none(chosen)) else chosen
    )


def student_rows(table: Table, found: Mapping[str, str]) -> tuple[list[Row], list[str]]:
    """The rows that are a student's, and a notice of the rest: totals, averages and stray cells."""
    id_, name, text = map(found.get, ("id", "name", "text"))

    def labels(row: Row) -> set[str]:
        """What says whose row it is. A figure under the names or the essays is a count of them."""
        if len(row.get(text)) > LABEL_CHARACTERS:
            return {"essay"}
        cells = [row.get(id_), *(cell for cell in map(row.get, (name, text)) if not _FIGURE.fullmatch(cell))]
        return {header_key(re.sub(r"[(（].*", "", cell)) or header_key(cell) for cell in cells} - {""}

    def is_summary(words: Collection[str]) -> bool:
        return bool(words) and all(map(_SUMMARY.fullmatch, words))

    labelled = [(row, labels(row)) for row in table.rows]
    # Max and Min are also students' names.
    extremes = {"max", "min"} if any(is_summary(words) for _, words in labelled) else set()
    rows: list[Row] = []
    left_out: list[Row] = []
    for row, words in labelled:
        if words:
            nobodys = is_summary(words) or words <= extremes
        else:
            # In a list of marks, a mark without an id is somebody's.
            stray = (id_ or name) and not row.get(text or found.get("mark"))
            nobodys = bool(stray) or is_summary([header_key(row.get(table.headers[0]))])
        (left_out if nobodys else rows).append(row)
    places = [row.place for row in left_out]
    notice = Message(
        "Left out as no student's row: {places}.", places=joined(places[:5] + ["…"] * (len(places) > 5), "; ")
    )
    return rows, [notice] * bool(places)


def read_marks(
    table: Table, rows: Sequence[Row], header: str | None, chosen: Columns
) -> tuple[list[str], list[str]]:
    """Each row's mark as typed, and the notices that say where they came from."""
    marks = [_typed_mark(row, header) for row in rows]
    if not header or not any(marks):
        return marks, []
    notices: list[str] = []
    own_score = is_form(table) and header_key(header) in _FORM_SCORES
    if own_score and (zeros := sum(bool(_ZERO.fullmatch(mark)) for mark in marks)):
        marks = ["" if _ZERO.fullmatch(mark) else mark for mark in marks]
        notices.append(
            Message(
                "{place}: the 0 under {header!r} in {rows} is not read as a mark. A form gives it to work that nobody has marked.",
                place=table.place,
                header=header,
                rows=counted(zeros, "row"),
            )
        )
    if not any(marks):
        return marks, notices
    vouched = is_result_sheet(table) or header_key(chosen.mark or "") == header_key(header)
    if not vouched and (doubt := _FORMS_OWN if own_score else _doubt(table, header, marks)):
        if is_none(chosen.mark):
            return [""] * len(marks), notices
        raise ComarkerError(
            Message(
                "{place}: the column {header!r} does not look like marks: {doubt}. Say whether it holds your marks.",
                place=table.place,
                header=header,
                doubt=doubt,
            ),
            Message(
                'If it does, add --mark-column "{header}". If not, name the right column, or add --mark-column none.',
                header=header,
            ),
            "columns.mark",
        )
    return marks, [*notices, marks_notice(table.place, header)]


def marks_notice(place: str, header: str) -> Message:
    return Message("{place}: marks were read from the column {header!r}.", place=place, header=header)


def _doubt(table: Table, header: str, marks: Sequence[str]) -> str:
    """Why a column with a name for marks may hold something else."""
    counts = Counter(filter(None, marks))
    filled, key = counts.total(), header_key(header)
    if key == "grade" and 2 * sum(n for mark, n in counts.items() if _YEAR.fullmatch(mark)) > filled:
        return _SCHOOL_YEARS
    if filled < 0.8 * len(marks) or filled == len(
        counts
    ):  # somebody is part of the way through, or all differ
        return ""
    if key == "grade" and all(re.fullmatch(r"0?[1-9]|1[0-3]", mark) for mark in counts):
        low, high = min(map(int, counts)), max(map(int, counts))
        rivals = columns.MARK.candidates([other for other in table.headers if other != header])
        few = filled >= 2 * len(counts) and (bool(rivals) or (low >= 6 and high <= 12 and high - low <= 3))
        if few or (len(counts) <= 2 and high - low <= 2):
            return _SCHOOL_YEARS
    if len(counts) == 1 and (_ZERO.fullmatch(min(counts)) or (filled > 2 and key not in ("mark", "marks"))):
        return Message("every row has {mark}", mark=min(counts))
    return ""


def _typed_mark(row: Row, header: str | None) -> str:
    mark = row.get(header)
    if isinstance(mark, DateCell):
        raise ComarkerError(
            Message(
                "{place}: the mark is a date, {mark}. A spreadsheet makes one of 12/15. Format the column as Text and type the mark again.",
                place=row.place,
                mark=str(mark),
            )
        )
    return mark


def essay_roles(chosen: Columns) -> list[Role]:
    """Those that need no look at the cells."""
    return [
        columns.TEXT.named(chosen.text),
        chosen_role(columns.NAME, chosen.name),
        columns.OFF_TOPIC,
        chosen_role(columns.COHORT, chosen.cohort),
        chosen_role(columns.PROMPT, chosen.prompt),
    ]


def essay_columns(table: Table, chosen: Columns) -> Mapping[str, str]:
    """The header that plays each role in a table of essays."""
    roles = essay_roles(chosen)
    taken = {header for role in roles if role.chosen for header in role.candidates(table.headers)}
    ids = id_role(table, chosen.id)
    if chosen.id or not taken.intersection(ids.names):
        roles.insert(0, ids)
    found = find_columns(table.headers, [*roles, mark_role(table, chosen)], table.place)
    for role in roles:
        if role.chosen and role.name not in found:
            raise ComarkerError(
                Message(
                    "{place} has no column {header} (it has {headers}).",
                    place=table.place,
                    header=role.names[0],
                    headers=listed_headers(table),
                ),
                Message("Correct --{role}-column.", role=role.name),
                f"columns.{role.name}",
            )
    return found
