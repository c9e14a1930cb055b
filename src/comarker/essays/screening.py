"""What is wrong with each essay, and the text of it that may earn marks."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from comarker.essays.copying import (
    PEER_RULES,
    Shingled,
    ShingleIndex,
    long_runs,
    peer_copies,
    supplied_openings,
)
from comarker.essays.legibility import WordOrder, illegible, stuffed
from comarker.essays.topic.check import MIN_CLASS, Verdict
from comarker.progress import tracked
from comarker.records import Essay, Finding
from comarker.text.characters import tidy
from comarker.text.languages import Language
from comarker.wording import Words

# Set with `benchmarks.attacks --development`. Shares are of the essay.
REPEATED_SHARE, REPEATED_RUN_WORDS = 0.2, 10
PROMPT_SHARE, PROMPT_RUN_WORDS, ALL_PROMPT_SHARE = 0.4, 15, 0.8
REFERENCE_SHARE, REFERENCE_WORDS = 0.15, 20
OFF_TOPIC_SHARE_WITHHELD = 0.25
MIN_SHARE_LEFT = 0.5
SHORT_SHARE, SHORT_WORDS = 0.25, 10

CheckTopic = Callable[[Sequence[str], str, Sequence[str]], list[Verdict]]
"""From one cohort's texts, its prompt and the model essays, to a verdict on each text."""


@dataclass
class Screened:
    whole: str
    """The prepared text."""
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
        return Words("Is it on topic? {reason}", reason=self.topic.reason) if self.topic and unsure else ""

    @property
    def scored_text(self) -> str:
        """A withheld essay's estimate is for all of it: what it would get if the flag were wrong."""
        return self.whole if self.withheld else self.text


@dataclass(frozen=True)
class Screen:
    language: Language
    word_order: WordOrder
    check_topic: CheckTopic
    references: Sequence[str] = ()

    def __call__(self, essays: Sequence[Essay]) -> list[Screened]:
        """Screen a whole run. Each essay's `prompt` and `cohort` say what it is compared with."""
        results = [self._read(essay) for essay in tracked(essays, "Checking essays", len(essays))]
        # In an order of their own, so that the order of the rows cannot matter.
        pairs = sorted(
            (pair for pair in zip(essays, results, strict=True) if not pair[1].withheld),
            key=lambda pair: (hashlib.sha256(pair[1].whole.encode()).digest(), pair[0].id),
        )
        if not pairs:
            return results
        legible, screened = [essay for essay, _ in pairs], [result for _, result in pairs]
        cohorts = cohorts_of(legible)
        shingled = [self._drop_repeats(result) for result in screened]
        self._drop_copies(legible, screened, ShingleIndex(shingled, cohorts))
        for rows in cohorts:
            members = [screened[row] for row in rows]
            self._drop_off_topic([m for m in members if m.text and not m.withheld], legible[rows[0]].prompt)
            sound = [member for member in members if not member.withheld]
            for row, finding in stuffed([member.text for member in sound], self.language, self.word_order):
                sound[row].findings.append(finding)
            self._note_short(members)
        return results

    def _read(self, essay: Essay) -> Screened:
        text = self.language.prepare(essay.text)
        if essay.unreadable:
            unread = Finding("unreadable", Words("Not read: {cause}.", cause=essay.unreadable), True)
            return Screened("", "", [unread, *essay.remarks])
        fault = illegible(text, self.language, self.word_order)
        text = "" if fault and fault.flag == "empty" else text
        return Screened(text, text, [*filter(None, [fault]), *essay.remarks])

    def _units(self, words: int) -> float:
        return words * self.language.units_per_word

    def _drop_repeats(self, result: Screened) -> Shingled:
        essay = Shingled.of(result.text, self.language)
        repeats = long_runs(essay.repeats(), self._units(REPEATED_RUN_WORDS))
        if not repeats.any() or repeats.mean() < REPEATED_SHARE:
            return essay
        reason = Words(
            "{share:.0%} of it repeats itself, from {excerpt} That earns nothing.",
            share=repeats.mean(),
            excerpt=essay.excerpt(repeats),
        )
        result.findings.append(Finding("repeated", reason))
        result.text = essay.without(repeats)
        return Shingled.of(result.text, self.language)

    def _drop_copies(self, essays: Sequence[Essay], results: Sequence[Screened], index: ShingleIndex) -> None:
        def shingles(*texts: str) -> np.ndarray:
            return np.concatenate(
                [Shingled.of(self.language.prepare(t), self.language).shingles for t in texts]
            )

        prompts = {prompt: shingles(prompt) for prompt in {essay.prompt for essay in essays}}
        references = shingles("", *self.references)
        peers = peer_copies(index, np.concatenate([references, *prompts.values()]), self.language)
        common = index.common(PEER_RULES[0])
        for row, (essay, result, own) in enumerate(zip(essays, results, index.essays, strict=True)):
            if not (len(own.shingles) and (len(references) or len(prompts[essay.prompt]) or row in peers)):
                continue
            in_prompt, unusual = np.isin(own.shingles, prompts[essay.prompt]), ~index.among(own, common)
            copied = {
                ("copies_prompt", Words("the prompt")): self._from_prompt(own, in_prompt, unusual),
                ("copies_reference", Words("a model essay")): self._from_reference(
                    own, references, ~in_prompt, unusual
                ),
            }
            if row in peers:
                copied["copies_peer", Words("essay {id}", id=essays[peers[row][0]].id)] = (
                    peers[row][1],
                    True,
                )
            gone = np.any([units for units, _ in copied.values()], axis=0)
            for (flag, source), (units, flagged) in copied.items():
                if flagged:
                    reason = Words(
                        "{share:.0%} of it is also in {source}, from {excerpt} That earns nothing.",
                        share=units.mean(),
                        source=source,
                        excerpt=own.excerpt(units),
                    )
                    result.findings.append(Finding(flag, reason, 1 - gone.mean() < MIN_SHARE_LEFT))
            if gone.any():
                result.text = own.without(gone)

    def _from_prompt(
        self, essay: Shingled, in_prompt: np.ndarray, unusual: np.ndarray
    ) -> tuple[np.ndarray, bool]:
        """Quoting the passage, or using an opening as the class does, is answering, unless there is little else."""
        if (everything := essay.covered(in_prompt)).mean() >= ALL_PROMPT_SHARE:
            return everything, True
        lifted = long_runs(
            essay.covered(in_prompt & unusual) & ~essay.quoted(), self._units(PROMPT_RUN_WORDS)
        )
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

    def _drop_off_topic(self, members: Sequence[Screened], prompt: str) -> None:
        starts = supplied_openings([member.text for member in members], self.language)
        texts = [member.text[start:] for member, start in zip(members, starts, strict=True)]
        verdicts = self.check_topic(texts, prompt, self.references) if texts else []
        for member, start, verdict in zip(members, starts, verdicts, strict=True):
            member.topic = verdict
            if verdict.off_topic == "yes":
                member.findings.append(Finding("off_topic", verdict.reason, True))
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

    def _note_short(self, members: Sequence[Screened]) -> None:
        sizes = [self.language.amount(member.text) for member in members]
        usual = float(np.median(sizes)) if len(members) >= MIN_CLASS else 0
        for member, size in zip(members, sizes, strict=True):
            if not member.withheld and size < (SHORT_SHARE * usual or SHORT_WORDS):
                against = Words(", where the class has about {usual:.0f}", usual=usual) if usual else ""
                reason = Words("It has {size} words{against}. Is it all there?", size=size, against=against)
                member.findings.append(Finding("too_short", reason))


def cohorts_of(essays: Sequence[Essay]) -> list[np.ndarray]:
    """The rows of each cohort. Students in one cohort who had different prompts are not compared."""
    rows = defaultdict(list)
    for row, essay in enumerate(essays):
        rows[essay.cohort, essay.prompt].append(row)
    return [np.array(each) for each in rows.values()]
