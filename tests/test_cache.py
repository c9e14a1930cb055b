import os
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from comarker.runtime.cache import space
from comarker.runtime.cache.chunks import ChunkCache, chunk_files
from comarker.runtime.cache.ledger import accounted_to
from comarker.runtime.cache.sealing import Seal
from comarker.runtime.cache.vectors import cache_vectors, cached_vectors
from comarker.runtime.chunks import cut, plain_pickle

SEALS = [Seal(bytes([number])) for number in range(8)]


@pytest.fixture
def small(monkeypatch):
    """A cache with 100 KB for each part."""
    monkeypatch.setenv("COMARKER_HOME", str(Path("home").resolve()))
    monkeypatch.setenv("COMARKER_CACHE_GB", "0.0002")


def kept(cache):
    return [number for number, seal in enumerate(SEALS) if cache.get(seal)]


@given(st.binary(max_size=50), st.data())
def test_a_sealed_record_opens_only_whole_and_with_its_own_input(content, data):
    record = b"".join(Seal(b"ab", b"c").close(content))
    place = data.draw(st.integers(0, len(record) - 1))
    damaged = record[:place] + bytes([record[place] ^ 1]) + record[place + 1 :]
    assert Seal(b"ab", b"c").open(record) == content
    assert [Seal(b"a", b"bc").open(record), *map(Seal(b"ab", b"c").open, [damaged, record[:place]])] == [
        None
    ] * 3


@given(st.lists(st.integers(), max_size=40), st.integers(1, 9))
def test_chunks_are_even_and_lose_nothing(items, most):
    chunks = list(cut(items, most))
    assert [item for chunk in chunks for item in chunk] == items
    assert all(max(map(len, chunks)) - 1 <= len(chunk) <= most and chunk for chunk in chunks)


def test_equal_chunks_have_one_key_however_they_were_built():
    word = "garden"
    assert plain_pickle([word, word]) == plain_pickle([word, "".join(["gar", "den"])])


def test_a_run_larger_than_the_cache_keeps_its_first_chunks_and_a_later_run_evicts_the_oldest(small):
    first = ChunkCache()
    for seal in SEALS[:5]:
        first.put(seal, bytes(30_000))
    assert kept(first) == [0, 1, 2]
    for age, seal in zip((2, 1, 3), SEALS, strict=False):
        os.utime(space.chunks_folder() / seal.name.hex(), (age, age))
    ChunkCache().put(SEALS[7], bytes(30_000))
    assert kept(first) == [0, 2, 7]


def test_the_oldest_vectors_make_room(small):
    keys = [bytes([number]) for number in range(100)]
    for key in keys:
        cache_vectors({key: np.ones(1500)})
    assert 10 < len(found := list(cached_vectors(keys))) < 34 and found == keys[-len(found) :]
    assert space.vectors_file().stat().st_size <= 100_000


@pytest.mark.parametrize("obstacle", ["no room", "the app's ledger", "a limit of 0"])
def test_nothing_is_kept(obstacle, small, monkeypatch):
    monkeypatch.setattr(space, "LEFT_FREE_BYTES", 10**18 * (obstacle == "no room"))
    monkeypatch.setenv("COMARKER_CACHE_GB", "0" if obstacle == "a limit of 0" else "1")
    with accounted_to(None) if obstacle == "the app's ledger" else nullcontext():
        ChunkCache().put(SEALS[0], b"result")
        cache_vectors({b"key": np.ones(3)})
    assert not chunk_files() and not cached_vectors([b"key"])


@pytest.mark.parametrize("damaged", [False, True])
def test_the_cache_is_shown_and_cleared(damaged, small, cli, monkeypatch):
    monkeypatch.setenv("COMARKER_CACHE_GB", "1")
    ChunkCache().put(SEALS[0], bytes(300_000))
    cache_vectors({b"key": np.ones(100_000)})
    shown = [(row["part"], row["megabytes"], row["limit"]) for row in cli("cache", "show").rows]
    assert shown == [("vectors", "0.2", "500"), ("chunks", "0.3", "500")]
    if damaged:
        space.vectors_file().write_bytes(b"x" * 200_000)
    assert "Cleared 0.5 MB" in cli("cache", "clear").err
    assert [row["megabytes"] for row in cli("cache", "show").rows] == ["0", "0"]
    assert not cached_vectors([b"key"])


@pytest.mark.parametrize("typed", ["lots", "-1", "inf", "nan"])
def test_a_limit_that_is_no_size_is_refused(typed, cli, monkeypatch):
    monkeypatch.setenv("COMARKER_CACHE_GB", typed)
    cli("cache", "show").refused("COMARKER_CACHE_GB", "gigabytes")
