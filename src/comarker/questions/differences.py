"""What differs between two questions: the evidence that they are judged on, and the words for it."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import Literal

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA, Indel

from comarker.questions.normalised import FALSE, NONE_OF_THEM, TRUE, Normalised, value
from comarker.questions.normalising import Tokens
from comarker.text.characters import HAN
from comarker.text.frequencies import word_shares
from comarker.text.languages import CHINESE, ENGLISH
from comarker.text.memo import Memo

# Words that put a question without being part of what it asks.
FRAME = (ENGLISH.stop_words | CHINESE.stop_words | frozenset(
    """following statement statements called known name named term considered best describes describe example
    given find value choose select correct true answer question used use ( ) -
    下列 以下 下面 下述 哪 哪个 哪些 哪项 哪种 哪一 一项 一组 一条 选项 各项 说法 叙述 描述 表述 属于 称为 叫做 指 所谓 多少 几
    其中 则 那么 若 已知 设 请问 问 求 时 有关 正确 分别 进行 一共 共 将 应当 怎样 如何 根据 按照 一 为 是 是从 该 此""".split()
)) - frozenset("before after more most few above below over under up down against only all 上 下 最 更".split())  # fmt: skip
_NEGATION = re.compile(
    r"\b(?:not|no|never|except|excluding|incorrect(?:ly)?|false|untrue|wrong|least|without|unlikely|neither)\b"
    r"|不(?![同久仅但断过少定论管锈])|没有?|错误|有误|除外|无(?![论线数穷限机产])|未(?![来知])|(?<![南是])非(?![常洲])",
    re.IGNORECASE,
)
_NEGATING_NOTHING = re.compile(
    r"true (?:or|/) false|or not\b|是不是|有没有|\((?:不计|不考虑|不足)[^()]*\)", re.IGNORECASE
)
_RUN = re.compile(f"[{HAN}]+|[^{HAN} ]+")
_HAN_GAP = re.compile(f"(?<=[{HAN}]) (?=[{HAN}])")
_CHINESE_NUMBER = re.compile(r"(?<![唯统同哪每这那某之])[二两三四五六七八九十]+|(?<=[第有])一")
_DIGITS = {**{char: n for n, char in enumerate("一二三四五六七八九", 1)}, "两": 2}
_ORDINALS = {
    word: str(n)
    for n, word in enumerate("first second third fourth fifth sixth seventh eighth ninth tenth".split(), 1)
} | {"half": "2", "twice": "2", "thirds": "3", "fourths": "4", "quarter": "4", "fifths": "5", "dozen": "12"}
_OPPOSITES = {
    frozenset(pair.split("/"))
    for pair in """上/下 左/右 前/后 内/外 高/低 大/小 多/少 长/短 增/减 升/降 正/负 快/慢 强/弱 早/晚 奇/偶 加/减 乘/除 东/西 南/北
    出/入 买/卖 优/缺 直/间 主/被 收/发 最大/最小 最高/最低 最多/最少 最长/最短 最早/最晚 男/女 动/静 阴/阳 酸/碱
    first/last before/after more/less more/fewer most/least largest/smallest highest/lowest longest/shortest
    increase/decrease increases/decreases maximum/minimum odd/even positive/negative left/right north/south
    east/west advantage/disadvantage above/below always/never greatest/smallest oldest/youngest sum/difference
    sum/product area/perimeter""".split()
}
_TRUTH_WORDS = frozenset(["true", "false", "right", "wrong", "not", "yes", "no"])
_LETTERS = re.compile("a?b?c?d?e?f?g?h?")
_ASKS = re.compile(r"(?:[?:]|[是为有括])\W*$|[下以]列|以下|哪|什么|如何|怎|多少")
SAME_OPTION = 0.8
GENERIC = 0.8
"""A stem whose words weigh no more, such as "Which statement is wrong?", asks nothing without its options."""
RAREST_ZIPF, CLOSING_WORDS = 3, 7

Edit = tuple[list[str], list[str]]
KeyRelation = Literal["missing", "same", "clash", "unrelated"]


def _frequencies(language: str) -> Mapping[str, float]:
    """The short list, which loads in a tenth of the time and goes down to RAREST_ZIPF."""
    return word_shares(language, "small")


@lru_cache(maxsize=300_000)
def weight(word: str) -> float:
    """From 0, for a word that only frames a question, to 1 for a rare one."""
    if word in FRAME:
        return 0.03
    if not word[0].isalpha():
        return 0.6
    zipf = math.log10(_frequencies("en" if word < "\u3400" else "zh").get(word.lower(), 1e-9)) + 9
    return max(7 - max(zipf, RAREST_ZIPF), 0.5) / (7 - RAREST_ZIPF)


def words(sequence: Tokens) -> list[str]:
    """Tokens, with Chinese characters joined into words."""
    text = " ".join(sequence)
    if text.isascii():
        return list(filter(None, sequence))
    runs = _RUN.findall(_HAN_GAP.sub("", text))
    return [
        word for run in runs for word in (CHINESE.segmenter.cut(run, False) if run[0] >= "\u3400" else [run])
    ]


stem_of = Memo[str, str](
    lambda word: ENGLISH.stem(word.lower()) if word < "\u3400" and len(word) > 2 else word
).__getitem__


def _chinese_number(text: str) -> str:
    tens, ten, ones = text.partition("十")
    return str(10 * _DIGITS.get(tens, 1) + _DIGITS.get(ones, 0) if ten else _DIGITS.get(text, text))


def _compact(answer: Tokens) -> str:
    text = "".join(answer).lower()
    return text if text.isascii() else _CHINESE_NUMBER.sub(lambda found: _chinese_number(found[0]), text)


class Reading:
    """One question's side of a comparison."""

    def __init__(self, question: Normalised) -> None:
        self.question = question
        self.words = words(question.stem)
        self.stems = list(map(stem_of, self.words))
        self.weights = dict(zip(self.stems, map(weight, self.words), strict=True))
        self.total = sum(self.weights.values()) + 1e-6
        self.text = "".join(self.stems)
        self.numbers = [token for token in question.stem if token[:1].isdigit()]
        self.spelt_numbers = [_ORDINALS[token] for token in question.stem if token in _ORDINALS]
        self.spelt_numbers += map(_chinese_number, _CHINESE_NUMBER.findall(self.text))
        self.options = sorted(map(_compact, question.options))
        self.key = "|".join(sorted(map(_compact, question.key)))
        self.offered = "|".join([*self.options, self.key])
        self.is_claim = question.key in ({TRUE}, {FALSE})
        self.is_lettered = bool(self.key and not self.options and _LETTERS.fullmatch(self.key))
        """Whether the key names an option that is not there."""
        self.answer = "" if self.is_claim or self.is_lettered or question.key == {NONE_OF_THEM} else self.key
        """The key, if it says anything. Half of all statements are true, and a quarter of all keys are A."""
        self.judges_claims = bool(question.options) and all(map(_TRUTH_WORDS.issuperset, question.options))
        self.negations = _NEGATION.findall(_NEGATING_NOTHING.sub("", question.text))
        self.signs = sorted(t for t in question.stem if len(t) == 1 and not t.isalnum() and t not in "()")

    @cached_property
    def is_statement(self) -> bool:
        """Whether it is to be judged true or false."""
        question = self.question
        if self.is_lettered:
            return self.key in ("a", "b") and not question.blanks and not _ASKS.search(question.text)
        return self.is_claim or question.kind == "true/false"


def is_typo(a: str, b: str) -> bool:
    """One is a misspelling of the other, and not another word."""
    if min(len(a), len(b)) < 4 or not (a + b).isalpha() or not (a + b).isascii() or OSA.distance(a, b) > 1:
        return False
    if a.replace("z", "s") == b.replace("z", "s"):
        return True
    rarer, commoner = sorted(word_shares("en", "large").get(word, 1e-8) for word in (a, b))
    # Two technical terms, such as nitrate and nitrite, are both rare. A misspelling is far rarer than its word.
    return rarer < 1e-7 and (commoner > 100 * rarer or sorted(a) == sorted(b))


@lru_cache(maxsize=100_000)
def _figures(text: str) -> list[str]:
    return re.findall(r"-?[\d.]+", text)


def _likeness(a: str, b: str) -> float:
    """Of two options or keys. Short ones and numbers are either the same or not."""
    if a == b:
        return 1
    if len(a) < 2 or len(b) < 2 or _figures(a) != _figures(b):
        return 0
    return max(fuzz.ratio(a, b) / 100, 0.85 * (a in b or b in a))


@dataclass
class Comparison:
    a: Reading
    b: Reading
    cosine: float | None = None
    """Between the encoder's vectors for the two stems. Only a close call has one."""
    evidence: list[float] | None = None
    """Its row for the classifiers, once they have asked for it."""

    @cached_property
    def stem_likeness(self) -> float:
        return Indel.normalized_similarity(self.a.text, self.b.text)

    @cached_property
    def edits(self) -> list[Edit]:
        """Each place where the stems differ: the first one's words there, and the second one's."""
        a, b, edits, i, j = self.a, self.b, [], 0, 0
        for block in Indel.editops(a.stems, b.stems).as_matching_blocks():
            if block.a > i or block.b > j:
                edits.append((a.words[i : block.a], b.words[j : block.b]))
            i, j = block.a + block.size, block.b + block.size
        return edits

    @cached_property
    def forms(self) -> list[tuple[str, str]]:
        """The words that keep their place and their stem, and change their ending or their capitals."""
        a, b = self.a, self.b
        return [
            (old, new)
            for block in Indel.editops(a.stems, b.stems).as_matching_blocks()
            for old, new in zip(a.words[block.a : block.a + block.size], b.words[block.b :], strict=False)
            if old != new
        ]

    @cached_property
    def unshared(self) -> tuple[dict[str, float], dict[str, float]]:
        """The words that each stem has and the other lacks, weighed by how far it lacks them."""

        replaced = (
            pair for old, new in self.edits if len(old) == len(new) for pair in zip(old, new, strict=True)
        )
        typos = {word for pair in replaced if is_typo(*pair) for word in pair}

        def lacked(reading: Reading, other: Reading) -> dict[str, float]:
            found = {}
            for word, stem in zip(reading.words, reading.stems, strict=True):
                if stem in other.weights or (
                    len(stem) > 2 - (stem >= "\u3400") and stem in other.text and stem.isalpha()
                ):
                    continue
                if stem >= "\u3400":
                    found[word] = (
                        reading.weights[stem]
                        * (1.2 - sum(char in other.text for char in stem) / len(stem))
                        / 1.2
                    )
                elif word not in typos:
                    found[word] = reading.weights[stem]
            return found

        return lacked(self.a, self.b), lacked(self.b, self.a)

    @cached_property
    def unshared_numbers(self) -> tuple[list[str], list[str]]:
        a, b = ({*side.numbers, *side.spelt_numbers} for side in (self.a, self.b))
        if self.a.is_claim != self.b.is_claim:  # a claim states what the other's key gives
            a, b = a | {self.a.key}, b | {self.b.key}
            return sorted(n for n in a - b if n[:1].isdigit()), sorted(n for n in b - a if n[:1].isdigit())
        return sorted(a - b), sorted(b - a)

    @cached_property
    def opposites(self) -> tuple[str, str] | None:
        """A word that has become its opposite where the stems otherwise run alike."""
        for old, new in self.edits:
            a, b = "".join(old), "".join(new)
            for x, y in product(old[-3:], new[-3:]):
                if (
                    len(x) > 1
                    and frozenset((x, y)) in _OPPOSITES
                    and x not in self.b.words
                    and y not in self.a.words
                ):
                    return x, y
            if len(a) == len(b) <= 8 and not a.isascii():
                changed = {frozenset(pair) for pair in zip(a, b, strict=True) if pair[0] != pair[1]}
                if changed and changed <= _OPPOSITES:
                    return a, b
        return None

    @cached_property
    def options_likeness(self) -> tuple[float, float]:
        """The share of options that both have exactly, and how close the rest come."""
        few, many = sorted((self.a.options, self.b.options), key=len)
        if not few or few == many:
            return (1, 1) if few else (0, 0)
        close = [1 if option in many else max(_likeness(option, other) for other in many) for option in few]
        return close.count(1) / len(few), sum(max(0, 2 * near - 1) for near in close) / len(few)

    @cached_property
    def key_likeness(self) -> float:
        a, b = self.a, self.b
        if a.question.key == b.question.key or (
            not (a.options and b.options) and a.question.key & b.question.key
        ):
            return 1
        values = [
            value(next(iter(side.question.key))) if len(side.question.key) == 1 else None for side in (a, b)
        ]
        if values[0] is not None and values[1] is not None:
            return float(values[0] == values[1])
        if a.is_claim != b.is_claim:
            claim, other = (a, b) if a.is_claim else (b, a)
            said = "".join(claim.question.stem).lower()
            return fuzz.partial_ratio(other.key, said) / 100 if claim.key == "true" else 0
        return 0 if a.is_claim else _likeness(a.key, b.key)

    @cached_property
    def keys(self) -> KeyRelation:
        """A clash is a key that the other question offers and rejects, or another answer where none is offered."""
        a, b = self.a.question, self.b.question
        if not a.key or not b.key:
            return "missing"
        if a.key == b.key:
            return "same"
        if a.key & (set(b.options) - b.key) or b.key & (set(a.options) - a.key):
            return "clash"
        if self.key_likeness >= SAME_OPTION or self._keys_are_each_others_nearest():
            return "same"
        numeric = all(value(answer) is not None for answer in a.key | b.key)
        short = not (a.options and b.options) and max(map(len, a.key | b.key)) <= 8
        comparable = self.a.is_claim == self.b.is_claim and (
            numeric or short or self.options_likeness[1] > 0.7
        )
        return "clash" if comparable else "unrelated"

    @property
    def same_answer(self) -> bool:
        """Whether they share a key that says something."""
        return bool(self.a.answer and self.b.answer) and self.keys == "same"

    @property
    def answers_clash(self) -> bool:
        """As a clash of `keys`, but not of letters whose options are not there."""
        return self.keys == "clash" and all(s.is_statement or not s.is_lettered for s in (self.a, self.b))

    def _keys_are_each_others_nearest(self) -> bool:
        """A right answer that was reworded is still more like the other's key than like its distractors."""
        sides = ((self.a, self.b), (self.b, self.a))
        rivals = [
            _likeness(reading.key, option)
            for reading, other in sides
            for option in other.options
            if option != other.key
        ]
        return bool(self.a.options and self.b.options) and self.key_likeness > max([0.6, *rivals])

    @cached_property
    def features(self) -> dict[str, float]:
        a, b = self.a, self.b
        lost = sorted(sum(side.values()) for side in self.unshared)
        shares = sorted(
            sum(side.values()) / reading.total for side, reading in zip(self.unshared, (a, b), strict=True)
        )
        heaviest = sorted(max(side.values(), default=0) for side in self.unshared)
        gone = self.unshared[0] | self.unshared[1]
        swaps = [min(sum(gone.get(word, 0) for word in side) for side in edit) for edit in self.edits]
        closing = [
            sum(side.get(w, 0) for w in reading.words[-CLOSING_WORDS:])
            for side, reading in zip(self.unshared, (a, b), strict=True)
        ]
        offered, (exact, close) = bool(a.options and b.options), self.options_likeness
        keyed, numbers = self.keys != "missing", sorted(map(len, self.unshared_numbers))
        same_stem = float(lost[1] < 0.25)
        option_length = min(sum(map(len, a.question.options)) / len(a.options), 15) / 15 if offered else 0
        telling_key = keyed and not (a.is_claim and b.is_claim) and not a.key[:1].isdigit()
        keyed_one, other = (a, b) if a.key else (b, a)
        key_offered = not keyed and bool(keyed_one.key and other.options) and not keyed_one.is_claim
        return {
            "stem_likeness": self.stem_likeness,
            "same_stem": same_stem,
            "stem_size": min(a.total, b.total, 8) / 8,
            "least_lost": min(lost[0], 3) ** 0.5,
            "most_lost": min(lost[1], 6) ** 0.5,
            "least_share_lost": shares[0],
            "most_share_lost": shares[1],
            "least_heaviest": heaviest[0],
            "most_heaviest": heaviest[1],
            "swap": min(max(swaps, default=0), 1.5),
            "one_edit": float(len(self.edits) == 1 and not same_stem),
            "closing": min(sum(closing), 2),
            "number_changed": float(numbers[0] > 0),
            "number_added": float(numbers[0] == 0 < numbers[1]),
            "numbers_shared": min(len({*a.numbers} & {*b.numbers}), 3) / 3 * (not numbers[0]),
            "signs_changed": min(Indel.distance(a.signs, b.signs), 3) / 3,
            "negation": float((len(a.negations) - len(b.negations)) % 2),
            "offered": float(offered),
            "options_exact": exact,
            "options_close": close,
            "long_options_close": (close - 0.5) * option_length,
            "generic_stem": offered * (1 - close) * (1 - min(a.total, b.total, 4) / 4),
            "key_likeness": keyed * (self.key_likeness - 0.5),
            "telling_key_likeness": telling_key * (self.key_likeness - 0.5),
            "key_clash": float(self.keys == "clash" and not same_stem),
            "key_clash_same_stem": float(self.keys == "clash" and same_stem and (not offered or close > 0.7)),
            "key_unrelated": float(self.keys == "unrelated"),
            "key_offered": max(_likeness(keyed_one.key, o) for o in other.options) - 0.7
            if key_offered
            else 0,
            "unkeyed_swap": (not keyed) * heaviest[0],
            "opposites": float(self.opposites is not None),
            "option_length": option_length,
            "keyed": float(keyed),
            "edits": min(len(self.edits), 6),
            "lone_swap": max(swaps, default=0) / (sum(lost) + 0.2),
            "lost_from_all": max(
                sum(v for w, v in side.items() if w not in other.offered)
                for side, other in zip(self.unshared, (b, a), strict=True)
            )
            ** 0.5,
            "contained": fuzz.partial_ratio(a.text[-200:], b.text[-200:]) / 100,
            "whole_likeness": Indel.normalized_similarity(a.text + a.offered, b.text + b.offered),
            "symbols_lost": float(
                sum(len(word) == 1 and word.isascii() and word not in FRAME for word in gone)
            ),
            "chinese": float(a.question.language is CHINESE),
        }
