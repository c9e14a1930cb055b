"""Feedback, and the reports in a real browser."""

import os
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pypdfium2
import pytest
from conftest import CLASS, EXAMPLES, write_csv
from other_topics import FREE

import comarker
from comarker import Question

SCRIPT = "<script>alert(1)</script>"
FILE_NAME = "a&b" if os.name == "nt" else "<img src=x onerror=alert(2)>"


@pytest.fixture(scope="module")
def marking(essays, twenty):
    return comarker.score(essays, scale="0-15", marks=twenty, fast=True, feedback=True)


def test_the_teacher_is_told_what_moved_the_score_and_which_marked_essays_are_like_it(marking, texts, twenty):
    unmarked = sorted(texts.keys() - twenty.keys(), key=lambda id_: len(texts[id_]))
    shortest, longest = (marking.feedback[id_] for id_ in (unmarked[0], unmarked[-1]))
    assert dict(shortest.effects)["length"] < 0 < dict(longest.effects)["length"]
    assert max(twenty[id_] for id_ in shortest.most_like) < min(twenty[id_] for id_ in longest.most_like)
    assert all(id_ not in own.most_like for id_, own in marking.feedback.items())


def test_chinese_essays_get_a_chinese_report_without_grammar(page):
    comarker.score(EXAMPLES / "class-zh" / "essays.csv", scale="0-50", fast=True, report="r.html")
    page.goto(Path("r.html").resolve().as_uri())
    shown = page.inner_text("main")
    assert "努力方向" in shown and "语法" not in shown and not re.search("[a-z]{4}", shown)
    assert "你写了 " in shown and " 词" not in shown


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_students_text_name_and_file_name_stay_text(cli, page, texts, twenty, language):
    shutil.copytree(CLASS, "essays")
    Path("essays", f"{FILE_NAME}.txt").write_text(FREE[2])
    write_csv("late.csv", [{"id": "x", "name": SCRIPT, "text": f"{texts['s30']} I recieve {SCRIPT}"}])
    write_csv("marks.csv", [{"id": id_, "mark": mark} for id_, mark in twenty.items()])
    options = ["--scale", "0-15", "--marks", "marks.csv", "--fast", "--report-language", language]
    assert cli("score", "essays", "late.csv", *options, "--report", "essays/r.html").status == 0
    assert len(cli("read", "essays", "essays").rows) == len(texts) + 1
    page.goto(Path("essays/r.html").resolve().as_uri())
    assert page.locator("script, img").count() == 0 and page.locator("svg").count() == 3
    assert FILE_NAME in page.inner_text("table >> nth=0") and SCRIPT in page.inner_text("table >> nth=0")
    assert SCRIPT in page.inner_text(
        ".student:has(mark:text-is('recieve') + ins:text-is('receive')) .essay >> nth=-1"
    )


def test_each_student_prints_alone_and_sees_no_classmate_and_no_unsettled_score(page, essays, twenty):
    class_ = [replace(essay, name=f"Pupil{essay.id}") for essay in essays]
    class_[35] = replace(class_[35], text=class_[31].text)
    marking = comarker.score(class_, scale="0-15", marks=twenty, fast=True, report="r.html")
    page.goto(Path("r.html").resolve().as_uri())
    assert "essay s32" in page.inner_text("main")
    sheets = [sheet.get_textpage().get_text_range() for sheet in pypdfium2.PdfDocument(page.pdf())]
    named = [set(re.findall(r"s\d\d\b", text)) for text in sheets]
    assert [min(ids) for ids in named if ids] == [essay.id for essay in essays] and max(map(len, named)) == 1
    for text, result in zip(
        (text for text, ids in zip(sheets, named, strict=True) if ids), marking.results, strict=True
    ):
        assert ("/ 15" in text) == (result.mark is not None or not result.review)


def printed(page, **paper):
    return [side.get_textpage().get_text_range() for side in pypdfium2.PdfDocument(page.pdf(**paper))]


@pytest.fixture
def uneven_report(page, essays, twenty):
    """Students take from one side to several, and the last has copied the first."""
    class_ = [
        replace(e, text="\n".join([e.text] + [f"Line of {e.id}."] * 7 * n)) for n, e in enumerate(essays[:12])
    ]
    class_.append(replace(essays[12], text=essays[0].text))
    marks = {essay.id: twenty[essay.id] for essay in class_[1:9]}
    comarker.score(class_, scale="0-15", marks=marks, fast=True, report="r.html")
    page.goto(Path("r.html").resolve().as_uri())
    return page


@pytest.mark.parametrize("paper", [{"format": "A4"}, {"format": "Letter", "scale": 0.8}])
def test_printed_on_both_sides_no_sheet_holds_two_students(uneven_report, paper):
    sides = printed(uneven_report, **paper)
    fronts = [re.match(r"s\d\d\b", side) for side in sides[::2]]
    assert [front[0] for front in fronts if front] == [f"s{number:02}" for number in range(1, 14)]
    assert all(side.strip() for side in sides[::2]) and len(sides) > 26
    uneven_report.check("#one-side")
    assert all(side.strip() for side in printed(uneven_report, **paper))


def test_a_student_who_is_opened_from_the_queue_prints_alone(uneven_report):
    uneven_report.click("table a:text-is('s13')")
    assert "s01" in uneven_report.inner_text("#essay-13")
    sides = printed(uneven_report)
    assert set(re.findall(r"s\d\d\b", "".join(sides))) == {"s13"} and all(side.strip() for side in sides)


def test_a_report_never_replaces_a_students_page(cli):
    Path("ann.html").write_text("<p>My essay</p>")
    cli("score", CLASS, "--scale", "0-15", "--fast", "--report", "ann.html").refused("not a report")
    cli("score", CLASS, "--scale", "0-15", "--fast", "--report", "r.pdf").refused(".html")


def test_a_bank_report_shows_pairs_side_by_side_with_the_differences(page):
    stem = f"What does {SCRIPT} do in a page of 5 lines?"
    bank = [
        Question(FILE_NAME, stem, ("It runs", SCRIPT), "A"),
        Question("b", stem, (SCRIPT, "It runs"), "A"),
        Question("c", stem.replace("5", "10"), ("It runs", SCRIPT), "A"),
    ]
    comarker.dedupe(bank, fast=True, report="r.html")
    page.goto(Path("r.html").resolve().as_uri())
    assert page.locator("script, img").count() == 0 and FILE_NAME in page.inner_text("main")
    page.get_by_text("Variants (1)").click()
    assert page.locator(".pair > p > .tag").all_inner_texts() == ["conflict", "variant"]
    assert page.locator("mark").all_inner_texts() == ["5", "10"]
    left, right = (side.bounding_box() for side in page.locator(".pair >> nth=0 >> .side").all())
    assert left["y"] == right["y"] and left["x"] < right["x"]
