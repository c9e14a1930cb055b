"""Which essays were written for one task, so that marks on one task are not taken to calibrate another.

Each essay is a unit vector of its content words, weighted by how rare they are in the language. Two groups are on one
task if the cosine between their mean vectors is high:

    likeness(A, B) = mean(a·b) / sqrt(mean(a·a') mean(b·b'))

An essay's product with itself is left out, so two samples of one task give about 1 however small they are.
"""

import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from comarker.essays.scoring.features import CHUNK, Texts
from comarker.essays.scoring.kernels import MIN_ESSAYS_PER_NGRAM
from comarker.essays.scoring.methods import FIRST_MARKS
from comarker.runtime.chunks import cut
from comarker.text.languages import Language
from comarker.text.tfidf import general_idf, unit_rows
from comarker.wording import Message

# These were set with `benchmarks.two_tasks --development`.
SAME_TASK, SAME_TASK_ALONE = 0.55, 0.3
SMALL_CLUSTER, SMALL_SHARE = 8, 0.05
MARKS_PER_TASK, ESSAYS_PER_MARK = 5, 4

WIDTH = 1 << 15
MIN_GROUP = 3
"""Fewer essays show no task of their own. The topic check judges those."""
ESSAYS_PER_CLUSTER, MAX_CLUSTERS, MAX_CLUSTERED = 5, 60, 600
MIN_ZIPF = 3
"""A rarer word weighs no more, so that one name or misspelling does not decide."""


def _column(word: str, language: Language) -> int:
    return zlib.crc32(language.stem(word).encode()) % WIDTH


def word_vectors(language: Language, texts: Sequence[str]) -> sparse.csr_array:
    numbers: defaultdict[str, int] = defaultdict(lambda: len(numbers))
    uses = [Counter(map(numbers.__getitem__, language.words(text))) for text in texts]
    words = np.array([number for counts in uses for number in counts], int)
    times = np.array([count for counts in uses for count in counts.values()], float)
    columns = np.array([_column(word, language) for word in numbers], int)
    rarity = np.array(
        [
            0 if word in language.stop_words else general_idf(max(language.zipf.get(word, 0), MIN_ZIPF))
            for word in numbers
        ]
    )
    rows = np.repeat(np.arange(len(texts)), list(map(len, uses)))
    weights = rarity[words] * (1 + np.log(times))
    return unit_rows(sparse.csr_array((weights, (rows, columns[words])), (len(texts), WIDTH)))


def _centre(vectors: sparse.csr_array) -> tuple[np.ndarray, float]:
    """The mean vector, and the length that it would have if there were endless essays."""
    count, total = vectors.shape[0], vectors.sum(axis=0)
    between = (total @ total - (vectors.data**2).sum()) / max(count * (count - 1), 1)
    return total / count, math.sqrt(max(between, 1e-9))


def _clusters(vectors: sparse.csr_array) -> np.ndarray:
    """Too many clusters are made, and then those on one task are joined, the most alike first."""
    count = vectors.shape[0]
    if count < 2 * MIN_GROUP:
        return np.zeros(count, int)
    from scipy.cluster.hierarchy import fcluster, linkage

    products = (vectors @ vectors.T).toarray()
    distances = np.sqrt(np.maximum(2 - 2 * products[np.triu_indices(count, 1)], 0))
    wanted = np.clip(count // ESSAYS_PER_CLUSTER, 2, MAX_CLUSTERS)
    labels = fcluster(linkage(distances, "ward"), wanted, "maxclust")
    np.fill_diagonal(products, 0)
    while True:
        names, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        members = np.eye(len(names))[labels]
        means = members.T @ products @ members / np.maximum(np.outer(sizes, sizes) - np.diag(sizes), 1)
        lengths = np.sqrt(np.maximum(np.diag(means), 1e-9))
        # A small cluster was picked for what it shares, such as one anecdote, which overstates its length.
        small = (sizes < max(SMALL_CLUSTER, SMALL_SHARE * count))[:, None] & (sizes[:, None] < sizes)
        own = np.where(small, np.minimum.outer(lengths, lengths), lengths[:, None])
        likeness = means / (own * own.T)
        np.fill_diagonal(likeness, -1)
        if len(names) > 1 and sizes.min() < MIN_GROUP:
            first = sizes.argmin()
            second = np.argmax(np.where(np.arange(len(names)) == first, -1, means[first] / lengths))
        elif likeness.max() >= SAME_TASK:
            first, second = np.unravel_index(likeness.argmax(), likeness.shape)
        else:
            return labels
        labels[labels == first] = second


def _declared(prompts: Sequence[str]) -> list[np.ndarray]:
    """The rows under each prompt. Where most essays have one of their own, those are titles."""
    rows = defaultdict(list)
    for row, prompt in enumerate(prompts):
        rows["".join(filter(str.isalnum, prompt.casefold()))].append(row)
    unstated = rows.pop("", [])
    if len(rows) < 2 or 2 * len(rows) > len(prompts):
        return [np.arange(len(prompts))]
    return [np.array(group) for group in [*rows.values(), unstated] if group]


@dataclass(frozen=True)
class Task:
    rows: np.ndarray
    sample: Sequence[str]
    vectors: sparse.csr_array
    """Of the sample."""

    def signature(self) -> np.ndarray:
        """What a saved model remembers of it: the mean weight of each hashed word that several essays share."""
        shared = np.bincount(self.vectors.indices, minlength=WIDTH) >= MIN_ESSAYS_PER_NGRAM
        return (self.vectors.mean(axis=0) * shared).astype(np.float32)

    def is_among(self, signatures: np.ndarray) -> bool:
        mean, length = _centre(self.vectors)
        theirs = np.maximum(np.linalg.norm(signatures, axis=1), 1e-9)
        if len(self.rows) < MIN_GROUP:  # too few to show their own length, and one essay may stray far
            return bool((signatures @ mean / theirs**2 >= SAME_TASK_ALONE).any())
        return bool((signatures @ mean / theirs / length >= SAME_TASK).any())

    def is_told_in(self, knows: Callable[[str, Language], bool], language: Language) -> bool:
        """Whether a model with no signature knows enough of the task's words. Likeness cannot be higher than this."""
        if len(self.rows) < MIN_GROUP:
            return True
        words = {word for text in self.sample for word in language.words(text)}
        known = np.zeros(WIDTH)
        known[[_column(word, language) for word in words if knows(word, language)]] = 1
        among_known = sparse.csr_array(self.vectors.multiply(known))
        return _centre(among_known)[1] / _centre(self.vectors)[1] >= SAME_TASK


def marks_lacking(tasks: Sequence[Task], marked: np.ndarray) -> list[tuple[Task, int]]:
    """The tasks that need more marks to fix their level, and how many. Other tasks' marks show the rest."""
    most = min(MARKS_PER_TASK, max(1, FIRST_MARKS // max(len(tasks), 1)))
    lacking = (min(most, math.ceil(len(t.rows) / ESSAYS_PER_MARK)) - marked[t.rows].sum() for t in tasks)
    return [(task, int(count)) for task, count in zip(tasks, lacking, strict=True) if count > 0]


def _nearest(centres: sparse.csr_array, language: Language, texts: Sequence[str]) -> np.ndarray:
    return (word_vectors(language, texts) @ centres.T).toarray().argmax(axis=1)


def find_tasks(essays: Texts, prompts: Sequence[str]) -> list[Task]:
    """Essays come in the order of their hashes, so the first ones under a prompt are a random sample."""
    tasks = []
    for rows in _declared(prompts):
        sample, rest = essays.apart(rows[:MAX_CLUSTERED]), essays.apart(rows[MAX_CLUSTERED:])
        vectors = word_vectors(essays.language, sample)
        labels = _clusters(vectors)
        members = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
        others: list[np.ndarray] = [np.zeros(len(rest), int)]
        if len(members) > 1 and rest:
            centres = unit_rows(sparse.csr_array(np.array([vectors[m].mean(axis=0) for m in members])))
            work, step = partial(_nearest, centres, essays.language), Message("Telling tasks apart")
            others = list(essays.executor.map(work, cut(rest, CHUNK), step, len(rest)))
        labels = np.concatenate([labels, *others])
        tasks += [Task(rows[labels == n], sample.apart(m), vectors[m]) for n, m in enumerate(members)]
    return tasks
