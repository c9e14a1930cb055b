"""Harper, the rule-based checker, made quiet and safe to share between threads."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path

import harper

SPELLING_RULE = "SpellCheck"
# Wrong about as often as right on ELLIPSE's training essays.
NOISY_RULES = """
    CompoundNouns DisjointPrefixes ExpandMemoryShorthands FindOut HowTo LongSentences MergeWords
    MissingDeterminer MissingPreposition MissingTo ModalBeAdjective Months MultipleSequentialPronouns
    NominalWants OkToOkay OneOfTheSingular OrthographicConsistency PayForPrice PluralDecades PossessiveYour
    PronounInflectionBe SingleBe SplitWords ThatWhich TheMy TheirToTheyre TheyToThem ThisTypeOfThing ToTo
    ToTwoToo WillNonLemma WrongNegative YeaToYeah
    """.split()

_turn = threading.Lock()


@contextmanager
def _standard_output_muted() -> Iterator[None]:
    """Harper prints debug lines, with students' words, from native code into what may be a piped table."""
    try:
        saved = os.dup(1)
    except OSError:  # a windowed program has no standard output
        yield
        return
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 1)
        yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)


@cache
def _checker() -> harper.Linter:
    linter = harper.Linter()
    linter.set_lint_config(dict.fromkeys(NOISY_RULES, False))
    return linter


@cache
def _speller(dialect: harper.Dialect) -> harper.Linter:
    linter = harper.Linter(dialect)
    linter.set_lint_config({rule: rule == SPELLING_RULE for rule in harper.get_default_lint_config()})
    return linter


def lints_by_rule(text: str) -> dict[str, list[harper.Lint]]:
    with _turn, _standard_output_muted():
        return _checker().organized_lints(text, language="plaintext", dedup=False)


@lru_cache(maxsize=50_000)
def is_word(word: str) -> bool:
    """Whether American or British English spells a word this way."""
    dialects = (harper.Dialect.AMERICAN, harper.Dialect.BRITISH)
    with _turn, _standard_output_muted():
        return any(not _speller(dialect).lint(word, language="plaintext") for dialect in dialects)
