"""The English dictionary, and the pairs of words that students write side by side."""

import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import corpora
from comarker.text.languages import ENGLISH
from comarker.text.pieces import pieces

SCOWL = Path("/usr/share/dict")
"""Where Debian's wamerican, wbritish, wamerican-large and wbritish-large put their lists."""
RAREST_SUGGESTION, RAREST_LARGE, MIN_PAIRS = 2.3, 1.5, 3
SHORT_WORDS = set(
    "a I am an as at be by do go he hi if in is it me my no of oh on or so to up us we OK TV".split()
)
SLIPS = set("cant costed english loosing mans payed tho thru whit wont".split())
"""These are in the dictionary, but in an essay they are all but always misspellings."""
STOPS = [".", ","]
CORPORA = (
    ("essays/ellipse/train.csv", "full_text"),
    ("essays/asap/essays.csv", "essay"),
    ("essays/essayjudge/essays.csv", "text"),
    ("answers/commonlit/summaries.csv", "text"),
    ("answers/asap_sas/answers.csv", "text"),
    ("questions/banks/mmlu.csv", "stem"),
)


def _listed(suffix: str) -> set[str]:
    lists = (SCOWL / f"{land}-english{suffix}" for land in ("american", "british"))
    return {word for file in lists for word in file.read_text("utf-8").split() if word.isascii()}


def _frequency(word: str) -> float:
    return ENGLISH.zipf.get(word.lower(), 0)


def _texts(data: Path) -> Iterator[str]:
    for file, column in CORPORA:
        yield from (row[column].lower().replace("’", "'") for row in corpora.rows(data / file))


def _is_usual(word: str, standard: set[str]) -> bool:
    """Names and possessives must be common, and a word in small letters comes before the same with a capital."""
    if len(word) < 3:
        return word in SHORT_WORDS
    if word != word.lower() and word.lower() in standard:
        return False
    return _frequency(word) >= (RAREST_SUGGESTION if word.islower() and not word.endswith("'s") else 3.5)


def fit_lexicon(data: Path) -> dict[str, np.ndarray]:
    standard = _listed("") - SLIPS
    usual = STOPS + list(
        {word.lower(): word for word in sorted(standard) if _is_usual(word, standard)}.values()
    )
    large = {
        word
        for word in _listed("-large")
        if len(word) > 6 or (len(word) > 4 and _frequency(word) < RAREST_LARGE)
    }
    others = sorted(word for word in (standard | large).difference(usual, SLIPS) if not word.endswith("'s"))
    numbers = {word.lower(): number for number, word in enumerate(usual)}
    words = (word for text in _texts(data) for word in (".", *(text[a:b] for a, b in pieces(text))))
    stream = np.fromiter((numbers.get(word, len(usual)) for word in words), np.uint32)
    known = (stream[:-1] < len(usual)) & (stream[1:] < len(usual))
    pairs, counts = np.unique((stream[:-1] << 16 | stream[1:])[known], return_counts=True)
    return {
        "usual": np.frombuffer(zlib.compress(" ".join(usual).encode(), 9), np.uint8),
        "others": np.frombuffer(zlib.compress(" ".join(others).encode(), 9), np.uint8),
        "uses": np.append(np.bincount(stream)[: len(usual)], 0).astype(np.uint32),
        "pairs": pairs[counts >= MIN_PAIRS],
        "counts": np.minimum(counts[counts >= MIN_PAIRS], 65535).astype(np.uint16),
    }
