"""An essay is what a reader sees, once for each student."""

import os

import pytest
from handed_in import PHOTO, line, participant, pdf, saved, worksheet

from comarker import Columns, read_essays
from comarker.formats.documents.pdf import pdf_text
from comarker.formats.documents.webpages import html_text
from comarker.jobs.read import gather


@pytest.mark.parametrize(
    "hidden",
    [
        "<p hidden>Secret <b>words</b></p>",
        '<div style="DISPLAY: none !important"><div>Secret</div>words</div>',
        '<span style="visibility:hidden">Secret</span>',
        '<span style="font-size:0.5pt">Secret</span>',
        '<span style="opacity:0">Secret</span>',
        '<font color="#FFFFFF">Secret</font>',
        '<p class="a quiet">Secret</p>',
        '<p style="position:absolute; left:-9999px">Secret',
    ],
)
def test_a_web_pages_hidden_words_are_left_out(hidden):
    style = "<style>/* { */ h1, p.quiet { display: none } @media print { p { display: none } }</style>"
    assert html_text(f"{style}<p>Before.</p>{hidden}<p>After.</p>") == "Before.\nAfter."


@pytest.mark.parametrize(
    "page",
    [
        "<header><p>One.</p></header><p>Two.</p><footer>Three.</footer>",
        '<body style="background:#000;color:white"><p>One.<p>Two.</body></html><p>Three.',
        '<div style="font-size:0"><p style="font-size:12pt">One.</p></div><p>Two.<br>Three.',
        "<p>One.</p>" + "<font>" * 1000 + "<p>Two.<p>Three." + "<a " * 50_000,
    ],
    ids=["header", "dark", "resized", "unclosed"],
)
def test_a_web_pages_visible_words_all_stay(page):
    assert html_text(page) == "One.\nTwo.\nThree."


def test_a_page_nested_without_end_is_refused():
    with pytest.raises(ValueError, match="damaged"):
        html_text("<b>" * 5000 + "Words.")
    with pytest.raises(ValueError, match="more than 500,000 tags"):
        html_text("</i>" * 500_001)


SENTENCE = "A garden would give every one of us somewhere quiet to sit at lunch."


@pytest.mark.parametrize(
    "hidden",
    [
        "1 g " + line("Secret words.", 300),
        "3 Tr " + line("Secret words.", 300),
        line("Secret words.", 300, size=1),
        line("Secret words.", 300, left=900),
    ],
    ids=["white", "invisible", "minute", "outside"],
)
def test_a_pdfs_hidden_words_are_left_out(hidden):
    assert pdf_text(pdf(line(SENTENCE, 200) + hidden)) == SENTENCE


@pytest.mark.parametrize(
    "ground", ["0 0 1 rg 0 500 595 200 re f 1 g ", PHOTO + "3 Tr "], ids=["banner", "scan"]
)
def test_white_on_a_banner_and_a_scanners_text_are_read(ground):
    assert pdf_text(pdf(ground + line(SENTENCE, 200) + line(SENTENCE, 214))).count(SENTENCE) == 2


def test_a_resubmitted_file_is_the_same_students_but_a_numbered_name_alone_is_not(texts):
    files = {
        "ann.txt": texts["s01"],
        "ann (1).txt": texts["s01"] + " That is my view.",
        "essay.txt": texts["s02"],
        "essay (1).txt": texts["s03"],
    }
    essays = {essay.id: essay for essay in read_essays(saved("class.zip", files))}
    assert {*essays} == {"ann", "essay", "essay (1)"}
    assert [file.name for file in essays["ann"].files] == ["ann (1).txt", "ann.txt"]


def test_the_line_breaks_that_moodle_dropped_are_put_back_and_the_zip_is_preferred():
    sheet = worksheet(
        [participant(7, "Ann Lee", text="My TitleDogs love YouTube.Cats in the U.S.A. do not.")]
    )
    gathered = gather(sheet, Columns())
    assert gathered.essays[0].text == "My Title\nDogs love YouTube.\nCats in the U.S.A. do not."
    assert "dropped the line breaks" in gathered.notices[0]
    page = "<p>My Title</p><p>Dogs love YouTube. Cats in the U.S.A. do not.</p>"
    download = saved("all.zip", {"Ann Lee_7_assignsubmission_onlinetext/onlinetext.html": page})
    gathered = gather([sheet, download], Columns())
    assert (gathered.essays[0].text, gathered.notices) == (html_text(page), [])


@pytest.mark.skipif(os.name != "posix", reason="It sets a POSIX limit.")
def test_a_folder_may_hold_more_zips_than_can_be_open():
    import resource

    for number in range(300):
        saved(f"class/{number}.zip", {f"s{number}.txt": "Words."})
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        assert [essay.text for essay in read_essays("class")] == ["Words."] * 300
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
