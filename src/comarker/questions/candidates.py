"""The pairs that are worth judging, found without comparing all pairs."""

import itertools
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from comarker.progress import tracked
from comarker.questions.differences import FRAME
from comarker.questions.forms import Form
from comarker.questions.normalising import Tokens
from comarker.text.languages import ENGLISH
from comarker.text.tfidf import unit, unit_rows

# Set with `benchmarks.whole_bank`.
QUERY_TERMS, MAX_HOLDERS = 24, 150
"""A question is looked up by its heaviest terms, among the first holders of each, so its cost is bounded."""
BY_WORDS, MIN_WORDS_COSINE = 10, 0.3
BY_MEANING, MIN_MEANING_COSINE = 5, 0.75
CELL_SIZE, CELLS_SEARCHED = 400, 4
PAIR_WEIGHT, OPTION_WEIGHT = 0.6, 0.5
LEAST_IDF = 2
"""In a bank of a thousand copies, the words that all of them share must still count."""
_BLOCK = 20_000


def _term_table(forms: Sequence[Form]) -> sparse.csr_array:
    """TF-IDF of each question's words and pairs of words: from its stem and key, and more lightly its options."""
    numbers: dict[str, int] = defaultdict(itertools.count().__next__)
    parts = [(form.stem, *form.key, *form.options) for form in forms]
    flat = list(itertools.chain.from_iterable(parts))
    tokens = np.fromiter(map(numbers.__getitem__, itertools.chain.from_iterable(flat)), np.int32)
    stems: dict[str, int] = defaultdict(itertools.count(1).__next__)
    terms = np.array(
        [0 if t in FRAME and t.isascii() else stems[ENGLISH.stem(t.lower())] for t in numbers], np.int64
    )[tokens]
    part = np.repeat(np.arange(len(flat), dtype=np.int32), list(map(len, flat)))[terms > 0]
    terms = terms[terms > 0]
    owners = np.repeat(np.arange(len(forms), dtype=np.int32), list(map(len, parts)))
    weights = np.array(
        [w for f in forms for w in [1] * (1 + len(f.key)) + [OPTION_WEIGHT] * len(f.options)], np.float32
    )
    joined = np.flatnonzero(part[1:] == part[:-1])
    pairs = np.unique(terms[joined] * (len(stems) + 1) + terms[joined + 1], return_inverse=True)[1]
    columns, where = np.append(terms, len(stems) + 1 + pairs), np.append(part, part[joined])
    values = weights[where] * np.repeat(np.array([1, PAIR_WEIGHT], np.float32), [len(terms), len(joined)])
    table = sparse.csr_array(
        (values**2, (owners[where], columns.astype(np.int32))), (len(forms), columns.max(initial=0) + 1)
    )
    holders = np.bincount(table.indices, minlength=table.shape[1])
    idf = LEAST_IDF + np.log((len(forms) + 50) / np.maximum(holders, 1), dtype=np.float32)
    table.data = np.sqrt(np.minimum(table.data, 2)) * idf[table.indices]
    return unit_rows(table)


def _first(table: sparse.csr_array, count: int, heaviest: bool) -> sparse.csr_matrix:
    """Only the first, or the heaviest, entries of each row."""
    sizes = np.diff(table.indptr)
    rows = np.repeat(np.arange(len(sizes)), sizes)
    order = np.argsort(2.0 * rows - table.data, kind="stable") if heaviest else np.arange(len(rows))
    kept = order[np.arange(len(rows)) - table.indptr[rows] < count]
    starts = np.append(0, np.cumsum(np.minimum(sizes, count))).astype(np.int32)
    return sparse.csr_matrix((table.data[kept], table.indices[kept].astype(np.int32), starts), table.shape)


def by_words(forms: Sequence[Form], searched: np.ndarray) -> np.ndarray:
    table = _term_table(forms)
    shared = table[:, np.flatnonzero(np.bincount(table.indices, minlength=table.shape[1]) > 1)]
    index, found = _first(shared.T.tocsr(), MAX_HOLDERS, heaviest=False), [np.zeros((0, 2), int)]
    for first in range(0, len(searched) if shared.nnz else 0, _BLOCK):
        rows = searched[first : first + _BLOCK]
        nearest = sp_matmul_topn(
            _first(shared[rows], QUERY_TERMS, heaviest=True), index, top_n=BY_WORDS + 1
        ).tocoo()
        a, b = rows[nearest.row], nearest.col
        found.append(np.column_stack([a, b])[shared[a].multiply(shared[b]).sum(axis=1) >= MIN_WORDS_COSINE])
    return np.vstack(found)


def by_stem(forms: Sequence[Form], searched: np.ndarray) -> np.ndarray:
    first: dict[Tokens, int] = {}
    firsts = np.array([first.setdefault(form.stem, place) for place, form in enumerate(forms)])
    return np.column_stack([searched, firsts[searched]])


def _nearest(vectors: np.ndarray, centres: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each vector, its `count` nearest centres, nearest first, and their cosines."""
    count, places, cosines = min(count, len(centres)), [], []
    for block in np.array_split(vectors, 1 + len(vectors) * len(centres) // 5_000_000):
        similarity = block @ centres.T
        best = np.argpartition(-similarity, range(count), axis=1)[:, :count].copy()
        places.append(best)
        cosines.append(np.take_along_axis(similarity, best, axis=1))
    return np.vstack(places), np.vstack(cosines)


def by_meaning(vectors: np.ndarray, searched: np.ndarray) -> np.ndarray:
    """An inverted file: each question lives in one cell of a rough k-means, and is sought in its nearest few."""
    centres = vectors[np.random.default_rng(0).permutation(len(vectors))[: 1 + len(vectors) // CELL_SIZE]]
    for _ in range(3):
        home = _nearest(vectors, centres, 1)[0][:, 0]
        members = sparse.csr_array(
            (np.ones(len(home), np.float32), (home, np.arange(len(home)))), (len(centres), len(home))
        )
        centres = unit(members @ vectors)
    cells = _nearest(vectors, centres, CELLS_SEARCHED)[0]
    found, scores = [np.zeros((0, 2), int)], [np.zeros(0)]
    for cell in tracked(range(len(centres)), "Finding candidates", len(centres)):
        residents = np.flatnonzero(cells[:, 0] == cell)[: 10 * CELL_SIZE]
        visitors = searched[(cells[searched] == cell).any(axis=1)]
        if len(residents) and len(visitors):
            places, cosines = _nearest(vectors[visitors], vectors[residents], BY_MEANING + 1)
            rows, ranks = np.nonzero(cosines >= MIN_MEANING_COSINE)
            found.append(np.column_stack([visitors[rows], residents[places[rows, ranks]]]))
            scores.append(cosines[rows, ranks])
    pairs = np.vstack(found)
    pairs = pairs[np.lexsort((-np.concatenate(scores), pairs[:, 0]))]
    return pairs[np.arange(len(pairs)) - np.searchsorted(pairs[:, 0], pairs[:, 0]) <= BY_MEANING]


def candidate_pairs(forms: Sequence[Form], vectors: np.ndarray | None, searched: np.ndarray) -> np.ndarray:
    """Pairs of places in `forms`, the lower first. Each holds one of the `searched` ones."""
    found = [by_stem(forms, searched), by_words(forms, searched)]
    pairs = np.vstack(found if vectors is None else [*found, by_meaning(vectors, searched)])
    codes = np.unique(pairs.min(axis=1).astype(np.int64) * len(forms) + pairs.max(axis=1))
    pairs = np.column_stack(np.divmod(codes, len(forms)))
    return pairs[pairs[:, 0] != pairs[:, 1]]
