"""Sentences that say the opposite of a point, the model essay or the source in the prompt.

Each clause is paired with the statement whose words are most like its own. The inference model costs about as much for one
pair as scoring does for forty words, so it reads only the most suspect pairs. The plainest need no model.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from comarker.errors import ComarkerError
from comarker.essays.scoring.points.cohorts import CHUNK, READING, Cohorts
from comarker.essays.scoring.points.cues import asks_for_an_opinion, is_instruction
from comarker.essays.scoring.points.opposites import may_oppose, plainly_opposes
from comarker.essays.scoring.points.sentences import Sentences, place_of, quoted, sentences_of
from comarker.records import Finding
from comarker.runtime.chunks import cut
from comarker.text.encoder import Encoder
from comarker.text.encoder_store import INFERENCE_ENCODER
from comarker.text.languages import ENGLISH, Language, language_of
from comarker.text.tfidf import unit_rows
from comarker.wording import Message

# Set on SemEval's training questions, ASAP 3 and 5, and three of CommonLit's passages.
ALIKE, OPPOSED, LIKELY, CERTAIN = 0.22, 0.4, 0.6, 0.85
WORDS_FOR_A_PAIR, FEWEST_PAIRS, FIRST_PAIRS, LATER_PAIRS = 400, 20, 3, 5
DISPUTED_SHARE, DISPUTED_ESSAYS = 1 / 3, 5
SOURCE_WORDS, FEWEST_TERMS, MAX_STATEMENTS = 40, 2, 500

CONTRADICTION = 0
"""Its place among the inference model's classes."""
_NO_CLAIM = re.compile(
    r"\?|\b(?:whether|might|maybe|perhaps|thought|believed|hoped|expected|assumed|some people)\b|是否|以为|也许|有人",
    re.IGNORECASE,
)
_PERSONAL = re.compile(r"\b(?:I|[Mm]y|me|[Yy]our?)\b|我|你|您")
_SELF = re.compile(r"\b(?:I|[Mm]y)\b|我(?!们|国)")
_PART_END = re.compile(r"[;:](?!\d)\s*|, (?:whereas|while|but|and so|and|so|which meant that) |,(?:而|但是?)")


class Statement(NamedTuple):
    text: str
    origin: str
    """`point`, `reference` or `source`."""
    point: int = -1


class Contradiction(NamedTuple):
    statement: Statement
    sentence: str

    def finding(self, text: str) -> Finding:
        """`text` is the essay as it was handed in."""
        origin = {
            "point": Message("point {number}", number=self.statement.point + 1),
            "reference": Message("the model essay"),
            "source": Message("the source"),
        }[self.statement.origin]
        span = place_of(self.sentence, text)
        reason = Message(
            "It says {sentence}, but {origin} says {statement}. Check the facts.",
            sentence=quoted(text[slice(*span)] if span else self.sentence),
            origin=origin,
            statement=quoted(self.statement.text),
        )
        return Finding("contradicts", reason)


def _parts(sentence: str) -> list[str]:
    """What it claims, one thing at a time. A question or a guess claims nothing."""
    return [] if _NO_CLAIM.search(sentence) else list(filter(None, _PART_END.split(sentence)))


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
        for claim in _parts(sentence)
        if len(language.terms(claim)) >= FEWEST_TERMS
    )
    return list(found)[:MAX_STATEMENTS]


def _paragraphs(prompt: str) -> list[str]:
    """Without headings, which have no stop."""
    return [part for part in re.split(r"\n(?![a-z])", prompt) if re.search(r"[.!?。！？]", part)]


class _Pair(NamedTuple):
    essay: int
    found: Contradiction
    suspicion: float


def _pairs(claims: Sequence[Statement], language: Language, texts: Sequence[str]) -> Iterator[_Pair]:
    """A clause is suspect if it is like a statement, and yet has words that oppose it or that nobody else uses."""
    clauses = [
        [part for sentence in sentences_of(text, language) for part in _parts(sentence)] for text in texts
    ]
    said, stated = (
        Sentences.of(clauses, language, None),
        Sentences.of([[c.text] for c in claims], language, None),
    )
    likeness = (unit_rows(said.terms) @ unit_rows(stated.terms).T).toarray()
    likeness[np.diff(said.terms.indptr) < FEWEST_TERMS] = 0
    is_point = np.array([claim.origin == "point" for claim in claims])
    unusual, owners = _unusual_shares(said, stated), said.owners.tolist()
    for group in filter(np.any, (is_point, ~is_point)):
        nearest, alike = (likeness * group).argmax(axis=1), (likeness * group).max(axis=1)
        for row in np.flatnonzero(alike >= ALIKE).tolist():
            claim, clause = claims[nearest[row]], said.texts[row]
            odd = unusual[row] + OPPOSED * may_oppose(claim.text, clause, language)
            yield _Pair(owners[row], Contradiction(claim, clause), min(alike[row], 2 * ALIKE) * odd)


def _unusual_shares(said: Sentences, stated: Sentences) -> np.ndarray:
    """How much of each sentence's weight is in terms that no statement uses, and few sentences."""
    terms = said.terms.copy()
    _, places, uses = np.unique(terms.indices, return_inverse=True, return_counts=True)
    terms.data = terms.data * ~np.isin(terms.indices, stated.terms.indices) / uses[places]
    return terms.sum(axis=1) / np.maximum(said.terms.sum(axis=1), 1)


@dataclass
class _Suspects:
    """One essay's pairs."""

    plain: list[Contradiction] = field(default_factory=list)
    """Words alone show these."""
    first: list[Contradiction] = field(default_factory=list)
    later: list[Contradiction] = field(default_factory=list)
    """These are read only if one of the first is likely."""


def _suspects(claims: Sequence[Statement], language: Language, texts: Sequence[str]) -> list[_Suspects]:
    found = [_Suspects() for _ in texts]
    budget = FEWEST_PAIRS + sum(map(language.amount, texts)) // WORDS_FOR_A_PAIR
    for essay, pair, _ in sorted(_pairs(claims, language, texts), key=lambda pair: -pair.suspicion):
        its = found[essay]
        if plainly_opposes(pair.statement.text, pair.sentence, language):
            its.plain.append(pair)
        elif budget and len(its.first) < FIRST_PAIRS:
            its.first.append(pair)
            budget -= 1
        elif its.first and len(its.later) < LATER_PAIRS:
            its.later.append(pair)
    return found


def _confirmed(judge: Encoder, essays: Sequence[_Suspects]) -> list[list[Contradiction]]:
    """For each essay: those that are certain, or all that are likely if several clauses are. The surest is first."""

    def judged(pairs: list[Contradiction]) -> dict[Contradiction, float]:
        chances = judge.classify([(pair.statement.text, pair.sentence) for pair in pairs])
        return {pair: its[CONTRADICTION] for pair, its in zip(pairs, chances, strict=True)}

    def both_ways(pair: Contradiction) -> bool:
        """The model takes many a denial for a contradiction, but then seldom with the two sentences swapped."""
        return judge.classify([(pair.sentence, pair.statement.text)])[0][CONTRADICTION] >= LIKELY

    chances = judged([pair for its in essays for pair in its.first])
    chances |= judged(
        [p for its in essays if max(map(chances.__getitem__, its.first)) >= LIKELY for p in its.later]
    )
    found = []
    for its in essays:
        likely = [pair for pair in its.first + its.later if chances.get(pair, 0) >= LIKELY]
        likely.sort(key=chances.__getitem__, reverse=True)
        several = len({pair.sentence for pair in its.plain + likely}) > 1
        found.append([pair for pair in likely if several or (chances[pair] >= CERTAIN and both_ways(pair))])
    return found


class Found(NamedTuple):
    by_row: dict[int, list[Contradiction]]
    notices: list[str]


def _every_contradiction(
    cohorts: Cohorts, points: Sequence[str], references: Sequence[str], with_encoder: bool
) -> Found:
    language, found = cohorts.language, Found({}, [])
    by_prompt, doubts = defaultdict[str, list[int]](list), dict[int, _Suspects]()
    for rows in cohorts.rows:
        by_prompt[cohorts.essays[rows[0]].prompt] += rows
    for prompt, rows in by_prompt.items():
        if claims := statements(points, references, prompt, language):
            for row, its in zip(rows, cohorts.each(partial(_suspects, claims, language), rows), strict=True):
                found.by_row.update({row: its.plain} if its.plain else {})
                doubts.update({row: its} if its.first else {})
    if not (doubts and with_encoder and language is ENGLISH):
        return found
    try:
        work = partial(_confirmed, Encoder(INFERENCE_ENCODER, cohorts.executor))
    except ComarkerError as error:  # a computer with no network may have all that scoring itself needs
        found.notices.append(
            Message("{cause} So only the plainest contradictions were looked for.", cause=error.message)
        )
        return found
    chunks = cohorts.executor.map(work, cut(list(doubts.values()), CHUNK), READING, len(doubts))
    for row, pairs in zip(doubts, chain.from_iterable(chunks), strict=True):
        if pairs:
            found.by_row.setdefault(row, []).extend(pairs)
    return found


def find_contradictions(
    cohorts: Cohorts, points: Sequence[str], references: Sequence[str], with_encoder: bool
) -> Found:
    """What much of a class disputes is a matter of opinion, or is being misread, and counts against nobody."""
    by_row, notices = _every_contradiction(cohorts, points, references, with_encoder)
    against = Counter(
        statement for pairs in by_row.values() for statement in {pair.statement for pair in pairs}
    )
    most = max(DISPUTED_ESSAYS, DISPUTED_SHARE * len(cohorts.essays))
    left = {row: [pair for pair in pairs if against[pair.statement] <= most] for row, pairs in by_row.items()}
    return Found({row: pairs for row, pairs in left.items() if pairs}, notices)
