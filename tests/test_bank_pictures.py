"""Synthetic figures, compared by how they look and found again in their banks."""

import base64
import io
import random
import zipfile
from pathlib import Path

import pytest
from conftest import write_csv
from PIL import Image, ImageDraw, ImageFont

import comarker
from comarker.formats.banks.gallery import MARK, Gallery, as_they_look
from comarker.formats.documents import looks
from comarker.formats.documents.looks import Picture, first_alike
from comarker.jobs.bank.files import gather_banks


def figure(seed=0, label="30", colour="black"):
    dice, image = random.Random(seed), Image.new("RGB", (480, 320), "white")
    pen = ImageDraw.Draw(image)
    corners = [(dice.randint(20, 460), dice.randint(20, 250)) for _ in range(4)]
    pen.polygon(corners, outline=colour, width=3)
    pen.text((dice.randint(20, 400), 270), label, "black", ImageFont.load_default(26))
    return image


def saved(image, scale=1.0, kind="PNG", **options):
    image = image.resize((round(image.width * scale), round(image.height * scale)), Image.Resampling.BICUBIC)
    image.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def alike(a, b):
    return bool(first_alike("ab", {"a": Picture(a), "b": Picture(b)}.get))


@pytest.mark.parametrize("seed", range(4))
def test_a_figure_looks_the_same_at_another_size_or_as_a_jpeg(seed):
    original = figure(seed)
    for copy in (saved(original, 0.5), saved(original, 1.7), saved(original, 0.8, "JPEG", quality=60)):
        assert alike(saved(original), copy)


@pytest.mark.parametrize("seed", range(4))
def test_another_label_colour_or_shape_is_another_figure(seed):
    for other in (figure(seed, "60"), figure(seed, "3O°"), figure(seed, colour="red"), figure(seed + 9)):
        assert not alike(saved(figure(seed)), saved(other, 0.8))


def test_what_is_too_large_damaged_or_no_picture_is_like_nothing(monkeypatch):
    whole = saved(figure())
    for data in (whole[:200], b"", b"<svg xmlns='http://www.w3.org/2000/svg'/>", saved(figure(), kind="EPS")):
        assert not alike(whole, data) and Picture(data).png(100) is None
    monkeypatch.setattr(looks, "MAX_PIXELS_IN_ALL", 1)
    assert not alike(whole, saved(figure(), 0.5))
    monkeypatch.setattr(looks, "MAX_PIXELS", 1000)
    assert Picture(whole).png(100) is None


def pictured_bank(*pictures):
    """One question with each picture: the first in a file beside the bank, and the others inside it."""
    Path("first.png").write_bytes(pictures[0])
    sources = ["first.png", *(f"data:image/png;base64,{base64.b64encode(p).decode()}" for p in pictures[1:])]
    rows = [
        {
            "id": f"p{n}",
            "stem": f'Find the marked angle. <img src="{source}">',
            "A": "30",
            "B": "60",
            "answer": "A",
        }
        for n, source in enumerate(sources)
    ]
    return write_csv("figures.csv", rows)


def test_pictures_that_look_alike_are_compared_as_one():
    banks = gather_banks(
        pictured_bank(saved(figure()), saved(figure(), 0.6), saved(figure(label="60"))), None
    )
    a, b, c = (question.stem for question in as_they_look(banks[0].questions, banks))
    assert a == b != c and len({question.stem for question in banks[0].questions}) == 3


def test_only_an_identical_picture_is_removed_unasked():
    first = saved(figure())
    bank = pictured_bank(first, saved(figure(), 0.6), saved(figure(label="80")), first)
    found = comarker.dedupe(bank, fast=True)
    same = {question.id for pair in found.pairs if pair.may_be_same for question in (pair.a, pair.b)}
    assert found.removed == {"p3": "p0"} and same == {"p0", "p1", "p3"}


def test_a_picture_is_shown_as_word_crops_and_turns_it():
    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    spaces = (
        'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
        f'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" xmlns:r="{office}"'
    )
    views = ("", '<a:srcRect l="25000" r="25000"/>', '<a:xfrm rot="5400000" flipH="1"/>')
    body = "".join(
        f'<w:p><w:r><w:t>{n}. Name the shape.</w:t></w:r><w:r><w:drawing><a:blip r:embed="p"/>{view}'
        "</w:drawing></w:r></w:p><w:p><w:r><w:t>Answer: A kite</w:t></w:r></w:p>"
        for n, view in enumerate(views, 1)
    )
    link = f'<Relationships><Relationship Id="p" Type="{office}/{{}}" Target="{{}}"/></Relationships>'
    with zipfile.ZipFile("paper.docx", "w") as paper:
        paper.writestr("_rels/.rels", link.format("officeDocument", "word/document.xml"))
        paper.writestr("word/_rels/document.xml.rels", link.format("image", "media/1.png"))
        paper.writestr("word/document.xml", f"<w:document {spaces}><w:body>{body}</w:body></w:document>")
        paper.writestr("word/media/1.png", saved(figure()))
    banks = gather_banks("paper.docx", None)
    shown = [Gallery(banks).find(MARK.search(q.stem)[0]).image(999).size for q in banks[0].questions]
    assert shown == [(480, 320), (240, 320), (320, 480)]


def test_a_figure_drawn_again_with_the_same_pen_looks_alike():
    def slope(side):
        image = Image.new("L", (side, side), "white")
        ImageDraw.Draw(image).polygon([(0, side - 1), (side - 1, side - 1), (side - 1, 0)], outline="black")
        return saved(image)

    assert alike(slope(30), slope(60))
