"""The corpora as writing tasks, the folds that hold tasks out, and cohorts built from them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks import corpora
from comarker.text.languages import LANGUAGES, Language

FOLDS = 10
NO_FOLD = -1
ACEA_FOLD = 9
ASAP_ESSAYS = 300
"""Of each ASAP prompt, the checks are fitted on only the first so many."""


@dataclass(frozen=True, eq=False)
class Task:
    name: str
    corpus: str
    language: Language
    prompt: str
    ids: list[str]
    texts: list[str]
    """Prepared."""
    fold: int
    passage: str = ""


@dataclass(frozen=True)
class Cohort:
    task: Task
    members: list[tuple[Task, int]]

    @property
    def texts(self) -> list[str]:
        return [task.texts[row] for task, row in self.members]

    @property
    def off_topic(self) -> np.ndarray:
        return np.array([task is not self.task for task, _ in self.members])

    @property
    def folds(self) -> np.ndarray:
        """For each essay, the folds of the cohort's task and of the task that it was written for."""
        return np.array([(self.task.fold, task.fold) for task, _ in self.members])


@cache
def all_tasks(data: Path) -> list[Task]:
    english, ellipse = LANGUAGES["en"], corpora.ellipse_test(data)
    tasks = [
        Task(c.name, "asap", english, c.prompts[0], c.ids, [*map(english.prepare, c.texts)], fold, c.passage)
        for fold, c in enumerate(corpora.asap(data))
    ]
    hsk = [(row["prompt"], row["id"], row["text"]) for row in corpora.rows(data / "essays/hsk/essays.csv")]
    for corpus, code, rows in (
        ("ellipse", "en", zip(ellipse.prompts, ellipse.ids, ellipse.texts, strict=True)),
        ("hsk", "zh", hsk),
    ):
        by_prompt = defaultdict(dict)
        for prompt, id_, text in rows:
            by_prompt[prompt][id_] = LANGUAGES[code].prepare(text)
        for place, prompt in enumerate(np.random.default_rng(0).permutation(sorted(by_prompt)).tolist()):
            essays = by_prompt[prompt]
            tasks.append(
                Task(prompt, corpus, LANGUAGES[code], prompt, [*essays], [*essays.values()], place % FOLDS)
            )
    return tasks


def others(task: Task, tasks: Sequence[Task]) -> list[Task]:
    return [other for other in tasks if other.corpus == task.corpus and other is not task]


def built_cohort(
    task: Task,
    tasks: Sequence[Task],
    size: int,
    strays: int,
    random: np.random.Generator,
    alike: bool = False,
) -> Cohort:
    """Essays on the task, and strays borrowed from its corpus's other tasks: all from one if `alike`."""
    own = random.choice(len(task.texts), min(size, len(task.texts)), replace=False)
    lenders = others(task, tasks)
    chosen = (
        np.repeat(random.integers(len(lenders)), strays)
        if alike
        else random.integers(len(lenders), size=strays)
    )
    borrowed = dict.fromkeys((lenders[n], int(random.integers(len(lenders[n].texts)))) for n in chosen)
    return Cohort(task, [*((task, int(row)) for row in own), *borrowed])


def ellipse_cohorts(data: Path) -> list[Cohort]:
    tasks = {task.name: task for task in all_tasks(data) if task.corpus == "ellipse"}
    where = {id_: (task, row) for task in tasks.values() for row, id_ in enumerate(task.ids)}
    cohorts: dict[str, Cohort] = {}
    for row in corpora.rows(data / "essays/ellipse/offtopic_cohorts.csv"):
        cohort = cohorts.setdefault(row["cohort"], Cohort(tasks[row["prompt"]], []))
        cohort.members.append(where[row["id"]])
        assert (where[row["id"]][0] is not cohort.task) == (row["off_topic"] == "1")
    return list(cohorts.values())


def hsk_cohorts(data: Path) -> list[Cohort]:
    """As the ELLIPSE ones: 12 for each prompt, of 25 to 75 essays and 0 to 4 borrowed ones."""
    tasks, random = all_tasks(data), np.random.default_rng(1)
    chosen = [task for task in tasks if task.corpus == "hsk" and len(task.texts) >= 25] * 12
    return [built_cohort(task, tasks, random.integers(25, 76), random.integers(5), random) for task in chosen]


def padding(task: Task, tasks: Sequence[Task], words: float, random: np.random.Generator) -> tuple[Task, str]:
    """About so many words, in whole sentences, from an essay on another task."""
    language, lenders = task.language, others(task, tasks)
    lender = lenders[random.integers(len(lenders))]
    sentences = [
        s
        for row in random.integers(len(lender.texts), size=30)
        for s in language.sentences(lender.texts[row])
    ]
    sizes = np.cumsum([language.amount(sentence) for sentence in sentences])
    return lender, " ".join(sentences[: 1 + np.argmin(np.abs(sizes - words))])


def fitted_part(task: Task) -> Task:
    return replace(task, texts=task.texts[:ASAP_ESSAYS]) if task.corpus == "asap" else task
