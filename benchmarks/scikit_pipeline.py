"""The baseline for `--fast`: character n-gram TF-IDF and ridge, from one table to another."""

import csv
import sys
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline


def main(table: Path, output: Path) -> None:
    with table.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    marked, others = ([row for row in rows if bool(row["mark"]) == has] for has in (True, False))
    pipeline = make_pipeline(TfidfVectorizer(analyzer="char", ngram_range=(3, 5), sublinear_tf=True), Ridge())
    pipeline.fit([row["text"] for row in marked], [float(row["mark"]) for row in marked])
    scores = pipeline.predict([row["text"] for row in others])
    with output.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(zip((row["id"] for row in others), scores, strict=True))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
