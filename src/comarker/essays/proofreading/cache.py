"""Mistakes kept on disk between runs, in a form that only the same text can read back.

A suggestion gives away a student's word. So each record is enciphered with a key stream that comes
from its text, and filed under a different hash of that text.
"""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import astuple

import numpy as np

from comarker.essays.proofreading.mistakes import Mistake
from comarker.text.vector_cache import cache_vectors, cached_vectors

_NONCE_BYTES = 16


def _secret(method: str, text: str) -> bytes:
    return f"{method}\n{text}".encode(errors="surrogatepass")


def _key(secret: bytes) -> bytes:
    return hashlib.sha256(b"mistakes\n" + secret).digest()


def _ciphered(data: bytes, secret: bytes, nonce: bytes) -> bytes:
    stream = hashlib.shake_256(nonce + secret).digest(len(data))
    return (np.frombuffer(data, np.uint8) ^ np.frombuffer(stream, np.uint8)).tobytes()


def cached_mistakes(method: str, texts: Sequence[str]) -> dict[str, list[Mistake]]:
    secrets = {text: _secret(method, text) for text in texts}
    records, found = cached_vectors([_key(secret) for secret in secrets.values()]), {}
    for text, secret in secrets.items():
        if (values := records.get(_key(secret))) is not None:
            record = values.astype(np.uint8).tobytes()
            rows = json.loads(_ciphered(record[_NONCE_BYTES:], secret, record[:_NONCE_BYTES]))
            found[text] = [Mistake(*row) for row in rows]
    return found


def cache_mistakes(method: str, found: Mapping[str, Sequence[Mistake]]) -> None:
    records = {}
    for text, mistakes in found.items():
        secret, nonce = _secret(method, text), os.urandom(_NONCE_BYTES)
        data = json.dumps([astuple(mistake) for mistake in mistakes]).encode()
        records[_key(secret)] = np.frombuffer(nonce + _ciphered(data, secret, nonce), np.uint8)
    cache_vectors(records)
