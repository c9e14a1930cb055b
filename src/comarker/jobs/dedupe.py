"""Finding a bank's duplicates, applying an editor's decisions, and cleaning it."""

import gc
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.formats.banks import QuestionColumns
from comarker.formats.banks.pair_sheet import HEADERS, Decided, pair_table, question_hash, read_decisions
from comarker.formats.tables.writing import Output, check_output, write_table
from comarker.jobs.bank.files import BankSource, Cleaning, gather_banks, given_banks
from comarker.jobs.bank.matchers import load_matcher
from comarker.jobs.bank.reference import Existing, shelve
from comarker.jobs.read import File, check_replaces_own_table, paths
from comarker.questions.bench import Bench, Link, link
from comarker.questions.candidates import Catalogue, catalogued, stem_vectors
from comarker.questions.cleaning import Decision, best_first, removals
from comarker.questions.groups import Grouping, group
from comarker.questions.matcher import STEMS_PER_CHUNK, Matcher
from comarker.questions.prepared import CHUNK, Prepared
from comarker.records import Pair, Problem, Question
from comarker.reports.bank_report import bank_report
from comarker.reports.banks import findings, pairs_summary, reading_summary, removals_summary
from comarker.reports.pages import check_report, write_page
from comarker.reports.summary import counted
from comarker.runtime.chunks import spread
from comarker.text.encoder import TextEncoder
from comarker.text.languages import language_named
from comarker.wording import joined

ORDER = ("conflict", "duplicate", "unsure", "variant")
STALE = "not applied: one of these questions has changed, or is no longer in the bank"
_SEEN_FROM_B: Mapping[Decision, Decision] = {"keep a": "keep b", "keep b": "keep a"}


@dataclass(frozen=True)
class Duplicates:
    pairs: list[Pair]
    """Conflicts first."""
    groups: list[list[Question]]
    """The copies of each question, best first. `Pair.group` counts them from 1."""
    removed: dict[str, str]
    """For each id that cleaning removes, the id that is kept for it."""
    problems: list[Problem]
    summary: str
    table: Output = field(repr=False)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A bank makes millions of small objects and no cycles, and looking for cycles takes a fifth of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_without_collecting()
def dedupe(
    banks: BankSource,
    *,
    against: BankSource | None = None,
    decisions: File | None = None,
    clean: File | None = None,
    method: str = "auto",
    model: File | None = None,
    fast: bool = False,
    columns: QuestionColumns | None = None,
    output: File | None = None,
    report: File | None = None,
    report_language: str | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Duplicates:
    """Find the duplicates, conflicts and variants in banks, and between them and the banks `against`."""
    new, (old_files, old_records) = gather_banks(banks, columns), given_banks(against)
    for path in {b.path.resolve() for b in new if b.format} & set(map(Path.resolve, old_files)):
        raise ComarkerError(f"{path} is given both as a bank and with --against. Leave one out.")
    inputs = [*old_files, *(bank.path for bank in new), *paths(model)]
    decided = read_decisions(Path(decisions)) if decisions else []
    for path in paths(output):
        _check_sheet(path, inputs, decided)
    spoken = language_named(report_language) if report_language else None
    for path in paths(report):
        check_report(path, inputs)
    cleaning = Cleaning(new, Path(clean)) if clean else None
    if cleaning:
        cleaning.check([*inputs, *paths(decisions), *paths(output)])
    matcher, encoder = load_matcher(method, model, fast)
    if cleaning and not matcher.tells_variants and not decisions:
        raise ComarkerError(
            "The siamese method counts variants as duplicates, so --clean needs your --decisions."
        )

    existing = Existing(old_files, old_records, columns, encoder)
    to_read = existing.unread + sum(len(bank.questions) for bank in new)
    with spread(to_read / (STEMS_PER_CHUNK if encoder else CHUNK), jobs, cluster):
        read, old, total = existing.joined_with(new, decided)
        questions = read.questions
        applied, stale = _located(decided, questions)
        grouping, catalogue = compare(questions, old, matcher, encoder)
    if not (old_files or old_records):
        shelve(new, catalogue, encoder)
    del existing, catalogue
    for pair, (decision, row) in applied.items():
        if decision == "duplicate" and grouping.bench(*pair).verdict == "conflict":
            raise ComarkerError(
                f"{row.place}: these two have different keys. Say which is right: keep a, or keep b."
            )
    gone = removals(questions, grouping, {pair: decision for pair, (decision, _) in applied.items()}, old)
    typed = {pair: row.typed if said == row.decision else said for pair, (said, row) in applied.items()}
    pairs = judged_pairs(questions, grouping, typed, gone)
    removed = {questions[place].id: questions[kept].id for place, kept in gone.items()}
    table = pair_table(pairs, [row.cells | {"reason": STALE, "removed": "", "group": ""} for row in stale])
    lines = [reading_summary(total, read.problems), pairs_summary(pairs, len(removed))]
    lines += [f"{counted(len(stale), 'decision')} kept but {STALE}."] * bool(stale)
    for path in paths(output):
        _check_sheet(path, inputs, decided)  # the editor may have typed more meanwhile
    if cleaning:
        lines += [removals_summary(removed), cleaning.write((place - old for place in gone), removed)]
    for path in paths(output):
        write_table(table, path)
    for path in paths(report):
        forms = grouping.bench.forms
        language = (spoken or Counter(forms[n].language for n in range(len(forms))).most_common(1)[0][0]).code
        write_page(
            bank_report(pairs, joined([lines[0], findings(pairs, len(removed))], "\n"), language), path
        )
    groups = [[questions[place] for place in members] for members in grouping.groups]
    return Duplicates(pairs, groups, removed, read.problems, "\n".join(lines), table)


def compare(
    questions: Sequence[Question], old: int, matcher: Matcher, encoder: TextEncoder | None
) -> tuple[Grouping, Catalogue]:
    if len(questions) == old:
        raise ComarkerError("The bank holds no question to compare. Check that it is the right file.")
    forms = Prepared.of(questions)
    vectors, ranked = stem_vectors(forms, encoder), best_first(range(len(forms)), questions, forms)
    catalogue, candidates = catalogued(forms, vectors, ranked, old)
    return group(Bench(forms, vectors, matcher), catalogue, candidates, ranked, old), catalogue


def _check_sheet(path: Path, inputs: Sequence[Path], decided: Sequence[Decided]) -> None:
    check_output(path, inputs)
    check_replaces_own_table(path, HEADERS)
    known = {(row.ids, row.typed) for row in decided}
    for row in read_decisions(path) if path.exists() else ():
        if (row.ids, row.typed) not in known:
            raise ComarkerError(
                f"{row.place} holds a decision that would be lost. Run with --decisions {path}."
            )


def _located(
    decided: Sequence[Decided], questions: Sequence[Question]
) -> tuple[dict[Link, tuple[Decision, Decided]], list[Decided]]:
    """Decisions follow their questions' text, since an id such as `quiz.txt:7` moves when the file is edited."""
    by_id, by_hash = {question.id: place for place, question in enumerate(questions)}, defaultdict(list)
    for place, question in enumerate(questions if decided else ()):
        by_hash[question_hash(question)].append(place)

    def locate(row: Decided, side: int) -> int | None:
        named = by_id.get(row.ids[side])
        if not row.checks:
            if named is None:
                raise ComarkerError(
                    f"{row.place}: no question has the id {row.ids[side]!r}. Correct it, or delete the row."
                )
            return named
        holders = by_hash.get(row.checks[side], [])
        return named if named in holders else holders[0] if len(holders) == 1 else None

    applied: dict[Link, tuple[Decision, Decided]] = {}
    stale = []
    for row in decided:
        decision, a, b = row.decision, locate(row, 0), locate(row, 1)
        if a is None or b is None or a == b:
            stale.append(row)
            continue
        decision = decision if a < b else _SEEN_FROM_B.get(decision, decision)
        earlier, other = applied.setdefault(link(a, b), (decision, row))
        if earlier != decision:
            raise ComarkerError(
                f"{row.place} and {other.place} decide one pair differently. Clear one of them."
            )
    return applied, stale


def judged_pairs(
    questions: Sequence[Question], grouping: Grouping, typed: Mapping[Link, str], gone: Mapping[int, int]
) -> list[Pair]:
    numbers = {place: number for number, members in enumerate(grouping.groups, 1) for place in members}
    pairs = []
    for (a, b), judgement in sorted(
        (grouping.links | {pair: grouping.bench(*pair) for pair in typed}).items()
    ):
        merged = gone.get(a, a) == gone.get(b, b)
        pairs.append(
            Pair(
                questions[a],
                questions[b],
                judgement.verdict or "variant",
                round(judgement.probability, 3),
                numbers.get(a) if numbers.get(a) == numbers.get(b) else None,
                judgement.reason,
                typed.get((a, b), ""),
                questions[b if b in gone else a].id if merged else "",
            )
        )
    return sorted(pairs, key=lambda pair: (ORDER.index(pair.verdict), pair.group or 0, -pair.probability))
