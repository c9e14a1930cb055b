"""A Chinese teacher's way through the app, wrong turns included, with no English word on it."""

import io
import re
import zipfile

import openpyxl
import pytest
from conftest import EXAMPLES, read_csv, write_csv
from lxml import html
from served import serving

NAMES = {
    "comarker",
    "moodle",
    "canvas",
    "blackboard",
    "brightspace",
    "teams",
    "word",
    "excel",
    "pdf",
    "csv",
    "xlsx",
    "xls",
    "docx",
    "txt",
    "jpg",
    "zip",
}
NAMES |= {
    "chrome",
    "edge",
    "json",
    "markdown",
    "lines",
    "xml",
    "gift",
    "aiken",
    "qti",
    "gb",
    "mb",
    "id",
    "utf",
    "english",
    "ex",
}
MOODLES_BOX = "allow updating records"
ESSAYS = read_csv(EXAMPLES / "class-zh" / "essays.csv")
MARKS = {row["学号"]: row["分数"] for row in read_csv(EXAMPLES / "class-zh" / "marks.csv")}
WORKSHEET = "标识符,全名,状态,成绩,最高分,允许更改成绩\n参与者{id},,已提交,,{top},是\n参与者999,某人,已提交,,{top},是\n"


def english(text):
    return set(re.findall("[a-z]{2,}", text.lower().replace(MOODLES_BOX, ""))) - NAMES


def read(source):
    tree = html.fromstring(source)
    shown = (
        "//text()[not(parent::style or parent::script)] | //@title | //@aria-label | //@placeholder | //@alt"
    )
    text = " ".join(tree.xpath(shown))
    assert not english(text), [line for line in text.splitlines() if english(line)]
    return text


@pytest.fixture
def user():
    with serving("data") as user:
        user.headers["Accept-Language"] = "zh-CN"
        user.event_hooks["response"].append(
            lambda response: (
                "text/html" in response.headers.get("content-type", "") and read(response.read().decode())
            )
        )
        yield user


def test_a_class_from_upload_to_download(user):
    first, text = ESSAYS[0]["学号"], ESSAYS[0]["作文"]
    rows = [{**row, "分数": MARKS[row["学号"]] if n < 18 else ""} for n, row in enumerate(ESSAYS)]
    rows += [{"学号": "101", "作文": text}, {"学号": "102", "作文": ""}, {"学号": "103", "作文": "的" * 200}]
    here = user.upload("classes", [write_csv("作文.csv", rows), ("104.jpg", b"\xff\xd8"), ("105.docx", b"0")])
    for scale in ("", "五十", "50-0", "优,良,中", "0-10"):
        assert user.set_task(here, scale=scale).status == 400
    assert user.set_task(here, [("内容", "0-5", "半")]).status == 400
    assert user.set_task(here, scale="0-50", files="", prompt="写一件事").status == 200
    assert user.set_task(here, [("内容", "0-5", "1")]).status == 400
    assert user.submit(user.open(f"{here}/mark?essay={first}"), "99").status == 400
    stale = user.open(f"{here}/mark?essay={first}")
    user.mark(here, {first: 1, "102": "缺考"})
    assert user.submit(stale, 2).status == 409
    user.send_form(f"{here}/reveal")
    user.submit(user.open(f"{here}/essay?essay=103"), "", settle="1")

    read(user.get(f"{here}/downloads/report.html").content.decode())
    with zipfile.ZipFile(io.BytesIO(user.get(f"{here}/downloads/feedback.zip").content)) as pages:
        assert all(read(pages.read(name).decode()) for name in pages.namelist())
    sheet = openpyxl.load_workbook(io.BytesIO(user.get(f"{here}/downloads/scores.xlsx").content)).active
    seen = [cell for row in sheet for cell in row if not sheet.column_dimensions[cell.column_letter].hidden]
    assert not english(
        " ".join(c.value for c in seen if isinstance(c.value, str) and not re.search(r"\d", c.value))
    )
    assert not english(" ".join(row["reason"] for row in user.sheet(here).values()))

    for path in (
        "",
        "mark",
        "review",
        "scores",
        "downloads",
        "task",
        "roster",
        "roster?essay=101",
        f"student?essay={first}",
    ):
        assert user.open(f"{here}/{path}".rstrip("/")).status == 200
    assert user.open(user.open("/").tree.xpath("//a[b]/@href")[0]).status == 200
    for essay in (first, ESSAYS[-1]["学号"], "101", "102", "103", "104", "105"):
        assert user.open(f"{here}/essay?essay={essay}").status == 200
    assert (
        "成绩册已填好"
        in user.send_form(f"{here}/downloads", [("册.csv", WORKSHEET.format(id=101, top=50))]).text
    )
    other = user.send_form(f"{here}/downloads", [("册.csv", WORKSHEET.format(id=101, top=100))])
    assert other.status == 400 and user.open(other.url.copy_add_param("convert", "1")).status == 200
    for book in (("册.txt", "一"), ("册.csv", "一,二\n1,2"), ("册.csv", WORKSHEET.format(id=777, top=50))):
        assert user.send_form(f"{here}/downloads", [book]).status == 400
    user.add_late(here, [("101.txt", ESSAYS[1]["作文"])])
    assert user.open("/standard").status == 200
    for standard in (b"0", user.get("/standard/standard.comarker").content):
        assert user.send_form("/standard", [("标准.comarker", standard)]).status == 400
    later = user.upload("classes", [("二.txt", ESSAYS[2]["作文"] + "完。")])
    assert "沿用我以前的任务" in user.open(f"{later}/task").text
    user.send_form(f"{here}/delete")


def test_wrong_files_and_addresses(user):
    for kind in ("classes", "banks"):
        for file in (
            ("一.csv", "甲,乙\n1,2"),
            ("一.xlsx", b"0"),
            ("一.zip", b"0"),
            ("一.txt", ""),
            ("一.pdf", b"0"),
        ):
            user.send_form(f"/{kind}", [file], fast="on")
        assert user.send_form(f"/{kind}").status == 400
    here = user.new_class([("一.txt", ESSAYS[0]["作文"])], scale="0-50")
    assert user.post(f"{here}/task", files={"model": ("一.comarker", b"0")}).status_code == 400
    assert user.get(f"{here}/downloads/model.comarker").status_code == 400
    assert user.send_form(f"{here}/mark").status == 422
    assert (
        user.post("/classes", content=b"0", headers={"Content-Type": "multipart/form-data"}).status_code
        == 400
    )
    assert user.open(f"{here}/essay?essay=二").status == 404
    user.cookies.clear()
    assert user.open("/").status == 401


def test_a_bank_from_upload_to_download(user):
    here = user.upload(
        "banks", [("题库.txt", (EXAMPLES / "bank" / "science-zh.txt").read_bytes())], fast="on"
    )
    for path in ("pairs", "settings", "check"):
        assert user.open(f"{here}/{path}").status == 200
    user.send_form(f"{here}/check", text="离太阳最近的行星是哪一颗？")
    read(user.get(f"{here}/downloads/report.html").content.decode())
