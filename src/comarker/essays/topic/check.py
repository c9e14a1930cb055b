"""The default topic check. It uses whatever there is: the class, the prompt and the model essays."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from comarker.builtin import builtin
from comarker.essays.copying import opening
from comarker.essays.topic.common_ground import CommonGround
from comarker.essays.topic.contents import Contents
from comarker.essays.topic.drift import Drift
from comarker.essays.topic.evidence import (
    Centre,
    anchor_evidence,
    anchor_evidence_in_class,
    class_evidence,
    similarity_across,
    unity_evidence,
)
from comarker.essays.topic.prompts import could_be_a_label, names_a_topic
from comarker.logistic import Weights, probability
from comarker.text.encoder import TextEncoder
from comarker.text.languages import Language, Span, language_of

MIN_CLASS = 5
# Probabilities of being off topic from which a verdict is `yes`, and `unsure`.
IN_CLASS, IN_CLASS_DOUBT = 0.5, 0.25
ALONE, ALONE_DOUBT = 0.8, 0.5
WHOLE_CLASS = 0.8
PASSAGE = 0.4
SHARED_TOPIC = 0.5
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


def builtin_topic_models(with_encoder: bool) -> TopicModels:
    return builtin("topic")["encoder" if with_encoder else "words"]


@dataclass(frozen=True)
class TopicCheck:
    language: Language
    encoder: TextEncoder | None
    models: TopicModels
    ground: CommonGround
    multilingual: Callable[[], TextEncoder] | None = None
    """Called only if a prompt in another language is all that there is to go on."""

    def __call__(self, texts: Sequence[str], prompt: str, references: Sequence[str]) -> list[Verdict]:
        """Judge one cohort's prepared texts."""
        prompt = prompt if names_a_topic(prompt) else ""
        foreign = bool(prompt) and language_of(prompt) is not self.language
        if foreign and not references and len(texts) < MIN_CLASS and self.multilingual:
            return self._across_languages(texts, prompt, self.multilingual())
        anchors = [*([self.language.prepare(prompt)] if prompt and not foreign else []), *references]
        contents = Contents.of([*texts, *anchors], self.language, self.encoder, self.ground)
        essays = contents[np.arange(len(texts))]
        # A model essay may show the standard without setting the topic, so it cannot overrule a whole class.
        firm = (not foreign and not could_be_a_label(prompt)) or (bool(references) and len(texts) < MIN_CLASS)
        return self.judge(essays, contents[np.arange(len(texts), len(contents))] if anchors else None, firm)

    def judge(self, essays: Contents, anchors: Contents | None, firm: bool) -> list[Verdict]:
        """`firm` says that the anchors are surely the task, and not perhaps a label."""
        alone = None
        if anchors:
            alone = probability(self.models[f"alone_{self.language.code}"], anchor_evidence(essays, anchors))
        is_class = len(essays) >= MIN_CLASS
        united = (
            is_class
            and probability(self.models[f"united_{self.language.code}"], unity_evidence(essays))
            >= SHARED_TOPIC
        )
        if anchors and alone is not None and (not united or (firm and np.median(alone) >= WHOLE_CLASS)):
            # Essays that differ from each other as well as from the prompt may be answering an open one.
            may_accuse = (united or not is_class) and (firm or alone.min() < ALONE_DOUBT)
            return self._by_anchors(essays, anchors, alone, bool(may_accuse), bool(united))
        if united:
            fits = alone is not None and np.median(alone) < ALONE_DOUBT
            return self._by_class(essays, anchors if fits else None)
        if is_class:
            return [Verdict("no", "The class shares no topic, so no essay can stray from it.")] * len(essays)
        reason = f"There is no prompt to compare with, and fewer than {MIN_CLASS} essays. Give --prompt."
        return [Verdict("unsure", reason)] * len(essays)

    def _by_class(self, essays: Contents, anchors: Contents | None) -> list[Verdict]:
        centres = {name: Centre.of_class(view) for name, view in essays.views.items()}
        evidence = {
            **class_evidence(essays),
            **(anchor_evidence_in_class(essays, anchors) if anchors else {}),
        }
        off = probability(self.models["class_and_anchors" if anchors else "class"], evidence)
        expected = f"The class writes about: {essays[np.flatnonzero(centres['words'].members)].key_terms()}."
        verdicts = _verdicts(essays, off, IN_CLASS, IN_CLASS_DOUBT, expected)
        return self._with_passages(verdicts, essays, centres, "class")

    def _by_anchors(
        self, essays: Contents, anchors: Contents, off: np.ndarray, may_accuse: bool, united: bool
    ) -> list[Verdict]:
        expected = f"The task is about: {anchors.key_terms()}."
        if united:  # most of the class has left the task, so an essay like theirs needs less proof
            return _verdicts(
                essays, off, ALONE_DOUBT, ALONE_DOUBT / 2, f"Most of the class ignores the task. {expected}"
            )
        verdicts = _verdicts(essays, off, ALONE, ALONE_DOUBT, expected)
        if not may_accuse:
            return [replace(v, off_topic="unsure") if v.off_topic == "yes" else v for v in verdicts]
        centres = {name: Centre.of_anchors(view, anchors.views[name]) for name, view in essays.views.items()}
        return self._with_passages(verdicts, essays, centres, "alone")

    def _across_languages(self, texts: Sequence[str], prompt: str, encoder: TextEncoder) -> list[Verdict]:
        off = probability(
            self.models["across_languages"], similarity_across(texts, prompt, self.language, encoder)
        )
        essays = Contents.of(texts, self.language, None, self.ground)
        verdicts = _verdicts(essays, off, ALONE, ALONE_DOUBT, f"The task is {opening(prompt, 20)}")
        if len(verdicts) > 1 and all(verdict.off_topic == "yes" for verdict in verdicts):
            return [replace(verdict, off_topic="unsure") for verdict in verdicts]
        return verdicts

    def _with_passages(
        self, verdicts: list[Verdict], essays: Contents, centres: Mapping[str, Centre], setting: str
    ) -> list[Verdict]:
        def checked(row: int, verdict: Verdict) -> Verdict:
            pieces, drift = essays.pieces[row], Drift(essays, row, centres)
            found = drift.passages(
                self.models[f"piece_{setting}"], self.models[f"passage_{setting}"], PASSAGE
            )
            if not found:
                return verdict
            runs = sorted(np.flatnonzero(inside)[[0, -1]].tolist() for inside in found)
            spans = tuple((pieces.spans[first][0], pieces.spans[last][1]) for first, last in runs)
            share = sum(end - start for start, end in spans) / len(pieces.text)
            named = ", and ".join(
                f"from {opening(pieces.text[pieces.spans[first][0] :])} ({pieces.sizes[first : last + 1].sum():.0f} words)"
                for first, last in runs
            )
            reason = f"{share:.0%} of it leaves the topic: {named}. {verdict.reason}"
            if share > MOSTLY or verdict.off_topic == "yes":
                relevance = min(verdict.relevance or 0, (verdict.threshold or 0) * (1 - share) / (1 - MOSTLY))
                return replace(verdict, off_topic="yes", reason=reason, relevance=relevance, passages=spans)
            return replace(verdict, reason=reason, passages=spans)

        return [checked(row, verdict) for row, verdict in enumerate(verdicts)]


def _verdicts(essays: Contents, off: np.ndarray, yes: float, unsure: float, expected: str) -> list[Verdict]:
    def verdict(row: int, chance: float) -> Verdict:
        answer: Answer = "yes" if chance > yes else "unsure" if chance > unsure else "no"
        return Verdict(answer, f"{expected} This essay: {essays.key_terms(row)}.", 1 - chance, 1 - yes)

    return [verdict(row, chance) for row, chance in enumerate(off.tolist())]
