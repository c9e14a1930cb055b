"""Taking one typed question apart into its stem, options, key and explanation."""

import re

from comarker.formats.banks.fields.choices import key_and_reason, split_options, typed_letters
from comarker.formats.banks.fields.kinds import untagged
from comarker.formats.banks.typed.drafts import FIELD, KEY_IN_STEM, Draft
from comarker.formats.banks.typed.habits.respelling import unveiled
from comarker.records import Question
from comarker.wording import Message

_STARRED = re.compile(r"^\*([A-Za-z])(?=[.．、)])", re.MULTILINE)
_OPENS_WITH_KEY = re.compile(
    r"(?s)[(（]?[A-H]+\s*(?:[)）；;。.:：]|[-–] |$)(?!\s*(?:错误|正确|不))(?!.*(?<![A-Za-z])[B-H][.．、:：)）])"
)
"""Not an explanation that goes through the options in turn."""
_CONCLUSION = re.compile(r"(?:故选|故答案[为选]|本题选)\s*[:：]?\s*([A-H]+)(?![A-Za-z项、])")
_EMPTY_BLANK = re.compile(r"[(（【]\s*[)）】]|__|＿|\s{3}")
_FILLED_BLANK = re.compile(
    r"(?<=[^A-Za-z\n])([(（【])(?![\d.]+\s*分[)）]|选?填|每空|单位|保留)\s*([^()（）【】\n]*[^\s()（）【】])\s*([)）】])"
)
_FILLED_LINE = re.compile(r"(?<!_)_{2,3} ?([^\W_][^_\n，。,]{0,15}?) ?_{2,3}(?!_)")
_EMPTY_OPTION = Message("one of its options is empty")
_LOOSE_LABEL = re.compile(r"^[A-HＡ-Ｈ](?:\s|[一-鿿]|$)", re.MULTILINE)
_RUN_ON = re.compile(r"\n|\s[B-HＢ-Ｈ]")
_STRAY_LABEL = re.compile(r"^[A-HＡ-Ｈ][.．、)）](?!\s*[A-Z][^a-z])", re.MULTILINE)
_SMALL_A = re.compile(r"^a[.)]\s", re.MULTILINE)
_TRUTH_OPTIONS = re.compile(r"(?:[AＡ]\s*|^|(?<=\s))(对|正确)\s*[BＢ]?\s*(错误?)\Z", re.MULTILINE)
_TRUE_OR_FALSE = re.compile(
    r"(?:\n(?:True|TRUE|正确|对)(?:\s+|\s?/\s?| or )(?:False|FALSE|错误?)|\s[(\[](?:T ?/ ?F|(?i:true ?/ ?false))[)\]])\Z"
)
"""The choice that a true/false statement offers, typed without letters."""
_BEFORE_LABEL = re.compile(r"\s*\n\s*|(?:\s+|(?<=[。：？）]))(?=[A-DＡ-Ｄ](?![A-Za-z]))")
_SCANNED = re.compile(r"([A-DＡ-Ｄ](?![A-Za-z]))?+\s*(\S.*)")
_DAMAGED = Message("its options cannot be told apart: a letter is missing, repeated or out of order")


def _mended(body: str) -> tuple[str, list[str]]:
    """Scanned text loses letters. Four lines are the options if the letters that are left agree."""
    if truth := _TRUTH_OPTIONS.search(body):
        return body[: truth.start()], [truth[1], truth[2]]
    pieces = _BEFORE_LABEL.split(body)
    stem, labelled = (
        "\n".join(pieces[:-4]).strip(),
        [_SCANNED.fullmatch(piece.strip()) for piece in pieces[-4:]],
    )
    labels = [typed_letters(found[1] or "") if found else [-1] for found in labelled]
    opens = labels[0] or stem.endswith(tuple("：:？?）)"))
    if not stem or not opens or not any(labels) or any(own not in ([], [n]) for n, own in enumerate(labels)):
        raise ValueError(_DAMAGED)
    if _LOOSE_LABEL.search(stem):
        raise ValueError(_DAMAGED)
    return stem, [found[2] for found in labelled if found]


def _body(body: str, key: str, marked: bool) -> tuple[str, list[str]]:
    stem, options = split_options(body)
    named = typed_letters(key) if len(key) < 9 else []
    if any(_STRAY_LABEL.search(text.partition("\n")[2]) for text in (stem, *options)):
        raise ValueError(_DAMAGED)
    if options and len(_SMALL_A.findall(body)) > 1 and not re.search(r"(?<![A-Za-z])A[.．、)）]", body):
        raise ValueError(_DAMAGED)
    # Without punctuation after the letters, a line with none is as likely an option that lost its letter.
    loose = _LOOSE_LABEL.search(body) and (options or named or not marked)
    if (loose or (named and not options and not marked)) and (
        not options or any(map(_RUN_ON.search, options))
    ):
        return _mended(body)
    return stem, options


def _emptied(stem: str) -> tuple[str, str]:
    """A question with blanks whose answers were typed into them: the stem without them, and the key."""
    if _EMPTY_BLANK.search(_FILLED_LINE.sub("", stem)):
        return stem, ""
    if keys := _FILLED_LINE.findall(stem):
        return _FILLED_LINE.sub("____", stem), "; ".join(keys)
    return _FILLED_BLANK.sub(r"\1 \3", stem), "; ".join(found[2] for found in _FILLED_BLANK.finditer(stem))


def _take_entries(draft: Draft) -> None:
    for entry in draft.entries:
        if key := draft.text("answer"):
            first, _, rest = entry.text.partition("\n")
            text = rest if first.strip() == key else entry.text
            label = FIELD.match(text)
            text = text[label.end() :] if label and label["explanation"] else text
            draft.texts.setdefault("explanation", []).append(text)
        else:
            explains = entry.explains and not (draft.has_options and _OPENS_WITH_KEY.match(entry.text))
            draft.field_name = "explanation" if explains else "answer"
            draft.texts.setdefault(draft.field_name, [])
            draft.take(draft.last, entry.text)


def question_of(draft: Draft) -> Question:
    """Without an id or a place. Raises ValueError with the cause."""
    _take_entries(draft)
    body, key, explanation = draft.text("body"), draft.text("answer"), draft.text("explanation")
    key = key or "".join(found[1] for found in _STARRED.finditer(body))
    stem, options = (body, []) if draft.in_parts else _body(_STARRED.sub(r"\1", body), key, draft.marked)
    kind, stem = untagged(stem)
    kind = kind or draft.kind
    if choice := _TRUE_OR_FALSE.search(stem):
        kind, stem = kind if options else "true/false", stem[: choice.start()]
    if kind == "blank" and not key and not options:
        stem, key = _emptied(stem)
    inside = [found for found in KEY_IN_STEM.finditer(stem) if options or not typed_letters(found[2])]
    if len(inside) == 1 and key in ("", inside[0][2]):
        key, stem = inside[0][2], KEY_IN_STEM.sub(r"\1 \3", stem)
    doubts = [_EMPTY_OPTION] * ("" in options)
    while len(options) > 2 and not options[-1] and options[0]:
        options.pop()
    if options and not key and len(concluded := set(_CONCLUSION.findall(explanation))) == 1:
        key = concluded.pop()
    key, reason = key_and_reason(key, options, kind)
    if options and len(key) < 9 and max(typed_letters(key), default=0) >= len(options):
        raise ValueError(
            Message("its answer is {key}, but it has {count} options", key=key, count=len(options))
        )
    if not draft.marked and not key and (not options or _LOOSE_LABEL.search(body) or "answer" in draft.texts):
        raise ValueError(Message("it has no number, and its answer is missing"))
    if draft.passage and not stem:  # a gap in the passage, known only by its number
        stem = f"({draft.number})"
    passage = unveiled("".join(f"{line}\n" for line in draft.passage.lines)) if draft.passage else ""
    return Question(
        "",
        passage + unveiled(stem),
        tuple(map(unveiled, options)),
        unveiled(key),
        unveiled(f"{reason}\n{explanation}"),
        doubts=tuple(doubts),
        number="" if draft.number is None else str(draft.number),
        category=draft.heading,
        stated_kind=kind,
        passage_lines=passage.count("\n"),
    )
