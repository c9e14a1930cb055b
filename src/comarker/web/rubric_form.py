"""A rubric as it is typed on the task page, and changing it without losing a mark."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from comarker.errors import ComarkerError
from comarker.records import Rubric, Scale, Trait
from comarker.records.rubric import MARK
from comarker.reports.students import display_name
from comarker.web.store import essays, marks
from comarker.web.store.core import Criterion, Tables
from comarker.wording import Message, listed

_LEVEL = re.compile(r"\s*([^:：=]+?)\s*[:：=]\s*(\S.*)")


@dataclass(frozen=True)
class Row:
    """One criterion's boxes."""

    name: str = ""
    scale: str = ""
    weight: str = "1"
    levels: str = ""
    was: str = ""
    """Its name when the page was made, so that its marks follow a new name."""

    @classmethod
    def of(cls, criterion: Criterion) -> "Row":
        weight = "" if criterion.weight is None else f"{criterion.weight:.10g}"
        levels = "\n".join(f"{mark}: {words}" for mark, words in criterion.levels.items())
        return cls(criterion.name, criterion.scale, weight, levels, criterion.name)

    def criterion(self) -> Criterion:
        if not self.name:
            raise ComarkerError(Message("Each criterion needs a name of its own."), setting="traits")
        try:
            scale = Scale.parse(self.scale) if self.scale else None
        except ComarkerError as error:
            raise self._fault(error.message) from error
        if scale is None:
            raise self._fault(Message("Give it a scale, such as 0-5."))
        return Criterion(self.name, self.scale, self._weight(), self._levels(scale))

    def _fault(self, cause: str) -> ComarkerError:
        return ComarkerError(Message("{name}: {cause}", name=self.name, cause=cause), setting="traits")

    def _weight(self) -> float | None:
        try:
            return (
                float(unicodedata.normalize("NFKC", self.weight).replace(",", ".")) if self.weight else None
            )
        except ValueError:
            raise self._fault(Message("Write its weight as a number, such as 1 or 0.5.")) from None

    def _levels(self, scale: Scale) -> dict[str, str]:
        levels = {}
        for line in filter(str.strip, self.levels.splitlines()):
            try:
                match = _LEVEL.fullmatch(line)
                mark = scale.show(scale.read(match[1])) if match else ""
            except ValueError:
                mark = ""
            if not match or not mark or mark in levels:
                raise self._fault(
                    Message(
                        "Start each line of levels with a different mark from {scale} and a colon. Correct “{line}”.",
                        scale=str(scale),
                        line=line.strip(),
                    )
                )
            levels[mark] = match[2].strip()
        return levels


def criterion_of(trait: Trait) -> Criterion:
    levels = {trait.scale.show(mark): words for mark, words in trait.levels.items()}
    return Criterion(trait.name, str(trait.scale), trait.weight, levels)


class LeavesMarks(ComarkerError):
    """The new rubric has no place for some marks, so the teacher is asked first."""

    def __init__(self, traits: Sequence[str], count: int) -> None:
        names = listed([Message("the whole essay") if name == MARK else name for name in traits])
        message = Message(
            "Nothing is changed yet. This would set aside your marks for {names} (essays with such marks: {count:,}). "
            "To agree, tick the box beside Save, and choose any files again.",
            names=names,
            count=count,
        )
        super().__init__(message)
        self.agreement = repr(sorted(traits))


def carry_marks(tables: Tables, item: str, new: Rubric, renamed: Mapping[str, str], agreement: str) -> None:
    """Every mark fits the new rubric, or the teacher has agreed to set it aside, or this raises."""
    stored = tables.item(item)
    old = [trait.name for trait in stored.rubric.traits] if stored.scale else []
    renamed = {was: name for was, name in renamed.items() if was in old and was != name}
    used = {name for entry in marks.history(tables, item) for name in entry.marks}
    for name in used.intersection(renamed.values()).difference(renamed):
        message = Message("Another criterion's marks are kept under {name}. Choose another name.", name=name)
        raise ComarkerError(message, setting="traits")
    marks.rename_traits(tables, item, renamed)

    entries, scales = marks.current(tables, item), {trait.name: trait.scale for trait in new.traits}
    marked = [
        (essay, entries[essay.id].marks) for essay in essays.essays(tables, item) if essay.id in entries
    ]
    for essay, given in marked:
        for name in given.keys() & scales.keys():
            try:
                scales[name].read(given[name])
            except ValueError:
                message = Message(
                    "You gave {name} the mark {mark}, which is not on the scale {scale}. Change the mark first.",
                    name=display_name(essay),
                    mark=given[name] if new.single else f"{given[name]} ({name})",
                    scale=str(scales[name]),
                )
                raise ComarkerError(message) from None
    gone = {renamed.get(name, name) for name in old} - scales.keys()
    if left := [names for _, given in marked if (names := gone & given.keys())]:
        question = LeavesMarks(sorted(set().union(*left)), len(left))
        if agreement != question.agreement:
            raise question
