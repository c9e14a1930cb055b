"""A cleaned bank replaces only its own earlier copy."""

import shutil

import pytest
from test_bank_support import WRITERS, as_csv, saved

import comarker
from comarker.errors import ComarkerError
from comarker.jobs.bank.files import Cleaning

BANK = [("Which is red?", ("Blood", "Grass"), "A"), ("Which is wet?", ("Dust", "Rain"), "B")]


def clean(banks, out, removed=1):
    cleaning = Cleaning(banks, out)
    cleaning.check([])
    return cleaning.write([removed], {banks[0].questions[removed].id: "kept"})


@pytest.mark.parametrize("name", WRITERS)
def test_a_rerun_replaces_its_copy_but_not_an_edited_one_or_another_file(tmp_path, name):
    bank, out = saved(tmp_path / name, WRITERS[name](BANK)), tmp_path / f"out-{name}"
    clean([bank], out)
    first = out.read_bytes()
    clean([bank], out, removed=0)
    assert out.read_bytes() != first
    for path, cause in ((out, "has been changed since"), (tmp_path / f"marks-{name}", "holds other data")):
        path.write_bytes(b"id,mark\n")
        with pytest.raises(ComarkerError, match=cause):
            clean([bank], path)
        assert path.read_bytes() == b"id,mark\n"


def test_a_copy_edited_during_the_run_is_kept(tmp_path):
    cleaning = Cleaning([saved(tmp_path / "a.csv", as_csv(BANK))], tmp_path / "out.csv")
    cleaning.check([])
    cleaning.out.write_text("mine")
    with pytest.raises(ComarkerError, match="would be lost"):
        cleaning.write([1], {})
    assert cleaning.out.read_text() == "mine"


def test_a_copy_is_still_known_after_its_folder_has_moved(tmp_path):
    (tmp_path / "old").mkdir()
    clean([saved(tmp_path / "old" / "a.csv", as_csv(BANK))], tmp_path / "old" / "out.csv")
    shutil.move(tmp_path / "old", tmp_path / "new")
    clean([saved(tmp_path / "new" / "a.csv", as_csv(BANK))], tmp_path / "new" / "out.csv", removed=0)
    assert "wet" in (tmp_path / "new" / "out.csv").read_text()


@pytest.mark.parametrize("name", ["b.csv", "merged.csv", "removed.csv"])
def test_no_file_in_a_folder_is_replaced_unless_all_may_be(tmp_path, name):
    banks, out = [saved(tmp_path / file, as_csv(BANK)) for file in ("a.csv", "b.csv")], tmp_path / "out"
    clean(banks, out)
    clean(banks, out, removed=0)
    (out / name).write_text("id,mark\n1,9\n")
    before = {path: path.read_bytes() for path in out.iterdir()}
    with pytest.raises(ComarkerError, match="would be lost"):
        clean(banks, out)
    assert {path: path.read_bytes() for path in out.iterdir()} == before


def test_a_table_of_questions_does_not_replace_a_bank_with_the_same_headers(tmp_path):
    other = tmp_path / "other.csv"
    other.write_text("id,stem,options,answer\n1,Why?,,\n")
    for items in (BANK, BANK[:1]):
        comarker.read_questions(saved(tmp_path / "a.csv", as_csv(items)).path, output=tmp_path / "read.xlsx")
    with pytest.raises(ComarkerError, match="holds other data"):
        comarker.read_questions(tmp_path / "a.csv", output=other)
