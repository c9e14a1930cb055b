"""Passages that leave the topic. Each segment is weighed, then the worst run of segments is judged whole."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from comarker.essays.checks.topic.contents import Contents
from comarker.essays.checks.topic.evidence import Centre
from comarker.essays.checks.topic.support import Classmates
from comarker.logistic import Features, Weights, log_odds
from comarker.text.tfidf import unit

MIN_PASSAGE_WORDS = 14
MAX_PASSAGES = 3
MAX_EXCESS = 0.7
"""Of an essay's log length over the median's. Twice as long is as suspicious as it gets."""
LENIENCY = 0.5
"""Added to each segment's log odds, so that a vague sentence does not cut an off-topic run in two."""
USUAL_ODDS = (-8, -1.5)
"""A class that wanders excuses an essay only so far, or enough padded essays would excuse each other."""


class Drift:
    """One essay's segments, and the direction of the topic, in each view."""

    def __init__(
        self, essays: Contents, row: int, centres: Mapping[str, Centre], classmates: Classmates | None
    ) -> None:
        segments = essays.segments[row]
        self.sizes, self.total = segments.sizes, float(segments.sizes.sum())
        self.echoes = classmates.echoes[row] if classmates else {}
        self.excess = math.log(self.total / classmates.size) if classmates else 0
        self.usual = {name: centre.usual for name, centre in centres.items()}
        columns, weights = essays.term_weights(row)
        self.columns = columns
        counts = np.zeros((len(self.sizes), len(columns)), np.float32)
        owners = np.arange(len(counts)).repeat(list(map(len, segments.terms)))
        counts[owners, columns.searchsorted(list(chain.from_iterable(segments.terms)))] = 1
        self.parts = {"words": counts * essays.idf[columns]}
        self.topics = {"words": _topic(centres["words"], row, columns, weights)}
        if segments.vectors is not None:
            self.parts["meaning"] = segments.vectors * self.sizes[:, None]
            self.topics["meaning"] = _topic(
                centres["meaning"], row, slice(None), essays.views["meaning"][row]
            )
        self.units = {name: unit(parts) for name, parts in self.parts.items()}

    @cached_property
    def segment_evidence(self) -> Features:
        features = {f"{name}_echo": echoes for name, echoes in self.echoes.items()}
        for name, parts in self.parts.items():
            segments = self.units[name]
            on_topic = segments @ self.topics[name] / self.usual[name]
            ranked = sorted(on_topic.tolist())
            core = on_topic >= ranked[len(ranked) // 2]
            features[f"{name}_topic"] = np.sqrt(np.maximum(on_topic, 0)) if name == "words" else on_topic
            features[f"{name}_best"] = np.full(len(parts), _upper_quartile(ranked), np.float32)
            features[f"{name}_own"] = (segments * unit(core @ parts - parts * core[:, None])).sum(axis=1)
        return features

    def passage_evidence(self, inside: np.ndarray, rest: np.ndarray, weight: float) -> Features:
        size = float(self.sizes @ inside)
        features = {
            "weight": math.log1p(weight),
            "length": math.log(size),
            "ending": float(inside[-1]),
            "share": size / self.total,
        }
        if self.echoes:
            features["excess"] = min(max(self.excess, 0), MAX_EXCESS)
        for name, echoes in self.echoes.items():
            features[f"{name}_echo"] = float((self.sizes * echoes) @ inside) / size
        for name, parts in self.parts.items():
            passage, others, topic = (
                unit(inside @ parts),
                unit(rest @ parts),
                self.topics[name],
            )
            segments = self.units[name][inside]
            features[f"{name}_topic"] = float(passage @ topic / self.usual[name])
            features[f"{name}_peak"] = float((segments @ topic).max() / self.usual[name])
            features[f"{name}_rest"] = float(others @ topic / self.usual[name])
            features[f"{name}_link"] = float(passage @ others)
            features[f"{name}_closest_link"] = float((segments @ self.units[name][rest].T).max())
        return features

    def likeness(self, inside: np.ndarray, texts: Contents) -> dict[str, float]:
        """In each view, the cosine between a passage and the nearest of these texts."""
        views = {**texts.views, "words": texts.views["words"][:, self.columns]}
        return {
            name: float((view @ unit(inside @ self.parts[name])).max(initial=0))
            for name, view in views.items()
        }

    def candidates(self, segment_weights: Weights) -> list[tuple[np.ndarray, Features]]:
        """The runs of segments that look least on topic, worst first, each with its evidence."""
        if len(self.sizes) < 2:
            return []
        odds = log_odds(segment_weights, self.segment_evidence) + LENIENCY
        odds *= np.sqrt(self.sizes * (len(odds) / self.total))
        taken, found = np.zeros(len(odds), bool), []
        for _ in range(MAX_PASSAGES):
            start, end, weight = _worst_run(np.where(taken, -1e3, odds))
            inside = np.zeros(len(odds), bool)
            inside[start:end] = True
            taken |= inside
            if self.sizes @ inside < MIN_PASSAGE_WORDS or taken.all():
                break
            found.append((inside, self.passage_evidence(inside, ~taken, weight)))
        return found


def _worst_run(values: np.ndarray) -> tuple[int, int, float]:
    """The start, end and sum of the run of values whose sum is highest."""
    total = lowest = 0.0
    start, best = 0, (0, 0, 0.0)
    for end, value in enumerate(values.tolist(), 1):
        total += value
        if total < lowest:
            start, lowest = end, total
        elif total - lowest > best[2]:
            best = start, end, total - lowest
    return best


def _upper_quartile(ranked: Sequence[float]) -> float:
    """As `np.quantile` gives it, which would take as long as the rest of an essay's evidence."""
    place, quarters = divmod(3 * (len(ranked) - 1), 4)
    return ranked[place] + (ranked[place + 1] - ranked[place]) * quarters / 4 if quarters else ranked[place]


def usual_odds(essays: Sequence[Sequence[float]]) -> float:
    """From the log odds of each essay's candidates, how far the median essay of a class wanders."""
    return float(np.clip(np.median([max(odds, default=USUAL_ODDS[0]) for odds in essays]), *USUAL_ODDS))


def _topic(centre: Centre, row: int, columns: np.ndarray | slice, essay: np.ndarray) -> np.ndarray:
    """The centre without this essay, at unit length, in the columns that the essay uses."""
    total = centre.total[columns]
    others = total - essay * centre.members[row]
    return others / np.sqrt(max(centre.squared_length - total @ total + others @ others, 1e-9))
