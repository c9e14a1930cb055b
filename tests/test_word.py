"""What a Word document shows its reader. Every document is synthetic."""

import pytest
from test_bank_support import W, cleaned, docx, items, links, paragraph, run, saved

from comarker.errors import ComarkerError
from comarker.formats.archives import Archive, zipped
from comarker.formats.banks import QuestionColumns, read_bank
from comarker.formats.documents.docx import Document

UNDER, DOTS, WHITE = '<w:u w:val="single"/>', '<w:em w:val="dot"/>', '<w:color w:val="FFFFFF"/>'
STYLES = (
    f'<w:styles xmlns:w="{W}"><w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>'
    '<w:style w:styleId="Key"><w:basedOn w:val="Secret"/></w:style>'
    f'<w:style w:styleId="Asked"><w:rPr>{UNDER}</w:rPr></w:style></w:styles>'
)


def document(body, chunk="c.html", content=b""):
    parts = {
        "word/_rels/document.xml.rels": links(styles="styles.xml", aFChunk=chunk, image="media/a.png"),
        "word/styles.xml": STYLES.encode(),
        f"word/{chunk}": content,
    }
    return zipped({**Archive(docx(body)), **parts})


def line(*runs, settings=""):
    return (
        f"<w:p><w:pPr>{settings}</w:pPr>{''.join(one if one[0] == '<' else run(one) for one in runs)}</w:p>"
    )


def field(*instruction, result=""):
    def edge(kind):
        return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'

    inside = (one if one[0] == "<" else f"<w:r><w:instrText>{one}</w:instrText></w:r>" for one in instruction)
    return edge("begin") + "".join(inside) + (edge("separate") + run(result) if result else "") + edge("end")


def words(body, **chunk):
    return Document(Archive(document(body, **chunk))).text.split()


def question(tmp_path, *runs):
    return saved(tmp_path / "a.docx", document(line("1. Find ", *runs, " here."))).questions[0]


@pytest.mark.parametrize(
    "settings",
    ["<w:vanish/>", '<w:rStyle w:val="Key"/>', WHITE, '<w:color w:val="fefefe"/>', '<w:sz w:val="2"/>'],
)
def test_text_that_a_reader_cannot_see_is_not_read(settings):
    assert words(line("one ", run("secret", settings), " two")) == ["one", "two"]


def test_a_paragraphs_style_hides_it_unless_a_run_says_otherwise():
    runs = run("secret "), run("one ", '<w:vanish w:val="0"/>'), run("two", '<w:rStyle w:val="Secret"/>')
    assert words(line(*runs, settings='<w:pStyle w:val="Key"/>')) == ["one", "two"]


def test_white_text_on_a_dark_ground_is_read():
    dark = '<w:shd w:val="clear" w:color="auto" w:fill="1F3864"/>'
    cell = f"<w:tbl><w:tr><w:tc><w:tcPr>{dark}</w:tcPr>{line(run('one', WHITE))}</w:tc></w:tr></w:tbl>"
    assert words(cell + line(run("two", WHITE), settings=dark)) == ["one", "two"]


def test_an_essay_has_no_marks_or_blanks():
    assert words(line(run("one", UNDER), run("    ", UNDER), run("two", DOTS))) == ["one", "two"]


@pytest.mark.parametrize(
    ("chunk", "content"),
    [
        ("c.html", "<p>水 two</p>".encode()),
        ("c.txt", "水 two".encode()),
        ("c.docx", docx(paragraph("水 two"))),
        (
            "c.mht",
            b"MIME-Version: 1.0\nContent-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n<p>=E6=B0=B4 two",
        ),
    ],
)
def test_a_wrapped_file_is_read_in_its_place(chunk, content):
    body = paragraph("one") + '<w:altChunk r:id="aFChunk"/>' + paragraph("three")
    assert words(body, chunk=chunk, content=content) == ["one", "水", "two", "three"]


def test_a_wrapped_file_that_cannot_be_read_is_named_as_the_cause():
    with pytest.raises(ValueError, match="open it in Word and save it"):
        words('<w:altChunk r:id="aFChunk"/>', chunk="c.rtf", content=rb"{\rtf1 one}")


def test_a_question_in_a_wrapped_file_is_read_but_never_cut(tmp_path):
    content = b"<p>1. Define mass.</p><p>2. Define work.</p>"
    bank = saved(tmp_path / "a.docx", document('<w:altChunk r:id="aFChunk"/>', content=content))
    assert [bool(question.doubts) for question in bank.questions] == [True, True]
    with pytest.raises(ComarkerError, match="has not converted"):
        cleaned(bank, 1)


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        (field(r"eq \f(1", ",3)"), r"\frac{1}{3}"),
        (field(r"EQ \f(1,5;2)"), r"\frac{1,5}{2}"),
        (field(r"eq \r(3,", field(r"eq \f(a,b)"), ")"), r"\sqrt[3]{\frac{a}{b}}"),
        (field(r"eq \b\lc\{(\a\al\co1(x=1,y=(2)))"), r"\{x=1 \\ y=(2)"),
        (r'<w:fldSimple w:instr="eq \x\to(x)"/>', r"\overline{x}"),
        (field("REF figure", result="Figure 2") + field('XE "index"'), "Figure 2"),
        (
            '<w:r><w:sym w:font="Symbol" w:char="F061"/></w:r>' + run("p", '<w:rFonts w:ascii="Symbol"/>'),
            "απ",
        ),
        (
            '<w:r><mc:AlternateContent><mc:Choice><a:symEx a:char="2462"/></mc:Choice></mc:AlternateContent></w:r>',
            "③",
        ),
        (
            f"<w:r><w:ruby><w:rt>{run('háng')}</w:rt><w:rubyBase>{run('行')}</w:rubyBase></w:ruby></w:r>",
            "行(háng)",
        ),
        (run("o", UNDER) + run("ld ", '<w:rStyle w:val="Asked"/>') + run("dog"), "<u>old</u> dog"),
        (run("学", UNDER) + run("而", UNDER + DOTS), "<u>学</u><u><dot>而</dot></u>"),
        (run("  ", UNDER) + run("\u3000", UNDER), "____"),
        (f"<w:hyperlink>{run('this', UNDER)}</w:hyperlink>", "this"),
    ],
)
def test_fields_symbols_and_marks_are_part_of_a_question(tmp_path, runs, text):
    found = question(tmp_path, runs)
    assert (found.stem, found.doubts) == (f"Find {text} here.", ())


@pytest.mark.parametrize(
    "runs",
    [
        field("FORMCHECKBOX"),
        field(r"eq \q(1,2)"),
        field(r"eq \f(1,2"),
        '<w:r><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>',
        '<w:r><w:footnoteReference w:id="2"/></w:r>',
        "<w:r><w:object/></w:r>",
        '<w:r><w:drawing><a:blip r:embed="image"/><a:wsp/></w:drawing></w:r>',
        run("not", "<w:strike/>"),
        run("key B", "<w:vanish/>"),
    ],
)
def test_what_was_not_understood_is_a_doubt(tmp_path, runs):
    assert question(tmp_path, runs).doubts


def test_two_crops_of_one_picture_differ(tmp_path):
    crops = (
        f'<w:r><w:drawing><a:blip r:embed="image"/><a:srcRect {side}="50000"/></w:drawing></w:r>'
        for side in "lr"
    )
    assert len({question(tmp_path, crop).stem for crop in crops}) == 2


def test_underlined_numbers_labels_and_keys_are_still_read(tmp_path):
    body = line(run("1.", UNDER), "水是（", run("B", UNDER), "）。") + line("A.固体 ", run("B.液体", UNDER))
    assert items(saved(tmp_path / "a.docx", document(body))) == [
        ("水是（ ）。", ("固体", "<u>液体</u>"), "B")
    ]


def test_a_hidden_paragraph_outlasts_the_question_above_it(tmp_path):
    body = line("1. Define mass.") + line(run("2. Define heat.", "<w:vanish/>")) + line("3. Define work.")
    out = cleaned(saved(tmp_path / "a.docx", document(body)), 0)
    assert items(read_bank(out, QuestionColumns())) == [("Define work.", (), "")]
    assert b"Define heat" in Archive(out.read_bytes())["word/document.xml"]
