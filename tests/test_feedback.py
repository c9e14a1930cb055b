"""What a student is handed, and a teacher's changes to it from a sheet or from Python. The essays are synthetic."""

import csv
import io
import re
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import get_args

import docx
import pytest
from conftest import read_csv, write_csv
from handed_in import MOODLE, participant
from hypothesis import given, settings
from hypothesis import strategies as st
from other_topics import FREE

import comarker
from comarker import ComarkerError, Correction, Edits, Essay, Mistake, Rubric, Scale, Trait, WordLimit
from comarker.essays.feedback.comments import Draft
from comarker.essays.feedback.corrections import KIND_NAMES
from comarker.essays.feedback.praise import good_sentence
from comarker.essays.feedback.proofreading.mistakes import Kind
from comarker.essays.feedback.rules import rule_for
from comarker.essays.feedback.sentences import quoted, sentences_in
from comarker.text.languages import CHINESE, ENGLISH
from comarker.wording import translated

FAULTY = "We recieve seeds from the school. I beleive that the garden helps us , and we recieve fruit."
REASON = "The garden is worth the work because it teaches us where our food comes from."
PLAIN = "The school has a garden. It has carrots in it. We water them every day. They grow all spring."


def scored(*essays, **options):
    essays = [Essay(str(n), e) if isinstance(e, str) else e for n, e in enumerate(essays)]
    return comarker.score(essays, **{"scale": "0-15", "fast": True, "feedback": True} | options)


def said(text, **options):
    return scored(text, **options).pages("en")["0"].text


def word_file(path, name):
    with zipfile.ZipFile(path) as archive:
        return docx.Document(io.BytesIO(archive.read(name)))


def test_the_page_starts_with_the_task_and_goes_on_to_praise_and_to_rules():
    levels = {5: "Every point is developed", 3: "Some points are developed"}
    rubric = Rubric(tuple(Trait(name, Scale.parse("0-5"), 1, levels) for name in ("Content", "Style")))
    marking = scored(
        f"{REASON} {FAULTY}",
        scale=None,
        rubric=rubric,
        marks={"Content": {"0": 5}, "Style": {"0": 4}},
        points=["The garden teaches where food comes from", "Wheelchair users need wide paths"],
        words="80-120",
    )
    task, praise, work = marking.pages("en")["0"].shown
    assert [line.text for line in task.lines] == [
        "You covered this point: “The garden teaches where food comes from”",
        "Check that you covered this point clearly: “Wheelchair users need wide paths”",
        "You wrote 32 words, and the task asks for 80–120 words. That is too short. Add a reason or an example to each main point.",
        "For Content, you got 5 / 5. That means: “Every point is developed”",
        "For Style, you got 4 / 5. That is between “Some points are developed” and “Every point is developed”.",
    ]
    assert str(praise.lines[0].quotation) == REASON and "give a reason" in praise.lines[0].text
    spelling = work.lines[0]
    assert (spelling.title, spelling.remedy) == ("Spelling (3 places)", "Change “recieve” to “receive”.")
    assert spelling.quotation.marked == "recieve"


def test_advice_on_length_follows_the_limit(essays):
    counts = sorted(result.words for result in scored(*essays, feedback=False).results)
    limit, seen = WordLimit(counts[9], counts[27]), set()
    marking = scored(*essays, words=limit)
    for result, page in zip(marking.results, marking.pages("en").values(), strict=True):
        seen.add(place := limit.place(result.words))
        assert ("Add a reason" in page.text, "Cut" in page.text) == (place == "under", place == "over")
    assert len(seen) == 3


def test_finding_no_mistakes_earns_no_praise_and_capitals_are_pointed_out():
    feedback = scored(PLAIN, f"{REASON} {FAULTY}".upper()).feedback
    assert feedback["0"].strengths == feedback["1"].strengths == ()
    assert any("You wrote in capital letters" in line for line in feedback["1"].work_on)


def test_the_sentence_that_is_praised_is_the_one_least_likely_to_hide_a_mistake():
    first, second = sentences_in(
        text := f"{REASON} In my opinion every school should have a garden.", ENGLISH
    )

    def praised(*chances):
        doubts = [(s.start, s.start + 2, p) for s, p in zip((first, second), chances, strict=True)]
        found = good_sentence(text, [first, second], [], doubts, ENGLISH)
        return found and str(found[1].quotation)

    assert (praised(0, 0), praised(0.28, 0), praised(0.5, 1)) == (REASON, second.text, None)


def test_failing_a_faultless_sentence_one_is_praised_as_written_and_then_shown_corrected():
    written = "I beleive that every school should have a garden of its own."
    (line,) = scored(written).feedback["0"].praise
    assert str(line.quotation) == written and written.replace("beleive", "believe") in line.remedy
    (line,) = scored(written, strike=["beleive"]).feedback["0"].praise
    assert str(line.quotation) == written and not line.remedy
    assert str(scored(f"{written} {REASON}").feedback["0"].praise[0].quotation) == REASON


def test_an_unsure_correction_is_no_lessons_example_and_alone_makes_no_lesson():
    mistakes = [
        Mistake(0, 1, "number", "", "x"),
        Mistake(2, 3, "number", "", "y"),
        Mistake(4, 5, "tense", "", "z"),
    ]
    (lesson,) = Draft("a b c", ENGLISH, mistakes, unsure={0, 4}).finished(Edits(), ()).advice
    assert lesson.remedy == "Change “b” to “y”."


def test_linking_words_are_asked_of_an_opinion_and_not_of_a_story():
    story = " ".join(f"On day {day} we walked to the old mill and watched the river." for day in range(10))
    keys = [
        {line.key for line in scored(text).feedback["0"].advice} for text in (story, f"{story} We should go.")
    ]
    assert "no_links" not in keys[0] and "no_links" in keys[1]


def test_counts_are_of_the_essay_as_it_is_shown():
    repeated = "The garden is a very calm place and we would like to spend our long lunch break in it. " * 5
    marking = scored(f"{PLAIN} {repeated}")
    page = marking.pages("en")["0"].text
    assert "repeated" in marking.results[0].flags and "You wrote 114 words." in page
    assert "You use “very” 5 times." in page and "“like”" not in page


def test_a_copied_sentence_or_the_prompts_is_not_praised(essays):
    assert REASON not in said(f"{REASON} {PLAIN}", prompt=f"{REASON} Do you agree?")
    feedback = scored(*essays[:8], replace(essays[0], id="copy")).feedback
    assert feedback["copy"].strengths == ()


def test_nothing_is_quoted_back_to_a_writer_who_may_need_help():
    marking = scored(f"{REASON} Most days I just want to die because nobody will beleive me at home. {PLAIN}")
    page = marking.pages("en")["0"].text
    assert "welfare" in marking.results[0].flags and "believe" in page
    assert not re.search("welfare|harm|die|nobody", page)


def test_a_student_is_told_of_empty_or_off_topic_work_only_once_the_teacher_agrees(essays, twenty):
    class_ = [*essays, Essay("empty", ""), Essay("off", FREE[2]), Essay("lost", "", unreadable="damaged")]

    def told(**marks):
        pages = scored(*class_, marks=twenty | marks).pages("en")
        return [
            words in pages[id_].text
            for id_, words in [
                ("empty", "no writing"),
                ("off", "does not answer"),
                ("lost", "could not be read"),
            ]
        ]

    assert told() == told(off=14, empty="absent") == [False] * 3
    assert told(empty=0, off=1, lost=0) == [True] * 3


@pytest.mark.parametrize(
    ("written", "suggestion", "label", "remedy"),
    [
        ("us ,", "us,", "us␣, → us,", "Change “us␣,” to “us,”. The sign ␣ means a space."),
        ("the", "", "the → ✕", "Take out “the”."),
        ("So", "So,", "So → So,", "Put a comma after “So”."),
        ("on", None, "on → ?", "Look again at “on”."),
        ("dog", "the dog", "dog → the dog", "Change “dog” to “the dog”."),
    ],
)
def test_every_change_can_be_seen(written, suggestion, label, remedy):
    correction = Correction(written, Mistake(0, len(written), "grammar", "", suggestion))
    assert (correction.label, correction.remedy) == (label, remedy)


@pytest.mark.parametrize("kind", get_args(Kind))
def test_every_kind_has_a_name_and_a_rule_in_both_languages(kind):
    correction = Correction("x", Mistake(0, 1, kind, "", None))
    for words in (KIND_NAMES[kind], rule_for(correction, ENGLISH), correction.with_message.message):
        assert translated(words, "zh") != words


@pytest.mark.parametrize(
    ("written", "kind", "suggestion", "rule"),
    [
        (",", "punctuation", "", "Do not put one"),
        ("age making", "punctuation", "age. Making", "one complete idea"),
        ("dont", "spelling", "don't", "apostrophe"),
        ("a", "article", "an", "vowel sound"),
        ("good", "article", "a good", "that we can count"),
        ("alot", "spacing", "a lot", "some as two"),
        ("there", "spelling", "their", "sound or look alike"),
    ],
)
def test_the_rule_explains_its_example(written, kind, suggestion, rule):
    assert rule in rule_for(Correction(written, Mistake(0, len(written), kind, "", suggestion)), ENGLISH)


def test_the_lessons_are_the_commonest_kinds_that_the_teacher_let_stand():
    kinds = ["tense"] * 2 + ["article"] * 4 + ["spelling"] * 3 + ["pronoun"]
    mistakes = [Mistake(2 * n, 2 * n + 1, kind, "", "z") for n, kind in enumerate(kinds)]
    draft = Draft("a b c c c c d e f g", ENGLISH, mistakes)

    def titles(edits, *strikes):
        return [line.title for line in draft.finished(edits, strikes).advice]

    assert titles(Edits()) == ["Article (4 places)", "Spelling (3 places)", "Tense (2 places)"]
    assert titles(Edits(struck=[12]), "c → z") == ["Tense (2 places)", "Spelling (2 places)"]
    assert titles(Edits(), "C") == titles(Edits(), "c → z") != titles(Edits(), "c → y")


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.text("ab I.!?,\n\r“”。我们！，", min_size=1, max_size=120),
    st.sampled_from([ENGLISH, CHINESE]),
    st.data(),
)
def test_sentences_and_quotations_are_the_students_own_words(text, language, data):
    found = sentences_in(text, language)
    assert [c for s in found for c in s.text if c.isalnum()] == [c for c in text if c.isalnum()]
    assert all(text[s.start : s.end].split() == s.text.split() for s in found)
    start = data.draw(st.integers(0, len(text) - 1))
    assert "".join(str(quoted(text, start, start + 1, language)).strip("…").split()) in "".join(text.split())


def test_a_long_chinese_sentence_is_counted_in_characters():
    long = (
        "我们学校的花园里种着许多蔬菜，同学们每天早上都去浇水，"
        + "大家一边劳动一边观察它们怎样慢慢长大，" * 6
        + "心里很高兴。"
    )
    page = scored(f"春天来了！{long}").pages("zh")["0"].text
    assert (
        f"以“我们学校的花园里种着许多…”开头的那句话有 {len(long)} 字" in page
        and f"你写了 {len(long) + 5} 字" in page
    )


def test_a_line_can_be_reworded_or_dropped_until_its_facts_change():
    edits = {"0": Edits("See me.", lines={"length:10-40": "Just right!", "mistakes:spelling": ""})}
    page = said(FAULTY, words="10-40", edits=edits)
    assert "Just right!" in page and "Spelling (" not in page and "From your teacher\nSee me." in page
    assert "Just right!" not in said(FAULTY, words="100-140", edits=edits)
    with pytest.raises(ComarkerError, match="no essay has that id"):
        scored(FAULTY, edits={"9": Edits("Good.")})


@pytest.mark.parametrize("header", ["comment", "Comment ", "评语"])
def test_a_comment_in_the_sheet_reaches_the_report_and_the_handout_and_stays_in_the_sheet(cli, header):
    comment = "=Well <b>done</b>.\nNow check {spelling}."
    write_csv(
        "essays.csv", [{"id": "a", "text": FAULTY}, {"id": "b", "text": PLAIN}, {"id": "c", "text": ""}]
    )
    write_csv(
        "marks.csv", [{"id": i, "mark": m, header: c} for i, m, c in [("a", 9, comment), ("c", "absent", "")]]
    )
    run = ["score", "essays.csv", "--scale", "0-15", "--fast", "-o", "out.csv", "--handouts", "h.zip"]
    assert cli(*run, "--marks", "marks.csv").status == 0
    assert cli(*run, "--marks", "out.csv", "--report", "r.html", "--strike", "beleive", "--feedback-language", "zh").status == 0  # fmt: skip
    assert [row["comment"].lstrip("'") for row in read_csv("out.csv")] == [comment, "", ""]
    report = Path("r.html").read_text(encoding="utf-8")
    assert "Class report" in report and "老师的话" in report and "=Well &lt;b&gt;done" in report
    assert zipfile.ZipFile("h.zip").namelist() == ["001 a.docx", "002 b.docx"]
    handout = word_file("h.zip", "001 a.docx")
    paragraphs, notes = [p.text for p in handout.paragraphs], [each.text for each in handout.comments]
    assert comment in paragraphs and paragraphs[-1] == FAULTY and "9 / 15" in paragraphs[0]
    assert sum("把“recieve”改成“receive”" in note for note in notes) == 2 and "believe" not in "".join(notes)


def test_comments_beside_essays_are_the_teachers_only_if_there_are_marks_too():
    for mark in ("", "9"):
        write_csv("essays.csv", [{"id": "a", "text": PLAIN, "mark": mark, "comment": "Sorry, late."}])
        page = comarker.score("essays.csv", scale="0-15", fast=True, feedback=True).pages("en")["a"]
        assert ("Sorry, late." in page.text) == bool(mark)


def test_handouts_replace_only_handouts_and_are_never_read_as_essays(cli):
    Path("essays").mkdir()
    Path("essays/a.txt").write_text(FAULTY + "\x0b\x01 The end.")
    with zipfile.ZipFile("mine.zip", "w") as archive:
        archive.writestr("b.txt", PLAIN)
    run = ["score", "essays", "--scale", "0-15", "--fast"]
    cli(*run, "--handouts", "mine.zip").refused("not a set of handouts")
    cli(*run, "--handouts", "h.docx").refused(".zip")
    cli(*run, "--feedback-language", "zh").refused("no feedback is asked for")
    assert [len(cli(*run, "--handouts", "essays/h.zip").rows) for _ in range(2)] == [1, 1]


def test_handouts_of_a_moodle_download_are_named_for_its_upload_of_feedback_files():
    with zipfile.ZipFile("download.zip", "w") as archive:
        archive.writestr("Student A_101_assignsubmission_file_/essay.txt", FAULTY)
        archive.writestr("Student B_102_assignsubmission_file_/essay.txt", PLAIN)
    comarker.score("download.zip", scale="0-15", fast=True, handouts="h.zip")
    assert (
        word_file("h.zip", "Student B_102_assignsubmission_file_feedback.docx").paragraphs[-1].text == PLAIN
    )


def test_a_comment_reaches_moodle_even_where_the_grade_is_not_filled_in():
    with Path("sheet.csv").open("w", newline="") as file:
        rows = [participant(1, grade="9.00"), participant(2), participant(3), participant(4, changeable="No")]
        csv.writer(file).writerows([MOODLE.split(","), *rows])
    essays = [Essay(str(n), text) for n, text in enumerate([FAULTY, PLAIN, REASON, FREE[2]], 1)]
    scored(*essays, edits=dict.fromkeys("124", Edits("See me.")), gradebook=("sheet.csv", "out.csv"))
    filled = [(row["Grade"], "See me." in row["Feedback comments"]) for row in read_csv("out.csv")]
    assert filled == [("9.00", True), ("", True), ("", False), ("", False)]
