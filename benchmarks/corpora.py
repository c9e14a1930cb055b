"""The public essay corpora, from the folder that docs/benchmarks.md describes."""

import csv
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from comarker.records import Scale

# ASAP and ELLIPSE hide names behind tags. Plain words stand in for them, so that nothing is learnt
# from the tags. The same tag gets the same word throughout an essay.
STAND_INS = {
    "CAPS": "Sam Alex Monday English Google America Mom Christmas",
    "NUM": "12 3 20 100 7",
    "PERSON": "Smith John Maria David Lee",
    "LOCATION": "Boston Texas Canada Chicago",
    "ORGANIZATION": "Harvard Microsoft Yale NASA",
    "MONTH": "may",  # nearly always the verb, taken for the month
    "DATE": "today summer 2009 Friday",
    "PERCENT": "40% 75% 60%",
    "TIME": "night morning noon",
    "MONEY": "$20 $100",
    "DR": "Jones",
    "STATE": "Ohio",
    "CITY": "Denver",
    "EMAIL": "mail",
    "SCHOOL": "Lincoln",
    "NAME": "Maria John David Anna",
}
_ASAP_TAG = re.compile(rf"@({'|'.join(STAND_INS)})\d*")
_ELLIPSE_TAG = re.compile(r"Generic_(Name|City|[Ss]chool)|[A-Z]+_(NAME)")


def unmasked(text: str) -> str:
    def stand_in(match: re.Match[str]) -> str:
        words = STAND_INS[match[match.lastindex or 0].upper()].split()
        return words[zlib.crc32(f"{match[0]}{len(text)}".encode()) % len(words)]

    return _ELLIPSE_TAG.sub(stand_in, _ASAP_TAG.sub(stand_in, text))


@dataclass
class Corpus:
    name: str
    language: str
    scale: Scale
    ids: list[str]
    texts: list[str]
    marks: np.ndarray
    folds: list[dict[str, np.ndarray]] = field(default_factory=list)
    """For each fold, the positions in its `train`, `dev` and `test` parts."""
    prompts: list[str] = field(default_factory=list)
    """Each essay's prompt."""
    passage: str = ""

    def part(self, rows: Sequence[int]) -> "Corpus":
        """Some of its essays, with no folds."""
        ids, texts, prompts = (
            [values[row] for row in rows if values] for values in (self.ids, self.texts, self.prompts)
        )
        return replace(self, ids=ids, texts=texts, marks=self.marks[list(rows)], folds=[], prompts=prompts)


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def _folds(fold_of: np.ndarray) -> list[dict[str, np.ndarray]]:
    return [
        {"train": np.flatnonzero(fold_of != k), "dev": np.arange(0), "test": np.flatnonzero(fold_of == k)}
        for k in np.unique(fold_of)
    ]


def seeded_folds(count: int) -> list[dict[str, np.ndarray]]:
    return _folds(np.random.default_rng(0).permutation(count) % 5)


def asap(data: Path) -> list[Corpus]:
    folder = data / "essays" / "asap"
    essays = rows(folder / "essays.csv")
    part = {(row["fold"], row["essay_id"]): row["split"] for row in rows(folder / "folds.csv")}
    corpora = []
    for prompt in rows(folder / "prompts.csv"):
        own = [essay for essay in essays if essay["essay_set"] == prompt["essay_set"]]
        ids = [essay["essay_id"] for essay in own]
        parts = [np.array([part[fold, essay] for essay in ids]) for fold in "01234"]
        corpora.append(
            Corpus(
                f"asap-{prompt['essay_set']}",
                "en",
                Scale.parse(f"{prompt['min_score']}-{prompt['max_score']}"),
                ids,
                [unmasked(essay["essay"]) for essay in own],
                np.array([float(essay["domain1_score"]) for essay in own]),
                [{name: np.flatnonzero(p == name) for name in ("train", "dev", "test")} for p in parts],
                [prompt["prompt"]] * len(own),
                prompt["source_text"],
            )
        )
    return corpora


def ellipse_test(data: Path) -> Corpus:
    essays = rows(data / "essays" / "ellipse" / "test.csv")
    return Corpus(
        "ellipse",
        "en",
        Scale.parse("1-5:0.5"),
        [essay["id"] for essay in essays],
        [unmasked(essay["text"]) for essay in essays],
        np.array([float(essay["Overall"]) for essay in essays]),
        seeded_folds(len(essays)),
        [essay["prompt"] for essay in essays],
    )


ELLIPSE_TRAITS = ("cohesion", "syntax", "vocabulary", "phraseology", "grammar", "conventions")


def ellipse_train(data: Path) -> Corpus:
    """This part has no overall mark, so the mean of its six traits stands for one."""
    essays = rows(data / "essays" / "ellipse" / "train.csv")
    return Corpus(
        "ellipse-train",
        "en",
        Scale.parse("1-5:0.5"),
        [essay["text_id"] for essay in essays],
        [unmasked(essay["full_text"]) for essay in essays],
        np.array([np.mean([float(essay[trait]) for trait in ELLIPSE_TRAITS]) for essay in essays]),
        seeded_folds(len(essays)),
    )


def acea(data: Path) -> Corpus:
    essays = rows(data / "essays" / "acea" / "essays.csv")
    scale = Scale.parse("Bad,Medium,Great")
    return Corpus(
        "acea",
        "zh",
        scale,
        [essay["id"] for essay in essays],
        [essay["text"] for essay in essays],
        np.array([scale.read(essay["overall"]) for essay in essays]),
        _folds(np.array([essay["fold"] for essay in essays])),
    )
