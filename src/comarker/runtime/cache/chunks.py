from comarker.runtime.cache import Cache as ChunkCache  # noqa: F401
