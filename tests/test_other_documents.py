"""odt, RTF and doc, and PDFs in columns or with damaged ligatures.

`documents/` holds one synthetic text as LibreOffice 7.4 saved it. Its words in capitals are hidden, white, minute or
deleted, or stand in a comment, a note, the header or the footer.
"""

import io
import textwrap
from pathlib import Path

import pypdfium2
import pytest
from handed_in import line, pdf
from hypothesis import given, settings
from hypothesis import strategies as st

from comarker.formats.documents.ligatures import with_ligatures
from comarker.formats.documents.reading import document_text
from comarker.text.characters import tidy

SAVED = {path.suffix: path.read_bytes() for path in (Path(__file__).parent / "documents").glob("tracked.*")}
SEEN = "A garden|We really dig. It is 9 m².|秋天的田野一片金黄。 Café’s link 😀|Next line.|In a box.|Item one.|Merged.|Left.|Right.|The end."


def text_of(name, data):
    return tidy(document_text(name, len(data), lambda: data))


@pytest.mark.parametrize("kind", [".odt", ".rtf", ".doc"])
def test_only_what_a_reader_sees_is_read_whatever_the_files_name(kind):
    for name in (f"a{kind}", "a.docx"):
        assert sorted(text_of(name, SAVED[kind]).split("\n")) == sorted(SEEN.split("|"))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.sampled_from(sorted(SAVED)), st.integers(8, 9000), st.binary(min_size=1, max_size=8))
def test_a_damaged_file_is_read_or_refused_with_a_cause(kind, position, noise):
    data = SAVED[kind][:position] + noise + SAVED[kind][position + len(noise) :]
    try:
        assert isinstance(text_of(f"a{kind}", data), str)
    except ValueError as error:
        assert error.args[0].template


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (
            rb"\ansicpg936{\fonttbl{\f0\fcharset0 A;}{\f1\fcharset134 \'cb\'ce;}}\f1\'c7\'ef\'cc\'ec\f0\'e9",
            "秋天é",
        ),
        (rb"\ansicpg936 \'c7\'ef\uc2\u22825\'cc\'ec.", "秋天."),
        (rb"One \v two \v0 three\rquote s \{4\}\par{\*\unknown five}\u8220?six", "One three’s {4}\n“six"),
        (rb'{\field{\*\fldinst HYPERLINK "x"}{\fldrslt here}}{\pict\bin3 }}}} now', "here now"),
        (rb"{\colortbl;\red255\green255\blue255;\red0\green0\blue0;}\cf1 no\highlight2 yes", "yes"),
        ("Café, 秋天".encode(), "Café, 秋天"),
        (b"As TextEdit\\\nends a line", "As TextEdit\nends a line"),
    ],
)
def test_rtf_as_other_programs_write_it(body, text):
    assert text_of("a.rtf", rb"{\rtf1\ansi" + b" " + body + b"}") == text


def test_an_rtf_that_was_cut_short_is_not_scored_in_part():
    with pytest.raises(ValueError, match="damaged"):
        text_of("a.rtf", SAVED[".rtf"][:-200])


@pytest.mark.parametrize(
    "data",
    [
        "<html><body><p>We dig.</p><p hidden>NO</p>",
        "MIME-Version: 1.0\nContent-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n<p>We d=\nig.",
        '<?xml version="1.0"?><w:wordDocument xmlns:w="w"><w:body><w:sect><w:p><w:r><w:t>We dig.</w:t></w:r></w:p>'
        "<w:sectPr><w:hdr><w:p><w:r><w:t>NO</w:t></w:r></w:p></w:hdr></w:sectPr></w:sect></w:body></w:wordDocument>",
    ],
)
def test_what_web_sites_call_a_doc(data):
    assert text_of("a.doc", data.encode()) == "We dig."


PARAGRAPHS = [
    f"In {month} our class wrote to Mayor Fox and to Doctor Gao of the Town Council about the Riverside Garden, "
    "and we asked the North Street Bank and the Green Party for Saturday help with it."
    for month in "March April May June July August October".split()
]


@pytest.mark.parametrize("by_rows", [False, True])
@pytest.mark.parametrize(("columns", "depth"), [(2, 30), (2, 21), (3, 30)])
def test_columns_are_read_one_after_the_other(columns, depth, by_rows):
    width, title = 66 // columns, "A title that runs from one side of the page across the columns"
    lines = [part for one in PARAGRAPHS for part in textwrap.wrap(one, width, initial_indent="  ")]
    pages = [[] for _ in range(0, len(lines), columns * depth)]
    for n, part in enumerate(lines):
        row, column = n % depth, n // depth % columns
        left = 50 + column * (6.6 * width + 20) + 14 * part.startswith(" ")
        pages[n // (columns * depth)].append(
            ((row, column) if by_rows else n, line(part.strip(), 150 + 14 * row, left))
        )
    drawn = ["".join(text for _, text in sorted(page)) for page in pages]
    assert text_of("a.pdf", pdf(line(title, 120, 50) + drawn[0], *drawn[1:])).split("\n") == [
        title,
        *PARAGRAPHS,
    ]


def test_the_first_lines_of_columns_are_no_header():
    lines = textwrap.wrap(PARAGRAPHS[0] + " " + PARAGRAPHS[1], 22)
    drawn = (line(part, 45 + 28 * (n % 7), 50 + 170 * (n // 7)) for n, part in enumerate(lines))
    assert text_of("a.pdf", pdf("".join(drawn))).split() == " ".join(lines).split()


SOUND = "Education takes time, attention and motivation (and a better question) after the first (difficult) action."


@pytest.mark.parametrize(
    "damage",
    [
        {"ti": "&", "tt": "K"},
        {"ti": "Ɵ", "tt": "Ʃ", "ft": "Ō"},
        {"ti": "5"},
        {"ti": ","},
        {"ffi": "ﬃ", "fi": "ﬁ"},
        dict.fromkeys(["ffi", "ti", "tt", "fi", "ft"], "\ufffd"),
    ],
)
def test_damaged_ligatures_are_mended(damage):
    damaged = SOUND
    for ligature, character in damage.items():
        damaged = damaged.replace(ligature, character)
    assert with_ligatures(damaged) == SOUND


def test_a_students_own_slips_stay():
    text = "I said no.on Monday, R&D at AT&T is be8er, l8r gr8, iPhone and YouTube, café, it,s you&me, well-known."
    assert with_ligatures(text) == text


@pytest.mark.parametrize("shown", [0, 90, 180, 270])
@pytest.mark.parametrize("stored", ["1 0 0 1 0 0", "0 1 -1 0 842 0", "-1 0 0 -1 595 842", "0 -1 1 0 0 595"])
def test_a_turned_page_is_read_as_an_upright_one(stored, shown):
    lines = textwrap.wrap("Gardens teach us to wait, and to look after small things. " * 3 + "We dig.", 60)
    page = "".join(line(text, 300 + 14 * n) for n, text in enumerate(lines)) + line("We weed.", 380)
    data = pdf(f"{stored} cm\n{page}").replace(b"MediaBox[0 0 595 842]", b"MediaBox[0 0 842 842]")
    with pypdfium2.PdfDocument(data) as document:
        document[0].set_rotation(shown)
        document.save(turned := io.BytesIO())
    assert text_of("a.pdf", turned.getvalue()).split("\n") == [" ".join(lines), "We weed."]
