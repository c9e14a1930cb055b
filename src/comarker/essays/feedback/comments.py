"""Everything that is said about each essay besides its score."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from statistics import median

from comarker.essays.care import WordLimit, count_words, welfare_finding
from comarker.essays.checks.screening import Screened
from comarker.essays.feedback.advice import advise
from comarker.essays.feedback.corrections import corrections_in
from comarker.essays.feedback.lessons import lessons
from comarker.essays.feedback.lines import Edits, Line
from comarker.essays.feedback.praise import corrected, good_habits, good_sentence
from comarker.essays.feedback.proofreading import Mistake, Proof, proofread
from comarker.essays.feedback.sentences import Sentence, sentences_in, within
from comarker.records import Essay
from comarker.text.encoder import TextEncoder
from comarker.text.languages import Language
from comarker.wording import Message, joined

NOT_PROSE = frozenset(["empty", "unreadable", "hard_to_read", "wrong_language", "gibberish"])
MIN_CLASS, MOST_LINES = 5, 2
OFTEN_MISREAD = ("punctuation", "capital", "spacing", "long_sentence", "one_paragraph")
"""Nothing is said of these in an essay that was read from paper."""
FROM_PROMPT = 0.5
"""A sentence with this share of its runs of three words in the prompt is not the student's own."""


def in_words(line: Line) -> str:
    """A line as one paragraph of plain text."""
    said = Message("{aspect} – {comment}", aspect=line.title, comment=line.text) if line.title else line.text
    quotation = Message("You wrote: “{words}”", words=str(line.quotation)) if line.quotation else ""
    return joined(filter(None, [said, quotation, line.remedy]))


@dataclass(frozen=True)
class Feedback:
    mistakes: tuple[Mistake, ...] = ()
    """Their places are in the essay's `text`."""
    praise: tuple[Line, ...] = ()
    advice: tuple[Line, ...] = ()
    struck: tuple[Mistake, ...] = ()
    """Those that the teacher struck. They are not among `mistakes`."""
    effects: tuple[tuple[str, float], ...] = ()
    """For the teacher: what raised or lowered the estimate, and by how many points."""
    most_like: tuple[str, ...] = ()
    """For the teacher: the ids of the marked essays most like this one."""

    @property
    def strengths(self) -> tuple[str, ...]:
        return tuple(in_words(line) for line in self.praise if line.shown)

    @property
    def work_on(self) -> tuple[str, ...]:
        return tuple(in_words(line) for line in self.advice if line.shown)


@dataclass(frozen=True)
class Draft:
    """What the machine finds to say of an essay, which no mark changes."""

    text: str
    language: Language
    mistakes: Sequence[Mistake] = ()
    praise: Sequence[Line] = ()
    habits: Sequence[Line] = ()
    private: bool = False
    """Whether it may tell of harm, so that none of its sentences is quoted back."""
    unsure: Collection[int] = ()
    """The starts of the mistakes that are no safe examples."""
    praised: Sentence | None = None
    """The sentence that the first line of praise quotes."""

    def finished(self, edits: Edits, strikes: Collection[str]) -> Feedback:
        """`strikes` hold for the whole class. The lessons come from the mistakes that are left."""
        found = corrections_in(self.text, self.mistakes)
        kept = [c for c in found if c.mistake.start not in edits.struck and not c.is_among(strikes)]
        standing = {correction.mistake.start for correction in kept}
        sure = {c.mistake.start for c in kept if c.mistake.suggestion is not None}.difference(self.unsure)
        return Feedback(
            tuple(correction.with_message for correction in kept),
            edits.applied(self._praise([correction.mistake for correction in kept])),
            edits.applied([*lessons(self.text, kept, sure, self.language, self.private), *self.habits]),
            tuple(mistake for mistake in self.mistakes if mistake.start not in standing),
        )

    def _praise(self, mistakes: Sequence[Mistake]) -> Sequence[Line]:
        if not self.praised or (meant := corrected(self.praised, self.text, mistakes)) == self.praised.text:
            return self.praise
        remedy = Message("With the corrections, it reads: “{sentence}”", sentence=meant)
        return [replace(self.praise[0], remedy=remedy), *self.praise[1:]]


@lru_cache(8)
def _runs(text: str, language: Language) -> frozenset[tuple[str, ...]]:
    units = language.units(language.prepare(text))
    return frozenset(zip(units, units[1:], units[2:], strict=False))


def _is_given(sentence: Sentence, prompt: str, language: Language) -> bool:
    runs = _runs(sentence.text, language) if prompt else frozenset()
    return len(runs & _runs(prompt, language)) > FROM_PROMPT * len(runs)


def _draft(essay: Essay, screened: Screened, proof: Proof, language: Language, usual_length: float) -> Draft:
    """Only what earns marks is praised."""
    text, everything = essay.text, sentences_in(essay.text, language)
    if scan := essay.scan:
        proof = replace(proof, mistakes=[m for m in proof.mistakes if m.kind not in OFTEN_MISREAD])
    telling = bool(welfare_finding(text, language))
    body = within(everything, screened.whole)
    earning = [] if screened.withheld else within(body, screened.text)
    quotable = [s for s in earning if not telling and not _is_given(s, essay.prompt, language)]
    doubts = [*((mistake.start, mistake.end, 1.0) for mistake in proof.mistakes), *(proof.doubts or ())]
    doubts += [(start, end, 1) for start, end in (scan.doubtful if scan else ())]
    sure = proof.sure
    praised, line = good_sentence(text, quotable, [] if scan else sure, doubts, language) or (None, None)
    praise = [*filter(None, [line]), *good_habits(earning, language)][:MOST_LINES]
    habits = advise(text, [] if telling else body, essay.prompt, language, usual_length)
    habits = (line for line in habits if not (scan and line.key in OFTEN_MISREAD))
    unsure = {mistake.start for mistake in proof.mistakes}.difference(mistake.start for mistake in sure)
    return Draft(
        text, language, proof.mistakes, praise, [*islice(habits, MOST_LINES)], telling, unsure, praised
    )


def draft_feedback(
    essays: Sequence[Essay],
    screened: Sequence[Screened],
    language: Language,
    encoder: TextEncoder | None,
    given: Sequence[str],
    limit: WordLimit | None = None,
) -> dict[str, Draft]:
    """By id. `given` is what the class had besides its prompts: the points and the model essays."""
    prose = [row for row, s in enumerate(screened) if NOT_PROSE.isdisjoint(f.flag for f in s.findings)]
    texts, names = [essays[row].text for row in prose], [essays[row].name for row in prose]
    unread = [scan.doubtful if (scan := essays[row].scan) else () for row in prose]
    prompts = sorted({essay.prompt for essay in essays})
    proofs = proofread(texts, language, encoder, given=[*prompts, *given], names=names, unread=unread)
    compared = not limit and len(prose) >= MIN_CLASS
    usual = median(count_words(screened[row].whole, language) for row in prose) if compared else 0
    return {essay.id: Draft(essay.text, language) for essay in essays} | {
        essays[row].id: _draft(essays[row], screened[row], found, language, usual)
        for row, found in zip(prose, proofs, strict=True)
    }
