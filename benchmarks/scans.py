"""How well handwriting is read: words wrong in English, characters wrong in Chinese, and the time for a class.

With --development it reads `en_lines` instead, each writer's lines stacked into their pages. --harsh turns, skews
and shades each page. --time reads a class of 40, and gives the same files to rapidocr with its defaults.
"""

import re
import tempfile
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from rapidfuzz.distance import Levenshtein

from benchmarks import corpora
from benchmarks.harness import arguments, print_header, print_row, seconds
from comarker.formats.essays.headers import Columns
from comarker.formats.scans.seeing import see
from comarker.formats.scans.sheets import best_path
from comarker.jobs.read import gather
from comarker.records import Essay
from comarker.runtime.cache import Cache
from comarker.runtime.executor import Executor

CLASS_SIZE = 40

Written = tuple[Image.Image, str]
"""A picture, and what it says."""


def words(text: str) -> list[str]:
    """Without case or punctuation, in which the writers did not keep to what they copied."""
    return re.findall(r"[a-z\d]+(?:'[a-z]+)?", text.lower().replace("’", "'"))


def characters(text: str) -> list[str]:
    """With punctuation, in either width."""
    return [*"".join(unicodedata.normalize("NFKC", text).split())]


def written(data: Path, name: str, **having: str) -> list[Written]:
    folder = data / "handwriting" / name
    rows = (row for row in corpora.rows(folder / "transcripts.csv") if having.items() <= row.items())
    return [(Image.open(folder / row["image"]), row["text"]) for row in rows]


def development_pages(data: Path) -> list[Written]:
    by_page = defaultdict(list)
    rows = corpora.rows(data / "handwriting" / "en_lines" / "transcripts.csv")
    for row, line in zip(rows, written(data, "en_lines"), strict=True):
        by_page[row["writer"], row["page"]].append(line)
    pages = []
    for lines in by_page.values():
        width = min(picture.width for picture, _ in lines)
        stacked = np.vstack([np.asarray(picture)[:, :width] for picture, _ in lines])
        pages.append((Image.fromarray(stacked), " ".join(text for _, text in lines)))
    return pages


def harsh(picture: Image.Image, number: int) -> Image.Image:
    """As a hasty photo: a quarter turn more than the last, up to 8 degrees askew, and half in shadow."""
    random, pixels = np.random.default_rng(number), np.asarray(picture.convert("L"), float)
    across = np.linspace(-1, 1, pixels.shape[1]) + np.linspace(-0.5, 0.5, len(pixels))[:, None]
    shaded = (40 + 0.75 * pixels) * (0.72 + 0.28 * np.tanh(12 * across)) + random.normal(0, 4, pixels.shape)
    photo = Image.fromarray(shaded.clip(0, 255).astype(np.uint8))
    return photo.rotate(90 * number + random.uniform(-8, 8), Image.Resampling.BICUBIC, True, fillcolor=70)


def saved(pictures: Sequence[Image.Image], folder: Path, suffix: str = "png") -> list[Path]:
    paths = [folder / f"s{number:03}.{suffix}" for number in range(len(pictures))]
    for picture, path in zip(pictures, paths, strict=True):
        picture.save(path, quality=90, compress_level=1)
    return paths


def read(pages: Sequence[Written]) -> list[Essay]:
    """As one class."""
    with tempfile.TemporaryDirectory() as folder:
        return gather(saved([picture for picture, _ in pages], Path(folder)), Columns()).essays


def wrong(pairs: Sequence[tuple[str, str]], units=words) -> float:
    """Each pair is what was read and what was written."""
    edits = sum(Levenshtein.distance(units(got), units(truth)) for got, truth in pairs)
    return edits / (sum(len(units(truth)) for _, truth in pairs) or np.nan)


def wrong_in_any_order(pairs: Sequence[tuple[str, str]]) -> float:
    bags = [(Counter(words(got)), Counter(words(truth))) for got, truth in pairs]
    edits = sum(max((got - truth).total(), (truth - got).total()) for got, truth in bags)
    return edits / (sum(truth.total() for _, truth in bags) or np.nan)


def undecoded(picture: Image.Image) -> str:
    return " ".join("".join(c for c, _ in best_path(line.frames)) for line in see(picture).lines)


def english(name: str, pages: Sequence[Written], plain: bool = False) -> None:
    essays = read(pages)
    pairs = [(essay.text, truth) for essay, (_, truth) in zip(essays, pages, strict=True)]
    accepted = [pair for pair, essay in zip(pairs, essays, strict=True) if not essay.hard_to_read]
    before = wrong([(undecoded(picture), truth) for picture, truth in pages]) if plain else ""
    shares = wrong(pairs), wrong(accepted), wrong_in_any_order(accepted)
    print_row(name, [str(len(pages)), str(len(accepted)), before, *shares])


def chinese(name: str, pages: Sequence[Written]) -> None:
    for number, page in enumerate(pages, 1):
        (essay,) = read([page])
        share = wrong([(essay.text, page[1])], characters)
        print_row(
            f"{name} {number}", [str(len(characters(page[1]))), share, "no" if essay.hard_to_read else "yes"]
        )


def timed(pages: Sequence[Written]) -> None:
    """Each page is used four times, a little cropped, so that nothing read once can be used again."""
    from rapidocr import RapidOCR

    def theirs() -> None:
        engine = RapidOCR()
        for path in paths:
            engine(path)

    pictures = [pages[n % len(pages)][0] for n in range(CLASS_SIZE)]
    pictures = [p.crop((0, 0, p.width - n // len(pages), p.height)) for n, p in enumerate(pictures)]
    print_header(["40 pages", "Seconds"])
    with tempfile.TemporaryDirectory() as folder:
        paths = saved(pictures, Path(folder), "jpg")
        print_row(
            "Comarker", [seconds(lambda: gather(paths, Columns(), (), Executor(cache=Cache(writes=False))))]
        )
        print_row("rapidocr", [seconds(theirs)])


def main() -> None:
    args = arguments(__doc__, "development", "harsh", "time")
    pages = development_pages(args.data) if args.development else written(args.data, "en_pages")
    if args.time:
        return timed(pages)
    page_zh = written(args.data, "samples", language="zh", unit="page")
    if args.harsh:
        pages, page_zh = (
            [(harsh(p, n), text) for n, (p, text) in enumerate(own, 1)] for own in (pages, page_zh)
        )
    print_header(
        ["English", "Pages", "Accepted", "Wrong, undecoded", "Wrong", "Wrong if accepted", "In any order"]
    )
    english("en_lines" if args.development else "en_pages", pages, plain=not args.harsh)
    if args.development:
        return None
    if not args.harsh:
        english("IAM paragraphs", written(args.data, "samples", set="IAM"), plain=True)
    print_header(["Chinese", "Characters", "Wrong", "Accepted"])
    chinese("HWDB page", page_zh)
    return None if args.harsh else chinese("Exam line", written(args.data, "samples", set="SCUT-EPT"))


if __name__ == "__main__":
    main()
