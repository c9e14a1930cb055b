"""A class's students, each with every text that came for them. No change here loses a text."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import count

from comarker.errors import ComarkerError
from comarker.formats.essays.reading import text_hash
from comarker.records import Essay, Finding
from comarker.wording import Message, joined

SEVERAL = "several_files"


def version_key(version: Essay) -> str:
    """The same for one text however it was saved, and for one file that gave none."""
    return text_hash(version.work or (version.place if version.unreadable else ""))


def versions_of(essay: Essay) -> list[Essay]:
    """Each file of an essay as it was read, the scored one first."""
    first = replace(essay, files=(), remarks=tuple(r for r in essay.remarks if r.flag != SEVERAL))
    rest = (
        replace(
            first,
            text=file.text,
            place=file.name,
            unreadable=file.unreadable,
            scan=file.scan,
            mark="",
            remarks=(),
        )
        for file in essay.files[1:]
    )
    return [first, *rest]


def noting(version: Essay, mark: str) -> Essay:
    """With a note of a mark that it came with, beside any that it has."""
    if set(mark.split("; ")) <= {"", *version.mark.split("; ")}:
        return version
    return replace(version, mark=joined([version.mark, mark], "; ") if version.mark else mark)


@dataclass(frozen=True)
class Portfolio:
    """One student, and what they handed in."""

    id: str
    name: str
    identified: bool
    versions: tuple[Essay, ...]
    """Oldest first, each under the id and name that it came with. Its `mark` is only a note."""
    chosen: int = 0
    doubt: str = ""
    """Why the teacher should look at the other versions."""
    removed: bool = False
    vouched: bool = True
    """False if it was stored before ids were told from running numbers."""

    @classmethod
    def of(cls, essay: Essay) -> "Portfolio":
        doubt = next((remark.reason for remark in essay.remarks if remark.flag == SEVERAL), "")
        return cls(essay.id, essay.name, essay.identified, tuple(versions_of(essay)), doubt=doubt)

    @property
    def essay(self) -> Essay:
        """What is scored."""
        version = self.versions[self.chosen]
        return replace(
            version,
            id=self.id,
            name=self.name,
            identified=self.identified,
            mark="",
            cohort=version.cohort or self.versions[0].cohort,
            prompt=version.prompt or self.versions[0].prompt,
            remarks=version.remarks + (Finding(SEVERAL, self.doubt),) * bool(self.doubt),
        )

    def lacks(self, versions: Iterable[Essay]) -> list[Essay]:
        """Those that are new to it. A blank is nothing to keep."""
        known = set(map(version_key, self.versions))
        handed_in = {version_key(v): v for v in versions if v.text or v.unreadable}
        return [version for key, version in handed_in.items() if key not in known]

    def transcribed(self, essay: Essay) -> "Portfolio":
        """With this essay's transcript for the scored version."""
        version = replace(
            self.versions[self.chosen], text=essay.text, unreadable=essay.unreadable, scan=essay.scan
        )
        return replace(
            self, versions=(*self.versions[: self.chosen], version, *self.versions[self.chosen + 1 :])
        )

    def choosing(self, number: int) -> "Portfolio":
        return replace(self, chosen=number, doubt="", removed=False)

    def receiving(self, essay: Essay, replacing: bool) -> "Portfolio":
        """With all of an essay's files. One that is new and is not scored sends the student to review."""
        arrived = versions_of(essay)
        fresh = self.lacks(arrived)
        known = (noting(v, essay.mark) if version_key(v) == version_key(essay) else v for v in self.versions)
        portfolio = replace(self, versions=(*known, *fresh), removed=self.removed and not fresh)
        if replacing and essay.work:
            keys = list(map(version_key, portfolio.versions))
            portfolio = portfolio.choosing(keys.index(version_key(essay)))
        scored = portfolio.versions[portfolio.chosen]
        if unscored := [version for version in fresh if version is not scored]:
            doubt = Message(
                "Another text came for this student, and is not the one that is scored: {place}.",
                place=unscored[0].place,
            )
            return replace(portfolio, doubt=doubt)
        return portfolio

    def without(self, number: int) -> "Portfolio | None":
        """None if nothing that the student handed in is left."""
        rest = self.versions[:number] + self.versions[number + 1 :]
        if not rest:
            return None
        if number != self.chosen:
            return replace(self, versions=rest, chosen=self.chosen - (number < self.chosen), doubt="")
        last = max(range(len(rest)), key=lambda n: (bool(rest[n].text), n))
        return replace(self, versions=rest, chosen=last, doubt="")


Roster = dict[str, Portfolio]
"""By id. Removed students keep theirs, so that they can be put back."""


def free_id(wanted: str, *taken: Collection[str]) -> str:
    ids = (f"{wanted}-{number}" if number > 1 else wanted for number in count(1))
    return next(id_ for id_ in ids if not any(id_ in used for used in taken))


def check_new_id(id_: str, roster: Roster) -> None:
    if not id_:
        raise ComarkerError(Message("Type the student's id."), setting="id")
    if id_ in roster:
        raise ComarkerError(Message("Another student in this class has the id {id}.", id=id_), setting="id")
