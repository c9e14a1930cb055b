"""Whether the words of two sentences pull against each other."""

import re
from functools import cache
from itertools import product
from typing import NamedTuple

from comarker.text.languages import LANGUAGES, Language

_NEGATION = re.compile(
    r"\b(?:not(?! only)|no(?! matter)|never|cannot|without|neither|none|nothing|nobody|\w+n't"
    r"|(?:do|does|did|is|was|are|were|ca|wo|could|would)nt)\b"
    r"|不(?![仅但过断少同管论然如])|没|无(?![论数])|未(?!来)|并非"
)
_CLAUSE_END = re.compile(r"[,;:()]|\b(?:but|because|whereas|while|although|and|so|which)\b|但|而|因为|所以")
_OPPOSITES = {
    "en": """increase rise grow gain/decrease fall shrink lose reduce drop, high/low, higher/lower, large big/small tiny,
        larger bigger/smaller, long/short, longer/shorter, hot warm/cold cool, hotter warmer/colder cooler,
        fast quick/slow, faster quicker/slower, strong violent/weak calm gentle still, stronger/weaker,
        strengthen/weaken, heavy/light, heavier/lighter, hard/soft, harder/softer easier, easy/difficult hard,
        safe harmless/dangerous unsafe harmful flammable, legal allow permit require/illegal forbid forbade ban prohibit,
        possible/impossible, succeed success successful/fail failure, open/closed, connect/disconnect separate,
        same equal/different, positive/negative, top/bottom, inside/outside, enter/leave exit, absorb/release,
        attract/repel, rich wealthy/poor, cheap/expensive, wet/dry, full/empty, alive/dead, win won/lose lost,
        accept/reject refuse, love/hate, true/false, good/bad, better/worse, best/worst, happy/sad unhappy,
        early/late, first/last, push/pull, expand/contract, melt/freeze, active/passive, common/rare, friend/enemy""",
    "zh": """增加 增多 增大 上升 提高/减少 减小 下降 降低, 高/低, 大/小, 多/少, 长/短, 快/慢, 热/冷, 强/弱, 重/轻,
        容易 方便 简单/困难 麻烦 复杂, 安全/危险, 允许 合法/禁止 违法 非法, 成功/失败, 正确/错误, 相同/不同 相反,
        吸收/释放 放出, 有利 有益/有害 不利, 支持 赞成/反对, 静态/动态, 连续/离散 分散, 有序/无序, 顶层/底层, 富裕/贫穷""",
}


@cache
def _opposites(code: str) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for pair in _OPPOSITES[code].split(","):
        one, other = ({*map(LANGUAGES[code].stem, side.split())} for side in pair.split("/"))
        for stem in one | other:
            found.setdefault(stem, set()).update(other if stem in one else one)
    return found


def _negations(text: str) -> int:
    return len(_NEGATION.findall(text.lower()))


def _facing(one: set[str], other: set[str], language: Language) -> set[str]:
    """The stems of each that have their opposite, and not themselves, in the other."""
    opposites = _opposites(language.code)
    return {s for a, b in ((one, other), (other, one)) for s in a - b if opposites.get(s, set()) & (b - a)}


def may_oppose(statement: str, sentence: str, language: Language) -> bool:
    """One has a negation, a number or a word whose opposite or rival the other has."""
    numbers = [set(re.findall(r"\d+", text)) for text in (statement, sentence)]
    return (
        _negations(statement) != _negations(sentence)
        or bool(numbers[0] - numbers[1] and numbers[1] - numbers[0])
        or bool(_facing(set(language.terms(statement)), set(language.terms(sentence)), language))
    )


class _Clause(NamedTuple):
    terms: set[str]
    denied: list[set[str]]
    """The terms after each of its negations."""

    @classmethod
    def of(cls, text: str, language: Language) -> "_Clause":
        runs = [set(language.terms(run)) for run in _NEGATION.split(text)]
        return cls(set().union(*runs), runs[1:])


def plainly_opposes(statement: str, sentence: str, language: Language) -> bool:
    """Of the same subject, a clause of each has the same words but for one negation, or one word for its opposite."""
    if not may_oppose(statement, sentence, language):
        return False
    stated, said = (
        [_Clause.of(part, language) for part in _CLAUSE_END.split(t.lower())] for t in (statement, sentence)
    )
    subject, reversals = language.terms(statement)[:1], set()
    for one, other in product(stated, said):
        facing, same = _facing(one.terms, other.terms, language), one.terms & other.terms
        shared, denied = len(same) + len(facing) // 2, one.denied + other.denied
        alike = (
            shared >= 2 and one.terms <= same | facing and len(other.terms) <= shared + max(1, shared // 2)
        )
        if alike and all(terms & (same | facing) for terms in denied):
            reversals.add((len(denied) + len(facing) // 2) % 2)
    return reversals == {1} and any(clause.terms.issuperset(subject) for clause in said)
