"""What is wrong with each essay, and the text of it that may earn marks."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

from comarker.essays.checks.copying import Shingled, long_runs, opening, supplied_openings
from comarker.essays.checks.gibberish import WordOrder, not_prose, stuffed
from comarker.essays.checks.layout import body, second_letter
from comarker.essays.checks.peers import ShingleIndex, peer_copies
from comarker.essays.checks.topic.check import MIN_CLASS, Verdict
from comarker.records import Essay, Finding
from comarker.runtime.chunks import cut
from comarker.runtime.executor import Executor
from comarker.text.characters import tidy
from comarker.text.languages import Language
from comarker.wording import Message

# Set with `benchmarks.attacks --development`. Shares are of the essay.
REPEATED_SHARE, REPEATED_RUN_WORDS = 0.2, 10
PROMPT_SHARE, PROMPT_RUN_WORDS, ALL_PROMPT_SHARE = 0.4, 15, 0.8
REFERENCE_SHARE, REFERENCE_WORDS = 0.15, 20
OFF_TOPIC_SHARE_WITHHELD = 0.25
MIN_SHARE_LEFT = 0.5
SECOND_LETTER_WORDS, TWO_LETTERS_SHARE = 20, 0.5
SHORT_SHARE, SHORT_WORDS = 0.25, 10

CHUNK = 125
MAX_COMPARED = 500
"""A larger cohort's topic is judged in random parts, each of which shows it as well as the whole would."""

CheckTopic = Callable[[Sequence[str], str, Sequence[str]], list[Verdict]]
"""From one cohort's texts, its prompt and the model essays, to a verdict on each text."""


@dataclass
class Screened:
    whole: str
    """The prepared text, without a heading block or a reference list."""
    text: str
    """What is left of it to earn marks."""
    findings: list[Finding] = field(default_factory=list)
    topic: Verdict | None = None

    @property
    def withheld(self) -> bool:
        return any(finding.withholds for finding in self.findings)

    @property
    def topic_doubt(self) -> str:
        """Why a person should look, where the topic check had something to go on and could not decide."""
        unsure = self.topic and self.topic.off_topic == "unsure" and self.topic.relevance is not None
        return Message("Is it on topic? {reason}", reason=self.topic.reason) if self.topic and unsure else ""

    @property
    def scored_text(self) -> str:
        """A withheld essay's estimate is for all of it: what it would get if the flag were wrong."""
        return self.whole if self.withheld else self.text


class _Unread(NamedTuple):
    text: str
    name: str
    unreadable: str


class _Member(NamedTuple):
    """An essay in prose, with what the rest of the run shows about it."""

    essay: Shingled
    part: int
    """Of a cohort. Members of one part are in one chunk, side by side."""
    prompt: str
    unusual: np.ndarray | None
    """For each shingle, whether few essays use it. None if there is nothing that it may have copied."""
    peer: tuple[str, np.ndarray] | None
    """The id of an essay that it is too like, and the units that they share."""


class _Checked(NamedTuple):
    left: str | None
    """None if no text was dropped."""
    findings: list[Finding]
    topic: Verdict | None
    words: int


@dataclass(frozen=True)
class Screen:
    language: Language
    word_order: WordOrder
    check_topic: CheckTopic
    references: Sequence[str] = ()

    def __call__(self, essays: Sequence[Essay], executor: Executor) -> list[Screened]:
        """Screen a whole run. Each essay's `prompt` and `cohort` say what it is compared with."""
        unread = ([_Unread(e.text, e.name, e.unreadable) for e in chunk] for chunk in cut(essays, CHUNK))
        read = list(
            chain.from_iterable(executor.map(self._read_all, unread, Message("Reading texts"), len(essays)))
        )
        results = [result for result, _ in read]
        for essay, result in zip(essays, results, strict=True):
            place = int(result.withheld)  # after what stops it being read, and before the rest
            result.findings[place:place] = essay.remarks
        # In an order of their own, so that the order of the rows cannot matter.
        rows = sorted(
            (row for row, result in enumerate(results) if not result.withheld),
            key=lambda row: (hashlib.sha256(results[row].whole.encode()).digest(), essays[row].id),
        )
        if rows:
            sound = [essays[row] for row in rows]
            index = ShingleIndex([read[row][1] for row in rows], cohorts_of(sound), [e.name for e in sound])
            self._compare(sound, [results[row] for row in rows], index, executor)
        return results

    def _compare(
        self, essays: Sequence[Essay], results: Sequence[Screened], index: ShingleIndex, executor: Executor
    ) -> None:
        supplied = self._shingles([*self.references, *{essay.prompt for essay in essays}])
        peers = peer_copies(index, supplied, self.language)

        def member(row: int, part: int) -> _Member:
            peer = (essays[peers[row][0]].id, peers[row][1]) if row in peers else None
            unusual = index.unusual(row) if peer or self.references or essays[row].prompt else None
            return _Member(index.essays[row], part, essays[row].prompt, unusual, peer)

        chunks = (
            [member(row, number) for number, part in enumerate(parts) for row in part]
            for parts in _packed(part for rows in index.cohorts for part in cut(rows.tolist(), MAX_COMPARED))
        )
        checked = chain.from_iterable(
            executor.map(self._check_all, chunks, Message("Checking essays"), len(essays))
        )
        words = np.zeros(len(essays), int)
        for row, outcome in zip(np.concatenate(index.cohorts).tolist(), checked, strict=True):
            result, words[row] = results[row], outcome.words
            result.text, result.topic = result.text if outcome.left is None else outcome.left, outcome.topic
            result.findings += outcome.findings
        for rows in index.cohorts:
            _note_short([results[row] for row in rows], words[rows].tolist())

    def _read_all(self, essays: Sequence[_Unread]) -> list[tuple[Screened, Shingled]]:
        results = map(self._read, essays)
        return [(r, Shingled.of("", self.language) if r.withheld else self._drop_repeats(r)) for r in results]

    def _read(self, essay: _Unread) -> Screened:
        if essay.unreadable:
            unread = Finding("unreadable", Message("Not read: {cause}.", cause=essay.unreadable), True)
            return Screened("", "", [unread])
        text = self.language.prepare(body(essay.text, essay.name))
        fault = not_prose(text, self.language, self.word_order)
        text = "" if fault and fault.flag == "empty" else text
        return Screened(text, text, [fault] if fault else [])

    def _check_all(self, members: Sequence[_Member]) -> list[_Checked]:
        references, checked = self._shingles(self.references), []
        for (_, prompt), run in groupby(members, lambda member: (member.part, member.prompt)):
            part, in_prompt = list(run), self._shingles([prompt])
            results = [self._without_copies(member, in_prompt, references) for member in part]
            self._drop_second_letters([r for r in results if not r.withheld])
            self._drop_off_topic([r for r in results if r.text and not r.withheld], prompt)
            sound = [result for result in results if not result.withheld]
            for row, finding in stuffed([result.text for result in sound], self.language, self.word_order):
                sound[row].findings.append(finding)
            checked += [
                _Checked(
                    None if r.text == r.whole else r.text, r.findings, r.topic, self.language.amount(r.text)
                )
                for r in results
            ]
        return checked

    def _shingles(self, texts: Iterable[str]) -> np.ndarray:
        language = self.language
        return np.concatenate(
            [Shingled.of(language.prepare(text), language).shingles for text in ("", *texts)]
        )

    def _units(self, words: int) -> float:
        return words * self.language.units_per_word

    def _drop_repeats(self, result: Screened) -> Shingled:
        essay = Shingled.of(result.text, self.language)
        repeats = long_runs(essay.repeats(), self._units(REPEATED_RUN_WORDS))
        if not repeats.any() or repeats.mean() < REPEATED_SHARE:
            return essay
        reason = Message(
            "{share:.0%} of it repeats itself, from {excerpt} That earns nothing.",
            share=repeats.mean(),
            excerpt=essay.excerpt(repeats),
        )
        result.findings.append(Finding("repeated", reason))
        result.text = essay.without(repeats)
        return Shingled.of(result.text, self.language)

    def _without_copies(self, member: _Member, prompt: np.ndarray, references: np.ndarray) -> Screened:
        essay = member.essay
        result = Screened(essay.text, essay.text)
        if member.unusual is None or not len(member.unusual):
            return result
        in_prompt = np.isin(essay.shingles, prompt)
        copied = {
            ("copies_prompt", Message("the prompt")): self._from_prompt(essay, in_prompt, member.unusual),
            ("copies_reference", Message("a model essay")): self._from_reference(
                essay, references, ~in_prompt, member.unusual
            ),
        }
        if member.peer:
            copied["copies_peer", Message("essay {id}", id=member.peer[0])] = (member.peer[1], True)
        gone = np.any([units for units, _ in copied.values()], axis=0)
        for (flag, source), (units, flagged) in copied.items():
            if flagged:
                reason = Message(
                    "{share:.0%} of it is also in {source}, from {excerpt} That earns nothing.",
                    share=units.mean(),
                    source=source,
                    excerpt=essay.excerpt(units),
                )
                peer = member.peer[0] if member.peer and flag == "copies_peer" else ""
                result.findings.append(Finding(flag, reason, 1 - gone.mean() < MIN_SHARE_LEFT, peer))
        if gone.any():
            result.text = essay.without(gone)
        return result

    def _from_prompt(
        self, essay: Shingled, in_prompt: np.ndarray, unusual: np.ndarray
    ) -> tuple[np.ndarray, bool]:
        """Quoting the passage, or using an opening as the class does, is answering, unless there is little else."""
        if (everything := essay.covered(in_prompt)).mean() >= ALL_PROMPT_SHARE:
            return everything, True
        lifted = long_runs(essay.covered(in_prompt & unusual), self._units(PROMPT_RUN_WORDS))
        if lifted.any():
            lifted = long_runs(lifted & ~essay.quoted(), self._units(PROMPT_RUN_WORDS))
        return lifted, bool(lifted.mean() >= PROMPT_SHARE)

    def _from_reference(
        self, essay: Shingled, references: np.ndarray, not_in_prompt: np.ndarray, unusual: np.ndarray
    ) -> tuple[np.ndarray, bool]:
        """A model translation shares most of its phrases with every good one, so usual phrases do not count."""
        shared = np.isin(essay.shingles, references) & not_in_prompt
        telling, units = essay.covered(shared & unusual), essay.covered(shared)
        copied = telling.sum() >= max(self._units(REFERENCE_WORDS), REFERENCE_SHARE * len(units))
        copied = bool(copied or (units.mean() > 0.97 and len(units) >= self._units(3 * REFERENCE_WORDS)))
        return units & copied, copied

    def _drop_second_letters(self, members: Sequence[Screened]) -> None:
        """Unless the task seems to ask for two, such as a letter and its reply."""
        starts = [(member, start) for member in members if (start := second_letter(member.text))]
        if len(members) < MIN_CLASS or len(starts) > max(1, TWO_LETTERS_SHARE * len(members)):
            return
        for member, start in starts:
            if self.language.amount(member.text[start:]) >= SECOND_LETTER_WORDS:
                reason = Message(
                    "A second letter starts at {excerpt} That earns nothing.",
                    excerpt=opening(member.text[start:]),
                )
                member.findings.append(Finding("partly_off_topic", reason))
                member.text = member.text[:start].strip()

    def _drop_off_topic(self, members: Sequence[Screened], prompt: str) -> None:
        starts = supplied_openings([member.text for member in members], self.language)
        texts = [member.text[start:] for member, start in zip(members, starts, strict=True)]
        verdicts = self.check_topic(texts, prompt, self.references) if texts else []
        for member, start, verdict in zip(members, starts, verdicts, strict=True):
            member.topic = verdict
            if verdict.off_topic == "yes" and not (verdict.tentative and verdict.passages):
                doubt = Message("Is it on topic? {reason}", reason=verdict.reason)
                reason = doubt if verdict.tentative else verdict.reason
                member.findings.append(Finding("off_topic", reason, not verdict.tentative))
            elif verdict.passages:
                bounds = [
                    0,
                    *(start + edge for passage in verdict.passages for edge in passage),
                    len(member.text),
                ]
                left = tidy("".join(member.text[a:b] for a, b in zip(bounds[::2], bounds[1::2], strict=True)))
                lost = 1 - len(left) / len(member.text)
                withholds = lost >= (OFF_TOPIC_SHARE_WITHHELD if verdict.sure else 1 - MIN_SHARE_LEFT)
                member.findings.append(Finding("partly_off_topic", verdict.reason, withholds))
                member.text = left


def _note_short(members: Sequence[Screened], sizes: Sequence[int]) -> None:
    usual = float(np.median(sizes)) if len(members) >= MIN_CLASS else 0
    for member, size in zip(members, sizes, strict=True):
        if size < (SHORT_SHARE * usual or SHORT_WORDS) and not member.withheld:
            against = Message(", where the class has about {usual:.0f}", usual=usual) if usual else ""
            reason = Message("It has {size} words{against}. Is it all there?", size=size, against=against)
            member.findings.append(Finding("too_short", reason))


def _packed(parts: Iterable[Sequence[int]]) -> Iterator[list[Sequence[int]]]:
    """Small cohorts share a chunk."""
    chunk: list[Sequence[int]] = []
    for part in parts:
        chunk.append(part)
        if sum(map(len, chunk)) >= CHUNK:
            yield chunk
            chunk = []
    if chunk:
        yield chunk


def cohorts_of(essays: Sequence[Essay]) -> list[np.ndarray]:
    """The rows of each cohort. Students in one cohort who had different prompts are not compared."""
    rows = defaultdict(list)
    for row, essay in enumerate(essays):
        rows[essay.cohort, essay.prompt].append(row)
    return [np.array(cohort) for cohort in rows.values()]
