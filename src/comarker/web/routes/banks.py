"""Reviewing a bank's pairs, looking a new question up in it, and downloading it cleaned."""

import math
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response
from pydantic import BaseModel

from comarker.errors import ComarkerError
from comarker.formats.archives import folder_files, zipped
from comarker.formats.banks import QuestionColumns, rows
from comarker.formats.banks.pair_sheet import pair_table
from comarker.formats.tables.writing import write_table
from comarker.jobs.bank.review import BankReview, Choice, pasted_questions
from comarker.jobs.dedupe import dedupe
from comarker.reports.bank_report import bank_report, by_group, sides
from comarker.reports.banks import findings
from comarker.reports.pages import write_page
from comarker.web import uploads
from comarker.web.routes.intake import Files
from comarker.web.store.database import Missing
from comarker.web.visits import TheDesk, Visit, Visiting, attachment

router = APIRouter(prefix="/banks")

PAIRS_ON_A_PAGE = 30
ROLES = (rows.ID, rows.STEM, rows.OPTIONS, rows.ANSWER)


def _review(visit: Visit, wait: bool = False) -> tuple[BankReview, list[Choice]]:
    desk, item = visit.desk, visit.item

    def compare() -> BankReview:
        columns = QuestionColumns(**{role: header or None for role, header in item.columns.items()})
        review = BankReview(uploads.uploaded(desk, item), columns, item.fast)
        with desk.store.tables() as tables:
            if not tables.item(item.id).edition:
                # It may be an old bank again. From one bank only, as two may contradict each other.
                known = ([*filter(review.applies, tables.choices(b.id))] for b in tables.items("banks"))
                most = max(known, key=len)
                tables.choose(item.id, most)
                tables.update(item.id, edition=1)
        return review

    review = visit.result("review", (item.upload, item.columns, item.fast), compare, wait)
    with desk.store.tables() as tables:
        return review, [*filter(review.applies, tables.choices(item.id))]


@router.post("")
def create(request: Request, desk: TheDesk, files: Files, fast: Annotated[bool, Form()] = False) -> Response:
    with desk.creating("banks", uploads.title(files)) as item:
        uploads.receive(desk, item, files, fast=fast)
    return Visit(request, desk, item).go("pairs")


@router.get("/{id}")
def resume(visit: Visiting) -> Response:
    return visit.go("pairs")


@router.post("/{id}/upload")
def upload(visit: Visiting, files: Files) -> Response:
    uploads.receive(visit.desk, visit.item, files)
    return visit.go("pairs")


def _settings_page(visit: Visit, status: int = 200, **values: Any) -> Response:
    files = uploads.uploaded(visit.desk, visit.item)
    return visit.page(
        "bank_settings.html", status, files=files, headers=uploads.headers(files, ROLES), **values
    )


@router.get("/{id}/settings")
def settings(visit: Visiting) -> Response:
    return _settings_page(visit)


class Settings(BaseModel):
    name: str = ""
    fast: bool = False
    id: str = ""
    stem: str = ""
    options: str = ""
    answer: str = ""


@router.post("/{id}/settings")
def change_settings(visit: Visiting, typed: Annotated[Settings, Form()]) -> Response:
    columns = typed.model_dump(exclude={"name", "fast"})
    visit.update(name=typed.name.strip() or visit.item.name, fast=typed.fast, columns=columns)
    return visit.go("pairs")


@router.get("/{id}/pairs")
def pairs(visit: Visiting, page: int = 0) -> Response:
    """With no `page`, the first that has something to decide."""
    try:
        review, choices = _review(visit)
    except ComarkerError as error:
        return _settings_page(visit, 400, error=error)
    outcome = review.outcome(choices)
    ordered = [pair for group in by_group(outcome.pairs) for pair in group]
    open_ = [n for n, p in enumerate(ordered) if p.verdict != "variant" and not (p.decision or p.removed)]
    pages = max(math.ceil(len(ordered) / PAIRS_ON_A_PAGE), 1)
    page = min(max(page or min(open_, default=0) // PAIRS_ON_A_PAGE + 1, 1), pages)
    shown = ordered[(page - 1) * PAIRS_ON_A_PAGE : page * PAIRS_ON_A_PAGE]
    return visit.page(
        "bank_pairs.html",
        review=review,
        removed=outcome.removed,
        summary=findings(outcome.pairs, len(outcome.removed)),
        groups=[[(pair, sides(pair)) for pair in group] for group in by_group(shown)],
        undecided=len(open_),
        last=choices[-1] if choices else None,
        page=page,
        pages=pages,
    )


@router.post("/{id}/pairs")
def decide(
    visit: Visiting, a: Annotated[str, Form()], b: Annotated[str, Form()], keep: Annotated[str, Form()]
) -> Response:
    """`keep` is a, b, both or undo. The page then shows the next pair, or the one that was undone."""
    review, _ = _review(visit)
    choice = Choice(min(a, b), max(a, b), {"a": a, "b": b}.get(keep, ""))
    if a == b or not review.applies(choice) or keep not in ("a", "b", "both", "undo"):
        raise Missing
    with visit.desk.store.tables() as tables:
        if keep == "undo":
            tables.undo(visit.item.id, choice)
        else:
            tables.choose(visit.item.id, [choice])
        # In the transaction, which a decision that would remove every copy therefore undoes.
        outcome = review.outcome(tables.choices(visit.item.id))
    keys = [(review.keys[p.a.id], review.keys[p.b.id]) for group in by_group(outcome.pairs) for p in group]
    place = next((n for n, pair in enumerate(keys) if {*pair} == {a, b}), 0)
    place = min(place + (keep != "undo"), len(keys) - 1)
    return visit.go("pairs", "-".join(keys[place]) if keys else "", page=place // PAIRS_ON_A_PAGE + 1)


@router.get("/{id}/check")
def ask(visit: Visiting) -> Response:
    return visit.page("bank_check.html", text="", found=None)


@router.post("/{id}/check")
def check(visit: Visiting, text: Annotated[str, Form()] = "") -> Response:
    if not (text := text.replace("\r\n", "\n").strip()):
        return visit.go("check")
    review, _ = _review(visit)
    with visit.desk.scratch(visit.item) as folder:
        new = pasted_questions(text, folder)
    found = dedupe(new, against=review.questions, fast=visit.item.fast).pairs
    in_bank = [pair for pair in found if pair.a.id.removeprefix("questions:") in review.keys]
    return visit.page("bank_check.html", text=text, found=[(pair, sides(pair)) for pair in in_bank])


@router.get("/{id}/downloads/{name}")
def download(visit: Visiting, name: str) -> Response:
    review, choices = _review(visit, wait=True)
    outcome = review.outcome(choices)
    with visit.desk.scratch(visit.item) as folder:
        if name == "cleaned":
            if (path := review.clean(outcome, folder)).is_file():
                return attachment(path)
            (path := folder / "cleaned.zip").write_bytes(zipped(folder_files(folder / "cleaned")))
        elif name == "pairs.xlsx":
            write_table(pair_table(outcome.pairs), path := folder / name)
        elif name == "report.html":
            summary = findings(outcome.pairs, len(outcome.removed))
            write_page(bank_report(outcome.pairs, summary, visit.language), path := folder / name)
        else:
            raise Missing
        return attachment(path, f"{visit.item.name[:50]} {path.name}")
