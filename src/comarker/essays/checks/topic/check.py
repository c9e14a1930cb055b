"""The default topic check. It uses whatever there is: the class, the prompt and the model essays."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from comarker.builtin import builtin
from comarker.essays.checks.copying import opening
from comarker.essays.checks.topic.common_ground import CommonGround
from comarker.essays.checks.topic.contents import Contents, Pieces
from comarker.essays.checks.topic.drift import Drift, usual_odds
from comarker.essays.checks.topic.evidence import (
    Centre,
    anchor_evidence,
    anchor_evidence_in_class,
    class_evidence,
    similarity_across,
    unity_evidence,
    usual_likeness,
)
from comarker.essays.checks.topic.prompts import could_be_a_label, names_a_topic
from comarker.logistic import Weights, log_odds, probability
from comarker.text.encoder import TextEncoder
from comarker.text.languages import Language, Span, language_of
from comarker.text.tfidf import unit
from comarker.wording import Message, joined

MIN_CLASS = 5
# Probabilities of being off topic from which a verdict is `yes`, and `unsure`.
IN_CLASS, IN_CLASS_DOUBT = 0.5, 0.25
ALONE, ALONE_DOUBT = 0.8, 0.5
TITLE_TERMS, ALONE_WITH_TITLE = 3, 0.95
WHOLE_CLASS = 0.8
PASSAGE, SURE_PASSAGE = 0.55, 0.9
WORDS_ALONE = 0.2
"""Without an encoder, a good writer's fresh words can look like another topic, so a passage takes this much more."""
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
        united = is_class and self._shares_a_topic(essays)
        if anchors and alone is not None and (not united or (firm and self._ignored(essays, anchors, alone))):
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

    def _ignored(self, essays: Contents, anchors: Contents, alone: np.ndarray) -> bool:
        """No one story need echo a title such as "A day to remember", but the class's stories together do."""
        centres = {name: unit(Centre.of_class(view).total)[None] for name, view in essays.views.items()}
        evidence = anchor_evidence(replace(essays, views=centres), anchors)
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

    def _by_class(self, essays: Contents, anchors: Contents | None) -> list[Verdict]:
        centres = {name: Centre.of_class(view) for name, view in essays.views.items()}
        evidence = {
            **class_evidence(essays),
            **(anchor_evidence_in_class(essays, anchors) if anchors else {}),
        }
        off = probability(self.models["class_and_anchors" if anchors else "class"], evidence)
        expected = Message(
            "The class writes about: {terms}.",
            terms=essays[np.flatnonzero(centres["words"].members)].key_terms(),
        )
        verdicts = _verdicts(essays, off, IN_CLASS, IN_CLASS_DOUBT, expected)
        return self._with_passages(verdicts, essays, centres, "class")

    def _by_anchors(
        self, essays: Contents, anchors: Contents, off: np.ndarray, may_accuse: bool, united: bool
    ) -> list[Verdict]:
        expected = Message("The task is about: {terms}.", terms=anchors.key_terms())
        if united:  # most of the class has left the task, so an essay like theirs needs less proof
            return _verdicts(
                essays,
                off,
                ALONE_DOUBT,
                ALONE_DOUBT / 2,
                joined([Message("Most of the class ignores the task."), expected]),
            )
        yes = ALONE if anchors.views["words"].nnz > TITLE_TERMS else ALONE_WITH_TITLE
        verdicts = _verdicts(essays, off, yes, ALONE_DOUBT, expected)
        if not may_accuse:
            return [replace(v, off_topic="unsure") if v.off_topic == "yes" else v for v in verdicts]
        centres = {name: Centre.of_anchors(view, anchors.views[name]) for name, view in essays.views.items()}
        return self._with_passages(verdicts, essays, centres, "alone")

    def _across_languages(self, texts: Sequence[str], prompt: str, encoder: TextEncoder) -> list[Verdict]:
        off = probability(
            self.models["across_languages"], similarity_across(texts, prompt, self.language, encoder)
        )
        essays = Contents.of(texts, self.language, None, self.ground)
        verdicts = _verdicts(
            essays, off, ALONE, ALONE_DOUBT, Message("The task is {prompt}", prompt=opening(prompt, 20))
        )
        if len(verdicts) > 1 and all(verdict.off_topic == "yes" for verdict in verdicts):
            return [replace(verdict, off_topic="unsure") for verdict in verdicts]
        return verdicts

    def _with_passages(
        self, verdicts: list[Verdict], essays: Contents, centres: Mapping[str, Centre], setting: str
    ) -> list[Verdict]:
        found = [
            Drift(essays, row, centres).candidates(self.models[f"piece_{setting}"])
            for row in range(len(essays))
        ]
        odds = [[float(log_odds(self.models[f"passage_{setting}"], e)) for _, e in own] for own in found]
        usual = usual_odds(odds)

        def passages(row: int) -> Iterator[tuple[np.ndarray, float]]:
            for (inside, _), own in zip(found[row], odds[row], strict=True):
                weights = self.models["passage_against_class"] if setting == "class" else {"own": 1}
                if (
                    chance := float(probability(weights, {"own": own, "usual": usual}))
                ) >= PASSAGE + self._caution:
                    yield inside, chance

        return [
            _naming(verdict, essays.pieces[row], [*passages(row)]) for row, verdict in enumerate(verdicts)
        ]


def _naming(verdict: Verdict, pieces: Pieces, passages: Sequence[tuple[np.ndarray, float]]) -> Verdict:
    if not passages:
        return verdict
    runs = sorted(np.flatnonzero(inside)[[0, -1]].tolist() for inside, _ in passages)
    spans = tuple((pieces.spans[first][0], pieces.spans[last][1]) for first, last in runs)
    share = sum(end - start for start, end in spans) / len(pieces.text)
    named = (
        Message(
            "from {opening} ({size:.0f} words)",
            opening=opening(pieces.text[pieces.spans[first][0] :]),
            size=pieces.sizes[first : last + 1].sum(),
        )
        for first, last in runs
    )
    reason = Message(
        "{share:.0%} of it leaves the topic: {passages}. {reason}",
        share=share,
        passages=joined(named, "; "),
        reason=verdict.reason,
    )
    verdict = replace(
        verdict, reason=reason, passages=spans, sure=max(c for _, c in passages) >= SURE_PASSAGE
    )
    if share > MOSTLY and verdict.sure and verdict.off_topic != "yes":
        relevance = min(verdict.relevance or 0, (verdict.threshold or 0) * (1 - share) / (1 - MOSTLY))
        return replace(verdict, off_topic="yes", relevance=relevance)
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
