"""Essays with the sentences that make each point (model-labelled), whole and with those sentences taken out."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks import answers
from comarker.records import Essay
from comarker.text.languages import Language, Span, commonest_language

LABELS = Path(__file__).with_name("point_labels.jsonl")
CLASS_SIZE, PARTS = 35, 3


@dataclass(frozen=True)
class Case:
    """One essay and one point."""

    id: str
    point: int
    kind: str
    """`present`, `removed`, or `absent` if the essay never made it."""
    spans: list[Span]


@dataclass(frozen=True)
class LabelledClass:
    name: str
    language: Language
    prompt: str
    essays: list[Essay]
    points: list[str]
    translated: list[str]
    """The points in the other language."""
    labels: dict[str, list[list[Span] | None]]
    """By id and point, places in the prepared text. None where the reading is in doubt."""

    def versions(self) -> Iterator[tuple[list[Essay], list[Case]]]:
        """The class whole, and then with one point taken out of every third essay, until each has lost each."""
        cases = [
            Case(id_, point, "present" if spans else "absent", spans)
            for id_, labels in self.labels.items()
            for point, spans in enumerate(labels)
            if spans is not None
        ]
        yield self.essays, cases
        for point, part in np.ndindex(len(self.points), PARTS):
            chosen = {c.id: c for c in [c for c in cases if c.point == point and c.spans][part::PARTS]}
            if chosen:
                essays = [without(e, chosen[e.id].spans) if e.id in chosen else e for e in self.essays]
                yield essays, [Case(id_, point, "removed", []) for id_ in chosen]


def without(essay: Essay, spans: list[Span]) -> Essay:
    edges = [0, *(edge for span in sorted(spans) for edge in span), len(essay.text)]
    return replace(essay, text="".join(essay.text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True)))


def labelled_classes(data: Path, part: str) -> Iterator[LabelledClass]:
    for task in map(json.loads, LABELS.read_text(encoding="utf-8").splitlines()):
        if task["part"] != part:
            continue
        name, prompt = task["question"], ""
        if "texts" in task:
            essays = [Essay(id_, text) for id_, text in task["texts"].items()]
        else:
            question = getattr(answers, task["corpus"])(data)[name].part(0, CLASS_SIZE)
            name, prompt, essays = question.name, question.prompt, question.essays
        language = commonest_language(essay.text for essay in essays)
        essays = [Essay(essay.id, language.prepare(essay.text)) for essay in essays]
        yield LabelledClass(
            name, language, prompt, essays, task["points"], task["translated"], task["labels"]
        )
