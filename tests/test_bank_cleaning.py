import hashlib
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_bank_support import WRITERS, as_csv, cleaned, items, qti2_files, saved

from comarker.errors import ComarkerError
from comarker.formats.archives import Archive, parse_xml, zipped
from comarker.formats.banks import QuestionColumns, bank_paths, read_bank, write_cleaned, write_merged

EXAMPLES = Path(__file__).parents[1] / "examples" / "bank"
TWO = [("Which is red?", ("Blood", "Grass"), "A"), ("Which is wet?", ("Dust", "Rain"), "B")]
words = st.lists(
    st.sampled_from(["cat", "水", "x²", "café", "7", "of", "光合作用"]), min_size=1, max_size=4
).map(" ".join)
questions = st.lists(
    st.tuples(
        words, st.lists(words, min_size=2, max_size=4).map(tuple), st.sampled_from("AB"), st.booleans()
    ),
    min_size=2,
    max_size=7,
)
quick = settings(max_examples=15)


def bank_of(drawn: list, tag: str = "a") -> tuple[list, set[int]]:
    bank = [(f"Is {tag}{n} {stem}?", options, key) for n, (stem, options, key, _) in enumerate(drawn)]
    return bank, {n for n, (*_, goes) in enumerate(drawn) if goes and n != 1}


def without(bank: list, removed: set[int]) -> list:
    return [item for n, item in enumerate(bank) if n not in removed]


@pytest.mark.parametrize("name", WRITERS)
@quick
@given(drawn=questions)
def test_cleaning_any_subset_leaves_the_rest(tmp_path_factory, name, drawn):
    written, removed = bank_of(drawn)
    bank = saved(tmp_path_factory.mktemp("bank") / name, WRITERS[name](written))
    assert items(bank) == written and not bank.problems
    again = read_bank(cleaned(bank, *removed), QuestionColumns())
    assert items(again) == without(written, removed) and not again.problems


@pytest.mark.parametrize("name", WRITERS)
@quick
@given(first=questions, second=questions)
def test_merging_gives_what_is_kept_of_each(tmp_path_factory, name, first, second):
    folder, made = tmp_path_factory.mktemp("bank"), [bank_of(first, "a"), bank_of(second, "b")]
    banks = [saved(folder / f"{n}{name}", WRITERS[name](written)) for n, (written, _) in enumerate(made)]
    write_merged(banks, [removed for _, removed in made], folder / name)
    assert items(read_bank(folder / name, QuestionColumns())) == without(*made[0]) + without(*made[1])


@pytest.mark.parametrize("name", WRITERS)
def test_a_bank_may_lose_every_question(tmp_path, name):
    assert cleaned(saved(tmp_path / name, WRITERS[name](TWO)), 0, 1).exists()


@pytest.mark.parametrize("name", WRITERS)
@quick
@given(start=st.floats(0, 1), length=st.integers(1, 40))
def test_a_damaged_file_is_read_or_refused_in_one_line(tmp_path_factory, name, start, length):
    content = WRITERS[name](TWO)
    at = int(start * len(content))
    try:
        saved(tmp_path_factory.mktemp("bank") / name, content[:at] + content[at + length :])
    except ComarkerError as error:
        assert name in str(error) and "\n" not in str(error)


def test_the_input_is_never_overwritten(tmp_path):
    bank = saved(tmp_path / "bank.csv", as_csv(TWO))
    with pytest.raises(ComarkerError, match="also an input"):
        write_cleaned(bank, [0], bank.path)


def test_a_bank_that_changed_since_it_was_read_is_refused(tmp_path):
    bank = saved(tmp_path / "bank.csv", as_csv(TWO))
    bank.path.write_text(as_csv(TWO[::-1]))
    with pytest.raises(ComarkerError, match="has changed"):
        cleaned(bank, 0)


def test_different_formats_are_not_merged(tmp_path):
    banks = [saved(tmp_path / name, WRITERS[name](TWO)) for name in ("bank.csv", "gift.txt")]
    with pytest.raises(ComarkerError, match="different formats"):
        write_merged(banks, [[], []], tmp_path / "all.csv")


def test_a_copy_that_would_read_differently_is_not_written(tmp_path):
    banks = []
    for side in ("left", "right"):
        (tmp_path / side).mkdir()
        (tmp_path / side / "1.png").write_text(side)
        banks.append(saved(tmp_path / side / "bank.csv", "question,image\nWhat is this?,1.png\n"))
    assert banks[0].questions[0].stem.endswith(f"[picture {hashlib.sha256(b'left').hexdigest()[:12]}]")
    with pytest.raises(ComarkerError, match="would not read the same"):
        write_merged(banks, [[], []], tmp_path / "all.csv")
    assert not (tmp_path / "all.csv").exists()


def test_a_package_folder_is_one_bank_and_overwrites_no_other_folder(tmp_path):
    package = tmp_path / "banks" / "package"
    package.mkdir(parents=True)
    for name, data in qti2_files(TWO).items():
        (package / name).write_bytes(data)
    for name in ("a.csv", "~$a.xlsx", ".DS_Store", "figure.png"):
        (package.parent / name).write_text("x")
    assert [path.name for path in bank_paths([package.parent, package])] == ["a.csv", "package"]
    bank = read_bank(package, QuestionColumns())
    out = cleaned(bank, 0)
    assert items(read_bank(cleaned(bank, 0), QuestionColumns())) == TWO[1:]
    assert items(read_bank(cleaned(bank, 1), QuestionColumns())) == TWO[:1]
    (out / ".notes").write_text("mine")
    (tmp_path / "term").mkdir()
    (tmp_path / "term" / "marks.csv").write_text("id,mark")
    for target, cause in (
        (out, "has been changed"),
        (tmp_path / "term", "holds other files"),
        (package / "copy", "is inside one"),
    ):
        with pytest.raises(ComarkerError, match=cause):
            write_cleaned(bank, [1], target)


def test_a_zip_that_unpacks_to_too_much_is_refused(tmp_path):
    with pytest.raises(ComarkerError, match="would unpack to 60 MB"):
        saved(tmp_path / "bank.zip", zipped({"a.xml": bytes(60 * 2**20)}))


def test_gbk_names_in_a_zip_stay_intact(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("XXXXXXXXXX.xml", "")
    data = (tmp_path / "a.zip").read_bytes().replace(b"XXXXXXXXXX", "第一章题库".encode("gbk"))
    assert [*Archive(data)] == ["第一章题库.xml"]


def test_entities_are_not_resolved(tmp_path):
    (tmp_path / "other.txt").write_text("private")
    declared = (
        f'<!DOCTYPE quiz [<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}"><!ENTITY i "<b>in</b>">]>'
    )
    text = declared + WRITERS["moodle.xml"](TWO).replace("Rain", "&e; &i;")
    bank = saved(tmp_path / "bank.xml", text)
    assert bank.questions[1].options == ("Dust", "&e; &i;")
    assert len(parse_xml(cleaned(bank, 0).read_bytes())) == 1


def test_the_example_banks_read_whole():
    banks = [read_bank(path, QuestionColumns()) for path in bank_paths([EXAMPLES])]
    assert [(len(bank.questions), bank.problems) for bank in banks] == [(17, []), (30, [])]
