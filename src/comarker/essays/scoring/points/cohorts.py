"""A run's sound essays, by cohort, and work on them in chunks."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TypeVar

from comarker.essays.checks import Screened
from comarker.essays.checks.screening import cohorts_of
from comarker.records import Essay
from comarker.runtime.chunks import cut
from comarker.runtime.executor import Executor
from comarker.text.languages import Language
from comarker.wording import Message

T = TypeVar("T")

CHUNK = 125
READING = Message("Reading for content")


@dataclass(frozen=True)
class Cohorts:
    essays: Sequence[Essay]
    screened: Sequence[Screened]
    language: Language
    executor: Executor

    @cached_property
    def rows(self) -> list[list[int]]:
        """Of each cohort that has a sound essay."""
        every = (rows.tolist() for rows in cohorts_of(self.essays))
        return list(
            filter(None, ([row for row in rows if not self.screened[row].withheld] for rows in every))
        )

    def texts(self, rows: Iterable[int]) -> list[str]:
        return [self.screened[row].scored_text for row in rows]

    def chunks(self, work: Callable[[Sequence[str]], T], rows: Sequence[int]) -> list[T]:
        return list(self.executor.map(work, cut(self.texts(rows), CHUNK), READING, len(rows)))

    def each(self, work: Callable[[Sequence[str]], Iterable[T]], rows: Sequence[int]) -> list[T]:
        return list(chain.from_iterable(self.chunks(work, rows)))
