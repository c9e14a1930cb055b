"""Banks in JSON: an array of questions, alone or anywhere inside objects."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from comarker.formats.banks.bank import BankFile, Part, Source, line_place
from comarker.formats.banks.plaintext import line_finder
from comarker.formats.banks.tables import jsonlines, rows
from comarker.formats.splicing import Edit, encoded_like, line_ending, spliced
from comarker.wording import Message

_DECODER = json.JSONDecoder()
_BETWEEN = re.compile(r"[\s,:]*")
_WRAPPERS = (
    "questions",
    "items",
    "data",
    "results",
    "result",
    "list",
    "rows",
    "records",
    "quiz",
    "bank",
    "题目",
    "试题",
)
_PASSAGE_CHARACTERS = 80

Span = tuple[int, int]


class _Element(NamedTuple):
    array: list[Span]
    """Where each element of its array is."""
    position: int


def _members(text: str, start: int) -> Iterator[tuple[Any, Span]]:
    """The elements of the array at `start`, or the names and values of the object in turn."""
    at = start + 1
    while text[at := _after_punctuation(text, at)] not in "]}":
        value, end = _DECODER.raw_decode(text, at)
        yield value, (at, end)
        at = end


def _after_punctuation(text: str, at: int) -> int:
    found = _BETWEEN.match(text, at)
    return found.end() if found else at


def _holds_objects(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(map(_holds_objects, value)))


def _is_question(value: dict[str, Any], source: Source) -> bool:
    if any(
        isinstance(value.get(name), list) and (not value[name] or _holds_objects(value[name]))
        for name in _WRAPPERS
    ):
        return False
    fields = jsonlines.flattened(value)
    stems = rows.stem_names(tuple(fields), source.columns)
    return any(not _holds_objects(fields[name]) for name in stems)


def _handed_down(value: dict[str, Any]) -> dict[str, Any]:
    """What an object says of all the questions inside it."""
    texts = {name: text for name, text in value.items() if isinstance(text, str) and text}
    roles = rows.roles_in([*texts], [rows.SUBJECT, rows.CATEGORY, rows.PASSAGE])
    found = {role: [*texts.values()][column] for role, column in roles.items()}
    long = (
        t
        for name, t in texts.items()
        if len(t) > _PASSAGE_CHARACTERS or name in ("text", "stem", "content", "question")
    )
    passage = "\n".join(text for text in long if text != value.get("description"))
    defaults = {"category": texts.get("title") or texts.get("name"), "passage": passage}
    return {role: text for role, text in defaults.items() if text} | found


def _questions(source: Source, start: int, shared: dict[str, Any]) -> Iterator[tuple[Any, int, _Element]]:
    text = source.text
    members = [*_members(text, start)]
    if text[start] == "{":
        names, values = [name for name, _ in members[::2]], members[1::2]
        shared = shared | _handed_down(dict(zip(names, (value for value, _ in values), strict=True)))
        for name, (value, (at, _)) in zip(names, values, strict=True):
            named = {} if name.casefold() in _WRAPPERS else {"category": name}
            yield from _questions(source, at, named | shared) if _holds_objects(value) else ()
        return
    array = [span for _, span in members]
    asks = [isinstance(value, dict) and _is_question(value, source) for value, _ in members]
    for position, (value, (at, _)) in enumerate(members):
        inner = [*_questions(source, at, shared)] if not asks[position] and _holds_objects(value) else []
        if inner or not (asks[position] or any(asks)):
            yield from inner
        else:
            yield (shared, value), at, _Element(array, position)


def is_one_value(source: Source) -> bool:
    """False for JSON Lines under the other name. Raises ValueError with the cause."""
    try:
        value = json.loads(source.text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise ValueError(Message("it is not valid JSON (line {number})", number=error.lineno)) from error
        return False
    return not (isinstance(value, dict) and _is_question(value, source))


def read(source: Source, bank: BankFile) -> None:
    start, line_at = _after_punctuation(source.text, 0), line_finder(source.text)
    found = _questions(source, start, {}) if source.text[start] in "[{" else ()

    def objects() -> Iterator[tuple[int, Any, dict[str, Any]]]:
        for (shared, value), at, element in found:
            if isinstance(value, dict):
                yield line_at(at), element, shared | jsonlines.flattened(value)
            else:
                bank.report(line_place(source.path, line_at(at)), jsonlines.NO_OBJECT)

    jsonlines.read_objects(source, bank, objects())


def _cuts(part: Part) -> Iterator[Edit]:
    """An element goes with the comma after it, or with the one before if no later element stays."""
    gone = {(array[0], position) for array, position in part.gone()}
    for array in {element.array[0]: element.array for element in part.gone()}.values():
        last = max((n for n in range(len(array)) if (array[0], n) not in gone), default=-1)
        yield from (Edit(array[n][0], array[n + 1][0]) for n in range(last) if (array[0], n) in gone)
        if last < len(array) - 1:
            yield Edit(array[last][1] if last >= 0 else array[0][0], array[-1][1])


def write(parts: Sequence[Part]) -> bytes:
    texts, first = [spliced(part.source.text, _cuts(part)) for part in parts], parts[0].source
    if len(texts) > 1:
        if any(text.lstrip()[0] != "[" for text in texts):
            raise ValueError(Message("the questions of one are inside an object"))
        ending, insides = line_ending(first.text), (text.strip()[1:-1].rstrip() for text in texts)
        texts = [f"[{','.join(filter(None, insides))}{ending}]{ending}"]
    return encoded_like(first.data, texts[0])
