"""Whether misreading changes scores: ELLIPSE classes of 40, half of each given a real page's misreadings.

No marked handwritten essays were available, so each accepted page of `en_pages` is aligned with what it says, and
what befell its words and signs, in order and with their doubts, befalls the essay's. 20 random essays are marked. The
same class is scored as typed, with the same marks. --development takes the other prompts, and the pages of `en_lines`.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from benchmarks import corpora
from benchmarks.harness import arguments, print_header, print_row, qwk
from benchmarks.scans import development_pages, read, written
from benchmarks.standard import CLASS_SIZE, ON_ASAP, prior_from
from comarker.formats.scans.decoding import Word
from comarker.formats.scans.lexicon import Lexicon
from comarker.formats.scans.transcripts import transcribed, written_out
from comarker.jobs.assignment import Assignment, Marks, Settings
from comarker.records import MARK, Essay, Result, Rubric
from comarker.runtime.executor import Executor
from comarker.text.languages import ENGLISH

MARKS, DRAWS = 20, 10
CLASSES, DEVELOPMENT_CLASSES = 8, 5
_TOKEN = re.compile(r"[^\W_]+(?:'[^\W_]+)*|\S")


@dataclass(frozen=True)
class Fate:
    """What became of one word or sign, and what was read after it that is not on the page."""

    written: str
    read: Word | None
    added: tuple[Word, ...] = ()


def _tokens(essay: Essay) -> list[Word]:
    spans = essay.scan.doubtful if essay.scan else ()
    return [
        Word(found[0], 1, any(a < found.end() and found.start() < b for a, b in spans))
        for found in _TOKEN.finditer(essay.text)
    ]


def fates(essay: Essay, truth: str, reordered: bool) -> list[Fate]:
    """The writers of `en_lines` swapped words on purpose, so there a word counts as read if it is anywhere."""
    got, said = _tokens(essay), _TOKEN.findall(ENGLISH.prepare(truth))
    lower = [word.lower() for word in said], [word.text.lower() for word in got]
    found: list[Fate] = []
    for step in Levenshtein.opcodes(*lower):
        own, others = said[step.src_start : step.src_end], got[step.dest_start : step.dest_end]
        if step.tag == "insert" and found:
            extra = (w for w in others if not (reordered and w.text.isalnum() and w.text.lower() in lower[0]))
            found[-1] = replace(found[-1], added=tuple(extra))
        for word, other in zip(own, others or [None] * len(own), strict=step.tag != "insert"):
            moved = reordered and step.tag != "equal" and word.isalnum() and word.lower() in lower[1]
            found.append(
                Fate(word, replace(got[lower[1].index(word.lower())], text=word) if moved else other)
            )
    return found


def _likewise(word: str, fate: Fate, lexicon: Lexicon, random: np.random.Generator) -> str:
    """`word`, misread as the fate's word was: in its case alone, as another word, or by as many wrong letters."""
    assert fate.read
    was, became = fate.written, fate.read.text
    if was == became:
        return word
    if not (was[0].isalnum() and became[0].isalnum()) or was.lower() == word.lower():
        return became
    if was.lower() == became.lower():
        return word[0].swapcase() + word[1:] if word[0].isupper() == was[0].isupper() else word
    if lexicon.is_familiar(became.lower()):
        near = process.extract(word.lower(), _COMMON, scorer=Levenshtein.distance, limit=2)
        other = next(other for other, _, _ in near if other != word.lower())
        return other.capitalize() if word[0].isupper() else other
    letters = [*word]
    for place in random.permutation(len(word))[: Levenshtein.distance(was.lower(), became.lower())]:
        letters[place] = became[random.integers(len(became))].lower()
    return "".join(letters)


_COMMON = [word for word, zipf in ENGLISH.zipf.items() if zipf >= 4 and word.isalpha() and len(word) > 1]


def misread(
    essay: Essay, page: Sequence[Fate], lexicon: Lexicon, rare_doubted: float, random: np.random.Generator
) -> Essay:
    """The student's own misspellings stay, and are doubted as often as real unfamiliar words that were read right."""

    def stream(of_words: bool) -> Iterator[Fate]:
        own = [fate for fate in page if fate.written[0].isalnum() == of_words]
        return islice(cycle(own), random.integers(len(own)), None)

    streams, paragraphs = {kind: stream(kind) for kind in (True, False)}, []
    for paragraph in ENGLISH.prepare(essay.text).split("\n"):
        words = []
        for token in _TOKEN.findall(paragraph):
            if (fate := next(streams[token[0].isalnum()])).read:
                text, doubtful = _likewise(token, fate, lexicon, random), fate.read.doubtful
                if text == token and token[0].isalnum():
                    unfamiliar, was = (not lexicon.is_familiar(w.lower()) for w in (token, fate.written))
                    doubtful = random.random() < rare_doubted if unfamiliar else doubtful and not was
                words.append(Word(text, 1, doubtful))
            words += fate.added
        paragraphs.append(written_out(words, ENGLISH))
    return transcribed(essay, "\n".join(paragraphs), hard=False)


def _scored(assignment: Assignment, marks: dict[str, float], ids: Sequence[str]) -> list[Result]:
    results = {result.id: result for result in assignment.score(Marks({MARK: marks})).results}
    return [results[id_] for id_ in ids]


def trials(args, pages: Sequence[Sequence[Fate]]) -> Iterator[np.ndarray]:
    """For each class and draw of marks, a column for each unmarked essay. The rows are named in `report`."""
    whole, lexicon = corpora.ellipse_test(args.data), Lexicon(ENGLISH, {})
    right = [
        f.read for page in pages for f in page if f.read and f.read.text == f.written and f.written.isalpha()
    ]
    rare_doubted = np.mean([word.doubtful for word in right if not lexicon.is_familiar(word.text.lower())])
    by_prompt = [np.flatnonzero(np.array(whole.prompts) == prompt) for prompt in sorted(set(whole.prompts))]
    large = [rows[:CLASS_SIZE] for rows in by_prompt if len(rows) >= CLASS_SIZE]
    settings = Settings(fast=args.fast, prior=prior_from(ON_ASAP, args.fast))
    for number, rows in enumerate(
        large[not args.development :: 2][: DEVELOPMENT_CLASSES if args.development else CLASSES]
    ):
        corpus, random = whole.part(rows), np.random.default_rng(number)
        typed = [*map(Essay, corpus.ids, corpus.texts)]
        mixed = [
            misread(essay, pages[random.integers(len(pages))], lexicon, rare_doubted, random)
            if n % 2
            else essay
            for n, essay in enumerate(typed)
        ]
        both = [
            Assignment(essays, Rubric.of(corpus.scale), settings, Executor()) for essays in (typed, mixed)
        ]
        for _ in range(DRAWS):
            marked, tested = np.split(random.permutation(CLASS_SIZE), [MARKS])
            marks, ids = {corpus.ids[n]: corpus.marks[n] for n in marked}, [corpus.ids[n] for n in tested]
            plain, scanned = (_scored(assignment, marks, ids) for assignment in both)
            columns = [
                (
                    corpus.marks[n],
                    n % 2,
                    one.estimate,
                    other.estimate,
                    other.low,
                    other.high,
                    bool({*other.flags} - {*one.flags, "hard_to_read"}),
                    mixed[n].scan.share(mixed[n].text) if mixed[n].scan else 0,
                    corpus.marks.std(),
                )
                for n, one, other in zip(tested, plain, scanned, strict=True)
            ]
            yield np.array(columns, float).T


def report(found: Sequence[np.ndarray], corpus: corpora.Corpus) -> None:
    def agreement(trial: np.ndarray, row: int) -> float:
        scored = np.flatnonzero(np.isfinite(trial[2:4]).all(axis=0))
        return qwk(trial[row, scored], scored, replace(corpus, marks=trial[0]))

    print_header(["Classes", "QWK, typed", "QWK, half misread"])
    print_row(
        str(len(found) // DRAWS), [np.mean([agreement(trial, row) for trial in found]) for row in (2, 3)]
    )
    marks, is_misread, typed, mixed, low, high, flagged, doubt, spread = np.hstack(found)
    print_header(["Essays", "Scored", "Doubtful", "Change, in SD", "In interval", "Width", "Newly flagged"])
    for name, chosen in (("Clean", is_misread == 0), ("Misread", is_misread == 1)):
        scored = chosen & np.isfinite(low + typed)
        inside = (low <= marks) & (marks <= high)
        figures = doubt, (mixed - typed) / spread, inside, high - low, flagged
        print_row(name, [scored.sum() / chosen.sum(), *(figure[scored].mean() for figure in figures)])


def main() -> None:
    args = arguments(__doc__, "development", "fast")
    pages = development_pages(args.data) if args.development else written(args.data, "en_pages")
    accepted = [
        fates(essay, truth, args.development)
        for essay, (_, truth) in zip(read(pages), pages, strict=True)
        if not essay.hard_to_read
    ]
    report(list(trials(args, accepted)), corpora.ellipse_test(args.data))


if __name__ == "__main__":
    main()
