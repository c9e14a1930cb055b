import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from comarker.runtime.cache import Cache, Label, Seal, store
from comarker.runtime.chunks import cut, plain_pickle
from comarker.runtime.executor import Executor

SEALS = [Seal(bytes([number])) for number in range(8)]


@pytest.fixture
def small(monkeypatch):
    """A cache with 120 KB."""
    monkeypatch.setenv("COMARKER_HOME", str(Path("home").resolve()))
    monkeypatch.setenv("COMARKER_CACHE_GB", "0.00012")


def kept(cache):
    return [number for number, seal in enumerate(SEALS) if cache.get(seal)]


@given(st.binary(max_size=50), st.data())
def test_a_sealed_record_opens_only_whole_and_with_its_own_input(content, data):
    record = Seal(b"ab", b"c").close(content)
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


def test_a_run_larger_than_the_cache_keeps_its_first_results_and_a_later_run_evicts_the_oldest(small):
    first = Cache()
    for seal in SEALS[:5]:
        first.put(seal, bytes(30_000))
    assert kept(first) == [0, 1, 2]
    Cache().put(SEALS[7], bytes(30_000))
    assert kept(first) == [1, 2, 7]


@pytest.mark.parametrize("size", [10, 768, 2100, 3072])
def test_the_file_stays_within_its_limit(size, small):
    labels = [Label(str(number).encode()) for number in range(2000)]
    for batch in cut(labels, 50):
        Cache().put_all([(label, bytes(size)) for label in batch])
        assert store.cache_file().stat().st_size <= 120_000 + 4 * 4096
    assert Cache().get(labels[-50]) and not Cache().get(labels[0])


def test_a_record_longer_than_a_row_is_kept_and_forgotten_whole(small, monkeypatch):
    monkeypatch.setattr(store, "ROW_BYTES", 100)
    label = Label(b"long")
    Cache().put(label, data := b"0123456789abc" * 100)
    assert Cache().get(label) == data
    Cache().forget([label.key])
    assert b"6789" not in store.cache_file().read_bytes()


@pytest.mark.parametrize("obstacle", ["no room", "no writes", "a limit of 0"])
def test_nothing_is_kept(obstacle, small, monkeypatch):
    monkeypatch.setattr(store, "LEFT_FREE_BYTES", 10**18 * (obstacle == "no room"))
    monkeypatch.setenv("COMARKER_CACHE_GB", "0" if obstacle == "a limit of 0" else "1")
    cache = Cache(writes=obstacle != "no writes")
    assert Executor(cache=cache).each(str.encode, ["result"], SEALS[:1], "") == [b"result"]
    assert not store.cache_file().exists()


def test_a_ledger_hears_of_all_that_is_kept_or_used(small):
    heard = set()
    Cache().put_all([(SEALS[0], b"shared"), (SEALS[1], b"another's")])
    with Executor(1, cache=Cache(heard.update)) as executor:
        assert executor.each(str.encode, "ab", [SEALS[0], SEALS[2]], "") == [b"shared", b"b"]
        assert list(executor.map(sum, cut(range(8), 2), "", 8)) == [1, 5, 9, 13]
    Cache().forget(heard)
    with closing(sqlite3.connect(store.cache_file())) as database:
        assert database.execute("SELECT key FROM vectors").fetchall() == [(SEALS[1].key,)]


def test_a_vector_that_the_first_release_kept_is_used_and_forgotten(small):
    label = Label(b"an essay")
    with closing(sqlite3.connect(Path(store.cache_folder(), "vectors.sqlite"))) as database, database:
        database.execute("CREATE TABLE vectors (key BLOB PRIMARY KEY, value BLOB NOT NULL)")
        database.execute("INSERT INTO vectors VALUES (?, ?)", (label.key, b"its vector"))
    assert Cache().get(label) == b"its vector"
    Cache().forget([label.key])
    assert not any(b"its vector" in path.read_bytes() for path in store.cache_folder().iterdir())


def test_what_was_done_before_an_interruption_is_kept(small):
    def work(number):
        if number == 3:
            raise KeyboardInterrupt
        return b"done"

    with pytest.raises(KeyboardInterrupt):
        Executor().each(work, range(8), SEALS, "")
    assert kept(Cache()) == [0, 1, 2]


def test_a_damaged_file_is_begun_again(small):
    store.cache_file().write_bytes(b"x" * 50_000)
    assert Executor().each(str.encode, ["result"], SEALS[:1], "") == [b"result"]
    assert kept(Cache()) == [0]


def test_numbers_that_were_damaged_inside_a_sound_file_are_worked_out_again(small):
    label, file = Label(b"essay"), store.cache_file()
    Cache().put(label, b"the right vector")
    file.write_bytes(file.read_bytes().replace(b"right", b"wrong"))
    assert Executor().each(str.encode, ["the right vector"], [label], "") == [b"the right vector"]
    assert Cache().get(label) == b"the right vector"


@pytest.mark.parametrize("damaged", [False, True])
def test_the_cache_is_shown_and_cleared(damaged, small, cli, monkeypatch):
    monkeypatch.setenv("COMARKER_CACHE_GB", "1")
    Cache().put(SEALS[0], bytes(300_000))
    (released := store.cache_folder() / "chunks").mkdir()
    (released / "0f").write_bytes(bytes(200_000))
    assert [(row["megabytes"], row["limit"]) for row in cli("cache", "show").rows] == [("0.5", "1000")]
    if damaged:
        store.cache_file().write_bytes(b"x" * 300_000)
    assert "Cleared 0.5 MB" in cli("cache", "clear").err
    assert [row["megabytes"] for row in cli("cache", "show").rows] == ["0"]
    assert not kept(Cache())


@pytest.mark.parametrize("typed", ["lots", "-1", "inf", "nan"])
def test_a_limit_that_is_no_size_is_refused(typed, cli, monkeypatch):
    monkeypatch.setenv("COMARKER_CACHE_GB", typed)
    cli("cache", "show").refused("COMARKER_CACHE_GB", "gigabytes")
