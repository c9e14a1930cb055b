"""Classes as teachers have them, drawn from the corpora: for choosing thresholds, and apart from those, for reporting."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from benchmarks import corpora
from benchmarks.tasks import ASAP_ESSAYS, Task, all_tasks, others
from comarker.essays.checks.topic.contents import segment_spans
from comarker.text.languages import ENGLISH, Language

CLASS_SIZE = 35
ASAP_REPORTED = 3 * CLASS_SIZE
SHORT_WORDS = (80, 199)
POINT_WORDS = 55


def part(task: Task, rows: slice) -> Task:
    return replace(task, ids=task.ids[rows], texts=task.texts[rows])


def reported_tasks(data: Path) -> list[Task]:
    """ELLIPSE's test part, HSK, and the ASAP essays that follow those on which the checks were fitted."""
    later = slice(ASAP_ESSAYS, ASAP_ESSAYS + ASAP_REPORTED)
    return [part(task, later) if task.corpus == "asap" else task for task in all_tasks(data)]


@cache
def development_tasks(data: Path) -> list[Task]:
    """The first ASAP essays, and a class on each prompt from ELLIPSE's training part.

    That part names no prompts, so each essay is given the one whose test essays it is most like.
    """
    tasks, train = all_tasks(data), corpora.ellipse_train(data)
    ellipse = [task for task in tasks if task.corpus == "ellipse"]
    tfidf = TfidfVectorizer(sublinear_tf=True, stop_words="english", min_df=3)
    vectors = tfidf.fit_transform(train.texts)
    centres = normalize(np.array([tfidf.transform(task.texts).mean(axis=0).A1 for task in ellipse]))
    nearest = (vectors @ centres.T).argmax(axis=1)
    found = [part(task, slice(ASAP_ESSAYS)) for task in tasks if task.corpus == "asap"]
    for number, task in enumerate(ellipse):
        if len(rows := np.flatnonzero(nearest == number)[:CLASS_SIZE]) == CLASS_SIZE:
            texts = [ENGLISH.prepare(train.texts[row]) for row in rows]
            found.append(replace(task, ids=[train.ids[row] for row in rows], texts=texts))
    return found


def classes(task: Task) -> list[Task]:
    """As many whole classes as its essays fill, each essay in one at most."""
    starts = range(0, len(task.texts) - CLASS_SIZE + 1, CLASS_SIZE)
    return [part(task, slice(start, start + CLASS_SIZE)) for start in starts]


def opening(text: str, language: Language, words: int) -> str:
    """Its first sentences, within so many words unless the very first are longer."""
    spans = segment_spans(text, language)
    sizes = np.cumsum([language.amount(text[start:end]) for start, end in spans])
    return text[: spans[max(sizes.searchsorted(words, "right") - 1, 0)][1]].strip()


@cache
def shortened(task: Task) -> Task:
    """Each essay of 200 words or more is cut to the length of a learner's letter."""
    (least, most), language = SHORT_WORDS, task.language

    def short(text: str) -> str:
        words = least + zlib.crc32(text.encode()) % (most - least)
        return text if language.amount(text) <= most else opening(text, language, words)

    return replace(task, texts=list(map(short, task.texts)))


def second_essay(task: Task, tasks: Sequence[Task], random: np.random.Generator) -> tuple[Task, str]:
    """A whole short essay on another task."""
    lenders = others(task, tasks)
    lender = lenders[random.integers(len(lenders))]
    return lender, shortened(lender).texts[random.integers(len(lender.texts))]


def three_point_tasks(tasks: Sequence[Task]) -> Iterator[Task]:
    """Prompts that ask for three unrelated points. An answer is three paragraphs, each the opening of an ELLIPSE essay."""
    folds = defaultdict(list)
    for task in tasks:
        if task.corpus == "ellipse" and len(task.texts) >= CLASS_SIZE:
            folds[task.fold].append(task)
    for in_fold in folds.values():
        for three in list(combinations(in_fold, 3))[:2]:
            answers = zip(*(task.texts[:CLASS_SIZE] for task in three), strict=True)
            texts = [
                ENGLISH.prepare("\n".join(opening(text, ENGLISH, POINT_WORDS) for text in answer))
                for answer in answers
            ]
            prompt = "\n".join(["Write about:", *(f"- {task.prompt}" for task in three)])
            yield replace(three[0], prompt=prompt, ids=three[0].ids[:CLASS_SIZE], texts=texts)
