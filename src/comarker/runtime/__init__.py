"""Where work runs and what it keeps: workers, the cache, progress and safe writes."""

RARE_COLLECTIONS = 100_000
"""A threshold for `gc`. Imports and chunks make many small objects, and hardly any cycles."""
