"""Finding columns by the names that people give them."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from comarker.errors import ComarkerError
from comarker.wording import Message, listed

_UNIT = re.compile(r"[(\[].*?[)\]]|(?:/|out of)\s*\d+$")
_ASKING = re.compile(
    r"(?i)^\W*(?:q?\d+\s*[.、:)]\s*)?(?:(?:what is |what's |enter )?your |(?:请(?:输入|填写))?(?:[你您]的)?)"
)
"""What a form puts before the name of the thing that it asks for: `2、你的学号：`."""


@lru_cache(maxsize=2048)
def header_key(header: str) -> str:
    """`Student_ID` and ` student id: ` are one name."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", header).casefold())


@dataclass(frozen=True)
class Role:
    """What a column is for. A name in `fallbacks` counts only where none in `names` is there."""

    name: str
    names: tuple[str, ...]
    fallbacks: tuple[str, ...] = ()
    chosen: bool = False
    asked: bool = False
    """Whether it is about a student, so that a form may ask for it."""

    @classmethod
    def called(cls, name: str, names: str, fallbacks: str = "", asked: bool = False) -> "Role":
        return cls(name, (name, *names.split()), tuple(fallbacks.split()), asked=asked)

    def named(self, header: str | None) -> "Role":
        """The same role, in the column that the user chose, if they chose one."""
        return replace(self, names=(header,), fallbacks=(), chosen=True) if header else self

    def candidates(self, headers: Sequence[str]) -> list[str]:
        def key(header: str) -> str:
            bare = _UNIT.sub("", unicodedata.normalize("NFKC", header))  # `Mark (0-15)`, `mark /15`
            if self.asked:
                bare = _ASKING.sub("", bare.replace("#", "no"))
            return header_key(header if self.chosen else bare)

        if self.chosen and self.names[0] in headers:
            return [self.names[0]]
        for names in (self.names, self.fallbacks):
            wanted = set(map(header_key, names))
            if found := [header for header in headers if len(header) < 100 and key(header) in wanted]:
                return found
        return []


def find_columns(headers: Sequence[str], roles: Sequence[Role], place: str) -> Mapping[str, str]:
    """The header that plays each role. A role that no column plays is left out."""
    found: dict[str, str] = {}
    for role in sorted(roles, key=lambda role: not role.chosen):
        candidates = role.candidates([header for header in headers if header not in found.values()])
        if len(candidates) > 1:
            raise ComarkerError(
                Message(
                    "{place}: {headers} could each be the {role} column.",
                    place=place,
                    headers=listed(map(repr, candidates)),
                    role=Message.term(role.name),
                ),
                Message("Choose one with --{role}-column, or rename the other.", role=role.name),
                f"columns.{role.name}",
            )
        if candidates:
            found[role.name] = candidates[0]
    return found


ID = Role.called(
    "id",
    "student_id student_id_number student_number student_no essay_id text_id candidate_id candidate_number identifier "
    "学号 考号 准考证号 考生号 学生编号 作文编号 學號 标识符 识别码 識別碼",
    "no number sn serial_no serial_number file filename 编号 序号 座号 文件名 編號 序號",
    asked=True,
)
NAME = Role.called(
    "name",
    "student_name student's_name full_name student_full_name student's_full_name first_and_last_name "
    "name_and_surname pupil_name 姓名 学生姓名 全名",
    "student pupil author 学生 名字",
    asked=True,
)
FIRST_NAME = Role.called("first_name", "given_name forename 名", asked=True)
LAST_NAME = Role.called("last_name", "surname family_name 姓 姓氏", asked=True)
TEXT = Role.called(
    "text",
    "essay essay_text full_text student_essay 学生作文 作文 正文 作文内容 作文正文 文本",
    "content response answer body writing composition submission 内容 文章 答案 作答 內容",
)
MARK = Role.called(
    "mark",
    "marks score grade teacher_mark teacher_score 教师评分 分数 成绩 得分 评分 等级 分數 成績",
    "points total overall 总分",
)
COHORT = Role.called("cohort", "", "class essay_set 班级 班級", asked=True)
PROMPT = Role.called("prompt", "essay_prompt 题目 作文题目 題目", "task question")
OFF_TOPIC = Role.called("off_topic", "离题 跑题 是否离题 是否跑题")
