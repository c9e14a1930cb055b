"""Training a scorer to keep."""

from dataclasses import replace
from typing import Unpack

from comarker.errors import ComarkerError
from comarker.jobs.assignment import Marking
from comarker.jobs.assignment.options import MarkOptions, executor_for, read_assignment
from comarker.jobs.assignment.settings import check_method
from comarker.jobs.read import EssaySource, File, paths
from comarker.modelfile import check_replaceable
from comarker.runtime.storage import check_writable
from comarker.wording import Message


def train_scorer(
    essays: EssaySource,
    output: File | None = None,
    *,
    method: str = "gp",
    vectors: File | None = None,
    **options: Unpack[MarkOptions],
) -> Marking:
    """Fit a scorer to marked essays. `score(..., model=)` takes the result's `model`, or the file `output`."""
    check_method(method, ("gp", "mlsn"))
    with executor_for(options, MarkOptions) as executor:
        read = read_assignment(essays, options, executor, paths(output), method=method, vectors=vectors)
        for path in paths(output):
            check_writable(path, read.files)
            check_replaceable(path)
        marks = read.marks
        for name in (name for name, given in marks.given.items() if not given):
            hint = Message("Add a `{name}` column, or --marks FILE.", name=name)
            raise ComarkerError(Message("No essay has a mark to train on."), hint, "marks")
        model, marking = read.assignment.trained(marks), read.assignment.score(marks)
        standard = read.learn()
    for path in paths(output):
        model.save(path)
    return replace(marking, model=model, standard=standard)
