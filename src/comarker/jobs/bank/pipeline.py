"""The one way from questions to verdicts and removals, for every front end and benchmark."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np

from comarker.errors import ComarkerError
from comarker.formats.banks import BankFile
from comarker.formats.banks.gallery import as_they_look
from comarker.formats.banks.pair_sheet import Identity
from comarker.jobs.bank.files import bank_ids, distinct_ids, renamed
from comarker.jobs.bank.matchers import Matcher
from comarker.jobs.bank.reference import ReferenceBank
from comarker.questions.candidates import indexed, prepare
from comarker.questions.cleaning import Cleaner, Decision, Resolution, best_first
from comarker.questions.groups import group
from comarker.questions.pair_scorer import Link, PairScorer
from comarker.questions.prepared import Prepared
from comarker.questions.remarks import full_reason
from comarker.records import Pair, Question
from comarker.records.pairs import Verdict
from comarker.runtime.executor import Executor
from comarker.wording import Message

ORDER = get_args(Verdict)


@dataclass(frozen=True)
class Outcome:
    """A bank under some decisions."""

    resolution: Resolution
    by_link: dict[Link, Pair]
    """Conflicts first."""
    removed: dict[str, str]
    """For each id that cleaning removes, the id that is kept for it."""

    @property
    def pairs(self) -> list[Pair]:
        return list(self.by_link.values())

    @cached_property
    def undecided(self) -> list[Link]:
        """The pairs that an editor should look at."""
        return [
            link for link, pair in self.by_link.items() if pair.may_be_same and self.resolution.is_open(link)
        ]


class Bank:
    """Questions that are read, indexed and compared once. Any decisions, look-ups and cleaning can then follow.

    With a bank `against`, `questions` opens with the `old` ones of it that resemble a new one or are `decided` on.
    """

    def __init__(
        self,
        files: Sequence[BankFile],
        matcher: Matcher,
        executor: Executor,
        against: ReferenceBank | None = None,
        decided: Collection[Identity] = (),
    ) -> None:
        self.files, self.matcher = files, matcher
        against = against or ReferenceBank.of([], None)
        if not (new := [question for file in files for question in file.questions]):
            raise ComarkerError(
                Message("The bank holds no question to compare. Check that it is the right file.")
            )
        ids = distinct_ids([*against.ids, *bank_ids(files)])
        encoder = matcher.encoder(executor)
        prepared, vectors = prepare(new, encoder, executor)
        places = against.that_matter(prepared, vectors, ids, decided)
        old = [against.questions[place] for place in places]
        if against.index and old:
            prepared = Prepared.joined([Prepared.of(old, executor), prepared])
            if vectors is not None and against.index.vectors is not None:
                vectors = np.vstack([against.index.vectors[against.index.entries[places]], vectors])
        seen = as_they_look([*old, *new], [*against.files, *files])
        if changed := {
            p: q for p, (q, given) in enumerate(zip(seen, [*old, *new], strict=True)) if q != given
        }:
            prepared = prepared.replaced(list(changed), Prepared.of(list(changed.values()), executor))
        self.questions = renamed([*old, *new], [*(ids[place] for place in places), *ids[-len(new) :]])
        self.old, self.total = len(old), len(ids)
        self.problems = [problem for file in (*against.files, *files) for problem in file.problems]

        ranked = best_first(range(len(prepared)), self.questions, prepared)
        self.index, self.candidates = indexed(prepared, vectors, ranked, self.old, executor.cores)
        self.scorer = PairScorer(prepared, matcher.model)
        grouping = group(self.scorer, self.index, self.candidates, ranked, self.old, executor, encoder)
        self.cleaner = Cleaner(self.questions, grouping, self.old, matcher.model.tells_variants)
        self._reasons: dict[Link, str] = {}

    @property
    def groups(self) -> list[list[Question]]:
        return [[self.questions[place] for place in members] for members in self.cleaner.grouping.groups]

    @property
    def language(self) -> str:
        """That of most of the questions."""
        prepared = self.scorer.prepared
        return Counter(prepared[place].language.code for place in range(len(prepared))).most_common(1)[0][0]

    @cached_property
    def reference(self) -> ReferenceBank:
        """This bank, with its index, for other questions to be checked against."""
        assert not self.old
        return ReferenceBank.of(self.files, self.index)

    def best_first(self, places: Iterable[int]) -> list[int]:
        return best_first(places, self.questions, self.scorer.prepared)

    def look_up(self, files: Sequence[BankFile], executor: Executor) -> list[Pair]:
        """The pairs of one of this bank's questions and one of the others."""
        both = Bank(files, self.matcher, executor, self.reference)
        return [pair for (a, _), pair in both.outcome().by_link.items() if a < both.old]

    def outcome(self, decisions: Sequence[Decision] = (), typed: Mapping[Link, str] | None = None) -> Outcome:
        """`typed` has the editor's own words for decisions on pairs."""
        resolution = self.cleaner.resolve(decisions)
        pairs = {
            link: self._pair(link, resolution, typed or {}) for link in {*resolution.links, *(typed or ())}
        }

        def order(link: Link) -> tuple[int, bool, int, float, Link]:
            pair = pairs[link]
            return ORDER.index(pair.verdict), not pair.disagree, pair.group or 0, -pair.probability, link

        return Outcome(
            resolution,
            {link: pairs[link] for link in sorted(pairs, key=order)},
            {self.questions[gone].id: self.questions[kept].id for gone, kept in resolution.removed.items()},
        )

    def _pair(self, link: Link, resolution: Resolution, typed: Mapping[Link, str]) -> Pair:
        (a, b), gone, rulings = link, resolution.removed, resolution.rulings
        judgement = self.cleaner.grouping.links.get(link) or self.scorer(a, b)
        if link not in self._reasons:
            self._reasons[link] = full_reason(judgement, link, self.cleaner)
        number, other = map(self.cleaner.group_of.get, link)
        ruled = {None: "keep both", b: "keep a", a: "keep b"}[rulings[link]] if link in rulings else ""
        return Pair(
            self.questions[a],
            self.questions[b],
            judgement.verdict or "variant",
            round(judgement.probability, 3),
            number + 1 if number is not None and number == other else None,
            self._reasons[link],
            typed.get(link, ruled),
            self.questions[b if b in gone else a].id if gone.get(a, a) == gone.get(b, b) else "",
            judgement.disagree,
        )
