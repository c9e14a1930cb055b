"""Mistakes kept on disk between runs. A suggestion gives away a student's word, so each record is sealed."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import astuple

import numpy as np

from comarker.essays.feedback.proofreading.mistakes import Mistake
from comarker.runtime.cache.sealing import Seal
from comarker.runtime.cache.vectors import cache_vectors, cached_vectors


def _seal(method: str, text: str) -> Seal:
    return Seal(b"mistakes", method.encode(), text.encode(errors="surrogatepass"))


def cached_mistakes(method: str, texts: Sequence[str]) -> dict[str, list[Mistake]]:
    seals = {text: _seal(method, text) for text in texts}
    records, found = cached_vectors([seal.name for seal in seals.values()]), {}
    for text, seal in seals.items():
        if seal.name in records and (data := seal.open(records[seal.name].astype(np.uint8).tobytes())):
            found[text] = [Mistake(*row) for row in json.loads(data)]
    return found


def cache_mistakes(method: str, found: Mapping[str, Sequence[Mistake]]) -> None:
    records = {}
    for text, mistakes in found.items():
        seal, data = _seal(method, text), json.dumps([astuple(mistake) for mistake in mistakes]).encode()
        records[seal.name] = np.frombuffer(b"".join(seal.close(data)), np.uint8)
    cache_vectors(records)
