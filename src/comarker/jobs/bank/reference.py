"""The banks that new questions are checked against. A large one is catalogued once, and kept in the cache."""

import pickle
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from comarker.formats.banks import Bank, QuestionColumns, bank_digest, has_same_pictures
from comarker.formats.banks.pair_sheet import Decided, question_hash
from comarker.jobs.bank.files import Questions, bank_ids, distinct_ids, identified, read_banks, renamed
from comarker.questions.candidates import Catalogue, catalogued, stem_vectors
from comarker.questions.cleaning import best_first
from comarker.questions.prepared import Prepared
from comarker.records import Question
from comarker.runtime.build import build
from comarker.runtime.cache.chunks import ChunkCache
from comarker.runtime.cache.sealing import Seal
from comarker.runtime.chunks import plain_pickle
from comarker.text.encoder import TextEncoder

MIN_SHELVED = 5000
"""Fewer questions are simply read again."""


@dataclass(frozen=True)
class _Shelf:
    banks: list[Bank]
    """Without their questions."""
    ids: list[tuple[Path, Sequence[str]]]
    packed: list[bytes]
    """Each question apart, so that only the few that matter are unpacked."""
    catalogue: Catalogue

    @classmethod
    def of(cls, banks: Sequence[Bank], catalogue: Catalogue) -> "_Shelf":
        packed = [pickle.dumps(tuple(vars(q).values())) for bank in banks for q in bank.questions]
        return cls(
            [replace(bank, questions=[], anchors=[]) for bank in banks], bank_ids(banks), packed, catalogue
        )

    def question(self, place: int) -> Question:
        return Question(*pickle.loads(self.packed[place]))

    def save(self, records: Sequence[Question], encoder: TextEncoder | None) -> None:
        files = [(bank.path, bank.digest, bank.columns) for bank in self.banks if bank.format]
        ChunkCache().put(_seal(files, records, encoder), pickle.dumps(self, pickle.HIGHEST_PROTOCOL))


def _seal(
    files: list[tuple[Path, str, QuestionColumns]], records: Sequence[Question], encoder: TextEncoder | None
) -> Seal:
    return Seal(b"shelf", plain_pickle((build(), files, list(records), encoder and encoder.fingerprint)))


def shelve(banks: Sequence[Bank], catalogue: Catalogue, encoder: TextEncoder | None) -> _Shelf | None:
    """Keep banks that were searched for their own duplicates, for a later run against them."""
    if len(catalogue.entries) < MIN_SHELVED:
        return None
    shelf = _Shelf.of(banks, catalogue)
    shelf.save([q for bank in banks if not bank.format for q in bank.questions], encoder)
    return shelf


class Existing:
    def __init__(
        self,
        files: Sequence[Path],
        records: list[Question],
        columns: QuestionColumns | None,
        encoder: TextEncoder | None,
    ) -> None:
        self._encoder, columns = encoder, columns or QuestionColumns()
        self._shelf: _Shelf | None = None
        if files or records:
            seal = _seal([(path, bank_digest(path), columns) for path in files], records, encoder)
            shelf = pickle.loads(data) if (data := ChunkCache().get(seal)) else None
            self._shelf = shelf if shelf and all(map(has_same_pictures, shelf.banks)) else None
        self._banks = [] if self._shelf else read_banks(files, records, columns)
        self.unread = sum(len(bank.questions) for bank in self._banks)
        """How many questions have yet to be catalogued."""

    def joined_with(self, new: Sequence[Bank], decided: Sequence[Decided]) -> tuple[Questions, int, int]:
        """The old questions that matter and then the new ones, how many are old, and how many were read in all."""
        added = [q for bank in new for q in bank.questions]
        if not (shelf := self._shelf or self._catalogue()):
            return identified([*self._banks, *new]), self.unread, self.unread + len(added)
        ids, count = distinct_ids([*shelf.ids, *bank_ids(new)]), len(shelf.packed)
        places = set[int]()
        if added:
            forms = Prepared.of(added)
            places.update(shelf.catalogue.resembling(forms, stem_vectors(forms, self._encoder)).tolist())
        named, checks = {i for row in decided for i in row.ids}, {c for row in decided for c in row.checks}
        for place in range(count if decided else 0):
            if ids[place] in named or (checks and question_hash(shelf.question(place)) in checks):
                places.add(place)
        kept = sorted(places)
        questions = renamed([*map(shelf.question, kept), *added], [*(ids[p] for p in kept), *ids[count:]])
        problems = [problem for bank in (*shelf.banks, *new) for problem in bank.problems]
        return Questions(questions, problems), len(kept), len(ids)

    def _catalogue(self) -> _Shelf | None:
        if self.unread < MIN_SHELVED:
            return None
        questions = [q for bank in self._banks for q in bank.questions]
        forms = Prepared.of(questions)
        ranked = best_first(range(len(forms)), questions, forms)
        catalogue, _ = catalogued(forms, stem_vectors(forms, self._encoder), ranked, len(forms))
        return shelve(self._banks, catalogue, self._encoder)
