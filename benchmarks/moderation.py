"""`moderate` on ASAP with rater 1 as the first marker: moved marks, markers who are off, and 100,000 essays.

`--development` uses the first 300 essays of each prompt, and the published figures use the others.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import corpora
from benchmarks.commands import comarker, scratch_home
from benchmarks.harness import arguments, print_header, print_row
from benchmarks.large_inputs import ESSAY_HEADERS, real_essays, rewritten_essays, write_rows
from benchmarks.screened import Sample, ScreenedCorpus, screened
from benchmarks.tasks import ASAP_ESSAYS
from comarker.essays.evaluation.referrals import Compared
from comarker.jobs.moderate import SecondMarking
from comarker.records import Scale
from fitting.priors import Moments, english_moments, fit_prior

DEVELOPMENT, MEASURED = ASAP_ESSAYS, 1000
RATERS_SCALES = ("1-6", "1-6", "0-3", "0-3", "0-4", "0-4", "0-12", "5-30")
PAIRS = ((0, 1), (2, 3), (4, 5))
"""No prompt has 2,000 essays, so the markers share two that have one scale."""
MARKERS, RUNS, OFF_SDS, LARGE = 20, 10, 0.5, 100_000

Rated = tuple[ScreenedCorpus, np.ndarray]
"""A prompt with rater 1's marks, and rater 2's."""


def rated(data: Path, fast: bool, development: bool) -> Iterator[Rated]:
    table = {row["essay_id"]: row for row in corpora.rows(data / "essays" / "asap" / "essays.csv")}
    for corpus, scale in zip(corpora.asap(data), RATERS_SCALES, strict=True):
        rows = slice(DEVELOPMENT) if development else slice(DEVELOPMENT, DEVELOPMENT + MEASURED)
        ids = corpus.ids[rows]
        first, second = (np.array([float(table[id_][f"rater{n}_domain1"]) for id_ in ids]) for n in (1, 2))
        part = corpora.Corpus(corpus.name, "en", Scale.parse(scale), ids, corpus.texts[rows], first)
        yield replace(screened(corpus, data, fast, held_out=False), corpus=part), second


def on_steps(marks: np.ndarray, scale: Scale, random: np.random.Generator) -> np.ndarray:
    """Up or down at random, so that a shift of less than a step still moves the mean by that much."""
    return np.clip(np.floor(marks + random.random(len(marks))), scale.low, scale.high)


def compared(sample: Sample, marks: np.ndarray, markers: Sequence[str] = ()) -> SecondMarking:
    names = dict(zip(sample.ids, markers, strict=False))
    return SecondMarking.of(sample.assignment, sample.marks(marks), names, sample.ids)


def found_at(doubts: np.ndarray, moved: np.ndarray, share: float) -> float:
    """The share of moved marks among the most doubted essays, taking so many that they hold `share` of the good."""
    order = np.argsort(-doubts, kind="stable")
    within = np.cumsum(~moved[order]) <= round(share * (~moved).sum())
    return moved[order][within].sum() / moved.sum()


def moved_marks(item: Rated, sample: Sample, seed: int) -> list[float]:
    """Rater 2 refers at the tolerance that is just under the move. The machine refers as many of the good marks."""
    (corpus, second), random = (item[0].corpus, item[1]), np.random.default_rng(seed)
    scale, count = corpus.scale, len(corpus.ids)
    move, moved = round(scale.span / 3), random.permutation(count) < count // 10
    way = random.choice([-move, move], count)
    way = np.where((corpus.marks + way < scale.low) | (corpus.marks + way > scale.high), -way, way)
    marks = corpus.marks + moved * way
    essays: Sequence[Compared] = compared(sample, marks).compared
    tolerance = (move - 1) if move <= 2 else move * 2 // 3
    by_rater = np.abs(marks - second) > tolerance
    by_machine = np.array([essay.moderated(scale, tolerance, None).refer for essay in essays])
    # As in the queue, an essay that is referred only for a flag comes after those beyond the tolerance.
    doubts = np.array([essay.doubt for essay in essays]) + scale.span * by_machine
    share = by_rater[~moved].mean()
    at_tolerance = [by_machine[~moved].mean(), by_machine[moved].mean()]
    return [tolerance, share, by_rater[moved].mean(), found_at(doubts, moved, share), *at_tolerance]


def off_markers(sample: Sample, marks: np.ndarray, seed: int) -> list[float]:
    """Whether just the two were named; others named for any habit; and the mean error of the two severities."""
    random, scale = np.random.default_rng(seed), sample.assignment.rubric.traits[0].scale
    who = random.permutation(len(marks)) % MARKERS
    shifts = np.append(random.choice([-1, 1], 2), np.zeros(MARKERS - 2)) * OFF_SDS * marks.std()
    markers = compared(sample, on_steps(marks + shifts[who], scale, random), [*map(str, who)]).markers
    named = {(m.name, habit) for m in markers for habit in m.habits if habit in ("harsh", "lenient")}
    wanted = {(str(n), "harsh" if shifts[n] < 0 else "lenient") for n in (0, 1)}
    measured = [abs(m.severity.value) / marks.std() for m in markers[:2] if m.severity]
    return [named == wanted, sum(bool(m.habits) for m in markers[2:]), float(np.mean(measured))]


def pooled(items: Sequence[Rated], sources: dict[str, Moments]) -> tuple[Sample, np.ndarray]:
    a, b = (item.corpus for item, _ in items)
    both = corpora.Corpus("", "en", a.scale, a.ids + b.ids, a.texts + b.texts, np.append(a.marks, b.marks))
    others = {name: part for name, part in sources.items() if name not in (a.name, b.name)}
    item = ScreenedCorpus(both, items[0][0].screened | items[1][0].screened, items[0][0].fast)
    return item.sample(fit_prior(others)), both.marks


def accuracy(items: Sequence[Rated], sources: dict[str, Moments]) -> None:
    print_header(
        ["", "Tolerance", "Good referred", "Rater 2 finds", "Machine finds", "Machine: good", "moved"]
    )
    rows = []
    for item in items:
        sample = item[0].sample(fit_prior(sources, item[0].corpus.name))
        rows.append(np.mean([moved_marks(item, sample, seed) for seed in range(2)], axis=0))
        print_row(item[0].corpus.name, rows[-1])
    print_row("Mean", np.mean(rows, axis=0))
    print_header(["Prompts", "Run", "Just the two named", "Others named", "Severity in SDs"])
    for number, pair in enumerate(PAIRS):
        sample, marks = pooled([items[n] for n in pair], sources)
        for seed in range(number, RUNS, len(PAIRS)):
            print_row(f"{pair[0] + 1} and {pair[1] + 1}", [str(seed), *off_markers(sample, marks, seed)])


def memory(data: Path) -> None:
    rows = rewritten_essays(real_essays(corpora.asap(data)), LARGE)
    with scratch_home():
        marked = ((*row, f"m{number % 200}") for number, row in enumerate(rows))
        table = write_rows(Path("marked.csv"), (*ESSAY_HEADERS, "marker"), marked)
        options = "--scale 0-100 --fast --tolerance 25 --marker marker -o out.csv --report out.html"
        cost = comarker("moderate", table, *options.split())
        referred = sum(row["refer"] == "yes" for row in corpora.rows(Path("out.csv")))
    print_header(["Essays", "Seconds", "Peak GB", "Referred"])
    print_row(f"{LARGE:,}", [f"{cost.seconds:.0f}", f"{cost.gigabytes:.1f}", f"{referred:,}"])


def main() -> None:
    args = arguments(__doc__, "fast", "development", "memory")
    if args.memory:
        memory(args.data)
    else:
        accuracy([*rated(args.data, args.fast, args.development)], english_moments(args.data, args.fast))


if __name__ == "__main__":
    main()
