"""Reviewing a bank's groups, looking a new question up in it, and downloading it cleaned."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response
from pydantic import BaseModel

from comarker.errors import ComarkerError
from comarker.formats.archives import folder_files, zipped
from comarker.formats.banks import BankFile, QuestionColumns
from comarker.formats.banks.gallery import SUFFIXES as PICTURE_SUFFIXES
from comarker.formats.banks.gallery import Gallery
from comarker.formats.banks.pair_sheet import pair_table
from comarker.formats.banks.tables import rows
from comarker.formats.tables.writing import write_table
from comarker.jobs.bank.decisions import Locator, removal_list, write_cleaned
from comarker.jobs.bank.files import Cleaning, gather_banks, identified, obstacles
from comarker.jobs.bank.matchers import Matcher
from comarker.jobs.bank.pipeline import Bank
from comarker.jobs.bank.review import (
    Choice,
    Review,
    Section,
    applicable,
    concerning,
    look_up,
    pasted_questions,
)
from comarker.records.health import Health
from comarker.reports.bank_report import PictureAddress, ShownHealth, bank_report, side
from comarker.reports.bank_text import highlighted
from comarker.reports.banks import decisions_summary, findings
from comarker.reports.pages import write_page
from comarker.web import uploads
from comarker.web.background import Superseded
from comarker.web.pages import ForItem, ItemRequest, TheApp, attachment, without_folders
from comarker.web.state import AppState
from comarker.web.store import banks as store
from comarker.web.store.core import Item, Missing
from comarker.wording import Message, joined

router = APIRouter(prefix="/banks")

GROUPS_ON_A_PAGE = 30
ROLES = (rows.ID, rows.STEM, rows.OPTIONS, rows.ANSWER)


@dataclass(frozen=True)
class Compared:
    """What is worked out once for an upload."""

    bank: Bank
    locator: Locator
    gallery: Gallery
    health: Health
    obstacles: list[ComarkerError]


def _read(paths: Sequence[Path], columns: dict[str, str]) -> list[BankFile]:
    """Pictures that came with a bank are its own, and no banks themselves."""
    banks = [path for path in paths if path.suffix.lower() not in PICTURE_SUFFIXES] or paths
    return gather_banks(banks, QuestionColumns(**{role: header or None for role, header in columns.items()}))


def _choices(app: AppState, item: Item) -> list[Choice]:
    """Those that still count copies by their order are first tied to the questions of the bank's present files."""
    with app.store.tables() as tables:
        choices = store.choices(tables, item.id)
    if any(store.is_numbered(choice.kept[0]) for choice in choices):
        with suppress(ComarkerError, Missing), app.tasks.holding(item.id):
            locator = Locator(identified(_read(uploads.uploaded(app, item), item.columns)).questions)
            with app.store.tables() as tables:
                return store.tie(tables, item.id, locator)
    return choices


def _inherit(app: AppState, item: Item, bank: Bank, locator: Locator) -> None:
    """A new upload may be an old bank again. From one bank only, as two may contradict each other."""
    with app.store.tables() as tables:
        others = tables.items("banks")
    most = max(
        (concerning(_choices(app, other), bank, locator) for other in others),
        key=lambda choices: (len(applicable(choices, locator)), len(choices)),
    )
    with app.store.tables() as tables:
        if not tables.item(item.id).edition:
            store.add(tables, item.id, most)
            tables.update(item.id, edition=1)


def _compared(request: ItemRequest, wait: bool = False) -> Compared:
    app, item = request.app, request.item

    def compare() -> Compared:
        files = _read(uploads.uploaded(app, item), item.columns)
        for file in files:  # Places go into downloads too, and must not say where the app keeps its files.
            file.questions = [replace(q, place=without_folders(q.place, app)) for q in file.questions]
        with request.executor as executor:
            bank = Bank(files, Matcher(fast=item.fast), executor)
        locator = Locator(bank.questions)
        if not item.edition:
            _inherit(app, item, bank, locator)
        return Compared(bank, locator, Gallery(files), Health.of(bank.questions), obstacles(files))

    return request.result("bank", (_version(item), item.fast), compare, wait)


def _version(item: Item) -> str:
    """Questions keep their places while this stays the same."""
    return repr((item.upload, sorted(item.columns.items())))


def _review(request: ItemRequest, wait: bool = False) -> Review:
    compared = _compared(request, wait)
    return Review(compared.bank, compared.locator, _choices(request.app, request.item))


def _addresses(request: ItemRequest, gallery: Gallery) -> PictureAddress:
    def address(mark: str) -> str:
        name = gallery.showable(mark).removeprefix("[picture ").removesuffix("]")
        return f"/banks/{request.item.id}/pictures/{name}.png" if name else ""

    return address


@router.get("/{id}/pictures/{name}.png")
def picture(request: ForItem, name: str) -> Response:
    """Only what the bank's own files hold. No copy is stored, so deleting the bank deletes its pictures."""
    if (png := _compared(request, wait=True).gallery.png(f"[picture {name}]")) is None:
        raise Missing
    return Response(png, media_type="image/png")


@router.post("")
def create(
    http: Request, app: TheApp, files: uploads.Files, fast: Annotated[bool, Form()] = False
) -> Response:
    with app.creating("banks", uploads.title(files)) as item:
        uploads.receive(app, item, files, fast=fast)
    return ItemRequest(http, app, item).go("pairs")


@router.get("/{id}")
def resume(request: ForItem) -> Response:
    return request.go("pairs")


@router.post("/{id}/upload")
def upload(request: ForItem, files: uploads.Files) -> Response:
    """The stored bank stays until the new one has been read."""
    app, item = request.app, request.item
    try:
        with app.scratch(item) as folder:
            paths, columns = uploads.save(files, folder), item.columns
            try:
                identified(_read(paths, columns))
            except ComarkerError:
                if not any(columns.values()):
                    raise
                identified(_read(paths, columns := {}))
    except ComarkerError as error:
        kept = Message(
            "The stored bank has not changed. For a file with unusual columns, upload it as a new bank."
        )
        return _settings_page(request, ComarkerError(joined([error.message, kept])))
    _choices(app, item)
    for file in files:
        file.file.seek(0)
    uploads.receive(app, item, files, columns=columns)
    return request.go("pairs")


def _settings_page(request: ItemRequest, error: ComarkerError | None = None) -> Response:
    files = uploads.uploaded(request.app, request.item)
    headers = uploads.headers(files, ROLES)
    return request.page(
        "bank_settings.html", 400 if error else 200, files=files, headers=headers, error=error
    )


@router.get("/{id}/settings")
def settings(request: ForItem) -> Response:
    return _settings_page(request)


class Settings(BaseModel):
    name: str = ""
    fast: bool = False
    id: str = ""
    stem: str = ""
    options: str = ""
    answer: str = ""


@router.post("/{id}/settings")
def change_settings(request: ForItem, typed: Annotated[Settings, Form()]) -> Response:
    _choices(request.app, request.item)
    columns = typed.model_dump(exclude={"name", "fast"})
    request.update(name=typed.name.strip() or request.item.name, fast=typed.fast, columns=columns)
    return request.go("pairs")


@router.get("/{id}/pairs")
def groups(request: ForItem, show: Section = "copies", page: int = 0, at: str = "") -> Response:
    """`at` names the group that has the focus. With no `page`, it is that group's, or the first open one's."""
    try:
        review, compared = _review(request), _compared(request)
    except ComarkerError as error:
        return _settings_page(request, error)
    show = next((group.section for group in review.groups if group.name == at), show)
    listed, questions, version = review.section(show), review.bank.questions, _version(request.item)
    first = next((n for n, group in enumerate(listed) if (group.name == at if at else group.is_open)), 0)
    pages = max(math.ceil(len(listed) / GROUPS_ON_A_PAGE), 1)
    page = min(max(page or first // GROUPS_ON_A_PAGE + 1, 1), pages)
    start, end = (page - 1) * GROUPS_ON_A_PAGE, page * GROUPS_ON_A_PAGE
    carried = [choice for choice, _ in review.choices if choice.version != version]
    return request.page(
        "bank_pairs.html",
        review=review,
        summary=findings(review.outcome.pairs, len(review.outcome.removed)),
        health=ShownHealth.of(compared.health),
        obstacles=[error.message for error in compared.obstacles],
        carried=carried,
        drawn=lambda text: highlighted(text, text),
        earlier=decisions_summary(len(carried), len(review.lapsed)),
        show=show,
        counts=Counter(group.section for group in review.groups),
        groups=listed[start:end],
        before=listed[start - 1].name if start else "",
        after=listed[end].name if end < len(listed) else "",
        side=lambda place, other: side(questions[place], questions[other]),
        picture=_addresses(request, compared.gallery),
        undecided=sum(group.is_open for group in review.groups),
        version=version,
        at=at,
        page=page,
        pages=pages,
    )


class Decided(BaseModel):
    version: str
    places: str
    """The questions that the page showed, with commas between."""
    keep: int | Literal["all", "ticked"]
    ticked: list[int] = []


@router.post("/{id}/pairs")
def decide(request: ForItem, form: Annotated[Decided, Form()]) -> Response:
    review = _review(request)
    group = next((g for g in review.groups if ",".join(map(str, g.places)) == form.places), None)
    if group is None or group.section == "overlap" or form.version != _version(request.item):
        raise Superseded
    ticked = form.ticked if form.keep == "ticked" else [form.keep]
    kept = review.all_that_differ(group.places) if form.keep == "all" else {*ticked} & {*group.places}
    if not kept:
        raise ComarkerError(Message("Tick at least one question to keep."))
    with request.app.store.tables() as tables:
        store.add(tables, request.item.id, [review.choice(group.places, kept, form.version)])
    following = review.after(group)
    # The decision may have joined or dissolved the group that was to come next.
    review = _review(request)
    target = following and review.holding(following.places)
    if following and (not target or target.is_decided):
        target = next((other for other in review.groups if other.is_open), None)
    return (
        request.go("pairs", at=target.name) if target else request.go("pairs", show=group.section, at="end")
    )


@router.post("/{id}/undo")
def undo(request: ForItem, number: Annotated[int, Form()]) -> Response:
    undone = [decision for choice, decision in _review(request).choices if choice.number == number]
    for decision in undone:
        with request.app.store.tables() as tables:
            store.undo(tables, request.item.id, number)
        if group := _review(request).holding((*decision.kept, *decision.removed)):
            return request.go("pairs", at=group.name)
    return request.go("pairs")


@router.get("/{id}/check")
def ask(request: ForItem) -> Response:
    return request.page("bank_check.html", text="", answers=[])


@router.post("/{id}/check")
def check(request: ForItem, text: Annotated[str, Form()] = "") -> Response:
    if not (text := text.replace("\r\n", "\n").strip()):
        return request.go("check")
    compared = _compared(request)
    try:
        with request.app.scratch(request.item) as folder, request.executor as executor:
            answers = [(q, look_up(compared.bank, q, executor)) for q in pasted_questions(text, folder)]
    except ComarkerError as error:
        return request.page("bank_check.html", 400, text=text, answers=[], error=error)
    picture = _addresses(request, compared.gallery)
    return request.page("bank_check.html", text=text, answers=answers, side=side, picture=picture)


def _cleaned(review: Review, folder: Path, language: str) -> Path:
    """Several banks make a zip."""
    files = review.bank.files
    out = folder / (f"{files[0].path.stem}-cleaned{files[0].path.suffix}" if len(files) == 1 else "cleaned")
    (cleaning := Cleaning(files, out)).check([])
    write_cleaned(review.bank, review.outcome, out, language)
    if len(files) == 1 and cleaning.copies[0].is_file():
        return cleaning.copies[0]
    (packed := folder / "cleaned.zip").write_bytes(zipped(folder_files(out)))
    return packed


@router.get("/{id}/downloads/{name}")
def download(request: ForItem, name: str) -> Response:
    review = _review(request, wait=True)
    pairs = review.outcome.pairs
    with request.app.scratch(request.item) as folder:
        if name == "cleaned":
            return attachment(_cleaned(review, folder, request.language))
        if name == "pairs.xlsx":
            write_table(pair_table(pairs, request.language), folder / name)
        elif name == "removed.csv":
            write_table(removal_list(review.bank, review.outcome, request.language), folder / name)
        elif name == "report.html":
            compared = _compared(request, wait=True)
            summary = findings(pairs, len(review.outcome.removed))
            report = bank_report(
                pairs, summary, request.language, compared.health, compared.gallery.in_one_page()
            )
            write_page(report, folder / name)
        else:
            raise Missing
        return attachment(folder / name, f"{request.item.name[:50]} {name}")
