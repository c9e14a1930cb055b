"""A bank's questions in their normal forms, packed small enough for a million and for sending to workers."""

import hashlib
import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy import sparse

from comarker.questions.forms import Form
from comarker.questions.terms import hashed_terms
from comarker.records import Question
from comarker.runtime.chunks import cut, in_chunks, plain_pickle

CHUNK = 2000


def unpacked(packed: bytes) -> Form:
    text, stem, options, key = pickle.loads(packed)
    return Form(text, stem, options, frozenset(key))


@dataclass(frozen=True)
class Prepared:
    """An entry for each question. Indexing gives its Form."""

    packed: list[bytes]
    fingerprints: np.ndarray
    stems: np.ndarray
    """Hashes."""
    keyed: np.ndarray
    terms: sparse.csr_array

    @classmethod
    def of(cls, questions: Sequence[Question]) -> "Prepared":
        # Without ids and places, so that a chunk is known again under another file's name.
        chunks = ([(q.stem, q.options, q.answer) for q in chunk] for chunk in cut(questions, CHUNK))
        parts = list(in_chunks(_prepare, chunks, "Reading questions", len(questions)))
        return cls(
            list(chain.from_iterable(part.packed for part in parts)),
            np.concatenate([part.fingerprints for part in parts]),
            np.concatenate([part.stems for part in parts]),
            np.concatenate([part.keyed for part in parts]),
            sparse.vstack([part.terms for part in parts], "csr"),
        )

    def __len__(self) -> int:
        return len(self.packed)

    def __getitem__(self, place: int) -> Form:
        return unpacked(self.packed[place])


def _prepare(questions: Sequence[tuple[str, tuple[str, ...], str]]) -> Prepared:
    forms = [Form.of(Question("", *question)) for question in questions]
    stems = (hashlib.blake2b("\n".join(f.stem).encode(errors="replace"), digest_size=8) for f in forms)
    return Prepared(
        [plain_pickle((form.text, form.stem, form.options, sorted(form.key))) for form in forms],
        np.array([form.fingerprint for form in forms], "S"),
        np.frombuffer(b"".join(stem.digest() for stem in stems), np.uint64),
        np.array([bool(form.key) for form in forms]),
        hashed_terms(forms),
    )
