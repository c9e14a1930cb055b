"""The proofreader's marks against the errors that CoNLL-2014's two annotators marked."""

import re
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import arguments, print_header, print_row
from comarker.essays.feedback.proofreading import Mistake
from comarker.essays.feedback.proofreading.edits import fitted_on
from comarker.essays.feedback.proofreading.proofreader import english_mistakes
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder
from comarker.text.languages import ENGLISH

OWN_KIND = {"ArtOrDet": "article", "Nn": "number"}
_DOCUMENT = re.compile(r"<DOC .*?</DOC>", re.DOTALL)
_PARAGRAPH = re.compile(r"<(?:P|TITLE)>\n(.*?)\n</(?:P|TITLE)>", re.DOTALL)
_ERROR = re.compile(
    r'<MISTAKE start_par="(\d+)" start_off="(\d+)" end_par="(\d+)" end_off="(\d+)">\s*<TYPE>(.*?)</TYPE>'
)


@dataclass(frozen=True)
class Error:
    start: int
    end: int
    type: str

    def overlaps(self, mark: Mistake) -> bool:
        # An insertion has no width, and belongs to the character after it.
        return mark.start < max(self.end, self.start + 1) and self.start < mark.end


@dataclass(frozen=True)
class Annotated:
    text: str
    errors: list[Error]
    """Both annotators' errors, so one that both marked is here twice."""


def _annotated(document: str) -> Annotated:
    paragraphs = _PARAGRAPH.findall(document)
    starts = [sum(len(paragraph) + 2 for paragraph in paragraphs[:n]) for n in range(len(paragraphs))]
    errors = [
        Error(starts[int(first)] + int(start), starts[int(last)] + int(end), type_)
        for first, start, last, end, type_ in _ERROR.findall(document)
    ]
    return Annotated("\n\n".join(paragraphs), errors)


def conll(data: Path) -> list[Annotated]:
    files = (data / "essays" / "conll2014" / f"official-2014.{annotator}.sgml" for annotator in "01")
    first, second = (map(_annotated, _DOCUMENT.findall(file.read_text(encoding="utf-8"))) for file in files)
    essays = []
    for one, other in zip(first, second, strict=True):
        assert one.text == other.text
        essays.append(Annotated(one.text, one.errors + other.errors))
    return essays


Marked = Sequence[tuple[Annotated, list[Mistake]]]


def _share(hits: Sequence[bool]) -> str:
    return f"{sum(hits) / len(hits):.1%} of {len(hits):,}" if hits else "none"


def precision(marked: Marked, kind: str | None = None) -> str:
    pairs = [(essay, mark) for essay, marks in marked for mark in marks if kind in (None, mark.kind)]
    return _share([any(error.overlaps(mark) for error in essay.errors) for essay, mark in pairs])


def recall(marked: Marked, type_: str | None, kind: str | None = None) -> str:
    pairs = [
        (error, marks) for essay, marks in marked for error in essay.errors if type_ in (None, error.type)
    ]
    return _share(
        [any(error.overlaps(m) and kind in (None, m.kind) for m in marks) for error, marks in pairs]
    )


def chance_precision(marked: Marked) -> str:
    """What marking every word would score."""
    words = (re.finditer(r"\w+", essay.text) for essay, _ in marked)
    marks = ([Mistake(*word.span(), "grammar", "", "") for word in found] for found in words)
    return precision([(essay, found) for (essay, _), found in zip(marked, marks, strict=True)])


def print_tables(columns: dict[str, Marked]) -> None:
    print_header(["Corrections that overlap an error", *columns])
    for kind in (None, "spelling", "punctuation", "grammar", "article", "number"):
        print_row(kind or "All corrections", [precision(marked, kind) for marked in columns.values()])
    print_row("Baseline: every word", map(chance_precision, columns.values()))
    print_header(["Errors that a correction overlaps", *columns])
    types = Counter(error.type for essay, _ in list(columns.values())[-1] for error in essay.errors)
    for type_ in (None, *(type_ for type_, _ in types.most_common())):
        print_row(type_ or "All errors", [recall(marked, type_) for marked in columns.values()])
        if kind := OWN_KIND.get(type_ or ""):
            print_row(f"{type_}, by `{kind}` corrections", [recall(m, type_, kind) for m in columns.values()])


def main() -> None:
    options = arguments(__doc__, "development")
    essays = conll(options.data)
    # Every third essay may be looked at while making choices. The rest are for the published figure.
    essays = essays[::3] if options.development else essays
    columns: dict[str, Marked] = {}
    for name, encoder in (
        ("rules only", None),
        ("default", fitted_on(Encoder(ENGLISH.essay_encoder, Executor()))),
    ):
        began = time.process_time()
        columns[name] = [(essay, english_mistakes(essay.text, encoder)) for essay in essays]
        print(f"{name}: {len(essays)} essays in {time.process_time() - began:.1f} core-seconds, uncached")
    if not options.development:
        test = [pair for number, pair in enumerate(columns["default"]) if number % 3]
        columns = {"default, test two-thirds": test, **columns}
    print_tables(columns)


if __name__ == "__main__":
    main()
