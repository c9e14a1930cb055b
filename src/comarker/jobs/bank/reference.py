"""The banks that new questions are checked against. A large one is indexed once, and kept in the cache."""

import pickle
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from comarker.formats.banks import BankFile, QuestionColumns, has_same_pictures
from comarker.formats.banks.pair_sheet import Identity, question_hash
from comarker.jobs.bank.files import bank_ids, load_banks, read_banks
from comarker.jobs.bank.matchers import Matcher
from comarker.questions.candidates import Index, indexed, prepare
from comarker.questions.cleaning import best_first
from comarker.questions.prepared import Prepared
from comarker.records import Question
from comarker.runtime.build import build
from comarker.runtime.cache import Seal
from comarker.runtime.chunks import plain_pickle
from comarker.runtime.executor import Executor

MIN_SAVED = 5000
"""Fewer questions are simply read again."""


class _Packed(Sequence[Question]):
    """Each question apart, so that only the few that matter are unpacked."""

    def __init__(self, questions: Sequence[Question]) -> None:
        self._packed = [pickle.dumps(tuple(vars(question).values())) for question in questions]

    def __len__(self) -> int:
        return len(self._packed)

    def __getitem__(self, place: Any) -> Any:
        return Question(*pickle.loads(self._packed[place]))


def _seal(
    files: list[tuple[Path, str, QuestionColumns]],
    records: list[Question],
    matcher: Matcher,
    executor: Executor,
) -> Seal:
    encoder = matcher.encoder(executor)
    return Seal(b"reference", plain_pickle((build(), files, records, encoder and encoder.fingerprint)))


@dataclass(frozen=True)
class ReferenceBank:
    files: list[BankFile]
    """Without their questions."""
    ids: list[tuple[Path, Sequence[str]]]
    questions: Sequence[Question]
    index: Index | None
    """None if there are no questions."""

    @classmethod
    def of(cls, files: Sequence[BankFile], index: Index | None) -> "ReferenceBank":
        emptied = [replace(file, questions=[], anchors=[]) for file in files]
        return cls(emptied, bank_ids(files), [q for file in files for q in file.questions], index)

    @classmethod
    def open(
        cls,
        paths: Sequence[Path],
        records: list[Question],
        columns: QuestionColumns,
        matcher: Matcher,
        executor: Executor,
    ) -> "ReferenceBank":
        sources = load_banks(paths, columns)
        seal = _seal(
            [(source.path, source.digest(), columns) for source in sources], records, matcher, executor
        )
        if data := executor.cache.get(seal):
            saved: ReferenceBank = pickle.loads(data)
            if all(map(has_same_pictures, saved.files)):
                return saved
        files = read_banks(sources, records)
        reference = cls.of(files, None)
        if questions := reference.questions:
            prepared, vectors = prepare(questions, matcher.encoder(executor), executor)
            ranked = best_first(range(len(questions)), questions, prepared)
            index, _ = indexed(prepared, vectors, ranked, len(questions), executor.cores)
            reference = replace(reference, index=index)
        reference.save(records, matcher, executor)
        return reference

    def save(self, records: list[Question], matcher: Matcher, executor: Executor) -> None:
        """For a later run against the same files and `records`."""
        if len(self.questions) >= MIN_SAVED and executor.cache.writes:
            files = [(file.path, file.digest, file.columns) for file in self.files if file.format]
            packed = replace(self, questions=_Packed(self.questions))
            seal = _seal(files, records, matcher, executor)
            executor.cache.put(seal, pickle.dumps(packed, pickle.HIGHEST_PROTOCOL))

    def that_matter(
        self, new: Prepared, vectors: np.ndarray | None, ids: Sequence[str], decided: Collection[Identity]
    ) -> list[int]:
        """The places of the questions that resemble a new one, or that a decision names."""
        places = set(self.index.resembling(new, vectors).tolist() if self.index else ())
        named, texts = {identity.id for identity in decided}, {identity.text for identity in decided} - {""}
        for place in range(len(self.questions) if decided else 0):
            if ids[place] in named or (texts and question_hash(self.questions[place]) in texts):
                places.add(place)
        return sorted(places)
