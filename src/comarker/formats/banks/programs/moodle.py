"""Banks in Moodle XML."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from lxml import etree

from comarker.errors import cause_of
from comarker.formats.archives import Element, edited_xml, parse_xml
from comarker.formats.banks.bank import NOT_A_QUESTION, BankFile, Draw, Part, Source, line_place
from comarker.formats.banks.fields import gaps
from comarker.formats.banks.fields.kinds import kind_named
from comarker.formats.banks.programs.markup import inner_text
from comarker.formats.documents.pictures import from_base64, picture, with_pictures
from comarker.records import Question

_NOT_CONTENT = re.compile(r"feedback|^(?:name|questiontext|hint|tags|idnumber|defaultgrade|penalty|hidden)$")


def _text(holder: Element | None) -> str:
    """The text of a field, with the files that are embedded beside it."""
    if holder is None:
        return ""
    files = {
        (file.get("path", "/") + file.get("name", "")).lstrip("/"): from_base64(file.text or "")
        for file in holder.iterfind("file")
    }
    inner = holder.find("text")
    if inner is None:
        return (holder.text or "").strip()
    return with_pictures(inner_text(inner, files.get) if len(inner) else inner.text or "", files.get).strip()


def _stem(question: Element) -> str:
    pictures = [picture(from_base64(file.text or "")) for file in question.iterfind("file")]
    if name := question.findtext("image", "").strip():  # Moodle 1.9
        data = question.findtext("image_base64", "").strip()
        pictures.append(picture(from_base64(data) if data else None, name))
    return " ".join([_text(question.find("questiontext")), *pictures])


def _dropped(stem: str, question: Element) -> tuple[str, list[str], str]:
    """Words for numbered gaps, or labels for places on a picture."""
    items = [
        " ".join(
            [_text(item), *(picture(from_base64(file.text or "")) for file in item.iterfind("file"))]
        ).strip()
        for item in question.iterchildren("selectoption", "dragbox", "drag")
    ]
    named = {str(number): item for number, item in enumerate(items, 1)}
    keys = [named.get(number, "") for number in re.findall(r"\[\[(\d+)]]", stem)]
    for drop in question.iterfind("drop"):
        where = drop.findtext("coords") or f"{drop.findtext('xleft')},{drop.findtext('ytop')}"
        keys.append(f"{where} → {named.get(drop.findtext('choice', '').strip(), '')}")
    return re.sub(r"\[\[\d+]]", gaps.GAP, stem) + "\n" + gaps.offered(items), [], "; ".join(keys)


def _settings(question: Element) -> Iterator[str]:
    """Everything that may tell two questions of a plugin's type apart."""
    for field in question.iterchildren(etree.Element):
        if not _NOT_CONTENT.search(field.tag):
            text = with_pictures(" ".join(field.itertext()), lambda _: None)
            yield " ".join([*field.attrib.values(), *text.split()]) if field.tag != "file" else ""


def _question(question: Element, kind: str) -> tuple[str, list[str], str]:
    stem = _stem(question)
    answers = [
        gaps.Answer(_text(answer), float(answer.get("fraction") or answer.findtext("fraction") or 0))
        for answer in question.iterfind("answer")
    ]
    match kind:
        case "description" | "random":
            raise ValueError(NOT_A_QUESTION)
        case "cloze" | "multianswer":
            return gaps.cloze(stem)
        case "multichoice" | "calculatedmulti" | "multichoiceset" | "oumultiresponse":
            single = question.findtext("single", str(kind == "multichoice")).strip().lower() in ("true", "1")
            return stem, *gaps.choice(answers, single)
        case "matching" | "match" | "ddmatch":
            subquestions = question.iterfind("subquestion")
            return gaps.matching(stem, [(_text(one), _text(one.find("answer"))) for one in subquestions])
        case "gapselect" | "ddwtos" | "ddmarker" | "ddimageortext":
            return _dropped(stem, question)
        case "ordering":
            return gaps.ordering(stem, [answer.text for answer in answers])
        case "truefalse" | "shortanswer" | "numerical" | "calculated" | "calculatedsimple" | "essay":
            return stem, [], gaps.accepted(answers)
    return "\n".join([stem, *filter(None, _settings(question))]), [], gaps.accepted(answers)


def read(source: Source, bank: BankFile) -> None:
    category, categories = "", list[str]()
    drawn: Counter[tuple[str, bool]] = Counter()
    for position, question in enumerate(parse_xml(source.data).iterfind("question")):
        if (kind := question.get("type", "")) == "category":
            category = _text(question.find("category"))
            continue
        if kind == "random":  # Its text says whether it draws from the categories under its own too.
            drawn[category, _text(question.find("questiontext")) == "1"] += 1
        elif kind == "randomsamatch":
            drawn[category, question.findtext("subcats", "").strip() == "1"] += int(
                question.findtext("choose") or 0
            )
        place = line_place(source.path, question.sourceline)
        try:
            stem, options, key = _question(question, kind)
        except ValueError as error:
            bank.report(place, cause_of(error))
            continue
        id, feedback = question.findtext("idnumber", ""), _text(question.find("generalfeedback"))
        hidden = question.findtext("hidden", "").strip() == "1"
        several = question.findtext("single", "").strip().lower() in ("false", "0")
        stated = "multiple" if several else kind_named(kind)
        read = Question(id, stem, tuple(options), key, feedback, place, hidden=hidden, stated_kind=stated)
        bank.add(read, position, category)
        categories += [category] * (len(bank.questions) - len(categories))
    bank.reserve(
        [
            Draw(
                [
                    n
                    for n, name in enumerate(categories)
                    if name == top or (deep and name.startswith(f"{top}/"))
                ],
                size,
            )
            for (top, deep), size in drawn.items()
        ]
    )


def write(parts: Sequence[Part]) -> bytes:
    roots = [parse_xml(part.source.data) for part in parts]
    questions = [root.findall("question") for root in roots]
    gone = {own[position] for own, part in zip(questions, parts, strict=True) for position in part.gone()}
    categorised = any(question.get("type") == "category" for own in questions for question in own)
    added = []
    for root, own, part in [*zip(roots, questions, parts, strict=True)][1:]:
        # Otherwise these questions would fall into the last category of the bank before.
        if categorised and own[0].get("type") != "category":
            added.append(parse_xml(b'<question type="category"><category><text/></category></question>'))
            added[-1].find("category/text").text = part.source.path.stem
        added += [child for child in root if child not in gone]
    return edited_xml(parts[0].source.data, roots[0], gone, roots[0], added)
