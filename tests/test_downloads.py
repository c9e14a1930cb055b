"""Zips and folders, and the downloads of Moodle and Canvas."""

import zipfile
from pathlib import Path

import pytest
from handed_in import MOODLE, MOODLE_ZH, canvas_page, participant, saved, typeset, word, worksheet
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from comarker import read_essays
from comarker.formats.archives import zipped
from comarker.formats.essays import folders as downloads


def read(*inputs):
    return {essay.id: (essay.name, essay.text) for essay in read_essays(inputs)}


@pytest.fixture(params=["zipped", "unpacked", "zipped again"])
def download(request):
    def make(files):
        if request.param == "unpacked":
            for name, data in files.items():
                saved(f"class/{name}", data)
            return "class"
        inner = saved("class.zip", files)
        return inner if request.param == "zipped" else saved("sent.zip", {"a/class.zip": inner.read_bytes()})

    return make


@pytest.mark.parametrize("joint", ["/", "_", "_/"])
def test_moodles_download_in_each_of_its_forms(download, joint):
    files = {
        f"Student A_101_assignsubmission_file{joint}my_1_2_essay.docx": word("One."),
        f"Student A_101_assignsubmission_onlinetext{joint}onlinetext.html": "<html><body></body></html>",
        f"学生乙_102_assignsubmission_onlinetext{joint}onlinetext.html": "<p>Two.</p>",
        f"Participant_103_assignsubmission_file{joint}work.zip": zipped({"a/essay.pdf": typeset("Three.")}),
        f"Student D_104_assignsubmission_file{joint}essay.xlsx": b"PK",
        "my marks.csv": "id,mark\n",
    }
    path = download(files)
    assert read(path) == {
        "101": ("Student A", "One."),
        "102": ("学生乙", "Two."),
        "103": ("", "Three."),
        "104": ("Student D", ""),
    }
    assert not any(essay.remarks for essay in read_essays(path))


def test_canvas_download(download):
    files = {
        "astudent_11_901_essay_2_3_final-1.docx": word("One."),
        "bstudent_LATE_12_902_essay.pdf": typeset("Two."),
        "cstudent_LATE_13_text.html": canvas_page("Student C", "Three."),
        "dstudent_14_link.html": "<h1>Essay: Student D</h1>This submission was a url",
        "LATE_anon_aB3xZ_905_essay.txt": "Five.",
    }
    assert read(download(files)) == {
        "11": ("astudent", "One."),
        "12": ("bstudent", "Two."),
        "13": ("Student C", "Three."),
        "14": ("dstudent", ""),
        "anon_aB3xZ": ("", "Five."),
    }


@pytest.mark.parametrize(
    "names", [("class_7_1_a", "class_7_2_b"), ("a_2026_5_essay", "b_2026_5_essay"), ("a_1_2_x", "b", "c")]
)
def test_a_teachers_own_names_are_not_taken_for_canvass(download, names):
    assert set(read(download({f"{name}.txt": "Hello." for name in names}))) == set(names)


def test_a_student_with_several_files_is_scored_on_the_longest_and_goes_to_review(cli, texts):
    files = {"essay.docx": word(texts["s01"]), "cover.txt": "My essay", "page.jpg": b"x"}
    path = saved("a.zip", {f"A_1_assignsubmission_file/{name}": data for name, data in files.items()})
    (row,) = cli("score", path, "--scale", "0-15", "--fast").rows
    assert row["score"] and (row["flags"], row["review"]) == ("several_files", "yes")
    assert "Scored essay.docx" in row["reason"] and "cover.txt, page.jpg (it is " in row["reason"]


def test_the_students_own_name_is_not_a_pdfs_title():
    path = saved("astudent_1_2_essay.pdf", typeset("Student A\nWe dig the garden every week."))
    assert read(path) == {"1": ("astudent", "We dig the garden every week.")}


def test_one_name_is_one_student_only_within_a_folder(cli):
    (essay,) = read_essays(saved("a.zip", {"a.docx": word("Hello."), "a.pdf": typeset("Hello.")}))
    assert essay.remarks[0].flag == "several_files"
    cli("read", "essays", saved("a.zip", {"7A/a.txt": "Hi.", "7B/a.txt": "Ho."})).refused("Two essays")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sets(st.text("张王李赵刘陈伟芳娜敏静强", min_size=2, max_size=3), min_size=2, max_size=5))
def test_gbk_names_are_intact_and_clutter_is_skipped(names):
    clutter = ("__MACOSX/a.txt", "._a.txt", "x/.DS_Store", "~$a.docx")
    stand_ins = {f"{n}".ljust(2 * len(name), "Q") + ".txt": name for n, name in enumerate(sorted(names))}
    data = zipped(dict.fromkeys([*stand_ins, *clutter], b"Hello."))
    for stand_in, name in stand_ins.items():
        data = data.replace(stand_in.encode(), f"{name}.txt".encode("gbk"))
    assert set(read(saved("a.zip", data))) == names


def test_no_entry_is_written_anywhere(tmp_path):
    path = saved("in/a.zip", {"../a.txt": "One.", f"{tmp_path}/b.txt": "Two.", "..\\c.txt": "Three."})
    assert set(read(path)) == {"a", "b", "c"}
    assert [file.name for file in tmp_path.rglob("*")] == ["in", "a.zip"]


def test_zips_nest_three_deep_and_no_further(cli):
    data = zipped({"a.txt": b"Hello."})
    for _ in range(2):
        data = zipped({"inner.zip": data})
    assert read(saved("a.zip", data)) == {"a": ("", "Hello.")}
    cli("read", "essays", saved("a.zip", {"inner.zip": data})).refused("limit of 3 deep")


def test_a_zip_that_unpacks_to_too_much_is_refused_at_once(cli, monkeypatch):
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", bytes(60 * 2**20))
    cli("read", "essays", "a.zip").refused("a.zip", "60 MB", "limit")
    cli("read", "essays", saved("a.xlsx", Path("a.zip").read_bytes())).refused("a.xlsx", "60 MB")
    monkeypatch.setattr(downloads, "MAX_UNPACKED_BYTES", 10_000)
    inner = {f"{n}.zip": zipped({f"{n}.txt": b"a" * 4000}) for n in range(3)}
    cli("read", "essays", saved("b.zip", inner)).refused("b.zip", "zips inside it")


@pytest.mark.parametrize(
    ("content", "cause"), [(b"PK", "damaged"), ({}, "empty"), ({"a.csv": "x"}, "no essays")]
)
def test_a_zip_without_essays_is_refused(cli, content, cause):
    cli("read", "essays", saved("a.zip", content)).refused("a.zip", cause)


@pytest.mark.parametrize(
    ("headers", "prefix"),
    [
        (MOODLE, "Participant "),
        (MOODLE_ZH, "参与人"),
        (
            "识别码,姓名,邮件,状态,评分,最高成绩,允许更改成绩,最后修改（学生）,文本作业,最后修改（教师）,意见",
            "参与者",
        ),
    ],
)
def test_moodles_worksheet_holds_typed_essays(headers, prefix):
    rows = [
        participant(1, "A", "9.00", "<p>One &amp; all.</p><p>Two.</p>", word=prefix),
        participant(2, "B", "", "1 < 2 &amp; so on.", word=prefix),
        participant(3, "C", word=prefix),
    ]
    assert read(worksheet(rows, headers)) == {"1": ("A", "One & all.\nTwo."), "2": ("B", "1 < 2 & so on.")}
    assert not any(essay.mark for essay in read_essays("sheet.csv"))


def test_the_worksheet_and_the_zip_together_give_each_student_once(cli):
    sheet = worksheet([participant(1, "A", text="One.Two."), participant(2, "B")])
    files = {
        "A_1_assignsubmission_onlinetext/t.html": "<p>One.</p>Two.",
        "B_2_assignsubmission_file/b.txt": "Hi.",
    }
    assert [(e.id, e.remarks) for e in read_essays([sheet, saved("a.zip", files)])] == [("1", ()), ("2", ())]
    cli("read", "essays", worksheet([participant(2, "B")])).refused("no typed essays", "--gradebook")
