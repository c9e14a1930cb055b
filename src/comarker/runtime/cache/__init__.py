"""What is kept on disk so that it need not be computed twice. All of it can be deleted at any time."""

from comarker.runtime.cache.sealing import Label, Seal
from comarker.runtime.cache.store import Cache

__all__ = ["Cache", "Label", "Seal"]
