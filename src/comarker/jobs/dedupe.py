"""Finding a bank's duplicates, applying an editor's decisions, and cleaning it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.formats.banks import BankFile, QuestionColumns
from comarker.formats.banks.gallery import Gallery
from comarker.formats.banks.pair_sheet import (
    CHINESE,
    HEADERS,
    PLACE_HEADERS,
    DecidedRow,
    pair_table,
    read_decisions,
)
from comarker.formats.tables.writing import Output, check_output, write_table
from comarker.jobs.bank.decisions import from_sheet, write_cleaned
from comarker.jobs.bank.files import BankSource, Cleaning, gather_banks, given_banks, without_collecting
from comarker.jobs.bank.matchers import Matcher, Method, chosen_matcher
from comarker.jobs.bank.pipeline import Bank
from comarker.jobs.bank.reference import ReferenceBank
from comarker.jobs.read import File, check_replaces_own_table, paths
from comarker.records import Pair, Problem, Question
from comarker.records.health import Health
from comarker.reports.bank_report import bank_report
from comarker.reports.banks import HOW_TO_DECIDE, findings, reading_summary, removals_summary
from comarker.reports.pages import check_report, check_report_language, write_page
from comarker.runtime.executor import Executor
from comarker.text.languages import language_named
from comarker.wording import Message, joined


@dataclass(frozen=True)
class Duplicates:
    pairs: list[Pair]
    """Conflicts first."""
    groups: list[list[Question]]
    """The copies of each question, best first. `Pair.group` counts them from 1."""
    removed: dict[str, str]
    """For each id that cleaning removes, the id that is kept for it."""
    problems: list[Problem]
    health: Health
    """The banks' questions by type, and their faults."""
    summary: str
    table: Output = field(repr=False)


@without_collecting()
def dedupe(
    banks: BankSource,
    *,
    against: BankSource | None = None,
    decisions: File | None = None,
    clean: File | None = None,
    method: Method = "auto",
    model: Matcher | File | None = None,
    fast: bool = False,
    columns: QuestionColumns | None = None,
    output: File | None = None,
    output_language: str = "en",
    report: File | None = None,
    report_language: str | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    if_not_cleanable: Callable[[ComarkerError], None] | None = None,
) -> Duplicates:
    """Find the duplicates, conflicts and variants in banks, and between them and the banks `against`.

    Why a bank cannot be written to `clean` is known before any work. It is given to `if_not_cleanable`, and the pairs
    are still found. Without that function it is raised, once any `output` and `report` are written.
    """
    check_report_language(report_language, bool(report))
    sheet_language = language_named(output_language).code
    language = language_named(report_language).code if report_language else None
    matcher, columns = chosen_matcher(method, model, fast), columns or QuestionColumns()
    files, (old_paths, old_records) = gather_banks(banks, columns), given_banks(against)
    _check_sources(files, old_paths, columns)
    inputs = [
        *old_paths,
        *(file.path for file in files),
        *paths(None if isinstance(model, Matcher) else model),
    ]
    rows = read_decisions(Path(decisions)) if decisions else []
    for path in paths(output):
        _check_sheet(path, inputs, rows)
    for path in paths(report):
        check_report(path, inputs)
    if not matcher.model.tells_variants and clean and not decisions:
        raise ComarkerError(
            Message("The siamese method counts variants as duplicates, so it removes nothing unasked."),
            Message("With --clean, give your --decisions."),
            "clean",
        )
    obstacles = []
    if clean:
        (cleaning := Cleaning(files, Path(clean))).check_places([*inputs, *paths(decisions), *paths(output)])
        obstacles = cleaning.obstacles()
    for obstacle in obstacles:
        if if_not_cleanable:
            if_not_cleanable(obstacle)
        elif not (output or report):
            raise obstacle

    with Executor(jobs, cluster) as executor:
        reference = None
        if old_paths or old_records:
            reference = ReferenceBank.open(old_paths, old_records, columns, matcher, executor)
        bank = Bank(files, matcher, executor, reference, [side for row in rows for side in row.sides])
    if reference is None:  # once the workers have gone, as saving takes memory
        records = [question for file in files if not file.format for question in file.questions]
        bank.reference.save(records, matcher, executor)
    decided = from_sheet(rows, bank)
    outcome = bank.outcome(decided.decisions, decided.typed)
    pairs = outcome.pairs

    table = pair_table(pairs, sheet_language, decided.stale)
    health = Health.of(bank.questions[bank.old :])
    read, found = reading_summary(bank.total, bank.problems), findings(pairs, len(outcome.removed))
    for path in paths(output):
        _check_sheet(path, inputs, rows)  # the editor may have typed more meanwhile
        write_table(table, path)
    for path in paths(report):
        pictures = Gallery([*files, *(reference.files if reference else ())]).in_one_page()
        text = joined([read, found], "\n")
        write_page(bank_report(pairs, text, language or bank.language, health, pictures), path)
    if obstacles and not if_not_cleanable:
        raise obstacles[0]
    lines = [read, health.summary(), found, *[HOW_TO_DECIDE] * bool(outcome.undecided), *decided.summary]
    if obstacles:
        lines.append(Message("No cleaned bank was written."))
    elif clean:
        lines += [
            removals_summary(outcome.removed),
            write_cleaned(bank, outcome, Path(clean), sheet_language),
        ]
    return Duplicates(pairs, bank.groups, outcome.removed, bank.problems, health, joined(lines, "\n"), table)


def _check_sources(files: Sequence[BankFile], old_paths: Sequence[Path], columns: QuestionColumns) -> None:
    new_paths = {file.path.resolve() for file in files if file.format}
    for path in new_paths & set(map(Path.resolve, old_paths)):
        raise ComarkerError(
            Message("{path} is given both as a bank and as the bank to check it against.", path=path),
            Message("Leave one out."),
            "against",
        )
    if columns != QuestionColumns() and not (new_paths or old_paths):
        raise ComarkerError(
            Message("Columns can only be chosen in a file, and none was given."), setting="columns"
        )


def _check_sheet(path: Path, inputs: Sequence[Path], rows: Sequence[DecidedRow]) -> None:
    check_output(path, inputs)
    check_replaces_own_table(path, HEADERS, PLACE_HEADERS, CHINESE)
    known = {(row.sides, row.typed) for row in rows}
    for row in read_decisions(path) if path.exists() else ():
        if (row.sides, row.typed) not in known:
            raise ComarkerError(
                Message("{place} holds a decision that would be lost.", place=row.place),
                Message("Run with --decisions {path}.", path=path),
                "output",
            )
