"""The numbers and letters that Word puts before list paragraphs, which are not in their text."""

import re
from collections.abc import Mapping

from comarker.formats.archives import Element, attribute, parse_xml, related
from comarker.formats.documents.docx_styles import Styles, child_at

_CHINESE_DIGITS = "零一二三四五六七八九"
_ROMAN = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")


def _value(element: Element | None, path: str) -> str:
    return "" if element is None else attribute(element.find(path), "val")


def _written(number: int, style: str) -> str:
    tens, units = divmod(number, 10)
    text = str(number)
    if style.endswith("Letter"):
        text = chr(ord("a") + (number - 1) % 26)
    elif style.endswith("Roman") and 0 < number < 40:
        text = "x" * tens + _ROMAN[units]
    elif "Counting" in style and 0 < number < 100:
        text = _CHINESE_DIGITS[tens] * (tens > 1) + "十" * (tens > 0) + _CHINESE_DIGITS[units] * (units > 0)
    elif "EnclosedCircle" in style and 0 < number <= 20:
        text = chr(ord("①") + number - 1)
    return text.upper() if style.startswith("upper") else text


class ListNumbers:
    def __init__(self, files: Mapping[str, bytes], document: str, styles: Styles) -> None:
        roots = [parse_xml(files[name]) for name in related(files, document, "numbering")]

        def defined(tag: str) -> dict[str, Element]:
            return {attribute(one, f"{tag}Id"): one for root in roots for one in root.iterfind(f"{{*}}{tag}")}

        self._lists, self._designs, self._styles = defined("num"), defined("abstractNum"), styles
        self._of_styles = {
            _value(one, "{*}styleLink"): id
            for id, one in self._designs.items()
            if one.find("{*}styleLink") is not None
        }
        self._counts: dict[str, dict[int, int]] = {}
        self._begun: set[tuple[str, int]] = set()

    def _setting(self, paragraph: Element, name: str) -> str:
        style = attribute(child_at(paragraph, "pPr", "pStyle"), "val")
        for holder in (paragraph, *self._styles.lineage(style)):
            if value := attribute(child_at(holder, "pPr", "numPr", name), "val"):
                return value
        return ""

    def next_label(self, paragraph: Element) -> str:
        """To be called once for each paragraph, in order."""
        list_id = self._setting(paragraph, "numId") if self._lists else ""
        design = _value(self._lists.get(list_id), "{*}abstractNumId")
        design = self._of_styles.get(_value(self._designs.get(design), "{*}numStyleLink"), design)
        if design not in self._designs:
            return ""
        depth = int(self._setting(paragraph, "ilvl") or 0)
        overrides = {int(attribute(one, "ilvl")): one for one in self._lists[list_id].iter("{*}lvlOverride")}
        holders = (self._designs[design], *overrides.values())
        levels = {int(attribute(one, "ilvl")): one for holder in holders for one in holder.iter("{*}lvl")}
        # Lists of one design share their count. Word restarts one by giving it a start of its own.
        counts = self._counts.setdefault(design, {})
        restart = "" if (list_id, depth) in self._begun else _value(overrides.get(depth), "{*}startOverride")
        self._begun.add((list_id, depth))
        first = int(restart or _value(levels.get(depth), "{*}start") or 1)
        counts[depth] = first if restart or depth not in counts else counts[depth] + 1
        for deeper in [level for level in counts if level > depth]:
            del counts[deeper]

        def number(found: re.Match[str]) -> str:
            level = int(found[1]) - 1
            return _written(counts.get(level, 1), _value(levels.get(level), "{*}numFmt"))

        if _value(levels.get(depth), "{*}numFmt") in ("bullet", "none"):
            return ""
        return re.sub(r"%(\d)", number, _value(levels.get(depth), "{*}lvlText")) + " "
