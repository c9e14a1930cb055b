"""MLSN by the paper's protocol on ASAP, and its ablation. Each training's result is kept, so a run resumes."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch

from benchmarks import corpora
from benchmarks.corpora import Corpus
from benchmarks.harness import arguments, print_header, print_row, qwk
from comarker.essays.scoring.features import Texts
from comarker.essays.scoring.mlsn.network import PARTS
from comarker.essays.scoring.mlsn.scorer import WIDTH, Mlsn, tokenised
from comarker.text.languages import ENGLISH
from comarker.text.word_vectors import train_word2vec

RESULTS = Path(__file__).parent.parent / "build" / "mlsn"
ABLATION_FOLDS, ABLATION_PROMPTS = 1, slice(2, 6)
"""The four prompts with the shortest essays."""
ABLATIONS = (["local"], ["global"], PARTS[:2], PARTS[:3], PARTS)


@cache
def asap(data: Path) -> list[Corpus]:
    return corpora.asap(data)


@cache
def word_vectors(data: Path, fold: int) -> dict[str, np.ndarray]:
    """From the fold's training essays on all eight prompts."""
    texts = (
        ENGLISH.prepare(corpus.texts[row]) for corpus in asap(data) for row in corpus.folds[fold]["train"]
    )
    return train_word2vec(
        [tokenised(text, ENGLISH) for text in texts], WIDTH, window=5, epochs=5, min_count=2
    )


def trained(data: Path, corpus: Corpus, fold: int, parts: Sequence[str]) -> dict[str, float]:
    """QWK on the fold's dev and test parts. The network learns from train, and stops by dev."""
    path = RESULTS / f"{corpus.name}-{fold}-{'-'.join(parts)}.json"
    if not path.exists():
        split, texts = corpus.folds[fold], [ENGLISH.prepare(text) for text in corpus.texts]
        known = np.append(split["train"], split["dev"])
        prompt, essays = f"{corpus.prompts[0]} {corpus.passage}", Texts(texts, ENGLISH)
        network = Mlsn(corpus.scale, ENGLISH, prompt, word_vectors(data, fold), parts)
        network.fit(essays.apart(known), corpus.marks[known], np.isin(known, split["dev"]))
        figures = {
            name: qwk(network.predict(essays.apart(split[name])).values, split[name], corpus)
            for name in ("dev", "test")
        }
        RESULTS.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".part").write_text(json.dumps(figures))
        path.with_suffix(".part").replace(path)
    return json.loads(path.read_text())


def main() -> None:
    args = arguments(__doc__, "ablation")
    torch.set_num_threads(1)  # the layers are too small to share; run the ablation beside it instead
    runs = [(parts, ABLATION_FOLDS) for parts in ABLATIONS] if args.ablation else [(PARTS, 5)]
    prompts = asap(args.data)[ABLATION_PROMPTS if args.ablation else slice(None)]
    print_header(["Parts", "Folds", *(corpus.name for corpus in prompts), "Mean"])
    for parts, folds in runs:
        table = [
            [trained(args.data, corpus, fold, parts)["test"] for corpus in prompts] for fold in range(folds)
        ]
        print_row(" + ".join(parts), [str(folds), *np.mean(table, axis=0), np.mean(table)])


if __name__ == "__main__":
    main()
