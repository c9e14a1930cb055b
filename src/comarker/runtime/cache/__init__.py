"""What is kept on disk so that it need not be computed twice. All of it can be deleted at any time."""

from dataclasses import dataclass

from comarker.runtime.cache.ledger import Ledger


@dataclass(frozen=True)
class Cache:
    ledger: Ledger | None = None
    """Hears of each key that is used, so that its owner can have it forgotten."""
    writes: bool = True
