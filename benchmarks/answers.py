"""The corpora of answers that are marked for what they say, as tasks."""

import json
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from benchmarks.corpora import rows, unmasked
from comarker.essays.scoring.prior import Prior
from comarker.jobs.assignment import Assignment, Settings
from comarker.records import Essay, Rubric, Scale
from comarker.runtime.executor import Executor

Row = dict[str, str]


@dataclass(frozen=True)
class Question:
    name: str
    scale: Scale
    essays: list[Essay]
    """In the order of a hash of their ids, so that any run of them is a random class. `cells` has the corpus's row."""
    prompt: str = ""
    references: tuple[str, ...] = ()
    points: tuple[str, ...] = ()

    def part(self, start: int, count: int) -> "Question":
        return replace(self, essays=self.essays[start : start + count])

    def assignment(self, fast: bool, prior: Prior | None = None) -> Assignment:
        settings = Settings(self.prompt, self.references, fast=fast, points=self.points, prior=prior)
        return Assignment(self.essays, Rubric.of(self.scale), settings, Executor(), keep_features=True)


def _grouped(
    table: Iterable[Row], group: str, mark: Callable[[Row], str], id_: str = "id", text: str = "text"
) -> dict[str, list[Essay]]:
    found = defaultdict(list)
    for number, row in enumerate(table):
        found[row[group]].append(Essay(row.get(id_, str(number)), unmasked(row[text]), mark(row), cells=row))
    return {name: sorted(essays, key=lambda e: zlib.crc32(e.id.encode())) for name, essays in found.items()}


@cache
def asap_sas(data: Path) -> dict[str, Question]:
    """The points are the bullets of the rubric, in the four prompts that have any."""
    folder = data / "answers/asap_sas"
    answers, found = _grouped(rows(folder / "answers.csv"), "prompt_id", lambda row: row["score1"]), {}
    for row in rows(folder / "prompts.csv"):
        number = row["prompt_id"]
        bullets = re.findall(r"^[•*] (?!Other)(.+)", row["prompt_and_rubric"], re.MULTILINE)
        scale = Scale.parse(f"0-{max(essay.mark for essay in answers[number])}")
        points = tuple(bullets) if number in ("1", "2", "5", "6") else ()
        found[number] = Question(f"ASAP-SAS {number}", scale, answers[number], points=points)
    return found


@cache
def asap(data: Path) -> dict[str, Question]:
    """The prompt holds the passage, if there is one."""
    folder = data / "essays/asap"
    table = rows(folder / "essays.csv")
    essays = _grouped(table, "essay_set", lambda row: row["domain1_score"], "essay_id", "essay")
    return {
        row["essay_set"]: Question(
            f"ASAP {row['essay_set']}",
            Scale.parse(f"{row['min_score']}-{row['max_score']}"),
            essays[row["essay_set"]],
            f"{row['source_text']}\n{row['prompt']}".strip(),
        )
        for row in rows(folder / "prompts.csv")
    }


@cache
def commonlit(data: Path) -> dict[str, Question]:
    """The standardised content score becomes a mark from 0 to 12, in steps of half a standard deviation."""
    folder = data / "answers/commonlit"
    table = rows(folder / "summaries.csv")
    essays = _grouped(table, "prompt_id", lambda row: str(round(2 * float(row["content"]) + 4)))
    return {
        row["prompt_id"]: Question(
            row["title"], Scale.parse("0-12"), essays[row["prompt_id"]], f"{row['passage']}\n{row['prompt']}"
        )
        for row in rows(folder / "prompts.csv")
    }


def _with_references(folder: Path, scale: str, essays: dict[str, list[Essay]]) -> dict[str, Question]:
    return {
        name: Question(
            name, Scale.parse(scale), essays[name], row["prompt"], tuple(json.loads(row["references"]))
        )
        for row in rows(folder / "prompts.csv")
        if (name := row["prompt_id"]) in essays
    }


@cache
def zh_ads(data: Path) -> dict[str, Question]:
    folder = data / "answers/zh_ads"
    return _with_references(
        folder, "0-10", _grouped(rows(folder / "answers.csv"), "prompt_id", lambda r: r["score"])
    )


@cache
def semeval(data: Path, split: str) -> dict[str, Question]:
    """An answer's label is in its `cells`."""
    folder = data / "answers/semeval2013"
    table = [row for row in rows(folder / "answers.csv") if row["split"] == split]
    return _with_references(
        folder, "0-1", _grouped(table, "prompt_id", lambda r: str(int(r["label"] == "correct")))
    )


@cache
def hsk(data: Path) -> dict[str, Question]:
    essays = _grouped(rows(data / "essays/hsk/essays.csv"), "prompt", lambda row: "")
    return {title: Question(title, Scale.parse("0-100"), found, title) for title, found in essays.items()}
