"""The proofreader's marks against the errors that CoNLL-2014's two annotators marked."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import arguments, print_header, print_row
from comarker.essays.feedback.proofreading import Mistake, proofread
from comarker.essays.feedback.proofreading.context import lowered
from comarker.essays.feedback.proofreading.plain import Plain
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder
from comarker.text.languages import ENGLISH

ANNOTATORS, COMMONEST_TYPES = "01", 12
_DOCUMENT = re.compile(r"<DOC .*?</DOC>", re.DOTALL)
_PARAGRAPH = re.compile(r"<(?:P|TITLE)>\n(.*?)\n</(?:P|TITLE)>", re.DOTALL)
_ERROR = re.compile(
    r'<MISTAKE start_par="(\d+)" start_off="(\d+)" end_par="(\d+)" end_off="(\d+)">\s*<TYPE>(.*?)</TYPE>'
    r"\s*<CORRECTION>(?s:(.*?))</CORRECTION>"
)


@dataclass(frozen=True)
class Error:
    start: int
    end: int
    type: str
    correction: str
    annotator: str

    def overlaps(self, mark: Mistake) -> bool:
        # An insertion has no width, and belongs to the character after it.
        return mark.start < max(self.end, self.start + 1) and self.start < mark.end


@dataclass(frozen=True)
class Annotated:
    text: str
    errors: list[Error]
    """Both annotators' errors, so one that both marked is here twice."""


def _annotated(document: str, annotator: str) -> Annotated:
    paragraphs = _PARAGRAPH.findall(document)
    starts = [sum(len(paragraph) + 2 for paragraph in paragraphs[:n]) for n in range(len(paragraphs))]
    errors = [
        Error(starts[int(first)] + int(start), starts[int(last)] + int(end), type_, correction, annotator)
        for first, start, last, end, type_, correction in _ERROR.findall(document)
    ]
    return Annotated("\n\n".join(paragraphs), errors)


def conll(data: Path) -> list[Annotated]:
    files = {a: (data / f"essays/conll2014/official-2014.{a}.sgml").read_text("utf-8") for a in ANNOTATORS}
    first, second = (
        [_annotated(document, a) for document in _DOCUMENT.findall(file)] for a, file in files.items()
    )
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


def _words(text: str) -> list[str]:
    return lowered(Plain.of(text).text)


def _is_as_annotated(essay: Annotated, mark: Mistake) -> bool:
    """Whether the suggestion leaves the words that an annotator's corrections of that place leave."""
    for annotator in ANNOTATORS:
        errors = [
            e
            for e in essay.errors
            if e.annotator == annotator and e.start <= mark.end and mark.start <= e.end
        ]
        for chosen in (*([error] for error in errors), *([errors] if len(errors) > 1 else [])):
            start, end = min(mark.start, chosen[0].start), max(mark.end, *(error.end for error in chosen))
            theirs, done = [], start
            for error in chosen:
                theirs += [essay.text[done : error.start], error.correction]
                done = error.end
            ours = [essay.text[start : mark.start], mark.suggestion or "", essay.text[mark.end : end]]
            if _words(" ".join(ours)) == _words(" ".join([*theirs, essay.text[done:end]])):
                return True
    return False


def matching(marked: Marked, kind: str | None, of_all: bool = False) -> str:
    """Of the suggestions for places that an annotator corrected, or `of_all`."""
    pairs = [
        (e, m) for e, marks in marked for m in marks if kind in (None, m.kind) and m.suggestion is not None
    ]
    on_errors = [
        (essay, mark) for essay, mark in pairs if any(error.overlaps(mark) for error in essay.errors)
    ]
    hits = [_is_as_annotated(*pair) for pair in on_errors]
    return _share(hits + [False] * (len(pairs) - len(hits)) * of_all)


def matching_mechanics(marked: Marked) -> str:
    """An annotator who also changes the word, or its ending, files a misspelling under another type."""
    only = [
        (Annotated(e.text, [error for error in e.errors if error.type == "Mec"]), marks)
        for e, marks in marked
    ]
    return matching(only, "spelling")


def print_tables(columns: dict[str, Marked]) -> None:
    last = list(columns.values())[-1]
    kinds = [None, *(kind for kind, _ in Counter(m.kind for _, marks in last for m in marks).most_common())]
    for title, figure in (("Marks that overlap an error", precision), ("Suggestions that match", matching)):
        print_header([title, *columns])
        for kind in kinds:
            print_row(kind or "All", [figure(marked, kind) for marked in columns.values()])
    print_row(
        "spelling, also where no error is noted", [matching(m, "spelling", True) for m in columns.values()]
    )
    print_row(
        "spelling, where the error is noted as one of mechanics", map(matching_mechanics, columns.values())
    )
    print_header(["Errors that a mark overlaps", *columns])
    types = Counter(error.type for essay, _ in last for error in essay.errors)
    for type_ in (None, *(type_ for type_, _ in types.most_common(COMMONEST_TYPES))):
        print_row(type_ or "All", [recall(marked, type_) for marked in columns.values()])
    print(f"\nMarking every word has a precision of {chance_precision(last)}.")


def main() -> None:
    options = arguments(__doc__, "development")
    essays = conll(options.data)
    # Every third essay may be looked at while making choices. The rest are for the published figure.
    essays = essays[::3] if options.development else essays
    columns: dict[str, Marked] = {}
    for name, encoder in (("--fast", None), ("default", Encoder(ENGLISH.essay_encoder, Executor()))):
        proofs = proofread([essay.text for essay in essays], ENGLISH, encoder)
        columns[name] = [(essay, proof.mistakes) for essay, proof in zip(essays, proofs, strict=True)]
    if not options.development:
        test = [pair for number, pair in enumerate(columns["default"]) if number % 3]
        columns = {"default, test two-thirds": test, **columns}
    print_tables(columns)


if __name__ == "__main__":
    main()
