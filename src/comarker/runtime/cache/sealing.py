"""How a record is filed. One that may quote students' words opens only with its own input."""

import hashlib
import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_NONCE_BYTES = 12


class Label:
    """For numbers, which are kept as they are, under a hash of what they were computed from."""

    def __init__(self, source: bytes) -> None:
        self.key = hashlib.sha256(source).digest()

    def close(self, data: bytes) -> bytes:
        return data

    def open(self, record: bytes) -> bytes | None:
        return record


class Seal(Label):
    """Encrypts with one hash of the inputs, and files under another. A damaged record does not open."""

    def __init__(self, *inputs: bytes) -> None:
        secret = b"".join(hashlib.sha256(part).digest() for part in inputs)
        super().__init__(b"name" + secret)
        self._cipher = AESGCM(hashlib.sha256(b"key" + secret).digest())

    def close(self, data: bytes) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, data, None)

    def open(self, record: bytes) -> bytes | None:
        try:
            return self._cipher.decrypt(record[:_NONCE_BYTES], memoryview(record)[_NONCE_BYTES:], None)
        except (InvalidTag, ValueError):
            return None
