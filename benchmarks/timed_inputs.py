"""The files on which commands are timed, for each language and size."""

import json
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from benchmarks import corpora
from benchmarks.large_inputs import QUESTION_HEADERS, Row, write_rows

CLASS, EXAM, EARLIER = 40, 2000, 60
MARKS = {CLASS: 20, EXAM: 200}
MARKERS, STRAY_EVERY = 4, 10
BANKS, PAIRS = {"en": "arc", "zh": "cmmlu"}, {"en": "qqp_dev", "zh": "lcqmc_dev"}
_PASSAGE = re.compile(r".{60,}?[。！？]", re.DOTALL)


@dataclass(frozen=True)
class Inputs:
    scale: str
    essays: Sequence[Row]
    earlier: Sequence[Row]
    """Others on the same task, to train a network on."""
    questions: Sequence[dict[str, str]]
    pairs: Sequence[dict[str, str]]

    @classmethod
    def of(cls, data: Path, language: str, size: int) -> "Inputs":
        scale, essays = _essays(data, language, size)
        bank = corpora.rows(data / "questions" / "banks" / f"{BANKS[language]}.csv")
        pairs = corpora.rows(data / "questions" / "pairs" / f"{PAIRS[language]}.csv")
        return cls(scale, essays[:size], essays[size : size + EARLIER], bank[:size], pairs[:size])

    @property
    def partly_marked(self) -> list[Row]:
        marks = MARKS[len(self.essays)]
        return [(*row[:3], row[3] * (n < marks)) for n, row in enumerate(self.essays)]

    @property
    def questions_as_sent(self) -> list[dict[str, object]]:
        return [{**question, "options": json.loads(question["options"])} for question in self.questions]

    def write(self) -> None:
        """Into the working folder. Markers and off-topic labels are made up."""
        headers = ("id", "cohort", "text", "mark")
        write_rows(Path("unmarked.csv"), headers[:3], (row[:3] for row in self.essays))
        write_rows(Path("class.csv"), headers, self.partly_marked)
        write_rows(Path("earlier.csv"), headers, self.earlier)
        marked = ((*row, f"marker {n % MARKERS}") for n, row in enumerate(self.essays))
        write_rows(Path("marked.csv"), (*headers, "marker"), marked)
        labelled = (
            (id_, cohort or f"set {n % 3}", text, "no" if n % STRAY_EVERY else "yes")
            for n, (id_, cohort, text, _) in enumerate(self.essays)
        )
        write_rows(Path("labelled.csv"), (*headers[:3], "off_topic"), labelled)
        Path("best.txt").write_text(max(self.essays, key=lambda row: float(row[3]))[2], encoding="utf-8")
        questions = ([question[name] for name in QUESTION_HEADERS] for question in self.questions)
        write_rows(Path("bank.csv"), QUESTION_HEADERS, questions)
        write_rows(Path("pairs.csv"), list(self.pairs[0]), (pair.values() for pair in self.pairs))


def _essays(data: Path, language: str, size: int) -> tuple[str, list[Row]]:
    if language == "en" and size == CLASS:
        found = islice(corpora.rows(data / "essays" / "asap" / "essays.csv"), size + EARLIER)
        return "2-12", [(r["essay_id"], "", corpora.unmasked(r["essay"]), r["domain1_score"]) for r in found]
    if size == CLASS:
        found = corpora.rows(data / "essays" / "hsk_scored" / "essays.csv")
        return "0-100", [(r["id"], "", r["text"], r["score"]) for r in found]
    draw = random.Random(0)
    if language == "en":
        answers = corpora.rows(data / "answers" / "asap_sas" / "answers.csv")
        rows = [
            (r["id"], r["prompt_id"], r["text"], r["score1"]) for r in answers if r["prompt_id"] in ("1", "2")
        ]
    else:
        # No Chinese corpus here has so many texts, so essays are cut into passages, with marks for their length.
        rows = [
            (f"{r['id']}-{n}", r["prompt"], text, str(min(len(text) // 40, 2) + draw.randrange(2)))
            for r in corpora.rows(data / "essays" / "hsk" / "essays.csv")
            for n, text in enumerate(_PASSAGE.findall(r["text"]))
        ]
    return "0-3", draw.sample(rows, size)
