"""Records that only their own input can open.

A result may quote students' words. So it is encrypted with a key that comes from what it was computed
from, and filed under a different hash of that. Damage makes it unreadable, and so a miss.
"""

import hashlib
import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_NONCE_BYTES = 12
ADDED_BYTES = _NONCE_BYTES + 16


class Seal:
    def __init__(self, *inputs: bytes) -> None:
        secret = b"".join(hashlib.sha256(each).digest() for each in inputs)
        self.name = hashlib.sha256(b"name" + secret).digest()
        self._cipher = AESGCM(hashlib.sha256(b"key" + secret).digest())

    def close(self, data: bytes) -> tuple[bytes, bytes]:
        """The record, in two parts, so that a large one need not be copied."""
        nonce = os.urandom(_NONCE_BYTES)
        return nonce, self._cipher.encrypt(nonce, data, None)

    def open(self, record: bytes) -> bytes | None:
        try:
            return self._cipher.decrypt(record[:_NONCE_BYTES], memoryview(record)[_NONCE_BYTES:], None)
        except (InvalidTag, ValueError):
            return None
