"""Synthetic inputs that are just large enough to be cut into chunks and shared out."""

import random
import re

from conftest import CLASS

from comarker import Essay, Question

COPIED = (
    "My grandmother grew runner beans up a wigwam of canes behind our school, and every July the garden "
    "smelled of warm earth. She said that students who water a seed each morning learn more about science "
    "and patience than any textbook could teach, so I think our principal should dig the first bed herself."
)
_THINGS = "copper zinc granite basalt quartz maple cedar willow heron otter beetle comet glacier delta magnet prism".split()
_VERBS = "absorbs reflects dissolves attracts erodes shelters outlasts resembles".split()


def many_essays(count=520):
    """Sentences of the example class in random company, in four cohorts. The first and last are one essay."""
    draw = random.Random(0)
    text = " ".join(path.read_text(encoding="utf-8") for path in sorted(CLASS.iterdir()))
    sentences = re.findall(r"[A-Z][^.\n]{20,}\.", text)
    essays = []
    for number in range(count):
        size = draw.randint(3, 8)
        own = COPIED if number in (0, count - 1) else " ".join(draw.sample(sentences, size))
        mark = str(size + draw.randint(0, 2)) if 0 < number <= 40 else ""
        essays.append(Essay(f"e{number}", own, mark, cohort="ABCD"[number % 4]))
    return essays


def many_questions(count, prefix="q", seed=0):
    """No two have many words in common."""
    draw = random.Random(seed)

    def name():
        return "".join(draw.choice("bcdfgklmnprstvz") + draw.choice("aeiou") for _ in range(4))

    return [
        Question(
            f"{prefix}{number}",
            f"Which {name()} {draw.choice(_VERBS)} the {name()} of a {draw.choice(_THINGS)}?",
            (name(), name(), name()),
            "B",
        )
        for number in range(count)
    ]


def essay_rows(essays):
    return [{"id": e.id, "cohort": e.cohort, "text": e.text, "mark": e.mark} for e in essays]


def question_rows(questions):
    return [
        {"id": q.id, "stem": q.stem, "options": "|".join(q.options), "answer": q.answer} for q in questions
    ]
