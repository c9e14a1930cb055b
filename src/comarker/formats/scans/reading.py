"""A class's photos and scanned PDFs, as one submission for each essay."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import PurePath

from PIL import Image

from comarker.errors import ComarkerError, cause_of
from comarker.formats.essays.folders import Found
from comarker.formats.lms.downloads import Owner
from comarker.formats.lms.names import plain_id
from comarker.formats.lms.submissions import Submission, handed_in
from comarker.formats.scans.decoding import class_words, decode
from comarker.formats.scans.heading import Heading
from comarker.formats.scans.layout import Layout, leave_out_printed, paragraphs
from comarker.formats.scans.lexicon import Lexicon
from comarker.formats.scans.pages import Page, Pictures, pages_of
from comarker.formats.scans.sheets import Sheet
from comarker.formats.scans.splitting import (
    MAX_ESSAY_PAGES,
    Paper,
    Script,
    check_countable,
    in_order,
    names_a_student,
    scripts,
)
from comarker.formats.scans.transcripts import parsed, transcribed, written_out
from comarker.records import Essay, Scan
from comarker.records.scans import MOST_DOUBT, doubtful_share
from comarker.runtime.build import build
from comarker.runtime.cache import Seal
from comarker.runtime.executor import Executor
from comarker.runtime.progress import tracked
from comarker.text.languages import CHINESE, ENGLISH, Language, language_of
from comarker.wording import Message

MOST_MISSED = 0.08
"""With more of its writing in no line, a page is hard to read."""
UNOPENED = Message("its picture is damaged, or is too small or too large to read")
SHORT_PAGE_BYTES = 100
"""One doubtful word among the few that ran over does not make a page hard to read."""


def _seen(pictures: Pictures, page: Page) -> bytes:
    from comarker.formats.scans.seeing import see

    try:
        return see(pictures.of(page)).to_bytes()
    except (ValueError, OSError):
        return Sheet([], missed=1, opened=False).to_bytes()


def _sheets(pages: Sequence[Page], paper: Paper, executor: Executor) -> dict[str, Sheet]:
    pictures, source = Pictures(), repr(build()).encode()
    labels = [Seal(source, page.key.encode()) for page in pages]
    seen = executor.each(partial(_seen, pictures), pages, labels, Message("Reading handwriting"))
    sheets = {page.key: Sheet.from_bytes(data) for page, data in zip(pages, seen, strict=True)}

    def upright(page: Page) -> Image.Image:
        return pictures.of(page).rotate(90 * sheets[page.key].turns, expand=True)

    for page in tracked(pages, Message("Keeping the pictures"), len(pages)) if paper.keep else ():
        assert paper.keep
        paper.keep(page.key, partial(upright, page))
    return sheets


def _language(page: Layout) -> Language:
    return language_of(" ".join(line.text for line in page.lines)) or ENGLISH


def transcripts(essays: Sequence[Sequence[Layout]]) -> Iterator[tuple[str, float]]:
    """Each essay's transcript, and the doubtful share of its worst page."""

    @cache
    def lexicon(language: Language) -> Lexicon:
        pages = [page for essay in essays for page in essay if _language(page) is language]
        return Lexicon(
            language, class_words([[line.frames for line in page.lines] for page in pages], language)
        )

    for essay in tracked(essays, Message("Choosing the words"), len(essays)):
        whole, worst = "", 0.0
        for page in (page for page in essay if page.lines):
            language = _language(page)
            text = "\n".join(
                written_out(decode(frames, lexicon(language)), language) for frames in paragraphs(page)
            )
            whole += " " * (language is not CHINESE) + text
            worst = max(worst, doubtful_share(*parsed(text)) * min(len(text.encode()) / SHORT_PAGE_BYTES, 1))
        yield "\n".join(filter(None, map(str.strip, whole.split("\n")))), worst


def _owned(pages: Mapping[Found, Sequence[Page]], owners: Mapping[Found, Owner | None]) -> Iterator[Script]:
    """A student's photos are the pages of one essay. A PDF is an essay by itself."""
    piles = defaultdict[object, list[Page]](list)
    for file in sorted(pages, key=in_order):
        if owner := owners[file]:
            piles[(owner.folder, owner.id, owner.when, file if file.suffix == ".pdf" else None)] += pages[
                file
            ]
    for pile in piles.values():
        if owner := owners[pile[0].file]:
            yield Script(pile, owner.id, owner)


def read_scans(
    owners: Mapping[Found, Owner | None], paper: Paper, executor: Executor
) -> tuple[list[Submission], list[str]]:
    """And what the teacher should know of how they were read."""
    pages, submissions = dict[Found, list[Page]](), []
    for file, owner in owners.items():
        try:
            pages[file] = pages_of(file)
            if owner and len(pages[file]) > MAX_ESSAY_PAGES:
                count = len(pages.pop(file))
                raise ValueError(
                    Message(
                        "{count:,} pages is over the limit of {limit}", count=count, limit=MAX_ESSAY_PAGES
                    )
                )
        except (ValueError, OSError) as error:
            if not owner and (paper.pages or 1) > 1:
                cause = Message("{path} cannot be read: {cause}.", path=file.place, cause=cause_of(error))
                raise ComarkerError(cause) from error
            id_, name = (owner.id, owner.name) if owner else (plain_id(PurePath(file.name).stem), "")
            unread = Essay(id_, "", name=name, place=file.place, unreadable=cause_of(error))
            submissions.append(handed_in(unread, file, owner))
    if (count := sum(map(len, pages.values()))) > paper.most_pages:
        cause = Message(
            "{count:,} scanned pages is over the limit of {limit:,} at a time.",
            count=count,
            limit=paper.most_pages,
        )
        raise ComarkerError(
            cause,
            Message("Transcribe them in batches with comarker read essays, and score the tables together."),
        )
    loose = {file: own for file, own in pages.items() if not owners[file]}
    check_countable(loose, paper)
    sheets = _sheets([page for own in pages.values() for page in own], paper, executor)
    layouts = {key: Layout.of(sheet) for key, sheet in sheets.items()}
    named = {key for key, layout in layouts.items() if layout.heading}
    found = [*_owned(pages, owners), *scripts(loose, paper, named)]
    # A file that came twice is one essay here, or all of it would seem to be printed.
    distinct = {tuple(page.key for page in script.pages): None for script in found}
    essays = [[replace(layouts[key]) for key in keys] for keys in distinct]
    leave_out_printed(essays, paper.printed)
    read = dict(zip(distinct, zip(essays, transcripts(essays), strict=True), strict=True))
    for script in found:
        keys = tuple(page.key for page in script.pages)
        own, (transcript, worst) = read[keys]
        heading = next((page.heading for page in own if page.heading), Heading())
        printed = tuple(dict.fromkeys(line for page in own for line in page.printed))
        scan = Scan(keys, (), False, heading.id, heading.name, tuple(own[0].top), printed, not script.owner)
        name = script.owner.name if script.owner else ""
        identified = bool(script.owner) or names_a_student(script.id)
        essay = Essay(script.id, "", name=name, place=script.place, identified=identified, scan=scan)
        hard = not transcript or worst > MOST_DOUBT or any(sheets[key].missed > MOST_MISSED for key in keys)
        essay = transcribed(essay, transcript, hard)
        if not any(sheets[key].opened for key in keys):
            essay = replace(essay, scan=None, unreadable=UNOPENED)
        submissions.append(handed_in(essay, script.pages[0].file, script.owner))
    return submissions, list(_notices(found, layouts, [one.essay for one in submissions]))


def _notices(
    found: Sequence[Script], layouts: Mapping[str, Layout], essays: Sequence[Essay]
) -> Iterator[str]:
    if scans := [essay for essay in essays if essay.scan]:
        yield Message(
            "Read from paper: {count:,}. Hard to read, and left for you to mark: {hard:,}.",
            count=len(scans),
            hard=sum(essay.hard_to_read for essay in scans),
        )
    for script in found:
        headings = [heading for page in script.pages if (heading := layouts[page.key].heading)]
        if any(not heading.is_like(headings[0]) for heading in headings[1:]):
            yield Message(
                "{place} has more than one name on it, but was read as one essay.", place=script.place
            )
