"""Passages that leave the topic. Each piece is weighed, then the worst run of pieces is judged whole."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from comarker.essays.legibility import worst_run
from comarker.essays.topic.contents import Contents
from comarker.essays.topic.evidence import Centre
from comarker.logistic import Features, Weights, log_odds
from comarker.text.tfidf import unit

MIN_PASSAGE_WORDS = 14
MAX_PASSAGES = 3
LENIENCY = 0.5
"""Added to each piece's log odds, so that a vague sentence does not cut an off-topic run in two."""
USUAL_ODDS = (-8, -1.5)
"""A class that wanders excuses an essay only so far, or enough padded essays would excuse each other."""


class Drift:
    """One essay's pieces, and the direction of the topic, in each view."""

    def __init__(self, essays: Contents, row: int, centres: Mapping[str, Centre]) -> None:
        pieces = essays.pieces[row]
        self.sizes = pieces.sizes
        self.usual = {name: centre.usual for name, centre in centres.items()}
        columns, weights = essays.term_weights(row)
        counts = np.zeros((len(self.sizes), len(columns)), np.float32)
        for piece, terms in zip(counts, pieces.terms, strict=True):
            piece[np.searchsorted(columns, terms)] = 1
        self.parts = {"words": counts * essays.idf[columns]}
        self.topics = {"words": _topic(centres["words"], row, columns, weights)}
        if pieces.vectors is not None:
            self.parts["meaning"] = pieces.vectors * self.sizes[:, None]
            self.topics["meaning"] = _topic(
                centres["meaning"], row, slice(None), essays.views["meaning"][row]
            )

    @cached_property
    def piece_evidence(self) -> Features:
        features = {}
        for name, parts in self.parts.items():
            pieces = unit(parts)
            on_topic = pieces @ self.topics[name] / self.usual[name]
            core = on_topic >= np.median(on_topic)
            features[f"{name}_topic"] = np.sqrt(np.maximum(on_topic, 0)) if name == "words" else on_topic
            features[f"{name}_best"] = np.full(len(parts), np.quantile(on_topic, 0.75))
            features[f"{name}_own"] = (pieces * unit(parts[core].sum(axis=0) - parts * core[:, None])).sum(
                axis=1
            )
        return features

    def passage_evidence(self, inside: np.ndarray, rest: np.ndarray, weight: float) -> Features:
        features = {
            "weight": float(np.log1p(weight)),
            "length": float(np.log(self.sizes[inside].sum())),
            "ending": float(inside[-1]),
            "share": float(self.sizes[inside].sum() / self.sizes.sum()),
        }
        for name, parts in self.parts.items():
            passage, others, topic = (
                unit(parts[inside].sum(axis=0)),
                unit(parts[rest].sum(axis=0)),
                self.topics[name],
            )
            features[f"{name}_topic"] = float(passage @ topic / self.usual[name])
            features[f"{name}_peak"] = float((unit(parts[inside]) @ topic).max() / self.usual[name])
            features[f"{name}_rest"] = float(others @ topic / self.usual[name])
            features[f"{name}_link"] = float(passage @ others)
            features[f"{name}_closest_link"] = float((unit(parts[inside]) @ unit(parts[rest]).T).max())
        return features

    def candidates(self, piece_weights: Weights) -> list[tuple[np.ndarray, Features]]:
        """The runs of pieces that look least on topic, worst first, each with its evidence."""
        if len(self.sizes) < 2:
            return []
        odds = log_odds(piece_weights, self.piece_evidence) + LENIENCY
        odds *= np.sqrt(self.sizes / self.sizes.mean())
        taken, found = np.zeros(len(odds), bool), []
        for _ in range(MAX_PASSAGES):
            start, end, weight = worst_run(np.where(taken, -1e3, odds))
            inside = np.zeros(len(odds), bool)
            inside[start:end] = True
            taken |= inside
            if self.sizes[inside].sum() < MIN_PASSAGE_WORDS or taken.all():
                break
            found.append((inside, self.passage_evidence(inside, ~taken, weight)))
        return found


def usual_odds(essays: Sequence[Sequence[float]]) -> float:
    """From the log odds of each essay's candidates, how far the median essay of a class wanders."""
    return float(np.clip(np.median([max(odds, default=USUAL_ODDS[0]) for odds in essays]), *USUAL_ODDS))


def _topic(centre: Centre, row: int, columns: np.ndarray | slice, own: np.ndarray) -> np.ndarray:
    """The centre without this essay, at unit length, in the columns that the essay uses."""
    total = centre.total[columns]
    others = total - own * centre.members[row]
    return others / np.sqrt(max(centre.squared_length - total @ total + others @ others, 1e-9))
