"""Small banks in every format, built from the same questions."""

import csv
import io
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from xml.sax.saxutils import escape

import openpyxl

from comarker.formats.archives import zipped
from comarker.formats.banks import BankFile, QuestionColumns, read_bank, write_cleaned

Item = tuple[str, tuple[str, ...], str]
Items = Sequence[Item]
W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
R = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def saved(path: Path, content: str | bytes) -> BankFile:
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_bank(path, QuestionColumns())


def items(bank: BankFile) -> list[Item]:
    return [(question.stem, question.options, question.answer) for question in bank.questions]


def cleaned(bank: BankFile, *removed: int) -> Path:
    out = bank.path.with_name(f"clean-{bank.path.name}")
    write_cleaned(bank, removed, out)
    return out


def links(**targets: str) -> bytes:
    listed = "".join(f'<Relationship Id="{k}" Type="{R}/{k}" Target="{v}"/>' for k, v in targets.items())
    return f"<Relationships>{listed}</Relationships>".encode()


def run(text: str, settings: str = "") -> str:
    return f"<w:r><w:rPr>{settings}</w:rPr><w:t>{escape(text)}</w:t></w:r>"


def paragraph(text: str, level: int | None = None) -> str:
    listed = f'<w:pPr><w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="1"/></w:numPr></w:pPr>'
    return f"<w:p>{'' if level is None else listed}{run(text[:3])}{run(text[3:])}</w:p>"


def docx(body: str) -> bytes:
    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="%{n + 1}."/></w:lvl>'
        for n, style in enumerate(("decimal", "upperLetter"))
    )
    numbering = (
        f'<w:numbering xmlns:w="{W}"><w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>'
    )
    spaces = f'xmlns:w="{W}" xmlns:r="{R}" xmlns:m="urn:m" xmlns:a="urn:a" xmlns:mc="urn:mc"'
    return zipped(
        {
            "_rels/.rels": links(officeDocument="word/document.xml"),
            "word/_rels/document.xml.rels": links(numbering="numbering.xml", image="media/a.png"),
            "word/document.xml": f"<w:document {spaces}><w:body>{body}<w:sectPr/></w:body></w:document>".encode(),
            "word/numbering.xml": numbering.encode(),
            "word/media/a.png": b"a",
        }
    )


def workbook_bytes(book: openpyxl.Workbook) -> bytes:
    book.save(file := io.BytesIO())
    return file.getvalue()


def as_csv(bank: Items) -> str:
    rows = [(stem, json.dumps(options), key) for stem, options, key in bank]
    csv.writer(file := io.StringIO()).writerows([("stem", "options", "answer"), *rows])
    return file.getvalue()


def as_xlsx(bank: Items) -> bytes:
    book = openpyxl.Workbook()
    for row in [("题干", "答案", *"ABCD"), *((stem, key, *options) for stem, options, key in bank)]:
        book.active.append(row)
    return workbook_bytes(book)


def as_jsonl(bank: Items) -> str:
    return "".join(json.dumps({"question": s, "choices": o, "answer": k}) + "\n" for s, o, k in bank)


def lettered(options: Sequence[str]) -> list[tuple[str, str]]:
    return list(zip("ABCD", options, strict=False))


def as_gift(bank: Items) -> str:
    return "".join(
        f"{stem} {{{' '.join('~='[letter == key] + text for letter, text in lettered(options))}}}\n\n"
        for stem, options, key in bank
    )


def as_aiken(bank: Items) -> str:
    return "".join(
        "\n".join([stem, *map(") ".join, lettered(options)), f"ANSWER: {key}\n\n"])
        for stem, options, key in bank
    )


def as_text(bank: Items) -> str:
    return "".join(
        f"{n}、{stem}\n{'  '.join(map('．'.join, lettered(options)))}\n答案：{key}\n"
        for n, (stem, options, key) in enumerate(bank, 1)
    )


def as_keyed_text(bank: Items) -> str:
    questions = [line for line in as_text(bank).splitlines() if not line.startswith("答案")]
    return "\n".join([*questions, "参考答案", f"1-{len(bank)} {''.join(key for *_, key in bank)}"])


def as_docx(bank: Items) -> bytes:
    return docx("".join(map(paragraph, as_keyed_text(bank).splitlines())))


def as_moodle(bank: Items) -> str:
    def question(stem: str, options: Sequence[str], key: str) -> str:
        answers = (
            f'<answer fraction="{100 * (k == key)}"><text>{t}</text></answer>' for k, t in lettered(options)
        )
        text = f"<questiontext><text><![CDATA[{stem}]]></text></questiontext>"
        return f'<question type="multichoice">{text}{"".join(answers)}</question>\r\n'

    return f"<quiz>\r\n{''.join(question(*item) for item in bank)}</quiz>"


def qti1_item(stem: str, options: Sequence[str], key: str, ident: str = "", metadata: str = "") -> str:
    def text(content: str) -> str:
        return f"<material><mattext>{escape(content)}</mattext></material>"

    labels = "".join(f'<response_label ident="{k}">{text(t)}</response_label>' for k, t in lettered(options))
    return (
        f'<item ident="{ident or stem}"><itemmetadata>{metadata}</itemmetadata><presentation>{text(stem)}'
        f'<response_lid ident="r"><render_choice>{labels}</render_choice></response_lid></presentation>'
        f'<resprocessing><respcondition><conditionvar><varequal respident="r">{key}</varequal></conditionvar>'
        "<setvar>1</setvar></respcondition></resprocessing></item>"
    )


def as_qti1(bank: Items) -> str:
    body = "".join(qti1_item(*item) for item in bank)
    return f'<questestinterop><objectbank ident="b">{body}</objectbank></questestinterop>'


def qti2_files(bank: Items) -> dict[str, bytes]:
    files, resources = {}, ""
    for stem, options, key in bank:
        id = "i" + stem.encode().hex()
        choices = "".join(f'<simpleChoice identifier="{k}">{t}</simpleChoice>' for k, t in lettered(options))
        files[f"{id}.xml"] = (
            f'<assessmentItem identifier="{id}"><responseDeclaration identifier="R"><correctResponse>'
            f"<value>{key}</value></correctResponse></responseDeclaration><itemBody><p>{stem}</p>"
            f'<choiceInteraction responseIdentifier="R">{choices}</choiceInteraction></itemBody></assessmentItem>'
        ).encode()
        resources += f'<resource identifier="{id}" type="imsqti_item_xmlv2p1" href="{id}.xml"/>'
    return {"imsmanifest.xml": f"<manifest><resources>{resources}</resources></manifest>".encode(), **files}


WRITERS: dict[str, Callable[[Items], str | bytes]] = {
    "bank.csv": as_csv,
    "bank.xlsx": as_xlsx,
    "bank.jsonl": as_jsonl,
    "gift.txt": as_gift,
    "aiken.txt": as_aiken,
    "numbered.txt": as_text,
    "keyed.txt": as_keyed_text,
    "bank.docx": as_docx,
    "moodle.xml": as_moodle,
    "qti.xml": as_qti1,
    "qti.zip": lambda bank: zipped(qti2_files(bank)),
}
