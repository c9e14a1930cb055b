"""Texts with their corrections, from learners of English and of Chinese."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from benchmarks import corpora

LABELS = Path(__file__).parents[1] / "labels"
HELD_OUT = 10
"""One labelled ELLIPSE essay in so many is kept for setting thresholds."""


class Correction(NamedTuple):
    start: int
    end: int
    replacement: str | None
    kind: str | None
    """None where the source does not say."""


@dataclass(frozen=True)
class Example:
    text: str
    corrections: list[Correction]


def _labels() -> list[dict]:
    files = sorted(LABELS.glob("ellipse-*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_bytes().splitlines()]


def labelled_ids() -> set[str]:
    """The ELLIPSE essays on which nothing that uses the tagger may be measured."""
    return {essay["id"] for essay in _labels()}


def ellipse(data: Path, held_out: bool) -> list[Example]:
    texts = {row["text_id"]: row["full_text"] for row in corpora.rows(data / "essays/ellipse/train.csv")}
    return [
        Example(texts[essay["id"]], [Correction(*edit) for edit in essay["edits"]])
        for essay in _labels()
        if (sum(essay["id"].encode()) % HELD_OUT == 0) == held_out
    ]


def _detokenised(sentence: str) -> str:
    return re.sub(r" (?=[.,;:!?)]|n't\b|'(?:s|m|d|re|ve|ll)\b)|(?<=\() ", "", sentence.strip())


def jfleg(data: Path) -> Iterator[Example]:
    """Each sentence with the rewrite that changes least, since the others mend style too."""
    for row in corpora.rows(data / "errors/jfleg/sentences.csv"):
        source = row["source"].split()
        target = min(json.loads(row["targets"]), key=lambda t: Levenshtein.distance(source, t.split()))
        text = _detokenised(row["source"])
        yield Example(text, [Correction(0, len(text), _detokenised(target), None)])


def joined(examples: list[Example], gap: str) -> Example:
    text, corrections = "", []
    for example in examples:
        shift = len(text)
        corrections += [c._replace(start=c.start + shift, end=c.end + shift) for c in example.corrections]
        text += example.text + gap
    return Example(text, corrections)


def sighan(data: Path, part: str) -> list[Example]:
    """`test` is 2015's test set, `development` the end of its training set and 2013's, and `training` all that is left."""
    parts: dict[str, list[Example]] = {"training": [], "development": [], "test": []}
    for row in corpora.rows(data / "errors/sighan/sentences.csv"):
        late = int(row["id"].rpartition("-")[2]) >= {"train15": 1700, "train13": 350}.get(
            row["id"].partition("-")[0], 1e9
        )
        name = (
            "test"
            if (row["year"], row["split"]) == ("2015", "test")
            else "development"
            if late
            else "training"
        )
        edits = [Correction(*edit, "character") for edit in json.loads(row["edits"])]
        parts[name].append(Example(row["source"], edits))
    kept_out = {example.text for name in ("development", "test") if name != part for example in parts[name]}
    return [example for example in parts[part] if part == "test" or example.text not in kept_out]
