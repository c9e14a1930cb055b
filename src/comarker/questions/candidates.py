"""The pairs that are worth judging, found without comparing all pairs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from comarker.questions.prepared import Prepared
from comarker.questions.terms import TermIndex, cosines_of
from comarker.records import Question
from comarker.runtime.executor import Executor
from comarker.runtime.progress import tracked
from comarker.text.embedding_table import table_vectors
from comarker.text.encoder import Encoder
from comarker.text.hashes import distinct
from comarker.text.tfidf import unit
from comarker.wording import Message

# Set with `benchmarks.whole_bank`.
BY_MEANING, MIN_MEANING_COSINE = 3, 0.5
MIN_SHARED_WORDS = 0.2
"""Two copies share their answer's words, so this cosine of terms is asked of all but bare stems."""
CENTRING = 50
"""A bank of far fewer questions has no mean worth taking out."""
CELL_SIZE, CELLS_SEARCHED = 400, 4


def prepare(
    questions: Sequence[Question], encoder: Encoder | None, executor: Executor
) -> tuple[Prepared, np.ndarray | None]:
    """The questions normalised, and their stems' vectors if there is an encoder."""
    prepared = Prepared.of(questions, executor)
    return prepared, table_vectors([question.text for question in prepared], encoder) if encoder else None


def by_stem(stems: np.ndarray, searched: np.ndarray) -> np.ndarray:
    _, firsts, kinds = np.unique(stems, return_index=True, return_inverse=True)
    return np.column_stack([searched, firsts[kinds[searched]]])


def _nearest(vectors: np.ndarray, centres: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each vector, its `count` nearest centres, nearest first, and their cosines."""
    count = min(count, len(centres))
    places, cosines = np.empty((len(vectors), count), int), np.empty((len(vectors), count), np.float32)
    step = 1 + 2_000_000 // len(centres)
    for first in range(0, len(vectors), step):
        similarity = vectors[first : first + step] @ centres.T
        rows = np.arange(len(similarity))
        for rank in range(count):  # for so few, several times as quick as a partition
            places[first + rows, rank] = best = similarity.argmax(axis=1)
            cosines[first + rows, rank] = similarity[rows, best]
            similarity[rows, best] = -np.inf
    return places, cosines


def _centred(vectors: np.ndarray) -> np.ndarray:
    """Without what all of a bank's questions have in common."""
    centred = vectors - vectors.sum(axis=0, dtype=np.float32) / (len(vectors) + CENTRING)
    centred /= np.maximum(np.sqrt(np.einsum("ij,ij->i", centred, centred)), 1e-9)[:, None]
    return centred


def by_meaning(vectors: np.ndarray, searched: np.ndarray) -> np.ndarray:
    """An inverted file: each question lives in one cell of a rough k-means, and is sought in its nearest few."""
    vectors, is_searched = _centred(vectors), np.isin(np.arange(len(vectors)), searched)
    centres = vectors[np.random.default_rng(0).permutation(len(vectors))[: 1 + len(vectors) // CELL_SIZE]]
    for _ in range(3):
        home = _nearest(vectors, centres, 1)[0][:, 0]
        members = sparse.csr_array(
            (np.ones(len(home), np.float32), (home, np.arange(len(home)))), (len(centres), len(home))
        )
        centres = unit(members @ vectors)
    cells = _nearest(vectors, centres, CELLS_SEARCHED)[0]
    found, scores = [np.zeros((0, 2), int)], [np.zeros(0)]
    for cell in tracked(range(len(centres)), Message("Finding candidates"), len(centres)):
        residents = np.flatnonzero(cells[:, 0] == cell)[: 10 * CELL_SIZE]
        visitors = np.flatnonzero(cells.ravel() == cell) // cells.shape[1]
        visitors = visitors[is_searched[visitors]]
        if len(residents) and len(visitors):
            places, cosines = _nearest(vectors[visitors], vectors[residents], BY_MEANING + 1)
            rows, ranks = np.nonzero(cosines >= MIN_MEANING_COSINE)
            found.append(np.column_stack([visitors[rows], residents[places[rows, ranks]]]))
            scores.append(cosines[rows, ranks])
    pairs = np.vstack(found)
    pairs = pairs[np.lexsort((-np.concatenate(scores), pairs[:, 0]))]
    return pairs[np.arange(len(pairs)) - np.searchsorted(pairs[:, 0], pairs[:, 0]) <= BY_MEANING]


@dataclass(frozen=True)
class Index:
    """What finds the questions of a bank. Equal copies are one entry, and the best of them is its leader."""

    entries: np.ndarray
    """For each question, its entry."""
    leaders: np.ndarray
    """For each entry, in the bank's order, as are the fields below."""
    fingerprints: np.ndarray
    stems: np.ndarray
    terms: TermIndex
    vectors: np.ndarray | None

    def resembling(self, new: Prepared, vectors: np.ndarray | None) -> np.ndarray:
        """The places of the questions that could be candidates for others, with all their copies."""
        same_stem = np.flatnonzero(np.isin(self.stems, new.stems))
        found = [
            same_stem[np.unique(self.stems[same_stem], return_index=True)[1]],
            same_stem[np.isin(self.fingerprints[same_stem], new.fingerprints)],
            self.terms.nearest(self.terms.weighting(new.terms))[1],
        ]
        if self.vectors is not None and vectors is not None:
            searched = len(self.leaders) + np.arange(len(new))
            found.append(by_meaning(np.vstack([self.vectors, vectors]), searched)[:, 1])
        return np.flatnonzero(np.isin(self.entries, np.concatenate(found)))


def indexed(
    prepared: Prepared, vectors: np.ndarray | None, ranked: Sequence[int], old: int, cores: int
) -> tuple[Index, np.ndarray]:
    """The bank's index, and its candidates: pairs of leaders, the earlier first.

    `ranked` has every place, best copy first. No candidates are sought for the first `old` places.
    """
    order = np.array(ranked)
    _, firsts, kinds = np.unique(prepared.fingerprints[order], return_index=True, return_inverse=True)
    leaders, entries = np.sort(order[firsts]), np.empty(len(prepared), np.int32)
    entries[order] = np.searchsorted(leaders, order[firsts])[kinds]
    terms, table = TermIndex.of(prepared.terms[leaders], cores)
    vectors = None if vectors is None else vectors[leaders]
    index = Index(entries, leaders, prepared.fingerprints[leaders], prepared.stems[leaders], terms, vectors)
    if not len(searched := distinct(entries[old:])):
        return index, np.zeros((0, 2), int)
    found = [by_stem(index.stems, searched), terms.pairs_within(table, searched, cores)]
    if vectors is not None:
        near = by_meaning(vectors, searched)
        bare = prepared.bare[leaders[near]].any(axis=1)
        found.append(near[bare | (cosines_of(table, near) >= MIN_SHARED_WORDS)])
    pairs = np.vstack(found)
    codes = distinct(pairs.min(axis=1).astype(np.int64) * len(leaders) + pairs.max(axis=1))
    pairs = np.column_stack(np.divmod(codes, len(leaders)))
    return index, leaders[pairs[pairs[:, 0] != pairs[:, 1]]]
