"""A bank's questions in their normal forms, packed small enough for a million and for sending to workers."""

import hashlib
import pickle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy import sparse

from comarker.questions.normalised import Normalised
from comarker.questions.terms import hashed_terms
from comarker.records import Question
from comarker.runtime.chunks import cut, plain_pickle
from comarker.runtime.executor import Executor
from comarker.wording import Message

CHUNK = 2000


def unpacked(packed: bytes) -> Normalised:
    text, stem, options, key, underlined, kind = pickle.loads(packed)
    return Normalised(text, stem, options, frozenset(key), underlined, kind)


@dataclass(frozen=True)
class Prepared:
    """An entry for each question. Indexing gives its Normalised."""

    packed: list[bytes]
    fingerprints: np.ndarray
    stems: np.ndarray
    """Hashes."""
    keyed: np.ndarray
    bare: np.ndarray
    """Whether it is a stem alone, with no options and no key."""
    terms: sparse.csr_array

    @classmethod
    def of(cls, questions: Sequence[Question], executor: Executor) -> "Prepared":
        # Without ids and places, so that a chunk is known again under another file's name.
        chunks = (
            [(q.stem, q.options, q.answer, q.stated_kind) for q in chunk] for chunk in cut(questions, CHUNK)
        )
        return cls.joined(list(executor.map(_prepare, chunks, Message("Reading questions"), len(questions))))

    @classmethod
    def joined(cls, parts: Sequence["Prepared"]) -> "Prepared":
        return cls(
            list(chain.from_iterable(part.packed for part in parts)),
            np.concatenate([part.fingerprints for part in parts]),
            np.concatenate([part.stems for part in parts]),
            np.concatenate([part.keyed for part in parts]),
            np.concatenate([part.bare for part in parts]),
            sparse.vstack([part.terms for part in parts], "csr"),
        )

    def replaced(self, places: Sequence[int], others: "Prepared") -> "Prepared":
        both, rows = Prepared.joined([self, others]), np.arange(len(self))
        rows[places] = len(self) + np.arange(len(others))
        arrays = both.fingerprints, both.stems, both.keyed, both.bare, both.terms
        return Prepared([both.packed[row] for row in rows], *(array[rows] for array in arrays))

    def __len__(self) -> int:
        return len(self.packed)

    def __iter__(self) -> Iterator[Normalised]:
        return map(unpacked, self.packed)

    def __getitem__(self, place: int) -> Normalised:
        return unpacked(self.packed[place])


def _prepare(questions: Sequence[tuple[str, tuple[str, ...], str, str]]) -> Prepared:
    normalised = [
        Normalised.of(Question("", stem, options, key, stated_kind=kind))
        for stem, options, key, kind in questions
    ]
    stems = (hashlib.blake2b("\n".join(f.stem).encode(errors="replace"), digest_size=8) for f in normalised)
    return Prepared(
        [plain_pickle((f.text, f.stem, f.options, sorted(f.key), f.underlined, f.kind)) for f in normalised],
        np.array([question.fingerprint for question in normalised], "S"),
        np.frombuffer(b"".join(stem.digest() for stem in stems), np.uint64),
        np.array([bool(question.key) for question in normalised]),
        np.array([not (question.key or question.options) for question in normalised]),
        hashed_terms(normalised),
    )
