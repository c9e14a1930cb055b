"""An xlsx file at the level of its XML: what a table reader misses, and deleting rows in place."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence

from comarker.formats.archives import (
    Element,
    attribute,
    local_name,
    parse_xml,
    related,
    relationships,
    serialised,
    zipped,
)
from comarker.formats.documents.pictures import picture
from comarker.wording import Message

Files = Mapping[str, bytes]
Cell = tuple[int, int]
"""A row counted from 1, and a column counted from 0."""

LAST_ROW = 1_048_576
_SCRIPTS = {"superscript": "sup", "subscript": "sub"}
_RANGE = re.compile(r"(\$?[A-Z]{0,3}\$?)(\d+)(?::(\$?[A-Z]{0,3}\$?)(\d+))?")
_REFERENCE = re.compile(
    r""""[^"]*"|(?<![\w.$\]])(?:('(?:[^']|'')+'|[\w.]+)!)?"""
    r"(\$?[A-Z]{1,3}\$?\d+(?::\$?[A-Z]{1,3}\$?\d+)?|\$?\d+:\$?\d+|\$?[A-Z]{1,3}:\$?[A-Z]{1,3})(?![\w(!])"
)
_BY_POSITION = re.compile(r"\b(?:INDIRECT|OFFSET)\(")
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
_UNDERLINE = re.compile(rb"u(?<=[<:]u)[ />]")
"""It starts with a letter, which is sought far faster than a tag with any prefix."""
_RULES = ("formula", "formula1", "formula2", "calculatedColumnFormula")
_FOLLOWING = ("table", "comments", "threadedComment", "drawing", "vmlDrawing")
"""The parts that say which rows of a sheet they belong to."""


def _book(files: Files) -> str:
    for name in related(files, "", "officeDocument"):
        return name
    raise ValueError(Message("it is not a workbook"))


def sheet_parts(files: Files) -> dict[str, str]:
    """The file that holds each sheet, by the sheet's name."""
    links = relationships(files, _book(files))
    sheets = parse_xml(files[_book(files)]).iter("{*}sheet")
    parts = {sheet.get("name"): links.get(attribute(sheet, "id"), ("", ""))[1] for sheet in sheets}
    return {name: part for name, part in parts.items() if part in files}


def _rows(sheet: Element) -> Iterator[tuple[int, Element]]:
    number = 0
    for row in sheet.findall("{*}sheetData/{*}row"):
        number = int(row.get("r") or number + 1)
        yield number, row


def _cells(sheet: Element) -> Iterator[tuple[Cell, Element]]:
    for number, row in _rows(sheet):
        column = -1
        for cell in row.iterfind("{*}c"):
            letters = reversed(cell.get("r", "").rstrip("0123456789"))
            column = (sum((ord(c) - 64) * 26**k for k, c in enumerate(letters)) or column + 2) - 1
            yield (number, column), cell


def _scripted(string: Element | None) -> str:
    """With its superscripts, subscripts and underlined words in tags, if it has any."""
    pieces, tagged = [], False
    for run in () if string is None else string.iterfind("{*}r"):
        text, underline = run.findtext("{*}t", ""), run.find(".//{*}u")
        script = _SCRIPTS.get(attribute(run.find(".//{*}vertAlign"), "val"))
        for tag in filter(
            None, (script, underline is not None and attribute(underline, "val") != "none" and "u")
        ):
            text, tagged = f"<{tag}>{text}</{tag}>", True
        pieces.append(text)
    return "".join(pieces).strip() if tagged else ""


def _wps_pictures(files: Files) -> dict[str, str]:
    part = "xl/cellimages.xml"
    pictures = parse_xml(files[part]).iter("{*}pic") if part in files else ()
    links = relationships(files, part)
    return {attribute(pic.find(".//{*}cNvPr"), "name"): _marks(files, links, pic) for pic in pictures}


def _marks(files: Files, links: Mapping[str, tuple[str, str]], holder: Element) -> str:
    ids = (attribute(blip, "embed") or attribute(blip, "link") for blip in holder.iter("{*}blip"))
    return " ".join(picture(files.get(name), name) for _, name in (links[id] for id in ids if id in links))


def _is_rich(xml: bytes) -> bool:
    return b"vertAlign" in xml or bool(_UNDERLINE.search(xml))


def rich_cells(files: Files, part: str) -> dict[Cell, str]:
    """The cells that hold superscripts, subscripts, underlined words or a picture, as text."""
    data, found = files[part], {}
    shared = b"".join(files[name] for name in related(files, _book(files), "sharedStrings")[:1])
    strings = [*map(_scripted, parse_xml(shared).iter("{*}si"))] if _is_rich(shared) else []
    if not any(strings) and not (_is_rich(data) or b"DISPIMG" in data or b' vm="' in data):
        return {}
    wps = _wps_pictures(files)
    for place, cell in _cells(parse_xml(data)):
        value = cell.findtext("{*}v", "")
        if name := re.search(r'DISPIMG\("([^"]+)"', cell.findtext("{*}f", "")):
            found[place] = wps.get(name[1]) or picture(None, name[1])
        elif cell.get("vm"):
            found[place] = picture(None, f"in cell {cell.get('vm')}")
        elif cell.get("t") == "s" and value.isdecimal() and int(value) < len(strings):
            found[place] = strings[int(value)]
        else:
            found[place] = _scripted(cell.find("{*}is"))
    return {place: text for place, text in found.items() if text}


def floating_pictures(files: Files, part: str) -> Iterator[tuple[Cell, str]]:
    """Each picture over a sheet, with the cell under its top left corner."""
    for drawing in related(files, part, "drawing"):
        links = relationships(files, drawing)
        for corner in parse_xml(files[drawing]).iter("{*}from"):
            if marks := _marks(files, links, corner.getparent()):
                yield (int(corner.findtext("{*}row", "0")) + 1, int(corner.findtext("{*}col", "0"))), marks


def beyond_values(files: Files) -> str:
    """Something in the workbook that a copy of its cells' values would lose, other than formatting."""
    for name, part in sheet_parts(files).items():
        kinds = {kind for kind, _ in relationships(files, part).values()} - {"printerSettings", "table"}
        if kinds or _FORMULA.search(files[part]) or b' vm="' in files[part]:
            return Message("the sheet {name} has formulas, pictures, comments or links", name=name)
    return ""


def _references(formula: str, home: str) -> Iterator[tuple[str, re.Match[str]]]:
    for found in _REFERENCE.finditer(formula):
        if found[2]:
            yield (found[1].strip("'").replace("''", "'") if found[1] else home), found


def check_rows_can_go(files: Files, sheets: Collection[str]) -> None:
    """Raises ValueError if deleting rows of these sheets could change what a formula or a chart gives."""
    for name in files:
        if re.search(r"pivotCache|ctrlProps|embeddings|_xmlsignatures", name):
            raise ValueError(
                Message("it has a pivot table, a form control, an embedded object or a signature")
            )
        if re.search(r"charts/chart[^/]*\.xml$", name):
            formulas = " ".join(f.text or "" for f in parse_xml(files[name]).iter("{*}f"))
            if any(sheet in sheets for sheet, _ in _references(formulas, "")):
                raise ValueError(Message("a chart is drawn from the rows of questions"))
    for name, part in sheet_parts(files).items():
        if not _FORMULA.search(files[part]):
            continue
        for (row, _), cell in _cells(parse_xml(files[part])):
            formula = cell.findtext("{*}f", "")
            # A formula moves safely with its row if it looks only along that row, or at other sheets.
            safe = not _BY_POSITION.search(formula) and all(
                sheet == name
                and set(re.findall(r"\d+", found[2])) == {str(row)}
                and not re.search(r"\$\d", found[2])
                for sheet, found in _references(formula, name)
                if sheet in sheets
            )
            if not safe or (name in sheets and cell.find("{*}f[@t='dataTable']") is not None):
                raise ValueError(
                    Message(
                        "the formula in {sheet}!{cell} depends on rows that may be deleted",
                        sheet=name,
                        cell=cell.get("r"),
                    )
                )


class _Deletion:
    """Where things on one sheet end up once some of its rows are gone."""

    def __init__(self, sheet: str, rows: Collection[int]) -> None:
        self.sheet, self.gone, self.order = sheet, set(rows), sorted(rows)

    def row(self, number: int) -> int:
        return number - bisect_left(self.order, number)

    def range(self, reference: str) -> str:
        """Empty if nothing is left of it."""
        if not (found := _RANGE.fullmatch(reference)):
            return reference
        first, end = self.row(int(found[2])), int(found[4] or found[2])
        last = end if end == LAST_ROW else end - bisect_right(self.order, end)
        return "" if last < first else f"{found[1]}{first}" + (f":{found[3]}{last}" if found[4] else "")

    def formula(self, text: str, home: str) -> str:
        for sheet, found in reversed([*_references(text, home)]):
            if sheet == self.sheet:
                if not (moved := self.range(found[2])):
                    raise ValueError(
                        Message("a name or rule refers to {cells}, which would be deleted", cells=found[0])
                    )
                text = text[: found.start(2)] + moved + text[found.end(2) :]
        return text

    def formulas(self, root: Element, home: str) -> None:
        for element in root.iter(*(f"{{*}}{name}" for name in (*_RULES, "f", "definedName"))):
            element.text = element.text and self.formula(element.text, home)
        for link in root.iterfind(".//{*}hyperlink[@location]"):
            link.set("location", self.formula(link.get("location"), home))

    def ranges(self, root: Element) -> None:
        for element in root.xpath("//*[@ref or @sqref or local-name()='sqref']"):
            name, key = local_name(element), "ref" if element.get("ref") else "sqref"
            old = (element.text or "") if name == "sqref" else element.get(key)
            new = " ".join(filter(None, map(self.range, old.split())))
            corner = _RANGE.match(old)
            if new and corner and int(corner[2]) in self.gone:
                self._lose_corner(element, int(corner[2]))
            if name in ("selection", "dimension") and not new:
                continue
            if not new or (name == "mergeCell" and len(set(new.split(":"))) == 1):
                _drop(element.getparent() if name == "sqref" else element)
            elif name == "sqref":
                element.text = new
            else:
                element.set(key, new)

    def _lose_corner(self, element: Element, row: int) -> None:
        """What is written once for a range, in terms of its first row, must pass to the next that stays."""
        heir = row
        while heir in self.gone:
            heir += 1
        holder = element.getparent() if local_name(element) == "sqref" else element
        for rule in holder.iter(*(f"{{*}}{name}" for name in (*_RULES, "f"))):
            rule.text = rule.text and _lowered(rule.text, heir - row)

    def rows(self, sheet: Element) -> None:
        self._unshare(sheet)
        self._hand_down_merged(sheet)
        for number, row in [*_rows(sheet)]:
            if number in self.gone:
                row.getparent().remove(row)
        for row in sheet.iterfind("{*}sheetData/{*}row"):
            for element in (row, *row):
                if element.get("r"):
                    element.set("r", self.range(element.get("r")))
        for page_break in sheet.iterfind("{*}rowBreaks/{*}brk"):
            page_break.set("id", str(self.row(int(page_break.get("id", "0")) + 1) - 1))

    def _unshare(self, sheet: Element) -> None:
        """A filled-down formula is stored only in its first row, which may be about to go."""
        firsts: dict[str, tuple[Cell, str]] = {}
        if sheet.find(".//{*}f[@t='shared']") is None:
            return
        for (row, column), cell in _cells(sheet):
            for formula in cell.iterfind("{*}f[@t='shared']"):
                (top, left), text = firsts.setdefault(formula.get("si"), ((row, column), formula.text or ""))
                if left != column:
                    raise ValueError(
                        Message(
                            "the formula in {sheet}!{cell} is filled across columns",
                            sheet=self.sheet,
                            cell=cell.get("r"),
                        )
                    )
                formula.attrib.clear()
                formula.text = _lowered(text, row - top)

    def _hand_down_merged(self, sheet: Element) -> None:
        """A merged cell's value is stored in its first row, and belongs to the others too."""
        merged = [_RANGE.fullmatch(cell.get("ref", "")) for cell in sheet.iter("{*}mergeCell")]
        cells = {cell.get("r"): cell for cell in sheet.iter("{*}c")} if merged else {}
        for found in merged:
            if not found or int(found[2]) not in self.gone or not self.range(found[0]):
                continue
            heir = next(row for row in range(int(found[2]), LAST_ROW) if row not in self.gone)
            old, new = cells.get(found[1] + found[2]), cells.get(f"{found[1]}{heir}")
            if old is not None and len(old):
                if (row := sheet.find(f"{{*}}sheetData/{{*}}row[@r='{heir}']")) is None:
                    raise ValueError(
                        Message("the merged cells {cells} would lose their value", cells=found[0])
                    )
                old.set("r", f"{found[1]}{heir}")
                kept = [old, *(cell for cell in row if cell is not new)]
                row[:] = sorted(kept, key=lambda cell: (len(cell.get("r", "")), cell.get("r", "")))

    def anchors(self, drawing: Element) -> None:
        for corner in [*drawing.iter("{*}from")]:
            anchor = corner.getparent()
            if int(corner.findtext("{*}row", "0")) + 1 in self.gone and anchor.find(".//{*}blip") is not None:
                anchor.getparent().remove(anchor)
        for row in drawing.iter("{*}row"):
            row.text = str(self.row(int(row.text) + 1) - 1)

    def note_boxes(self, drawing: Element) -> None:
        for row in [*drawing.iter("{*}Row")]:
            old, shape = int(row.text) + 1, row.getparent().getparent()
            row.text = str(self.row(old) - 1)
            for anchor in shape.iter("{*}Anchor"):
                box = [int(number) for number in anchor.text.split(",")]
                box[2], box[6] = (max(0, edge + self.row(old) - old) for edge in (box[2], box[6]))
                anchor.text = ", ".join(map(str, box))
            if old in self.gone:
                shape.getparent().remove(shape)


def _lowered(formula: str, rows: int) -> str:
    """The formula as it would be if filled down by some rows."""

    def lower(found: re.Match[str]) -> str:
        moved = re.sub(r"(?<![$\d])\d+", lambda row: str(int(row[0]) + rows), found[2] or "")
        return found[0].removesuffix(found[2] or "") + moved

    return _REFERENCE.sub(lower, formula)


def _drop(element: Element) -> None:
    """Excel calls a file damaged if a list is empty or its count is wrong."""
    parent = element.getparent()
    if parent is None:
        raise ValueError(Message("a table would be left without rows"))
    parent.remove(element)
    if parent.get("count"):
        parent.set("count", str(len(parent)))
    if not len(parent) and parent.getparent() is not None and local_name(parent) != "commentList":
        _drop(parent)


def _forget_results(sheets: Mapping[str, Element], book: Element, cleaned: Collection[str]) -> None:
    """Excel calculates again when it is asked to, and LibreOffice where a formula has no stored result.

    Text that a formula makes for a question's own row stays, so that programs which only read still find it.
    """
    if (settings := book.find("{*}calcPr")) is None:
        before = book.iterchildren(
            "{*}sheets", "{*}functionGroups", "{*}externalReferences", "{*}definedNames"
        )
        [*before][-1].addnext(settings := book.makeelement(book.tag.removesuffix("workbook") + "calcPr"))
    settings.set("fullCalcOnLoad", "1")
    names = "".join(f"|{re.escape(name.get('name', ''))}" for name in book.iter("{*}definedName"))
    moves = re.compile(rf"\bROWS?\(|\[{names}", re.IGNORECASE)
    results = [
        (name in cleaned and cell.get("t") == "str", moves.search(cell.findtext("{*}f", "")), cell)
        for name, sheet in sheets.items()
        for cell in sheet.iterfind("{*}sheetData/{*}row/{*}c[{*}f]")
    ]
    for own_text, moved, cell in results if any(moved for _, moved, _ in results) else ():
        if moved or not own_text:
            cell[:] = cell.findall("{*}f")


def without_rows(files: Files, rows: Mapping[str, Sequence[int]]) -> bytes:
    """The workbook with those rows of each named sheet deleted. Raises ValueError with the cause."""
    check_rows_can_go(files, rows)
    parts, book = sheet_parts(files), _book(files)
    trees: dict[str, Element] = {}

    def tree(part: str) -> Element:
        if part not in trees:
            trees[part] = parse_xml(files[part])
        return trees[part]

    for name, gone in rows.items():
        deletion, part = _Deletion(name, gone), parts[name]
        deletion.rows(tree(part))
        deletion.ranges(tree(part))
        for kind in _FOLLOWING:
            change = {"drawing": deletion.anchors, "vmlDrawing": deletion.note_boxes}.get(
                kind, deletion.ranges
            )
            for other in related(files, part, kind):
                change(tree(other))
        deletion.formulas(tree(book), "")
        for home, other in parts.items():
            if other == part or re.search(rb"formula|location=|:f>", files[other]):
                deletion.formulas(tree(other), home)
    if rows and (
        computed := {name: tree(part) for name, part in parts.items() if _FORMULA.search(files[part])}
    ):
        _forget_results(computed, tree(book), rows)
    # The order of calculation lists cells by position. Excel rebuilds it when it is absent.
    chains = related(files, book, "calcChain") if rows else []
    for part in filter(lambda name: chains and name.endswith(("].xml", "workbook.xml.rels")), files):
        for entry in tree(part).xpath("*[contains(@PartName, 'calcChain') or contains(@Type, 'calcChain')]"):
            entry.getparent().remove(entry)
    return zipped({n: serialised(trees[n]) if n in trees else files[n] for n in files if n not in chains})
