"""Inputs of an exam board's size, built from the real corpora without being copies of each other."""

import csv
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import count, islice
from pathlib import Path

from benchmarks.corpora import Corpus
from comarker.questions.differences import FRAME
from comarker.records import Question
from comarker.text.characters import HAN

ESSAY_HEADERS, QUESTION_HEADERS = ("id", "cohort", "text", "mark"), ("id", "stem", "options", "answer")
REPLACED_EVERY, BAND = 3, 20
_TERM = re.compile(rf"([{HAN}]|(?<![\\&<A-Za-z/])[A-Za-z]{{4,}}|\d\d+)")

Row = tuple[str, str, str, str]


def write_rows(path: Path, headers: Sequence[str], rows: Iterable[Row]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(headers)
        writer.writerows(rows)
    return path


def percent(corpus: Corpus, row: int) -> str:
    """A mark out of 100, so that one scorer can serve every prompt."""
    return f"{100 * (corpus.marks[row] - corpus.scale.low) / corpus.scale.span:.0f}"


def real_essays(corpora: Sequence[Corpus]) -> list[Row]:
    rows = [(c.ids[n], c.name, text, percent(c, n)) for c in corpora for n, text in enumerate(c.texts)]
    random.Random(0).shuffle(rows)
    return rows


def rewritten_essays(real: Sequence[Row], total: int) -> Iterator[Row]:
    """Each is a real essay, with its mark, in which every third word is drawn again.

    The new word is one that the prompt's essays have between the same two words, or else after the same one.
    So lengths, topics and word order stay natural, while few runs of six words survive.
    """
    between, after, draw = defaultdict(list), defaultdict(list), random.Random(1)
    for _, cohort, text, _ in real:
        words = text.split()
        for left, word, right in zip(words, words[1:], words[2:], strict=False):
            between[cohort, left, right].append(word)
            after[cohort, left].append(word)

    def rewritten(cohort: str, text: str) -> str:
        words = text.split()
        for place in range(1 + draw.randrange(REPLACED_EVERY), len(words) - 1, REPLACED_EVERY):
            left, word, right = words[place - 1 : place + 2]
            others = (draw.choice(o) for o in [between[cohort, left, right]] * 3 + [after[cohort, left]] * 3)
            words[place] = next((other for other in others if other != word), word)
        return " ".join(words)

    editions = ((f"{n}-{id_}", c, rewritten(c, text), m) for n in count() for id_, c, text, m in real)
    return islice(editions, total)


def question_rows(questions: Iterable[Question]) -> Iterator[Row]:
    return ((q.id, q.stem, json.dumps(q.options, ensure_ascii=False), q.answer) for q in questions)


def editions(real: Sequence[Question], total: int) -> Iterator[Question]:
    """The real questions, after `total - 1` editions of them, each with its own one-to-one change of terms.

    A content word, a Chinese character or a number becomes another of about the same frequency. So every
    edition has the real bank's duplicates and variants, and shares its vocabulary but few of its questions.
    """
    uses = Counter(t.lower() for q in real for text in (q.stem, *q.options) for t in _TERM.findall(text))
    kinds = defaultdict(list)
    for term, _ in uses.most_common():
        if term not in FRAME:
            kinds[term.isdigit(), term.isascii()].append(term)
    bands = [terms[start : start + BAND] for terms in kinds.values() for start in range(0, len(terms), BAND)]
    split = cache(_TERM.split)
    for edition in range(1, total):
        new = {t: band[(n + edition) % len(band)] for band in bands for n, t in enumerate(band)}

        def changed(text: str, new: dict[str, str] = new) -> str:
            parts = split(text).copy()
            parts[1::2] = map(new.get, map(str.lower, parts[1::2]), parts[1::2])
            return "".join(parts)

        for q in real:
            answer = q.answer if q.options else changed(q.answer)
            yield Question(f"{edition}-{q.id}", changed(q.stem), tuple(map(changed, q.options)), answer)
    yield from real
