"""The mistakes in Chinese: idioms, wrong characters, and punctuation after GB/T 15834."""

import re
from collections.abc import Iterator

from comarker.essays.feedback.proofreading.characters import (
    is_simplified,
    miswritten_idioms,
    wrong_characters,
)
from comarker.essays.feedback.proofreading.draft import Draft
from comarker.essays.feedback.proofreading.mistakes import Mistake
from comarker.essays.feedback.proofreading.miswritten import miswritten_words
from comarker.text.characters import HAN

_FULL_WIDTH = dict(zip(",.;:?!", "，。；：？！", strict=True))
_CLOSING = dict(zip("“「『《（", "”」』》）", strict=True))
_OPENING = {closing: opening for opening, closing in _CLOSING.items()}
_QUOTES = "“「『"
_UNPAIRED = "这个标点应成对使用，请检查是否少了另一半，或方向写反了。"

_DOTS = re.compile(rf"(?<=[{HAN}])(?:。{{3,}}|\.{{3,5}}(?!\.))")
_DOUBLED = re.compile(r"[，。、；：]{2,}")
_HALF_WIDTH = re.compile(rf"(?<=[{HAN}”》）])[,.;:?!](?= ?[{HAN}“《]|[”\r\n]|\Z)")
_LIST_NUMBER = re.compile(r"(?:^|\s)[一二三四五六七八九十]+$")
_PAIRED = re.compile(f'[{"".join([*_CLOSING, *_OPENING])}"()]')


def chinese_mistakes(draft: Draft) -> list[Mistake]:
    characters = [*miswritten_idioms(draft), *wrong_characters(draft)] if is_simplified(draft.text) else []
    return [*miswritten_words(draft.text), *characters, *_stops(draft.text), *_unpaired(draft.text)]


def _stops(text: str) -> Iterator[Mistake]:
    for found in _DOTS.finditer(text):
        yield Mistake(*found.span(), "punctuation", "省略号应写作“……”。", "……")
    for found in _DOUBLED.finditer(text):
        kept = "。" if "。" in found[0] else found[0][0]
        yield Mistake(*found.span(), "punctuation", "这里只需要一个标点。", kept)
    for found in _HALF_WIDTH.finditer(text):
        if not _LIST_NUMBER.search(text[max(0, found.start() - 4) : found.start()]):
            yield Mistake(*found.span(), "punctuation", "中文里要用全角标点。", _FULL_WIDTH[found[0]])


def _unpaired(text: str) -> Iterator[Mistake]:
    waiting: dict[str, list[int]] = {opening: [] for opening in _CLOSING}
    for found in _PAIRED.finditer(text):
        sign, place = {"(": "（", ")": "）"}.get(found[0], found[0]), found.start()
        if sign == '"':  # a straight quote may stand for either half
            sign = "”" if waiting["“"] else "“"
        if sign in _CLOSING:
            # A quotation of several paragraphs opens each of them and closes only the last.
            reopens = sign in _QUOTES and "\n" in text[len(text[:place].rstrip()) : place]
            if not (reopens and waiting[sign]):
                waiting[sign].append(place)
        elif waiting[_OPENING[sign]]:
            waiting[_OPENING[sign]].pop()
        elif sign != "）":  # "1）" numbers a list
            yield Mistake(place, place + 1, "punctuation", _UNPAIRED, None)
    for places in waiting.values():
        for place in places:
            yield Mistake(place, place + 1, "punctuation", _UNPAIRED, None)
