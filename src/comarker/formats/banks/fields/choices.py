"""Options and keys as people type them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from string import ascii_uppercase
from typing import NamedTuple

from comarker.records.questions import TRUTHS

_LETTER = "A-Za-zＡ-Ｚａ-ｚ"
_OWN_LABEL = re.compile(rf"[(（]?([{_LETTER}])\s*[.．、)）:：]\s*(?=\S)")
_LABEL = re.compile(
    rf"(?<![A-Za-z\\_])[(（]?([{_LETTER}])[ \t]?([.．、)）:：][.．、]?)|^[^\S\n]*([A-ZＡ-Ｚ])(?=[^\S\n]|[一-鿿\d])",
    re.MULTILINE,
)
_SECOND_LETTER = re.compile(r"[BbＢｂ](?![A-Za-z])")
_KEY_PREFIX = re.compile(
    r"\A(?:[-–—]\s+|(?i:options?|choices?|answer)[\s_]*(?=\(?[A-Za-z]\b)|选项)|(?<=[A-H])选?项\Z"
)
"""What is said round a key's letters, as in `Option B`."""
_MOST_LABELS = 120
_BETWEEN_LETTERS = re.compile(r"""\band\b|[\s,;、/|&+.。和()\[\]"'【】]""")
_KEY_THEN_REASON = re.compile(
    r"(?:故?选\s*)?[(（]?([A-H](?:[,，、和]?[A-H])*)[)）]?(?:[\s。.．，,；;：:—–-]+|(?=[(（【]|[一-鿿]{4}|$))(.*)",
    re.DOTALL,
)
_TRUTH_THEN_REASON = re.compile(
    r"([对错√×]|正确|错误|(?i:true|false))(?:[。.．，,；;：:]\s*|\s+[—–-]\s+|\s*(?=[(（]))(.*)", re.DOTALL
)


@cache
def _position(letter: str) -> int:
    return ord(unicodedata.normalize("NFKC", letter).upper()) - ord("A")


def letters(positions: Iterable[int], options: Sequence[str]) -> str:
    """The key for these options. Beyond Z there are no letters, so it is their text."""
    ordered = sorted(set(positions))
    if ordered and ordered[-1] >= len(ascii_uppercase):
        return " | ".join(options[position] for position in ordered)
    return "".join(ascii_uppercase[position] for position in ordered)


def typed_letters(key: str) -> list[int]:
    """The positions that `B`, `a,c` or `A和C` name. Empty if the key is anything else."""
    bare = _BETWEEN_LETTERS.sub("", unicodedata.normalize("NFKC", key))
    plausible = bare.isascii() and bare.isalpha() and len(set(bare)) == len(bare)
    in_order = bare.islower() and sorted(bare) == [*bare]  # which words such as "bad" are not
    return [*map(_position, bare)] if plausible and (bare.isupper() or in_order) else []


def resolve_key(key: str, options: Sequence[str]) -> str:
    """The letters of the options that the key means, or else the key as typed."""
    if not key or not options or (len(key) == 1 and 0 <= ord(key) - ord("A") < min(len(options), 26)):
        return key
    texts, plain = [option.casefold() for option in options], key.casefold()
    if texts.count(plain) == 1:
        return letters([options.index(key) if key in options else texts.index(plain)], options)
    if key in options:
        return letters([options.index(key)], options)
    if (positions := typed_letters(key)) and max(positions) < len(options):
        return letters(positions, options)
    label = _OWN_LABEL.match(key)
    if label and texts[_position(label[1]) :][:1] == [plain[label.end() :]]:
        return letters([_position(label[1])], options)
    truths = [TRUTHS.get(text) for text in texts]
    if plain in TRUTHS and truths.count(TRUTHS[plain]) == 1:
        return letters([truths.index(TRUTHS[plain])], options)
    if (bare := _KEY_PREFIX.sub("", key)) != key and typed_letters(meant := resolve_key(bare, options)):
        return meant
    several = [part.strip() for part in re.split(r"[|;；,，、\n]", plain)]
    return letters(map(texts.index, several), options) if set(several) <= set(texts) else key


def key_and_reason(key: str, options: Sequence[str], kind: str = "") -> tuple[str, str]:
    """The resolved key, and the reason that was typed after it."""
    resolved = resolve_key(key, options)
    if resolved != key or len(key) < 2 or (options and typed_letters(key)):
        return resolved, ""
    found = _KEY_THEN_REASON.fullmatch(key) if options else None
    if not found and (options or kind == "true/false"):
        found = _TRUTH_THEN_REASON.fullmatch(key)
    if not found or key in options:
        return key, ""
    return resolve_key(found[1], options), found[2]


def unlabelled(options: list[str]) -> list[str]:
    """Without `A.`, `B.`... One alone is no label: the third option may be `C. elegans`."""
    if not any(map(_OWN_LABEL.match, options[1:])):
        return options
    labels = [
        found.end() if (found := _OWN_LABEL.match(option)) and _position(found[1]) == position else 0
        for position, option in enumerate(options)
    ]
    if len(labels) - labels.count(0) < 2:
        return options
    return [option[label:] for option, label in zip(options, labels, strict=True)]


class _Label(NamedTuple):
    position: int
    start: int
    end: int
    style: str
    weight: int
    """How much it looks like a label: most at the start of a line, least inside a sentence."""


def _labels(text: str) -> list[_Label]:
    labels = []
    for found in _LABEL.finditer(text):
        letter, before = found[1] or found[3], text[max(0, found.start() - 40) : found.start()]
        opens_line = before.rstrip(" \t\u3000\xa0")[-1:] in ("", "\n")
        weight = (
            1 if found[3] else 3 if opens_line else int(before[-1].isspace() or before[-1] in "。？?）)；;")
        )
        style = unicodedata.normalize("NFKC", found[2] or " ")[0] + "Aa"[letter.islower()]
        labels.append(_Label(_position(letter), found.start(), found.end(), style, weight))
    return labels[-_MOST_LABELS:]


def _run(first: _Label, labels: Sequence[_Label]) -> list[_Label]:
    run = [first]
    while following := [
        label
        for label in labels
        if label.position == len(run)
        and label.start >= run[-1].end
        and (label.style == first.style or (label.weight and label.style[1] == first.style[1]))
    ]:
        run.append(max(following, key=lambda label: label.weight))
    return run


def _down_columns(first: _Label, labels: Sequence[_Label]) -> list[_Label]:
    """Labels that run down two or three columns, so that the first line has `a.` and `c.`."""
    run = [
        label
        for label in labels
        if label.start >= first.start and label.style == first.style and label.weight
    ]
    rows = run[1].position if len(run) > 2 and first.weight == 3 else 1
    order = sorted(range(len(run)), key=lambda position: (position % max(rows, 1), position))
    return run if rows > 1 and [label.position for label in run] == order else []


def split_options(text: str) -> tuple[str, list[str]]:
    """What stands before a run of labels from A, and the options that they label."""
    if not _SECOND_LETTER.search(text):
        return text, []
    labels = _labels(text)
    best: tuple[int, str, list[str]] = (0, text, [])
    for run in (
        _down_columns(first, labels) or _run(first, labels) for first in labels if first.position == 0
    ):
        ends = [*(label.start for label in run[1:]), len(text)]
        options = [text[label.end : end].strip() for label, end in sorted(zip(run, ends, strict=True))]
        weight = sum(label.weight + 1 for label in run)
        # "A、B两地" in a sentence has an empty option, and "from A. to B." too little to go on.
        spaced = (
            len(run) > 2 and (run[0].weight == 3 or all(options[:-1])) and all(label.weight for label in run)
        )
        whole = (
            all(options)
            or all(label.weight == 3 for label in run)
            or (spaced and sum(map(bool, options)) > 1)
        )
        if (
            len(run) > 1
            and whole
            and weight >= max(best[0], 4)
            and (len(run) > 2 or weight > 4 or ends[0] < 30 + run[0].end)
        ):
            best = (weight, text[: run[0].start].strip(), options)
    return best[1:]
