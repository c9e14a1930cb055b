"""Where work runs and what it keeps: workers, the cache, progress and safe writes."""
