"""Whether what was given as a prompt names a topic at all."""

import re

from comarker.text.languages import Language, language_of

MAX_POINTS = 200
_CLAUSE_END = re.compile(r"[,;:•·、]| - |\(?\b\d[.)]")

# Words that set a task or label a class without saying what to write about.
_INSTRUCTIONS = frozenset(
    """write writing describe discuss explain tell argue compare give choose pick use include least
    写 写作 描述 讨论 谈谈 请 为题 以""".split()
)
_EMPTY = frozenset(
    """essay essays composition paragraph paragraphs text piece topic topics subject title theme prompt
    question task assignment homework exam test quiz midterm final paper draft option version form set
    group class period section cohort grade year level unit week term semester spring fall autumn summer
    winter lesson chapter part english chinese language free open choice anything something whatever like
    want wish interests interested interesting matters important word words page pages long minutes
    reasons examples details mock practice morning afternoon
    作文 文章 题目 话题 主题 自由 自拟 自选 任选 任意 不限 命题 文体 内容 题材 一篇 字 不少 不少于 少于
    左右 要求 班 班级 年级 一班 二班 三班 四班 五班 组 期中 期末 考试 期中考试 期末考试 月考 测验 作业
    单元 练习 试卷 卷 题 初一 初二 初三 高一 高二 高三 语文 英语 第一 第二 第三 喜欢 感兴趣""".split()
)


def _topic_words(prompt: str) -> tuple[list[str], bool]:
    """The words that could name a topic, and whether the prompt tells the student to do something."""
    language = language_of(prompt)
    if language is None:
        return [], False
    words = language.words(language.prepare(prompt))
    passed_over = _INSTRUCTIONS | _EMPTY | language.stop_words
    topical = [word for word in words if word not in passed_over and len(word) * language.units_per_word > 2]
    return topical, not _INSTRUCTIONS.isdisjoint(words)


def points(prompt: str, language: Language) -> list[str]:
    """What a prompt may be asking for, one thing at a time: its lines, their sentences, and the clauses of those."""
    sentences = [s for line in prompt.splitlines() for s in language.sentences(language.prepare(line))]
    clauses = [clause.strip() for sentence in sentences for clause in _CLAUSE_END.split(sentence)]
    return [*filter(names_a_topic, dict.fromkeys([*sentences, *clauses]))][:MAX_POINTS]


def names_a_topic(prompt: str) -> bool:
    """False for "A", "Class 3" and "Write on any topic that you like"."""
    return bool(_topic_words(prompt)[0])


def could_be_a_label(prompt: str) -> bool:
    """One bare word may be a title or a name for the class: "Honesty", "Blue group"."""
    topical, instructs = _topic_words(prompt)
    return len(topical) < 2 and not (topical and instructs)
