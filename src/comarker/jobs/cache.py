"""The `comarker cache` tasks."""

from comarker.formats.tables.writing import Cell, Output
from comarker.runtime.cache.chunks import chunk_files, clear_chunks
from comarker.runtime.cache.space import chunks_folder, part_limit, vectors_file
from comarker.runtime.cache.vectors import clear_vectors


def _sizes() -> dict[str, int]:
    return {
        "vectors": vectors_file().stat().st_size if vectors_file().exists() else 0,
        "chunks": sum(status.st_size for status in chunk_files().values()),
    }


def _megabytes(size: int) -> float:
    return round(size / 1e6, 1)


def cache_table() -> Output:
    paths = {"vectors": vectors_file(), "chunks": chunks_folder()}
    rows: list[dict[str, Cell]] = [
        {
            "part": part,
            "megabytes": _megabytes(size),
            "limit": _megabytes(part_limit()),
            "path": str(paths[part]),
        }
        for part, size in _sizes().items()
    ]
    return Output(list(rows[0]), rows)


def clear_cache() -> str:
    size = sum(_sizes().values())
    clear_vectors()
    clear_chunks()
    return f"Cleared {_megabytes(size):,} MB from the cache."
