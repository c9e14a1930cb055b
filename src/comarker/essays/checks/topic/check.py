"""The default topic check. It uses whatever there is: the class, the prompt and the model essays."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from comarker.builtin import builtin
from comarker.essays.checks.copying import opening
from comarker.essays.checks.spelling import doubtful_share
from comarker.essays.checks.topic.background import Background
from comarker.essays.checks.topic.contents import Contents, Segments
from comarker.essays.checks.topic.drift import Drift, usual_odds
from comarker.essays.checks.topic.evidence import (
    Centre,
    class_evidence,
    reference_evidence,
    reference_evidence_in_class,
    similarity_across,
    unity_evidence,
    usual_likeness,
)
from comarker.essays.checks.topic.prompts import could_be_a_label, names_a_topic, points
from comarker.essays.checks.topic.support import Classmates
from comarker.logistic import Weights, log_odds, probability
from comarker.text.encoder import TextEncoder
from comarker.text.languages import Language, Span, language_of
from comarker.text.tfidf import unit
from comarker.wording import Message, joined

MIN_CLASS = 5
# Set with `benchmarks.honest --development` and `benchmarks.attacks --development`.
# Probabilities of being off topic from which a verdict is `yes`, and `unsure`.
IN_CLASS, IN_CLASS_DOUBT = 0.5, 0.25
IN_CLASS_CERTAIN = 0.8
"""Below this, a `yes` is wrong too often to cost a student their score."""
BADLY_SPELT = 0.15
"""With this share of its words misspelt, too little of an essay is understood to be certain."""
ALONE, ALONE_DOUBT = 0.8, 0.5
TITLE_TERMS, ALONE_WITH_TITLE = 3, 0.95
WHOLE_CLASS = 0.8
PASSAGE, SURE_PASSAGE = 0.7, 0.9
PASSAGE_DOUBT = 0.55
"""From here a passage still counts, but the teacher is asked to look at it."""
ENOUGH_WORDS, FEWEST_WORDS = 250, 100
"""Shorter essays differ more by chance, so in a class of them the odds of straying shrink with the length."""
WORDS_ALONE = 0.05
"""Without an encoder, a good writer's fresh words can look like another topic, so a passage takes this much more."""
ANSWERS = {"words": 0.15, "meaning": 0.3}
"""A passage this like one of the prompt's points, in either view, answers it."""
SHARED_TOPIC = 0.5
SHARED_THEME = 0.22
"""Stories on one theme share few words. ACEA's essays, on many prompts, reach a median cosine of 0.17."""
MOSTLY = 0.6
"""An essay with more than this share in off-topic passages is off topic, however it opens."""

Answer = Literal["yes", "no", "unsure"]
TopicModels = Mapping[str, Weights]


@dataclass(frozen=True)
class Verdict:
    off_topic: Answer
    reason: str
    relevance: float | None = None
    threshold: float | None = None
    """An essay is off topic if its relevance is below this."""
    passages: tuple[Span, ...] = ()
    """Those that leave the topic."""
    sure: bool = False
    """Whether one of them is beyond much doubt."""
    tentative: bool = False
    """Whether a `yes` only asks for a look, and leaves the essay its score."""


def builtin_topic_models(with_encoder: bool) -> TopicModels:
    return builtin("topic")["encoder" if with_encoder else "words"]


@dataclass(frozen=True)
class TopicCheck:
    language: Language
    encoder: TextEncoder | None
    models: TopicModels
    background: Background
    multilingual: Callable[[], TextEncoder] | None = None
    """Called only if a prompt in another language is all that there is to go on."""

    def __call__(self, texts: Sequence[str], prompt: str, model_essays: Sequence[str]) -> list[Verdict]:
        """Judge one cohort's prepared texts."""
        prompt = prompt if names_a_topic(prompt) else ""
        foreign = bool(prompt) and language_of(prompt) is not self.language
        if foreign and not model_essays and len(texts) < MIN_CLASS and self.multilingual:
            return self._across_languages(texts, prompt, self.multilingual())
        task = "" if foreign else prompt
        groups = [
            texts,
            [*filter(None, [self.language.prepare(task)]), *model_essays],
            points(task, self.language),
        ]
        essays, references, asked = Contents.of(groups, self.language, self.encoder, self.background)
        # A model essay may show the standard without setting the topic, so it cannot overrule a whole class.
        firm = (not foreign and not could_be_a_label(prompt)) or (
            bool(model_essays) and len(texts) < MIN_CLASS
        )
        return self._judge(essays, references, asked, firm)

    def _judge(self, essays: Contents, references: Contents, asked: Contents, firm: bool) -> list[Verdict]:
        """`references` are the prompt and the model essays, and `asked` the prompt's points. Either may be empty.

        `firm` says that the references are surely the task, and not perhaps a label.
        """
        alone = None
        if references:
            alone = probability(
                self.models[f"alone_{self.language.code}"], reference_evidence(essays, references)
            )
        is_class = len(essays) >= MIN_CLASS
        united = is_class and self._shares_a_topic(essays)
        if (
            references
            and alone is not None
            and (not united or (firm and self._ignored(essays, references, asked, alone)))
        ):
            # Essays that differ from each other as well as from the prompt may be answering an open one.
            may_accuse = (united or not is_class) and (firm or alone.min() < ALONE_DOUBT)
            return self._by_references(essays, references, asked, alone, bool(may_accuse), bool(united))
        if united:
            fits = alone is not None and np.median(alone) < ALONE_DOUBT
            return self._by_class(essays, references if fits else None, asked)
        if is_class:
            return [
                Verdict("no", Message("The class shares no topic, so no essay can stray from it."))
            ] * len(essays)
        reason = Message(
            "There is no prompt to compare with, and fewer than {count} essays.", count=MIN_CLASS
        )
        return [Verdict("unsure", reason)] * len(essays)

    def _ignored(self, essays: Contents, references: Contents, asked: Contents, alone: np.ndarray) -> bool:
        """No one story need echo a title such as "A day to remember", but the class's stories together do."""
        centres = {name: unit(Centre.of_class(view).total)[None] for name, view in essays.views.items()}
        if any(
            (asked.views[name] @ centre[0]).max(initial=0) >= ANSWERS[name]
            for name, centre in centres.items()
        ):
            return False
        evidence = reference_evidence(replace(essays, views=centres), references)
        together = probability(self.models[f"alone_{self.language.code}"], evidence)[0]
        return bool(min(np.median(alone), together) >= WHOLE_CLASS)

    def _shares_a_topic(self, essays: Contents) -> bool:
        if "meaning" in essays.views and usual_likeness(essays.views["meaning"]) >= SHARED_THEME:
            return True
        return bool(
            probability(self.models[f"united_{self.language.code}"], unity_evidence(essays)) >= SHARED_TOPIC
        )

    @property
    def _caution(self) -> float:
        return 0 if self.encoder else WORDS_ALONE

    def _by_class(self, essays: Contents, references: Contents | None, asked: Contents) -> list[Verdict]:
        centres = {name: Centre.of_class(view) for name, view in essays.views.items()}
        classmates = Classmates.of(essays, centres["words"].members)
        evidence = {
            **class_evidence(essays),
            **(reference_evidence_in_class(essays, references) if references else {}),
        }
        off = _discounted(
            probability(self.models["class_and_references" if references else "class"], evidence), classmates
        )
        expected = Message(
            "The class writes about: {terms}.",
            terms=essays[np.flatnonzero(centres["words"].members)].key_terms(),
        )
        verdicts = _verdicts(essays, off, IN_CLASS, IN_CLASS_DOUBT, expected)
        for row in np.flatnonzero(off > IN_CLASS):
            badly_spelt = doubtful_share(essays.segments[row].text, self.language) >= BADLY_SPELT
            verdicts[row] = replace(verdicts[row], tentative=badly_spelt or bool(off[row] < IN_CLASS_CERTAIN))
        return self._with_passages(verdicts, essays, centres, classmates, asked)

    def _by_references(
        self,
        essays: Contents,
        references: Contents,
        asked: Contents,
        off: np.ndarray,
        may_accuse: bool,
        united: bool,
    ) -> list[Verdict]:
        expected = Message("The task is about: {terms}.", terms=references.key_terms())
        if united:  # most of the class has left the task, so an essay like theirs needs less proof
            return _verdicts(
                essays,
                off,
                ALONE_DOUBT,
                ALONE_DOUBT / 2,
                joined([Message("Most of the class ignores the task."), expected]),
            )
        yes = ALONE if references.views["words"].nnz > TITLE_TERMS else ALONE_WITH_TITLE
        verdicts = _verdicts(essays, off, yes, ALONE_DOUBT, expected)
        if not may_accuse:
            return [replace(v, off_topic="unsure") if v.off_topic == "yes" else v for v in verdicts]
        centres = {
            name: Centre.of_references(view, references.views[name]) for name, view in essays.views.items()
        }
        return self._with_passages(verdicts, essays, centres, None, asked)

    def _across_languages(self, texts: Sequence[str], prompt: str, encoder: TextEncoder) -> list[Verdict]:
        off = probability(
            self.models["across_languages"], similarity_across(texts, prompt, self.language, encoder)
        )
        (essays,) = Contents.of([texts], self.language, None, self.background)
        verdicts = _verdicts(
            essays, off, ALONE, ALONE_DOUBT, Message("The task is {prompt}", prompt=opening(prompt, 20))
        )
        if len(verdicts) > 1 and all(verdict.off_topic == "yes" for verdict in verdicts):
            return [replace(verdict, off_topic="unsure") for verdict in verdicts]
        return verdicts

    def _with_passages(
        self,
        verdicts: list[Verdict],
        essays: Contents,
        centres: Mapping[str, Centre],
        classmates: Classmates | None,
        asked: Contents,
    ) -> list[Verdict]:
        setting = "class" if classmates else "alone"
        drift = partial(Drift, essays, centres=centres, classmates=classmates)
        found = [drift(row).candidates(self.models[f"segment_{setting}"]) for row in range(len(essays))]
        odds = [[float(log_odds(self.models[f"passage_{setting}"], e)) for _, e in runs] for runs in found]
        usual, weights = usual_odds(odds), self.models["passage_against_class"] if classmates else {"own": 1}

        def judged(row: int) -> Verdict:
            doubts, passages = [], []
            for (inside, _), its_odds in zip(found[row], odds[row], strict=True):
                chance = probability(weights, {"own": its_odds, "usual": usual})
                if chance >= PASSAGE_DOUBT + self._caution and not _answers(drift(row), inside, asked):
                    doubts.append(inside)
                    if (discounted := float(_discounted(chance, classmates))) >= PASSAGE + self._caution:
                        passages.append((inside, discounted))
            verdict, segments = verdicts[row], essays.segments[row]
            if passages:
                return _without(verdict, segments, passages)
            if doubts and verdict.off_topic != "yes":
                doubt = Message(
                    "A passage may leave the topic: {passages}.", passages=_named(segments, doubts)[1]
                )
                return replace(verdict, off_topic="unsure", reason=joined([doubt, verdict.reason]))
            return verdict

        return list(map(judged, range(len(essays))))


def _discounted(chance: np.ndarray, classmates: Classmates | None) -> np.ndarray:
    share = np.clip(classmates.size, FEWEST_WORDS, ENOUGH_WORDS) / ENOUGH_WORDS if classmates else 1
    return chance * share / (chance * share + 1 - chance)


def _answers(drift: Drift, inside: np.ndarray, asked: Contents) -> bool:
    return any(likeness >= ANSWERS[name] for name, likeness in drift.likeness(inside, asked).items())


def _named(segments: Segments, passages: Sequence[np.ndarray]) -> tuple[tuple[Span, ...], Message]:
    """Where the passages are, in characters and in words for the teacher."""
    runs = sorted(np.flatnonzero(inside)[[0, -1]].tolist() for inside in passages)
    names = (
        Message(
            "from {opening} ({size:.0f} words)",
            opening=opening(segments.text[segments.spans[first][0] :]),
            size=segments.sizes[first : last + 1].sum(),
        )
        for first, last in runs
    )
    return tuple((segments.spans[first][0], segments.spans[last][1]) for first, last in runs), joined(
        names, "; "
    )


def _without(verdict: Verdict, segments: Segments, passages: Sequence[tuple[np.ndarray, float]]) -> Verdict:
    spans, names = _named(segments, [inside for inside, _ in passages])
    share = sum(end - start for start, end in spans) / len(segments.text)
    reason = Message(
        "{share:.0%} of it leaves the topic: {passages}. {reason}",
        share=share,
        passages=names,
        reason=verdict.reason,
    )
    verdict = replace(
        verdict, reason=reason, passages=spans, sure=max(c for _, c in passages) >= SURE_PASSAGE
    )
    if share > MOSTLY and verdict.sure:
        relevance = min(verdict.relevance or 0, (verdict.threshold or 0) * (1 - share) / (1 - MOSTLY))
        return replace(verdict, off_topic="yes", relevance=relevance, tentative=False)
    return verdict


def _verdicts(essays: Contents, off: np.ndarray, yes: float, unsure: float, expected: str) -> list[Verdict]:
    def verdict(row: int, chance: float) -> Verdict:
        answer: Answer = "yes" if chance > yes else "unsure" if chance > unsure else "no"
        return Verdict(
            answer,
            Message("{expected} This essay: {terms}.", expected=expected, terms=essays.key_terms(row)),
            1 - chance,
            1 - yes,
        )

    return [verdict(row, chance) for row, chance in enumerate(off.tolist())]
