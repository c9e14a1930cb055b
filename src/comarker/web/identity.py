"""Which essays of a class's tasks are one student's. In doubt they stay apart: a gap is better than another's mark."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from comarker.jobs.assignment.admission.matching import names_of
from comarker.jobs.assignment.admission.roster import Portfolio, Roster

_SMALL_NUMBER = re.compile(r"\d{1,3}")
_NAMES_THE_WORK = re.compile(
    r"(?i)(my\W*)?(essay|writing|answer|homework|assignment|submission|paper|text|scan|img|image|photo|page|file|"
    r"doc|document|untitled|作文|作业|答卷|扫描件?|图片|照片|(新建.*)?文档|未命名)[\W\d_]*"
)


@dataclass
class Person:
    work: dict[str, Portfolio] = field(default_factory=dict)
    """By task, oldest first."""
    ids: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)
    """The spellings of their name, which may come from an id, as a file may be called after its student."""

    @property
    def is_named(self) -> bool:
        return any(student.name for student in self.work.values())

    @property
    def latest(self) -> tuple[str, Portfolio]:
        return next(reversed(self.work.items()))


def may_count(roster: Roster) -> set[str]:
    """The ids that may be no more than the order of the rows or files, and may be seat numbers."""
    counts_rows = roster.keys() == {str(number + 1) for number in range(len(roster))}
    return {
        id_
        for id_, student in roster.items()
        if _SMALL_NUMBER.fullmatch(id_)
        if counts_rows or not (student.identified and student.vouched and student.versions[0].cells)
    }


def _people_of(task: str, roster: Roster, seat_numbers: bool) -> list[Person]:
    doubtful, people = may_count(roster), []
    for id_, student in roster.items():
        generic = bool(_NAMES_THE_WORK.fullmatch(id_))
        own = seat_numbers if id_ in doubtful else student.identified and not generic
        names = names_of(student) if student.name or (student.identified and not generic) else set()
        ids = {(id_.lstrip("0") if _SMALL_NUMBER.fullmatch(id_) else id_).casefold()} if own else set()
        if not student.removed:
            people.append(Person({task: student}, ids, names))
    return people


def _clash(one: Person, other: Person) -> bool:
    """Names that differ, or else cohorts that differ with no name to vouch for the id."""
    if one.is_named and other.is_named:
        return one.names.isdisjoint(other.names)
    return len({person.latest[1].essay.cohort for person in (one, other)} - {""}) > 1


def _both_numbered(one: Person, other: Person) -> bool:
    """Whether each has an id besides the name."""
    return all(person.ids and person.is_named for person in (one, other))


def _links(new: Sequence[Person], known: Sequence[Person], shared_names: set[str]) -> dict[int, int]:
    """From places in `new` to places in `known`."""
    by_id, by_name = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
    for place, person in enumerate(known):
        for id_ in person.ids:
            by_id[id_].add(place)
        for name in person.names - shared_names:
            by_name[name].add(place)
    same_id = [{p for id_ in one.ids for p in by_id[id_] if not _clash(one, known[p])} for one in new]
    same_name = [{p for name in one.names for p in by_name[name]} for one in new]
    # Moodle numbers its participants afresh for each assignment. Elsewhere, another id is another student.
    renumbered = sum(map(bool, same_name)) > 1 and not any(map(set.intersection, same_id, same_name))
    claims = {}
    for number, one in enumerate(new):
        named = {p for p in same_name[number] if renumbered or not _both_numbered(one, known[p])}
        if len(found := same_id[number] or named) == 1:
            claims[number] = min(found)
    claimed = Counter(claims.values())
    links = {number: place for number, place in claims.items() if claimed[place] == 1}
    # Where few are recognised, the ids or names are another group's, and one that agrees may do so by chance.
    if 2 * len(links) > min(len(new), len(known)):
        return links
    return {n: place for n, place in links.items() if same_id[n] and _both_numbered(new[n], known[place])}


def people(rosters: Mapping[str, Roster], seat_numbers: bool = False) -> list[Person]:
    """`rosters` is by task, oldest first. With `seat_numbers`, the teacher vouches for ids that `may_count`."""
    tasks = [_people_of(task, roster, seat_numbers) for task, roster in rosters.items()]
    uses = (Counter(name for person in task for name in person.names) for task in tasks)
    shared_names = {name for counts in uses for name, count in counts.items() if count > 1}
    known: list[Person] = []
    for task in tasks:
        links = _links(task, known, shared_names)
        for number, person in enumerate(task):
            if number in links:
                same = known[links[number]]
                same.work |= person.work
                same.ids |= person.ids
                same.names |= person.names
            else:
                known.append(person)
    return known
