"""Fit the built-in models of word order and topic, and write them into the package."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from benchmarks import corpora
from benchmarks.harness import FITTED, arguments, write_arrays, write_fitted
from benchmarks.tasks import (
    ACEA_FOLD,
    FOLDS,
    NO_FOLD,
    all_tasks,
    fitted_part,
)
from comarker.essays.checks import CheckModels, Screened, screen
from comarker.essays.checks.gibberish import WordOrder, symbols
from comarker.essays.checks.topic.background import Background
from comarker.records import Essay
from comarker.runtime.executor import Executor
from comarker.text.languages import LANGUAGES, Language
from fitting.topic_examples import Backgrounds, TopicData

OWN_SYMBOLS = 150
HELD_OUT = Path(__file__).parent.parent / "build" / "held_out"


class WordOrderData:
    def __init__(self, data: Path, language: Language) -> None:
        words = sorted(
            (w for w in language.zipf if w.isalpha() and language.amount(w)), key=lambda w: -language.zipf[w]
        )
        own = dict.fromkeys(words[:OWN_SYMBOLS], 0)
        groups = [(t.fold, t.texts) for t in map(fitted_part, all_tasks(data)) if t.language is language]
        if language.code == "zh":  # native writers, beside HSK's learners
            groups.append((ACEA_FOLD, [*map(language.prepare, corpora.acea(data).texts)]))
        self.pairs: dict[int, Counter] = defaultdict(Counter)
        for fold, texts in groups:
            for text in texts:
                self.pairs[fold].update(pairwise(symbols(text, language, own)))

    def fit(self, without: int) -> dict:
        pairs = sum((counts for fold, counts in self.pairs.items() if fold != without), Counter())
        names = sorted({first for first, _ in pairs})
        counts = np.array([[pairs[first, second] for second in names] for first in names])
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
        # Learners write pairs that nobody should, so no one pair counts for much.
        ratios = np.clip(np.log((counts + 2) / (expected + 2)), -2.5, 2.5)
        return {"symbols": names, "tenths": np.round(10 * ratios).astype(int).tolist()}


@cache
def held_out_models(language: Language, fold: int, with_encoder: bool) -> CheckModels:
    """The models that `main` fitted without one fold's tasks."""
    folder = HELD_OUT / str(fold)
    if not folder.exists():
        raise SystemExit("Run `python -m fitting.checks DATA` first.")
    topic, order = (json.loads((folder / f"{name}.json").read_bytes()) for name in ("topic", "word_order"))
    return CheckModels(
        WordOrder.from_json(order[language.code]),
        topic["encoder" if with_encoder else "words"],
        Background.from_arrays(load_file(folder / f"background_{language.code}.safetensors")),
    )


def held_out_screen(language: Language, fold: int, fast: bool) -> Callable[[Sequence[Essay]], list[Screened]]:
    """The shipped screening, with models that have not seen one fold's tasks."""
    models = held_out_models(language, fold, not fast)
    return lambda essays: screen(essays, language, (), Executor(), not fast, models)


def main() -> None:
    data = arguments(__doc__).data
    backgrounds = {code: Backgrounds(data, language) for code, language in LANGUAGES.items()}
    orders = {code: WordOrderData(data, language) for code, language in LANGUAGES.items()}
    topics = {"words": TopicData(data, True, backgrounds), "encoder": TopicData(data, False, backgrounds)}
    for fold in (NO_FOLD, *range(FOLDS)):
        folder = FITTED if fold == NO_FOLD else HELD_OUT / str(fold)
        folder.mkdir(parents=True, exist_ok=True)
        for file, parts in (("word_order", orders), ("topic", topics)):
            write_fitted(file, {name: part.fit(fold) for name, part in parts.items()}, folder)
        for code, background in backgrounds.items():
            write_arrays(f"background_{code}", background.fit(fold).to_arrays(), folder)


if __name__ == "__main__":
    main()
