"""One essay's file, of each kind."""

import pytest
from conftest import CLASS
from handed_in import PHOTO, line, ods, page, pdf, saved, typeset, word, xls
from hypothesis import given
from hypothesis import strategies as st
from test_bank_support import W, docx, links, paragraph, run

from comarker import read_essays
from comarker.formats.archives import Archive
from comarker.formats.documents import reading as documents
from comarker.formats.documents.reading import document_text
from comarker.text.characters import tidy

KINDS = {
    "docx": word,
    "pdf": typeset,
    "html": lambda t: page(t).encode(),
    "md": str.encode,
    "txt": str.encode,
}


def text_of(name, data):
    data = data.encode() if isinstance(data, str) else data
    return document_text(name, len(data), lambda: data)


@pytest.mark.parametrize("kind", KINDS)
def test_an_essay_of_3000_words_is_read_whole_from_every_kind_of_file(texts, kind):
    essay = "\n\n".join(texts.values())[:20_000].rpartition(".")[0] + "."
    assert len(essay.split()) > 3000
    assert text_of(f"a.{kind}", KINDS[kind](essay)).split() == essay.split()


def test_tracked_changes_are_accepted_and_comments_headers_and_footers_left_out():
    deleted = "<w:del><w:r><w:delText>hate </w:delText></w:r></w:del>"
    body = f'<w:p>{run("I ")}{deleted}<w:ins>{run("like ")}</w:ins>{run("tea.")}<w:r><w:commentReference w:id="0"/></w:r></w:p>'
    parts = ("header", "footer", "comments")
    files = {f"word/{part}.xml": f'<w:hdr xmlns:w="{W}">{paragraph("Student A")}</w:hdr>' for part in parts}
    files["word/_rels/document.xml.rels"] = links(**{part: f"{part}.xml" for part in parts})
    assert read_essays(saved("a.docx", {**Archive(docx(body)), **files}))[0].text == "I like tea."


def test_text_boxes_merged_cells_and_moved_text_are_read_once_and_superscripts_kept():
    box = f"<w:drawing><w:txbxContent>{paragraph('Box.')}</w:txbxContent></w:drawing>"
    up = '<w:vertAlign w:val="superscript"/>'
    body = (
        f"<w:p><w:moveFrom>{run('Dig ')}</w:moveFrom><w:moveTo>{run('Dig ')}</w:moveTo>{run('5 m')}{run('2', up)}"
        f"{run(' on the 1')}{run('st', up)}<w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice>"
        f"<mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:r></w:p><w:tbl>"
        f'<w:tr><w:tc><w:tcPr><w:vMerge w:val="restart"/></w:tcPr>{paragraph("Cell.")}</w:tc></w:tr>'
        f"<w:tr><w:tc><w:tcPr><w:vMerge/></w:tcPr>{paragraph('Cell.')}</w:tc></w:tr></w:tbl>"
    )
    assert text_of("a.docx", docx(body)) == "Dig 5 m² on the 1st\nBox.\nCell."


def test_html_and_markdown_read_as_they_are_shown():
    shown = "Gardens\nWe dig 5 m² & plant, as 1 < 2.\nBeans"
    html = "<title>A</title><style>p{}</style><h1>Gardens</h1><p>We <b>d</b>ig\n5&nbsp;m<sup>2</sup> &amp; plant, as 1 &lt; 2.<script>x()</script><li>Beans"
    markdown = "# Gardens\n\n    We **dig** 5 m<sup>2</sup> & [plant](notes.md), as 1 < 2.\n\n- Beans"
    assert text_of("a.html", html) == text_of("a.md", markdown) == shown


@pytest.mark.parametrize("layout", [{}, {"gap": 0, "indent": 4}, {"leading": 28, "gap": 0, "indent": 4}])
def test_a_pdfs_paragraphs_are_rejoined_without_the_name_in_its_header(texts, layout):
    for essay in (texts["s01"], texts["s02"] + "\n" + texts["s04"]):
        assert text_of("a.pdf", typeset(essay, "Student A, Class 7", **layout)) == tidy(essay)


def test_a_hyphen_that_only_split_a_word_goes():
    lines = (
        "Our school garden is a very good exam-",
        "ple of how the pupils of a rather well-",
        "known school learn.",
    )
    content = "".join(line(text, 100 + 14 * n) for n, text in enumerate(lines))
    assert "good example of how the pupils of a rather well-known school" in text_of("a.pdf", pdf(content))


@pytest.mark.parametrize(
    ("top", "kept"),
    [
        (line("My garden", 67), True),
        (line("My garden", 50, size=18), True),
        (line("Student A", 67, left=450), False),
        (line("Student A", 44) + line("Class 7", 57), False),
        (f"/Artifact BMC {line('Student A', 67)} EMC\n", False),
    ],
    ids=["title", "large title", "on the right", "two lines", "tagged"],
)
def test_a_single_pages_title_is_told_from_its_header(top, kept):
    body = line("We dig the garden every single week and", 95) + line("we like it.", 109)
    expected = "My garden\n" * kept + "We dig the garden every single week and we like it."
    assert text_of("a.pdf", pdf(top + body + line("Student A", 806))) == expected


def test_chinese_lines_join_without_a_space():
    lines = (
        line("我们每个星期都在学校的花园里劳", 100, 94)
        + line("动，大家都很高兴。", 116)
        + line("我爱劳动。", 132, 94)
    )
    content = line("学生甲", 52) + lines + line("第 1 页", 800)
    assert text_of("a.pdf", pdf(content)) == "我们每个星期都在学校的花园里劳动，大家都很高兴。\n我爱劳动。"


FAULTS = {
    "photo.JPG": (b"\xff\xd8", "it is "),
    "pasted.docx": (docx("<w:p/>"), "only pictures"),
    "locked.pdf": (pdf(line("Hello", 100), password=True), "password"),
    "sealed.docx": (xls([]), "password"),
    "cut.pdf": (b"%PDF-1.4\n1 0 obj", "damaged"),
    "torn.docx": (word("Hello")[:200], "damaged"),
    "old.doc": (xls([]), "save it again as docx"),
    "mac.pages": (b"PK", ".pages files"),
    "bundle.pages/Index/a.iwa": (b"x", ".pages files"),
    "noise.txt": (bytes(range(256)), "not a text file"),
    "long.txt": (b"word " * 21_000, "limit of 100,000"),
    "book.pdf": (pdf(*[""] * 201), "limit of 200"),
    "broken.zip": (b"PK", "damaged"),
}


def test_each_unreadable_file_is_a_flagged_row_and_the_rest_are_scored(cli, texts):
    files = {name: data for name, (data, _) in FAULTS.items()} | {"good.txt": texts["s01"]}
    rows = cli("score", saved("all.zip", files), "--scale", "0-15", "--fast").by_id
    assert rows.pop("good")["score"] and len(rows) == len(FAULTS)
    for name, (_, cause) in FAULTS.items():
        row = rows[name.partition(".")[0]]
        assert (row["score"], row["flags"], row["review"]) == ("", "unreadable", "yes")
        assert cause in row["reason"], name


def test_without_the_extra_a_scan_alone_is_refused(cli, monkeypatch):
    monkeypatch.setattr("comarker.formats.scans.pages.find_spec", lambda name: None)
    scan = saved("a.pdf", pdf(PHOTO + line("Scanned with an app", 400)))
    cli("score", scan, "--scale", "0-15", "--fast").refused("a.pdf", ".[scans]")


def test_an_overlong_row_is_flagged_among_others():
    long, short = read_essays(saved("a.csv", f"id,text\n1,{'a' * 100_001}\n2,Hello."))
    assert (long.text, short.text) == ("", "Hello.") and "limit" in long.unreadable


def test_a_file_over_the_limit_is_not_opened(monkeypatch):
    with pytest.raises(ValueError, match="limit of 100 MB"):
        document_text("a.pdf", 2**30, pytest.fail)
    monkeypatch.setattr(documents, "MAX_MARKUP_BYTES", 1000)
    with pytest.raises(ValueError, match="limit"):
        text_of("a.docx", word("a" * 2000))


def test_a_renamed_document_is_read_as_what_it_is():
    assert text_of("a.docx", typeset("Hello.")) == text_of("a.pdf", word("Hello.")) == "Hello."


def test_the_prompt_and_the_model_essay_may_be_documents(cli):
    prompt, model = (CLASS.parent / name for name in ("prompt.txt", "model-essay.txt"))
    command = ("score", *sorted(CLASS.iterdir())[:3], "--scale", "0-15", "--fast")
    as_pdf = saved("prompt.pdf", typeset(prompt.read_text("utf-8")))
    as_docx = saved("model.docx", word(model.read_text("utf-8")))
    plain = cli(*command, "--prompt-file", prompt, "--reference", model).rows
    assert cli(*command, "--prompt-file", as_pdf, "--reference", as_docx).rows == plain
    cli(*command, "--reference", saved("scan.pdf", pdf(PHOTO))).refused("scan.pdf", "typed text")


@pytest.mark.parametrize("kind", [xls, ods])
def test_older_and_open_workbooks(cli, kind):
    name = f"a.{kind.__name__}"
    (essay,) = read_essays(saved(name, kind([["学号", "essay", "mark"], ["007", "我爱劳动。", "12"]])))
    assert (essay.id, essay.text, essay.mark) == ("007", "我爱劳动。", "12")
    cli("read", "essays", saved(name, bytes(range(256)) * 4)).refused(name)


@given(st.sampled_from(list(KINDS)), st.lists(st.tuples(st.floats(0, 1), st.binary(max_size=6)), max_size=6))
def test_a_damaged_file_gives_text_or_a_cause(kind, damage):
    data = bytearray(KINDS[kind]("We dig the garden every week. " * 8))
    for where, noise in damage:
        data[int(where * len(data)) : int(where * len(data)) + 3] = noise
    try:
        text_of(f"a.{kind}", bytes(data)).encode()
    except ValueError as error:
        assert type(error) is ValueError and len(str(error).splitlines()) == 1


@given(
    st.lists(
        st.lists(st.sampled_from(["we", "a", "dig", "gardens", "Monday", "now."]), min_size=1), min_size=1
    ),
    st.integers(30, 66),
)
def test_no_width_of_page_loses_a_word(paragraphs, width):
    essay = "\n".join(" ".join(words) + "." for words in paragraphs)
    assert text_of("a.pdf", typeset(essay, "Student A", width)).split() == essay.split()
