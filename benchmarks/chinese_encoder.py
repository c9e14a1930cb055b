"""Which encoder suits Chinese essays, by cross-validation inside the training part of ACEA's first fold."""

from benchmarks import corpora
from benchmarks.harness import arguments, print_header, print_row, qwk
from benchmarks.screened import Sample
from comarker.essays.checks import Screened
from comarker.jobs.assignment import Assignment, Settings
from comarker.records import Essay, Rubric
from comarker.runtime.executor import Executor

CANDIDATES = (
    None,
    "google-bert/bert-base-chinese",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
)


def main() -> None:
    whole = corpora.acea(arguments(__doc__).data)
    train = whole.folds[0]["train"]
    essays = [Essay(whole.ids[row], whole.texts[row]) for row in train]
    print_header(["Encoder", "Leave-one-out QWK"])
    for name in CANDIDATES:
        assignment = Assignment(
            essays, Rubric.of(whole.scale), Settings(encoder=name, fast=not name), Executor()
        )
        # No check is run: some of these encoders would turn on the topic check's, and the others not.
        assignment.screened = [
            Screened(*[assignment.language.prepare(e.text)] * 2) for e in assignment.essays
        ]
        estimates = Sample(assignment, [essay.id for essay in essays]).predict(whole.marks[train])[1]
        print_row(name or "none", [qwk(estimates.values, train, whole)])


if __name__ == "__main__":
    main()
