"""Harper, the rule-based checker, made quiet and safe to use from several threads."""

import os
import threading
from contextlib import suppress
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

_AMERICAN_AND_BRITISH = (harper.Dialect.AMERICAN, harper.Dialect.BRITISH)


class _Muting:
    """Harper prints debug lines, with students' words, from native code into what may be a piped table.

    The first thread in closes standard output, and the last one out restores it.
    """

    def __init__(self) -> None:
        self._lock, self._inside, self._saved = threading.Lock(), 0, -1

    def __enter__(self) -> None:
        with self._lock, suppress(OSError):  # a windowed program has no standard output
            self._inside += 1
            if self._inside == 1:
                self._saved = os.dup(1)
                with Path(os.devnull).open("wb") as nowhere:
                    os.dup2(nowhere.fileno(), 1)

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside and self._saved >= 0:
                os.dup2(self._saved, 1)
                os.close(self._saved)
                self._saved = -1


class _Linters(threading.local):
    """Each thread has its own."""

    def __init__(self) -> None:
        self.checker, self.spellers = harper.Linter(), list(map(harper.Linter, _AMERICAN_AND_BRITISH))
        self.checker.set_lint_config(dict.fromkeys(NOISY_RULES, False))
        for speller in self.spellers:
            speller.set_lint_config(
                {rule: rule == SPELLING_RULE for rule in harper.get_default_lint_config()}
            )


_muted, _linters = _Muting(), cache(_Linters)


def lints_by_rule(text: str) -> dict[str, list[harper.Lint]]:
    with _muted:
        return _linters().checker.organized_lints(text, language="plaintext", dedup=False)


@lru_cache(maxsize=50_000)
def is_word(word: str) -> bool:
    """Whether American or British English spells a word this way."""
    with _muted:
        return any(not speller.lint(word, language="plaintext") for speller in _linters().spellers)
