"""Writing banks back without some of their questions, or not at all."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from operator import attrgetter
from pathlib import Path

from comarker.errors import ComarkerError, cause_of
from comarker.formats.banks.bank import BankFile, Content, Part, Source
from comarker.formats.banks.copies import check_apart, save_copies
from comarker.formats.banks.reading import FORMATS, load, parse
from comarker.wording import Message, listed

_content = attrgetter("stem", "options", "answer", "explanation")


@contextmanager
def _refusing(banks: Sequence[BankFile]) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        names, cause = listed(str(bank.path) for bank in banks), cause_of(error)
        if len(banks) > 1:
            line = Message(
                "{names} cannot be merged whole: {cause}. Use their separate copies.",
                names=names,
                cause=cause,
            )
        else:
            line = Message(
                "{names} cannot be written back whole: {cause}. Change that, or delete the duplicates by hand.",
                names=names,
                cause=cause,
            )
        raise ComarkerError(line) from error


def _source(bank: BankFile) -> Source:
    if bank.obstacle:
        raise ValueError(bank.obstacle)
    source = load(bank.path, bank.columns)
    if source.digest() != bank.digest:
        raise ComarkerError(
            Message("{path} has changed since it was read.", path=bank.path),
            Message("Run the command again."),
        )
    return source


def saved_suffix(bank: BankFile) -> str:
    """That of its cleaned copy."""
    return getattr(FORMATS.get(bank.format), "SAVED_AS", bank.path.suffix)


def check_cleanable(bank: BankFile) -> None:
    """Refuse a bank that cannot be written back whole, before any work is spent on it."""
    with _refusing([bank]):
        if bank.obstacle:
            raise ValueError(bank.obstacle)
        if check := getattr(FORMATS[bank.format], "check", None):
            check(_source(bank), bank)


def _verify(content: Content, parts: Sequence[Part]) -> None:
    first = parts[0].bank
    folders = [part.bank.path.parent for part in parts]
    try:
        again = parse(Source(first.path, content, first.columns, folders), first.format)
    except ComarkerError as error:
        raise ValueError(Message("the copy could not be read back ({cause})", cause=error.message)) from error
    kept = (q for part in parts for n, q in enumerate(part.bank.questions) if n not in part.removed)
    for expected, found in zip_longest(kept, again.questions):
        if expected is None:
            raise ValueError(Message("the copy would hold a question that should not be there"))
        if found is None or _content(expected) != _content(found):
            raise ValueError(
                Message("the question at {place} would not read the same in the copy", place=expected.place)
            )


def _check_draws(part: Part) -> None:
    for pool, size in part.bank.draws:
        if sum(position not in part.removed for position in pool) < min(size, len(pool)):
            raise ValueError(
                Message("a quiz draws {count} questions from a group that would have fewer", count=size)
            )


def cleaned_content(banks: Sequence[BankFile], removed: Sequence[Collection[int]]) -> Content:
    """One bank from several of one format, each without the questions at its `removed` positions."""
    with _refusing(banks):
        if len({bank.format for bank in banks}) > 1:
            raise ValueError(Message("they are in different formats"))
        parts = [Part(_source(bank), bank, set(gone)) for bank, gone in zip(banks, removed, strict=True)]
        if len(parts) == 1 and not parts[0].removed and saved_suffix(banks[0]) == banks[0].path.suffix:
            return parts[0].source.content
        for part in parts:
            _check_draws(part)
        content: Content = FORMATS[banks[0].format].write(parts)
        _verify(content, parts)
        return content


def write_merged(banks: Sequence[BankFile], removed: Sequence[Collection[int]], out: Path) -> None:
    check_apart(out, [bank.path for bank in banks])
    save_copies({out: cleaned_content(banks, removed)}, [bank.path for bank in banks])


def write_cleaned(bank: BankFile, removed: Collection[int], out: Path) -> None:
    """A copy of the bank without the questions at these positions, and with everything else."""
    write_merged([bank], [removed], out)
