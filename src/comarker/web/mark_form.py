"""What the form under an essay sends, and saving it to that essay and no other."""

from pydantic import BaseModel

from comarker.essays.scoring.results import CHANGED
from comarker.formats.essays.marksheet import short_hash
from comarker.records import Rubric, Trait
from comarker.records.rubric import MARK
from comarker.web.store import essays, marks
from comarker.web.store.core import Missing, Tables
from comarker.web.store.marks import DISAGREES, Entry
from comarker.wording import Message, joined


class MarkForm(BaseModel):
    mark: list[str] = []
    """One for each trait."""
    absent: bool = False
    clear: bool = False
    settle: bool = False
    """The marks stay as they are, and only the flags are settled."""
    flags: str = ""
    """Those whose reasons the page showed, with spaces between."""
    last_entry: int
    """The number of the essay's last entry when its page was made, or 0."""
    text_hash: str
    rubric_hash: str


class Refused(Exception):
    def __init__(self, status: int, message: str, box: int = 0) -> None:
        self.status, self.message, self.box = status, message, box


def rubric_hash(rubric: Rubric) -> str:
    """Of what gives a box its meaning."""
    return short_hash(repr([(trait.name, trait.scale) for trait in rubric.traits]))


def described(entry: Entry, rubric: Rubric) -> str:
    """Marks for traits that the rubric has since lost are named too."""
    if entry.absent or not entry.marks:
        return Message("absent") if entry.absent else Message("none")
    unnamed = rubric.single and len(entry.marks) == 1
    parts = (mark if name == MARK and unnamed else _named(name, mark) for name, mark in entry.marks.items())
    return joined(parts, ", ")


def _named(name: str, mark: str) -> str:
    return joined([Message("single mark") if name == MARK else name, mark])


def _read(trait: Trait, typed: str, box: int) -> str:
    try:
        return trait.scale.show(trait.scale.read(typed))
    except ValueError:
        scale = str(trait.scale)
        if trait.name == MARK:
            message = Message("Not saved: type a mark on the scale {scale}.", scale=scale)
        else:
            message = Message(
                "Not saved: type a mark for {name} on the scale {scale}.", name=trait.name, scale=scale
            )
        raise Refused(400, message, box) from None


def _entry(form: MarkForm, last: Entry, rubric: Rubric) -> Entry:
    if form.settle:
        return Entry(last.essay, form.text_hash, last.marks)
    if form.clear or form.absent:
        return Entry(last.essay, form.text_hash, absent=form.absent)
    boxes = list(zip(rubric.traits, form.mark + [""] * len(rubric.traits), strict=False))
    if any(trait.scale.means_absent(typed) for trait, typed in boxes):
        return Entry(last.essay, form.text_hash, absent=True)
    given = {trait.name: _read(trait, typed, box) for box, (trait, typed) in enumerate(boxes)}
    # Marks for traits that the rubric has lost wait for their return, unless the essay has changed.
    kept = last.marks if last.text_hash == form.text_hash else {}
    return Entry(last.essay, form.text_hash, given | {n: mark for n, mark in kept.items() if n not in given})


def save(tables: Tables, item: str, essay: str, form: MarkForm) -> None:
    """It needs no scores, so a mark is saved at once even while the class is being prepared again."""
    work = next((stored.work for stored in essays.essays(tables, item) if stored.id == essay), None)
    if work is None:
        raise Missing
    if form.text_hash != short_hash(work):
        raise Refused(409, Message("Not saved: this essay was replaced meanwhile. This is the new one."), -1)
    rubric = tables.item(item).rubric
    if form.rubric_hash != rubric_hash(rubric):
        raise Refused(409, Message("Not saved: the scale or the criteria have changed. Mark it again."), -1)
    last = marks.current(tables, item).get(essay, Entry(essay, form.text_hash))
    if (entry := _entry(form, last, rubric)) != last:  # or else it is confirmed, or was only sent twice
        if last.number not in (0, form.last_entry):
            message = Message(
                "Not saved: another tab has changed this essay's mark to {mark}. Save again to replace that.",
                mark=described(last, rubric),
            )
            raise Refused(409, message)
        marks.add(tables, item, [entry])
    if form.clear:
        return marks.reopen(tables, item, essay)
    shown = set(form.flags.split()) - {CHANGED.flag}
    if entry.marks != last.marks:
        marks.reopen(tables, item, essay, DISAGREES)
    if entry.marks != last.marks or last.number != form.last_entry:
        shown.discard(DISAGREES)  # the page doubted another mark
    marks.settle(tables, item, essay, form.text_hash, shown)
