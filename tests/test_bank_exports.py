import pytest
from test_bank_support import as_moodle, cleaned, items, qti1_item, qti2_files, saved

from comarker.errors import ComarkerError
from comarker.formats.archives import Archive, zipped
from comarker.formats.banks import write_merged
from comarker.formats.documents.pictures import picture

RED, WET = ("Red?", ("Blood", "Grass"), "A"), ("Wet?", ("Dust", "Rain"), "B")


@pytest.mark.parametrize(
    ("text", "item"),
    [
        ("::t:: [html]1 \\= \\{1\\}? {T#no#yes}", ("1 = {1}?", (), "true")),
        ("Pick. {~%50%a ~%-50%b ~%50%c}", ("Pick.", ("a", "b", "c"), "AC")),
        ("Pick. {~%50%a =b#good}", ("Pick.", ("a", "b"), "B")),
        ("Ice is {=cold =frozen =%50%hard} water.", ("Ice is _____ water.", (), "cold | frozen")),
        ("Pi? {#3.14:0.01}", ("Pi?", (), "3.14:0.01")),
        (
            "Match. {=dog -> bark =cat -> mew}",
            ("Match.\n(cat / dog)\n(bark / mew)", (), "cat → mew; dog → bark"),
        ),
        ("I {1:MC:is~=am} {1:SA:=here}.", ("I _____ (am / is) _____.", (), "am; here")),
        ("I {~is =am} {=here}.", ("I _____ (am / is) _____.", (), "am; here")),
    ],
)
def test_each_kind_of_gift_question(tmp_path, text, item):
    assert items(saved(tmp_path / "a.gift", text)) == [item]


def test_gift_keeps_categories_comments_and_what_it_cannot_read(tmp_path):
    top, rest = "$CATEGORY: one\n// Chapter 1\n", "\nBroken {=a\n\nRead this.\n\nTwo? {F}\n"
    bank = saved(tmp_path / "a.txt", f"{top}// [id:q1]\nOne? {{T####Because.}}\n{rest}")
    assert (bank.questions[0].id, bank.questions[0].explanation) == ("q1", "Because.")
    assert [problem.place[-6:] for problem in bank.problems] == ["line 6", "line 8"]
    assert cleaned(bank, 0).read_text() == top + rest
    write_merged([bank, saved(tmp_path / "b.gift", "Three? {T}")], [[], []], tmp_path / "all.gift")
    assert (tmp_path / "all.gift").read_text().endswith("{F}\n\n$CATEGORY: b\n\nThree? {T}\n")


def test_aiken_reports_each_faulty_question(tmp_path):
    text = (
        "E. coli is a\nA. germ\nB. tree\nANSWER: A\n\nNo key\nA. x\nB. y\n\nBad key\nA. x\nB. y\nANSWER: C\n"
    )
    bank = saved(tmp_path / "a.txt", text)
    assert items(bank) == [("E. coli is a", ("germ", "tree"), "A")]
    assert [problem.place.rpartition(" ")[2] for problem in bank.problems] == ["6", "10"]


def test_moodle_xml_is_cut_and_not_rewritten(tmp_path):
    def quiz(bank: list) -> bytes:
        top = "<?xml version='1.0' encoding='GBK'?><quiz><!-- <question> 题库的第一章 --><question type='category'/>"
        return as_moodle(bank).replace("<quiz>", top).encode("gbk")

    bank = saved(tmp_path / "a.xml", quiz([RED, ("<p>水是湿的吗</p></question>", *WET[1:])]))
    assert cleaned(bank, 0).read_bytes() == quiz(items(bank)[1:])


def test_moodle_pictures_are_known_by_their_bytes(tmp_path):
    text = as_moodle(
        [
            (
                '<img src="@@PLUGINFILE@@/a%20b.png"><img src="data:image/png;base64,Yg=="><img src="c.png">',
                *RED[1:],
            )
        ]
    )
    text = text.replace(
        "</questiontext>", '<file name="a b.png" path="/">YQ==</file></questiontext><idnumber>07</idnumber>'
    )
    question = saved(tmp_path / "a.xml", text).questions[0]
    assert (question.id, question.stem) == ("07", f"{picture(b'a')}{picture(b'b')}[missing picture c.png]")


def test_questions_of_an_unknown_moodle_type_differ_by_their_fields(tmp_path):
    question = (
        '<question type="plugin"><questiontext><text>Run it.</text></questiontext><code>{}</code></question>'
    )
    bank = saved(tmp_path / "a.xml", f"<quiz>{question.format('f(1)')}{question.format('f(2)')}</quiz>")
    assert [question.stem for question in bank.questions] == ["Run it.\nf(1)", "Run it.\nf(2)"]


def canvas_field(label: str, entry: str) -> str:
    return f"<qtimetadatafield><fieldlabel>{label}</fieldlabel><fieldentry>{entry}</fieldentry></qtimetadatafield>"


def quiz(body: str) -> bytes:
    return f'<questestinterop><assessment ident="z"><section>{body}</section></assessment></questestinterop>'.encode()


def test_a_stimulus_stands_before_its_question(tmp_path):
    passage = (
        '<item ident="p"><presentation><material><mattext>A tale.</mattext></material></presentation></item>'
    )
    child = qti1_item(*RED, metadata=canvas_field("parent_stimulus_item_ident", "p"))
    assert saved(tmp_path / "a.xml", quiz(passage + child)).questions[0].stem == "A tale.\nRed?"


def test_a_cartridges_copies_of_one_question_are_read_once_and_removed_together(tmp_path):
    copy = qti1_item(*RED, "copy", canvas_field("assessment_question_identifierref", "Red?"))
    files = {
        "imsmanifest.xml": b"<manifest/>",
        "z/assessment_qti.xml": quiz(qti1_item(*RED)),
        "non_cc_assessments/bank.xml.qti": f"<questestinterop>{qti1_item(*RED)}</questestinterop>".encode(),
        "non_cc_assessments/z.xml.qti": quiz(copy + qti1_item(*WET)),
    }
    bank = saved(tmp_path / "a.imscc", zipped(files))
    assert items(bank) == [RED, WET]
    assert not any(b"Red?" in data for data in Archive(cleaned(bank, 0).read_bytes()).values())


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ('<itemref linkrefid="Red?"/>', "refers to the question Red"),
        (
            "<selection_ordering><selection><selection_number>2</selection_number></selection></selection_ordering>",
            "draws 2",
        ),
    ],
)
def test_a_quiz_that_would_break_stops_cleaning(tmp_path, extra, cause):
    bank = saved(tmp_path / "a.xml", quiz(extra + qti1_item(*RED) + qti1_item(*WET)))
    with pytest.raises(ComarkerError, match=cause):
        cleaned(bank, 0)


def test_a_removed_item_leaves_the_manifest_and_the_test(tmp_path):
    files = qti2_files([RED, WET])
    references = "".join(
        f'<assessmentItemRef identifier="r{name[:-4]}" href="../{name}"/>' for name in [*files][1:]
    )
    files["tests/t.xml"] = (
        f"<assessmentTest><assessmentSection>{references}</assessmentSection></assessmentTest>".encode()
    )
    bank = saved(tmp_path / "a.zip", zipped(files))
    left = Archive(cleaned(bank, 0).read_bytes())
    assert len(left) == 3 and not any(bank.questions[0].id.encode() in data for data in left.values())


def test_qti_2_keeps_powers_and_pictures(tmp_path):
    files = qti2_files([RED])
    markup = b'x<sup>2</sup> <math><msup><mi>y</mi><mn>3</mn></msup></math> a&lt;b <img src="a.png"/>'
    files = {name: data.replace(b"Red?", markup) for name, data in files.items()} | {"a.png": b"a"}
    assert (
        saved(tmp_path / "a.zip", zipped(files)).questions[0].stem
        == f"x<sup>2</sup> y^{{3}} a<b {picture(b'a')}"
    )
