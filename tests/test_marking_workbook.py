"""The xlsx output as a place to mark in."""

import openpyxl
import pytest

from comarker import ComarkerError, Essay, read_essays, score
from comarker.text.characters import tidy

LOOP = {"scale": "0-15", "fast": True, "output": "class.xlsx"}


def test_names_and_essays_stand_beside_the_mark_and_review_rows_are_coloured(texts, twenty):
    essays = [Essay(id_, text, name=f"Student {id_}") for id_, text in {**texts, "z": ""}.items()]
    results = score(essays, marks=twenty, **LOOP).results
    sheet = openpyxl.load_workbook("class.xlsx").active
    header, *rows = sheet.rows
    assert [cell.value for cell in header[:4]] == ["id", "name", "essay", "mark"]
    assert sheet.freeze_panes == "B2" and sheet.row_dimensions[2].height > 100
    assert tidy(rows[0][2].value) == tidy(texts["s01"]) and rows[0][2].alignment.wrap_text
    assert [bool(row[0].fill.patternType) for row in rows] == [result.review for result in results]
    assert {result.review for result in results} == {True, False}


def test_any_essay_survives_the_loop_and_typing_over_one_stops_it(texts):
    awkward = ("\n".join(texts.values()) + "😀" * 9000, "<r>a & b</r>", "=1+1\r\n\x0c\x01 _x0041_", "12,5")
    essays = [Essay(str(n), text) for n, text in enumerate(awkward)]
    score(essays, **LOOP)
    score(essays, marks="class.xlsx", **LOOP)
    book = openpyxl.load_workbook("class.xlsx")
    assert book.active["B2"].value.endswith("does not fit here.]")
    book.active["B2"] = "See me"
    book.save("class.xlsx")
    with pytest.raises(ComarkerError, match="row 2: `essay` was typed over"):
        score(essays, marks="class.xlsx", **LOOP)


def test_a_result_sheet_is_not_taken_for_the_essays(essays):
    score(essays[:2], **LOOP)
    with pytest.raises(ComarkerError, match="is a result sheet"):
        read_essays("class.xlsx")
