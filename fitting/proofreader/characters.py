"""Which Chinese characters sound or look alike, and native essays with such characters put in."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from pypinyin import Style, pinyin

from benchmarks import corpora
from comarker.text.languages import CHINESE
from fitting.proofreader.examples import Correction, Example

FONT = "NotoSansCJK-Regular.ttc"
LOOK_ALIKES, GLYPH = 8, 32
ERROR_RATE, SCHOOL_ESSAYS, EXAM_ESSAYS, HELD_OUT_ESSAYS = 0.03, 120, 220, 40


def simplified() -> list[str]:
    """The 6,763 characters of GB 2312, the 3,755 commonest first."""
    codes = (bytes([row, cell]) for row in range(0xB0, 0xF8) for cell in range(0xA1, 0xFF))
    return [character for code in codes if len(character := code.decode("gb2312", "ignore")) == 1]


def common() -> list[str]:
    return simplified()[:3755]


def sounds() -> dict[str, list[str]]:
    return {c: pinyin(c, Style.NORMAL, heteronym=True)[0][:2] for c in simplified()}


def looks() -> dict[str, str]:
    """The characters whose blurred glyphs are nearest to each one's."""
    font, characters = ImageFont.truetype(FONT, GLYPH, index=2), common()

    def glyph(character: str) -> np.ndarray:
        image = Image.new("L", (GLYPH, GLYPH))
        ImageDraw.Draw(image).text((GLYPH / 2, GLYPH / 2), character, 255, font, "mm")
        return np.asarray(image.filter(ImageFilter.GaussianBlur(0.8)), np.float32).ravel()

    glyphs = np.array(list(map(glyph, characters)))
    glyphs -= glyphs.mean(axis=0)
    glyphs /= np.linalg.norm(glyphs, axis=1, keepdims=True)
    nearest = np.argsort(-glyphs @ glyphs.T, axis=1)[:, 1 : LOOK_ALIKES + 1]
    return {c: "".join(characters[n] for n in row) for c, row in zip(characters, nearest, strict=True)}


def confusions(examples: Sequence[Example]) -> Counter[str]:
    """How often each character was written for each other one, as the two side by side."""
    return Counter(e.text[c.start] + c.replacement for e in examples for c in e.corrections if c.replacement)


def native_texts(data: Path, held_out: bool = False) -> list[str]:
    """ACEA's best essays are left for counting false alarms."""
    school = [row["text"] for row in corpora.rows(data / "essays/zh_school_aes/essays.csv")]
    exam = [
        row["text"] for row in corpora.rows(data / "essays/acea/essays.csv") if row["overall"] == "Medium"
    ]
    texts = exam[-HELD_OUT_ESSAYS:] if held_out else [*school[:SCHOOL_ESSAYS], *exam[:EXAM_ESSAYS]]
    return list(map(CHINESE.prepare, texts))


def with_wrong_characters(
    texts: Sequence[str], confused: Mapping[str, int], rate: float = ERROR_RATE
) -> Iterator[Example]:
    sound, look, chance, uses = sounds(), looks(), random.Random(0), Counter("".join(texts))
    by_sound, learners = defaultdict(list), defaultdict(list)
    for character, readings in sound.items():
        by_sound[readings[0]].append(character)
    for written, meant in confused:
        learners[meant].append(written)

    def wrong(character: str) -> str:
        alike = [other for other in by_sound[sound[character][0]] if other != character]
        both = [other for other in alike if other in look.get(character, "")]
        pools = [alike, both, look.get(character, "")[:3], learners[character]]
        pool = chance.choices(pools, [3, 4, 1, 3])[0] or alike or character
        return chance.choices(pool, [uses[other] ** 0.6 + 0.02 for other in pool])[0]

    for text in texts:
        # Pupils miswrite the rarer characters, and seldom 我 or 了.
        odds = {c: min(2, (300 / uses[c]) ** 0.4) for c in set(text) if c in sound}
        written = "".join(wrong(c) if chance.random() < rate * odds.get(c, 0) else c for c in text)
        changed = [place for place, character in enumerate(text) if written[place] != character]
        yield Example(written, [Correction(place, place + 1, text[place], "character") for place in changed])


def passages(examples: Sequence[Example]) -> Iterator[list[Example]]:
    """Runs of one to six, so that the tagger meets both a lone sentence and a full window."""
    chance, start = random.Random(0), 0
    while start < len(examples):
        yield list(examples[start : (start := start + chance.randint(1, 6))])
