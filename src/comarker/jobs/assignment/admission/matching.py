"""Whose each essay of a later upload is. Where that is in doubt, no essay is replaced and no mark moves."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Literal, NamedTuple

from comarker.formats.tables.columns import header_key
from comarker.jobs.assignment.admission.roster import Portfolio, Roster, free_id, version_key, versions_of
from comarker.records import Essay
from comarker.reports.students import display_name
from comarker.wording import Message

RUN_WORDS = 5
ALIKE = 0.5
"""The share of the shorter text's runs of words that a revision keeps."""
COMMON_RUN = 4
"""A run of words that more students than this use comes from the task."""
DISTINCTIVE_CHARACTERS = 100
"""Two students may well give the same answer if it is shorter."""
CANDIDATES, SUGGESTIONS = 10, 3
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W_]+")
_SMALL_NUMBER = re.compile(r"[1-9]\d{0,3}")


class Choice(NamedTuple):
    """What becomes of a row. To `join` a student keeps their essay, and stores any other text beside it."""

    action: Literal["add", "join", "replace", "skip"]
    student: str = ""

    def __str__(self) -> str:
        return f"{self.action}:{self.student}"


@dataclass(frozen=True)
class Row:
    essay: Essay
    choice: Choice
    new_id: str
    """Its id if it is added as a student."""
    suggested: tuple[str, ...] = ()
    """The students whom it may concern."""
    doubt: str = ""
    """Why the teacher should check the choice."""

    def as_new(self) -> Portfolio:
        identified = self.essay.identified and self.new_id == self.essay.id
        return replace(Portfolio.of(self.essay), id=self.new_id, identified=identified)


class Evidence(IntEnum):
    NONE = 0
    ONE_SIGN = 1
    """An id or a name alone. Students share names, and call their files alike."""
    TWO_SIGNS = 2
    SAME_TEXT = 3
    SAME_TEXT_AND_ID = 4


def _spellings(name: str) -> set[str]:
    """`Lee, Ann`, `Ann Lee` and `leeann` share one."""
    parts = [*filter(None, map(header_key, re.split(r"[\s,，、_]+", name)))]
    return {"".join(parts[turn:] + parts[:turn]) for turn in range(len(parts))}


def names_of(person: Essay | Portfolio) -> set[str]:
    """A file may be called after its student."""
    return _spellings(person.name or person.id * (not any(map(str.isdigit, person.id))))


def _runs(text: str) -> set[int]:
    words = _WORD.findall(text.casefold())
    return set(map(hash, zip(*(words[start:] for start in range(RUN_WORDS)), strict=False)))


def _extends(longer: str, id_: str) -> bool:
    """`s07 (1)` and `s07_v2` extend `s07`."""
    return longer.startswith(id_) and not longer[len(id_) :][:1].isalnum()


class _Matcher:
    def __init__(self, essays: Sequence[Essay], roster: Roster) -> None:
        self.roster = roster
        self.counts_rows = {essay.id for essay in essays} == {str(n + 1) for n in range(len(essays))}
        self.copies = Counter(map(version_key, essays))
        self.by_name, self.by_text = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
        self.by_run, self.lengths = defaultdict[int, list[str]](list), dict[str, int]()
        for id_, student in roster.items():
            for name in names_of(student):
                self.by_name[name].append(id_)
            for version in student.versions:
                if version.text or version.unreadable:
                    self.by_text[version_key(version)].append(id_)
            runs = _runs(student.versions[student.chosen].text)
            self.lengths[id_] = len(runs)
            for run in runs:
                self.by_run[run].append(id_)

    def _alike(self, essay: Essay) -> list[str]:
        runs = _runs(essay.text)
        users = (self.by_run.get(run, ()) for run in runs)
        shared = Counter(id_ for ids in users if len(ids) <= COMMON_RUN for id_ in ids)
        return [id_ for id_, n in shared.most_common() if n >= ALIKE * min(len(runs), self.lengths[id_])]

    def _evidence(self, essay: Essay, student: Portfolio, alike: bool) -> Evidence:
        own = student.essay
        same_name = bool(names_of(essay) & names_of(student))
        both_ids = essay.identified and student.identified
        same_id = both_ids and essay.id == student.id
        # Under a header such as `id`, and in a class that never said, small numbers may only count the rows.
        sure_id = same_id and not (
            _SMALL_NUMBER.fullmatch(own.id) and (self.counts_rows or not student.vouched)
        )
        named_file = same_name and not (essay.name and own.name)
        if (
            (essay.name and own.name and not same_name)
            or (
                both_ids and not (_extends(essay.id, own.id) or named_file or self._may_count(essay, student))
            )
            or (essay.cohort and own.cohort not in ("", essay.cohort) and not (same_id and same_name))
        ):
            return Evidence.NONE
        if (essay.text or essay.unreadable) and not student.lacks([essay]):
            if same_name or essay.id == own.id:
                return Evidence.SAME_TEXT_AND_ID if essay.id == own.id else Evidence.SAME_TEXT
            if len(essay.text) >= DISTINCTIVE_CHARACTERS and self.copies[version_key(essay)] == 1:
                return Evidence.SAME_TEXT
        if same_id and essay.name and own.name:
            return Evidence.TWO_SIGNS
        if alike and (same_name or (both_ids and _extends(essay.id, own.id))):
            return Evidence.TWO_SIGNS
        return Evidence.ONE_SIGN if sure_id or same_name else Evidence.NONE

    def _may_count(self, essay: Essay, student: Portfolio) -> bool:
        """Whether either id may be a running number after all, so that it means nothing if they differ."""
        return self.counts_rows or (not student.vouched and bool(_SMALL_NUMBER.fullmatch(student.id)))

    def _came_before(self, essay: Essay, student: Portfolio) -> bool:
        """Whether this very row is there already, whatever its student has been called since."""
        same = (v for v in student.versions if (v.id, v.name) == (essay.id, essay.name))
        if not essay.text:
            return any(not version.text and version.place == essay.place for version in same)
        return version_key(essay) in map(version_key, same) and not student.lacks(versions_of(essay))

    def row(self, essay: Essay, new_id: str) -> Row:
        alike = self._alike(essay)
        named = [id_ for name in sorted(names_of(essay)) for id_ in self.by_name.get(name, [])[:CANDIDATES]]
        same_text = self.by_text.get(version_key(essay), [])[:CANDIDATES]
        near = [*dict.fromkeys([*same_text, *named, *alike, *{essay.id} & self.roster.keys()])]
        evidence = {id_: self._evidence(essay, self.roster[id_], id_ in alike) for id_ in near}
        near.sort(key=evidence.__getitem__, reverse=True)
        row = Row(essay, Choice("add"), new_id, tuple(near[:SUGGESTIONS]))
        best = evidence[near[0]] if near else Evidence.NONE
        doubt: str
        holders = [self.roster[id_] for id_ in near if self._came_before(essay, self.roster[id_])]
        if holders and (best < Evidence.SAME_TEXT or holders[0].id != near[0]):
            holder = holders[0]
            if not holder.identified and (essay.name == holder.name):
                return replace(row, choice=Choice("join", holder.id))
            if holder.id != essay.id:  # The teacher said whose it is, so its marks may be another's.
                doubt = Message("This text is in the class already, under {name}.", name=_called(holder))
                return replace(row, choice=Choice("skip"), doubt=doubt)
        if not best:
            return replace(row, doubt=self._why_new(essay, alike))
        if [*evidence.values()].count(best) > 1:
            return replace(row, doubt=Message("It could be more than one student's. Check whose it is."))
        student = self.roster[near[0]]
        if best > Evidence.ONE_SIGN:
            revised = best == Evidence.TWO_SIGNS and essay.text
            unnamed = best == Evidence.SAME_TEXT and student.id not in named
            doubt = (
                Message("The text is the same as that of {name}.", name=_called(student)) if unnamed else ""
            )
            return replace(row, choice=Choice("replace" if revised else "join", student.id), doubt=doubt)
        doubt = (
            Message(
                "Only the name ties it to {name}. Check that it is the same student.", name=_called(student)
            )
            if student.id in named
            else Message(
                "Only the id ties it to {name}. Check that it is the same student.", name=_called(student)
            )
        )
        if student.removed and essay.text:
            return replace(row, doubt=doubt)
        awaited = essay.text and not student.essay.text
        return replace(row, choice=Choice("replace" if awaited else "join", student.id), doubt=doubt)

    def _why_new(self, essay: Essay, alike: Sequence[str]) -> str:
        if alike:
            return Message("The text is much like that of {name}.", name=_called(self.roster[alike[0]]))
        if not (holder := self.roster.get(essay.id)):
            return ""
        if essay.name and holder.name and not essay.identified:
            return ""
        if not (essay.identified and holder.identified) or self._may_count(essay, holder):
            return Message(
                "{id} may only be a row's number, so it does not say whose essay this is.", id=essay.id
            )
        return Message("The id {id} already belongs to {name}.", id=essay.id, name=_called(holder))


def _called(student: Portfolio) -> str:
    return display_name(student.essay)


def propose(essays: Sequence[Essay], roster: Roster) -> list[Row]:
    """The safe choice for each essay."""
    matcher, taken, rows = _Matcher(essays, roster), {essay.id for essay in essays}, []
    for essay in essays:
        taken.add(new_id := free_id(essay.id, roster, taken) if essay.id in roster else essay.id)
        rows.append(matcher.row(essay, new_id) if roster else Row(essay, Choice("add"), new_id))
    return rows


def admitted(rows: Iterable[Row], roster: Roster) -> Roster:
    """The students who are new or changed."""
    changed: Roster = {}
    for row in rows:
        action, id_ = row.choice
        if action == "add":
            changed[row.new_id] = row.as_new()
        elif action != "skip":
            changed[id_] = changed.get(id_, roster[id_]).receiving(row.essay, action == "replace")
    return changed
