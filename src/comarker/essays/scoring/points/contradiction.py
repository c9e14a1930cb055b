"""Sentences that say the opposite of a point, the model essay or the source in the prompt.

Each sentence is paired with the statement that it is most like. The inference model costs about as much for one
pair as scoring does for forty words, so it reads only the most suspect pairs. Without it, words alone decide.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from comarker.essays.scoring.points.cues import asks_for_an_opinion, is_instruction
from comarker.essays.scoring.points.opposites import may_oppose, plainly_opposes
from comarker.essays.scoring.points.sentences import Sentences, sentences_of
from comarker.text.encoder import Encoder
from comarker.text.languages import Language, language_of
from comarker.text.tfidf import unit_rows

# Set on SemEval's training questions, ASAP 3 and 5, and three of CommonLit's passages.
ALIKE_IN_WORDS, ALIKE_IN_MEANING, CERTAIN = 0.25, 0.45, 0.97
WORDS_FOR_A_PAIR, FEWEST_PAIRS, MOST_PAIRS_OF_AN_ESSAY = 500, 16, 4
SOURCE_WORDS, FEWEST_TERMS, MAX_STATEMENTS = 40, 2, 500

CONTRADICTION = 0
"""Its place among the inference model's classes."""
_NO_CLAIM = re.compile(
    r"\?|\b(?:whether|might|maybe|perhaps|thought|believed|hoped|expected|assumed|some people)\b|是否|以为|也许|有人",
    re.IGNORECASE,
)
_PERSONAL = re.compile(r"\b(?:I|[Mm]y|me|[Yy]our?)\b|我|你|您")
_SELF = re.compile(r"\b(?:I|[Mm]y)\b|我(?!们|国)")
_PART_END = re.compile(r"(?<=[;:])\s*(?!\d)")


class Statement(NamedTuple):
    text: str
    origin: str
    """`point`, `reference` or `source`."""
    point: int = -1


class Contradiction(NamedTuple):
    statement: Statement
    sentence: str


def _claims(text: str, language: Language) -> Iterator[str]:
    """Of prepared text."""
    for sentence in sentences_of(text, language):
        if not _NO_CLAIM.search(sentence):
            yield from filter(None, _PART_END.split(sentence))


def statements(
    points: Sequence[str], references: Sequence[str], prompt: str, language: Language
) -> list[Statement]:
    """Those that every essay should agree with. A writer's own life and opinions are not among them."""
    texts = [Statement(language.prepare(point), "point", number) for number, point in enumerate(points)]
    if not asks_for_an_opinion(prompt):
        texts += [Statement(text, "reference") for text in references if not _SELF.search(text)]
        if language.amount(prompt) >= SOURCE_WORDS:
            texts += [Statement(language.prepare(line), "source") for line in _paragraphs(prompt)]
    found = (
        text._replace(text=claim)
        for text in texts
        if language_of(text.text) is language
        for sentence in language.sentences(text.text)
        if not (is_instruction(sentence) or _PERSONAL.search(sentence))
        for claim in _claims(sentence, language)
        if len(language.terms(claim)) >= FEWEST_TERMS
    )
    return list(found)[:MAX_STATEMENTS]


def _paragraphs(prompt: str) -> list[str]:
    """A heading has no full stop, and must not run into the sentence after it."""
    return re.split(r"\n(?![a-z])", prompt)


@dataclass(frozen=True)
class Contradicting:
    statements: Sequence[Statement]
    language: Language
    encoder: Encoder | None
    """Only where the points have already paid for each sentence's vector."""
    judge: Callable[[], Encoder] | None
    """The inference model, which is fetched only if there is a pair for it."""

    def __call__(self, texts: Sequence[str]) -> list[list[Contradiction]]:
        """For each prepared text, the surest first."""
        language = self.language
        said = Sentences.of([sentences_of(text, language) for text in texts], language, self.encoder)
        pairs, found = list(self._pairs(said)), [[] for _ in texts]
        if self.judge:
            budget = FEWEST_PAIRS + sum(map(language.amount, texts)) // WORDS_FOR_A_PAIR
            pairs = _most_suspect(pairs, budget)
            wording = [(pair.found.statement.text, pair.found.sentence) for pair in pairs]
            chances = [its[CONTRADICTION] for its in self.judge().classify(wording)] if pairs else []
        else:
            chances = [
                p.opposed and plainly_opposes(p.found.statement.text, p.found.sentence, language)
                for p in pairs
            ]
        for place in np.argsort(np.negative(chances, dtype=float), kind="stable"):
            if chances[place] >= CERTAIN:
                found[pairs[place].essay].append(pairs[place].found)
        return found

    def _pairs(self, said: Sentences) -> Iterator["_Pair"]:
        stated = Sentences.of(
            [[statement.text] for statement in self.statements], self.language, self.encoder
        )
        cosines = (unit_rows(said.terms) @ unit_rows(stated.terms).T).toarray()
        likeness = cosines / ALIKE_IN_WORDS
        if self.encoder:
            meaning = said.vectors @ stated.vectors.T / ALIKE_IN_MEANING
            likeness = np.where(
                np.maximum(likeness, meaning) >= 1, np.maximum(1, (likeness + meaning) / 2), 0
            )
        origins = np.array([statement.origin == "point" for statement in self.statements])
        unusual, owners = _unusual_shares(said, stated), said.owners
        for group in filter(np.any, (origins, ~origins)):
            nearest = (likeness * group).argmax(axis=1)
            for row in np.flatnonzero((likeness * group).max(axis=1) >= 1).tolist():
                statement, sentence = self.statements[nearest[row]], said.texts[row]
                parts = list(_claims(sentence, self.language))
                if len(parts) > 1:
                    terms = set(self.language.terms(statement.text))
                    parts.sort(key=lambda part: -len(terms.intersection(self.language.terms(part))))
                if parts and len(self.language.terms(parts[0])) >= FEWEST_TERMS:
                    opposed = may_oppose(statement.text, parts[0], self.language)
                    suspicion = min(likeness[row, nearest[row]], 2) / 2 * (unusual[row] + 0.1 + 0.3 * opposed)
                    yield _Pair(owners[row], Contradiction(statement, parts[0]), opposed, suspicion)


class _Pair(NamedTuple):
    essay: int
    found: Contradiction
    opposed: bool
    suspicion: float


def _unusual_shares(said: Sentences, stated: Sentences) -> np.ndarray:
    """How much of each sentence's weight is in terms that no statement uses, and few sentences."""
    terms = said.terms.copy()
    _, places, uses = np.unique(terms.indices, return_inverse=True, return_counts=True)
    terms.data = terms.data * ~np.isin(terms.indices, stated.terms.indices) / uses[places]
    return terms.sum(axis=1) / np.maximum(said.terms.sum(axis=1), 1)


def _most_suspect(pairs: Sequence[_Pair], budget: int) -> list[_Pair]:
    chosen: list[_Pair] = []
    for pair in sorted(pairs, key=lambda pair: -pair.suspicion):
        if len(chosen) < budget and sum(its.essay == pair.essay for its in chosen) < MOST_PAIRS_OF_AN_ESSAY:
            chosen.append(pair)
    return chosen
