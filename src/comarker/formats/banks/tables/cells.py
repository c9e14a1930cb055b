"""What one cell of a table of questions may hold beyond its plain text."""

import ast
import json
import re
import warnings
from typing import Any

from comarker.formats.banks.fields.choices import letters, split_options, unlabelled
from comarker.formats.banks.fields.kinds import untagged
from comarker.formats.tables.columns import header_key
from comarker.formats.tables.reading import json_cell

_RUNNING_NUMBER = re.compile(
    r"(?!1\d{3}|20\d\d)(\d{1,4})(?:[、．]\s*(?!.{1,3}、)|\.\s+|\.(?=[一-鿿]))(?=[^\d\s])"
    r"|第\s*(\d+)\s*题[.．、:：\s]+(?=\S)|(?:Q|Question )(\d+)[.:)]\s+"
)
"""Not one that may be a year."""
ANY_NUMBER = re.compile(r"(\d{1,6})\s*(?:[.．、)）]|[:：-](?!\d))\s*(?=\S)|[(（](\d{1,6})[)）]\s*(?=\S)")
"""This counts only where something else shows that the stem has a number."""
_MAY_BE_LABELLED = re.compile(r"[\d(（\[【第Q]|.{2,5}[题題]|(?i:multi|single|true|short|fill)")
_OPTION_TEXT = tuple(
    map(
        re.compile,
        (
            "text$",
            "content$|内容$|body$|html$",
            "value$|^(?:option|choice|answer|选项)$",
            "title$|name$|label$",
        ),
    )
)
IS_RIGHT = re.compile(r"(?:is)?(?:correct|right|true)(?:answer|option)?|isanswer|是否正确|正确")


def numbered_stem(stem: str) -> tuple[str, str, str]:
    """The kind and the running number that are typed before a stem, in either order, and the stem."""
    if not _MAY_BE_LABELLED.match(stem):
        return "", "", stem
    kind, bare = untagged(stem)
    running = _RUNNING_NUMBER.match(bare)
    if not running and bare != stem and (running := ANY_NUMBER.match(bare)):
        running = None if re.match(r"\d+[.．]\d|[(（]", bare) else running
    if running:
        bare = bare[running.end() :]
        kind = kind or untagged(bare)[0]
    elif stem[0] in "(（[【":
        bare = stem  # comparing looks past a tag in brackets
    number = running[running.lastindex or 0] if running else ""
    return (kind, number, bare) if bare.strip() else ("", "", stem)


def _parsed(cell: str) -> list[Any] | None:
    if cell[:1] + cell[-1:] not in ("[]", "{}"):
        return None
    try:
        try:
            value = json.loads(cell)
        except ValueError:
            with warnings.catch_warnings(action="ignore"):
                value = ast.literal_eval(cell)
        if isinstance(value, dict):
            return value["text"] if isinstance(value.get("text"), list) else [value[k] for k in sorted(value)]
        return [*value]
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def _item_text(item: Any) -> str:
    if not isinstance(item, dict):
        return json_cell(item)
    # A label beside the text is no part of it, but anything else, such as a picture, may tell two options apart.
    names = {name: header_key(str(name)) for name in item}
    texts = (name for wanted in _OPTION_TEXT for name, key in names.items() if wanted.search(key))
    if (name := next(texts, None)) is None:
        return json_cell(next(iter(item.values())) if len(item) == 1 else item)
    pictures = (item[n] for n, key in names.items() if re.search("im(?:g|age)|pic|图", key) and item[n])
    return " ".join([json_cell(item[name]), *(f"![]({json_cell(one)})" for one in pictures)]).strip()


def listed_in(cell: str) -> list[str] | None:
    """The items of a JSON or Python list, or the values of an object such as {"A": ...}."""
    return None if (items := _parsed(cell)) is None else [*map(_item_text, items)]


def _is_right(item: Any) -> bool:
    flags = (value for name, value in item.items() if IS_RIGHT.fullmatch(header_key(str(name))))
    return any(
        str(flag).casefold() in ("true", "1", "yes", "y", "是", "正确", "x", "√", "correct") for flag in flags
    )


def options_in(cell: str) -> list[str]:
    return offered_in(cell)[0]


def offered_in(cell: str) -> tuple[list[str], str, str]:
    """The options, the key if they say which are right, and the kind if that is typed before them."""
    if (items := _parsed(cell)) is not None:
        if "\\u" not in cell and set(map(type, items)) == {str}:  # nearly always, and much quicker
            return unlabelled([*map(str.strip, items)]), "", ""
        options = unlabelled([*map(_item_text, items)])
        right = [n for n, item in enumerate(items) if isinstance(item, dict) and _is_right(item)]
        return options, letters(right, options) if right else "", ""
    kind, cell = untagged(cell)
    before, options = split_options(cell)
    if options and not before.strip(",，;；|"):
        commas = ",，、" * all(option.endswith(tuple(",，、")) for option in options[:-1])
        return [option.rstrip("|;；" + commas).removesuffix("$;$").strip() for option in options], "", kind
    separator = next((sign for sign in ("\n", "$;$", "||", "|", "；", ";") if sign in cell), "\n")
    options = [option.strip() for option in cell.split(separator) if option.strip()]
    dashed = len(options) > 1 and all(
        one.startswith(f"{chr(ord('A') + n)}-") for n, one in enumerate(options)
    )
    return [option[2:].strip() for option in options] if dashed else options, "", kind
