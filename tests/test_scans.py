"""Essays on paper: what is read from the pages, whose they are, and the transcripts."""

import socket
from pathlib import Path

import pytest
from conftest import read_csv, write_csv
from hypothesis import given
from hypothesis import strategies as st
from paper import as_file, drawn, frames, in_shadow, page, scrawled, without_networks  # noqa: F401
from PIL import Image

import comarker
from comarker import ComarkerError, Essay, Scan
from comarker.formats.scans.decoding import class_words, decode
from comarker.formats.scans.heading import Heading, heading_in
from comarker.formats.scans.lexicon import Lexicon
from comarker.formats.scans.students import with_proposals
from comarker.formats.scans.transcripts import transcribed, transcript_of, written_out
from comarker.text.languages import CHINESE, ENGLISH

faked = pytest.mark.usefixtures("without_networks")
LINES = ["Last summer we went to the mountains with", "my uncle, and we walked all day in the rain."]
BODIES = {
    "Ann Lee": ["We went to the coast by train last summer and", "stayed for a week in a small white house."],
    "Bo Chen": [
        "My brother taught me how to ride a bicycle in",
        "the park behind our school when I was six.",
    ],
    "Cy Diaz": [
        "Nobody in my family likes cold weather, so we",
        "always spend the winter beside the warm fire.",
    ],
}


def save(name, *pictures):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(as_file(name, *pictures)[1])
    return name


def read(text, language=ENGLISH, known=None):
    return written_out(decode(frames(text), Lexicon(language, known or {})), language)


def class_pdf():
    """Two pages each, with a printed heading and footer."""
    pages = []
    for number, (name, body) in enumerate(BODIES.items(), 1):
        foot = ["", "", "", "Hillside School - do not write below this line"]
        pages.append(
            page(
                f"Name: {name} Student ID: 700{number}",
                "Write about a day that you remember well.",
                *body,
                *foot,
            )
        )
        pages.append(page(f"That is why {name} will not forget it.", *foot))
    return save("class.pdf", *pages)


@pytest.mark.parametrize(("turn", "ruled"), [(0, False), (96, True), (175, False), (267, True)])
def test_a_turned_skewed_and_shadowed_photo_is_read_with_no_network(turn, ruled, monkeypatch):
    pytest.importorskip("rapidocr")
    monkeypatch.setattr(socket, "socket", None)
    photo = in_shadow(drawn(["Name: Ann Lee", *LINES], ruled)).rotate(
        turn, Image.Resampling.BICUBIC, True, fillcolor="gray"
    )
    (essay,) = comarker.read_essays(save("photo.jpg", photo))
    assert (essay.text, essay.scan.proposed_name, essay.hard_to_read) == (" ".join(LINES), "Ann Lee", False)


def test_a_heic_photo_is_read():
    pytest.importorskip("rapidocr")
    (essay,) = comarker.read_essays(Path(__file__).parent / "documents" / "synthetic_page.heic")
    assert essay.text == " ".join(LINES)


def test_two_columns_are_read_one_after_the_other():
    pytest.importorskip("rapidocr")
    left, right = ["The first column is on", "the left of the page and", "it runs on into the"], ["second column, which", "is on the right and has", "three lines of its own."]  # fmt: skip
    both = drawn(left).resize((640, 226)).crop((0, 0, 960, 226))
    both.paste(drawn(right), (480, 0))
    assert comarker.read_essays(save("sheet.png", both))[0].text == " ".join(left + right)


def test_the_word_list_settles_an_unclear_letter_and_a_lost_space():
    assert read("We w{ce}nt h{ao}me") == "We went home"
    assert read("We wen{tl}home") == "We went home"
    assert read("我们{字学}校", CHINESE) == "我们学校"


def test_a_clear_misspelling_stands_and_is_the_students_own():
    assert read("I beleive it becuase i saw it") == "I beleive it becuase i saw it"


def test_a_word_that_the_ink_hardly_bears_out_is_doubtful():
    assert read("The {b}ird and the Z{xq}orvish") == "The [bird?] and the [Zxorvish?]"


def test_a_name_that_the_class_wrote_clearly_is_read_in_a_worse_hand():
    known = class_words([[frames("Then Zorvath came")], [frames("We saw Zorvath")]], ENGLISH)
    assert "Zorvath" not in read("And Zorv{oa}th left")
    assert read("And Zorv{oa}th left", known=known) == "And Zorvath left"


@faked
def test_paragraphs_are_kept_and_a_word_split_over_two_lines_is_joined():
    lines = [
        "    We went to the coast by train last summer and",
        "stayed for a week in a small house in the moun-",
        "tains. It rained.",
        "    On the last day the sun came out, so we went",
        "down to the beach and stayed until it was dark.",
        "",
        "I would like to go there again with my friends.",
    ]
    (essay,) = comarker.read_essays(save("ann.png", page(*lines)))
    first, second, third = essay.text.split("\n")
    assert (
        first.endswith("in the mountains. It rained.") and second.startswith("On the") and third == lines[-1]
    )


@faked
def test_a_class_pdf_is_split_and_what_every_page_has_is_left_out():
    essays = comarker.read_essays(class_pdf(), pages=2)
    assert [essay.id for essay in essays] == ["class-p001", "class-p003", "class-p005"]
    for essay, (name, body) in zip(essays, BODIES.items(), strict=True):
        assert essay.text.split() == " ".join([*body, f"That is why {name} will not forget it."]).split()
        assert (essay.scan.proposed_name, essay.name, essay.identified) == (name, "", False)


@faked
def test_a_greeting_that_everyone_writes_is_kept():
    files = [save(f"{name}.png", page("Dear Tom,", *body)) for name, body in BODIES.items()]
    assert all(essay.text.startswith("Dear Tom,\n") for essay in comarker.read_essays(files))


@faked
def test_pages_that_do_not_divide_or_a_whole_class_as_one_essay_are_refused(cli):
    cli("read", "essays", class_pdf(), "--pages", 4).refused("6 pages", "essays of 4")
    cli("read", "essays", save("long.pdf", *[page(*LINES)] * 13)).refused("13 pages", "--pages")
    cli("read", "essays", "long.pdf", "--pages", 0).refused("from 1 to 12")
    assert "more than one name" in cli("read", "essays", "class.pdf").err


@faked
@pytest.mark.parametrize(
    ("names", "ids"),
    [
        (["ann p1.png", "ann p2.png", "bo.png"], {"ann": 2, "bo": 1}),
        (["ann_1.png", "ann_2.png", "bo_1.png"], {"ann": 2, "bo": 1}),
        (["IMG_1.png", "IMG_2.png", "IMG_3.png"], {"IMG_1": 1, "IMG_2": 1, "IMG_3": 1}),
        (["essay 1.png", "essay 2.png", "essay 3.png"], {"essay 1": 1, "essay 2": 1, "essay 3": 1}),
        (["Ann Lee/2.png", "Ann Lee/10.png", "Bo Chen/1.png"], {"Ann Lee": 2, "Bo Chen": 1}),
    ],
)
def test_photos_are_one_essay_only_if_their_names_or_folders_say_so(names, ids):
    for name, body in zip(names, BODIES.values(), strict=True):
        save(f"in/{name}", page(*body))
    essays = comarker.read_essays("in")
    assert {essay.id: len(essay.scan.pages) for essay in essays} == ids
    assert essays[0].text.startswith("We went")


@faked
def test_a_cameras_count_is_never_a_students_number():
    comarker.read_essays([save(n, page(*LINES)) for n in ("IMG_7001.png", "7002.png")], output="t.csv")
    assert {e.id: e.identified for e in comarker.read_essays("t.csv")} == {"IMG_7001": False, "7002": True}


@faked
def test_one_bad_page_or_writing_that_was_not_found_makes_an_essay_hard_to_read():
    good = [page(*body * 4) for body in BODIES.values()]
    files = (
        save("a.pdf", good[0], good[1], page(*map(scrawled, LINES))),
        save("b.png", page(*LINES, missed=0.3)),
    )
    blank_back = save("c.pdf", good[2], page())
    assert [essay.hard_to_read for essay in comarker.read_essays([*files, blank_back])] == [True, True, False]


@pytest.mark.parametrize(
    ("line", "heading"),
    [
        ("Name: ____Ann Lee___ Class: 7B No. 12", Heading("12", "Ann Lee")),
        ("Name Ann Lee", Heading("", "Ann Lee")),
        ("班级：初二(3)班 姓名：张 三 学号：2026 001", Heading("2026001", "张三")),
        ("Ann Lee 20260017", Heading("20260017", "Ann Lee")),
        ("Date: 3 May", Heading()),
        ("No; we must not give up", None),
        ("My name: that is all I have left of home.", None),
        ("In 1969 men landed", None),
        ("学校是我们的第二个家。", None),
    ],
)
def test_a_heading_is_told_from_an_essays_first_line(line, heading):
    assert heading_in(line) == heading


@pytest.mark.parametrize(
    ("read_as", "proposed"),
    [
        ([("", "Ann Lce")], ["7001"]),
        ([("7002", "")], ["7002"]),
        ([("7002", "Lee Ann")], ["7001"]),
        ([("", "Bo Chen")], [""]),
        ([("7003", "Bo Chen")], ["7003"]),
        ([("", "Ann Lee"), ("7001", "")], ["", ""]),
        ([("", "Someone Else")], [""]),
    ],
)
def test_a_student_is_proposed_only_if_one_fits_and_fits_one_essay(read_as, proposed):
    students = [Heading("7001", "Ann Lee"), Heading("7002", "Bo Chen"), Heading("7003", "Bo Chen")]
    essays = [Essay("e", "", scan=Scan(proposed_id=id_, proposed_name=name)) for id_, name in read_as]
    assert [essay.scan.proposed_id for essay in with_proposals(essays, students)] == proposed


@faked
def test_transcripts_are_corrected_confirmed_and_read_back(cli):
    write_csv("list.csv", [{"student id": f"700{n}", "name": name} for n, name in enumerate(BODIES, 1)])
    command = "read", "essays", class_pdf(), "--pages", 2, "--class-list", "list.csv", "-o", "t.csv"
    assert cli(*command).status == cli(*command).status == 0
    first, second, third = read_csv("t.csv")
    assert (first["proposed_id"], first["proposed_name"], first["pages"]) == (
        "7001",
        "Ann Lee",
        "class.pdf, p. 1–2",
    )
    write_csv(
        "t.csv",
        [
            first | {"confirmed": "Yes", "text": "We [went?] to the coast by train last summer."},
            second,
            third,
        ],
    )
    ann, other, _ = comarker.read_essays("t.csv")
    assert (ann.id, ann.name, ann.text[:7], ann.scan.doubtful) == ("7001", "Ann Lee", "We went", ((3, 7),))
    assert (other.id, other.name) == ("class-p003", "")
    cli(*command).refused("would be lost")
    write_csv("t.csv", [first | {"confirmed": "maybe"}])
    cli("read", "essays", "t.csv").refused("confirmed", "yes or no")


@faked
def test_a_mark_stands_when_its_transcript_is_corrected(cli):
    scoring = "--scale", "0-15", "--fast", "-o", "scores.csv"
    assert cli("score", class_pdf(), "--pages", 2, *scoring).status == 0
    write_csv("scores.csv", [row | {"mark": "9"} for row in read_csv("scores.csv")])
    comarker.read_essays("class.pdf", pages=2, output="t.csv")
    write_csv("t.csv", [row | {"text": row["text"].replace("forget", "regret")} for row in read_csv("t.csv")])
    assert cli("score", "t.csv", "--marks", "scores.csv", *scoring).status == 0
    assert {(row["mark"], row["flags"]) for row in read_csv("scores.csv")} == {("9", "")}


@faked
def test_a_chinese_workbook_of_transcripts_is_read_back(cli, monkeypatch):
    monkeypatch.setenv("COMARKER_LANGUAGE", "zh")
    photo = save(
        "IMG_1.png",
        page(
            "姓名：张三 学号：2026001", "今天天气很好，我和同学们一起去公园", "放风筝，大家都玩得非常{开}心。"
        ),
    )
    assert cli("read", "essays", photo, "-o", "t.xlsx").status == 0
    (direct,), (again,) = comarker.read_essays(photo), comarker.read_essays("t.xlsx")
    assert (again.id, again.text, again.work, again.name) == (direct.id, direct.text, direct.work, "")
    assert (again.scan.doubtful, again.scan.proposed_name) == (direct.scan.doubtful, "张三")


@given(st.lists(st.tuples(st.text("ab 好\n.", min_size=1).map(str.strip).filter(bool), st.booleans())))
def test_any_transcript_survives_being_written_and_read(words):
    typed = " ".join(f"[{word}?]" if doubtful and "\n" not in word else word for word, doubtful in words)
    essay = transcribed(Essay("e", ""), typed, False)
    assert transcript_of(essay) == typed and "[" not in essay.text


@faked
def test_a_picture_past_the_limit_or_damaged_is_a_row_that_says_so():
    Image.new("1", (9000, 8000)).save("huge.png")
    Path("broken.jpg").write_bytes(b"\xff\xd8 no picture")
    whole = as_file("cut.png", drawn(LINES))[1]
    Path("cut.png").write_bytes(whole[: len(whole) // 2])
    causes = {
        essay.id: essay.unreadable for essay in comarker.read_essays(["huge.png", "broken.jpg", "cut.png"])
    }
    assert (
        "64 million pixels" in causes["huge"] and "damaged" in causes["broken"] and "damaged" in causes["cut"]
    )


def test_without_the_extra_a_photo_says_which_to_install(monkeypatch):
    monkeypatch.setattr("comarker.formats.scans.pages.find_spec", lambda name: None)
    for name in ("ann.jpg", "ann.pdf"):
        with pytest.raises(ComarkerError, match=r'pip install "\.\[scans\]"'):
            comarker.read_essays(save(name, page(*LINES)))
