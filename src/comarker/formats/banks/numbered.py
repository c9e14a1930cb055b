"""Banks of numbered questions, as teachers type them."""

import re
from collections.abc import Callable, Iterator, Sequence

from comarker.errors import cause_of
from comarker.formats.banks import keysection
from comarker.formats.banks.bank import STRAY_TEXT, BankFile, Part, Source, line_place
from comarker.formats.banks.choices import resolve_key, split_options, typed_letters
from comarker.formats.banks.drafts import KEY_IN_STEM, KINDS, Draft
from comarker.formats.banks.outline import Outline
from comarker.formats.banks.plaintext import Line, cuts, joined
from comarker.formats.documents.pictures import with_pictures
from comarker.formats.splicing import Edit
from comarker.records import Question
from comarker.wording import Message

_TAGS = re.compile(
    rf"\A(?:[\d/\s]+(?:{KINDS})题\s*\n|\s*[(（\[【](?:(?:{KINDS})题?)?[,，\s]*(?:[\d.]+\s*分)?(?<=[题分选断空答择])[)）\]】])+"
)
_KEY_THEN_REASON = re.compile(r"([A-H]+)(?:[\s。.．，,]+|(?=[(（]))(\S.*)", re.DOTALL)
_STARRED = re.compile(r"^\*(?=[A-Ha-h][.)])", re.MULTILINE)
_LOOSE_LABEL = re.compile(r"^[A-HＡ-Ｈ](?:\s|[一-鿿]|$)", re.MULTILINE)
_RUN_ON = re.compile(r"\n|\s[B-HＢ-Ｈ]")
_STRAY_LABEL = re.compile(r"^[A-HＡ-Ｈ][.．、)）](?!\s*[A-Z][^a-z])", re.MULTILINE)
_TRUTH_OPTIONS = re.compile(r"(?:[AＡ]\s*|^|(?<=\s))(对|正确)\s*[BＢ]?\s*(错误?)\Z", re.MULTILINE)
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
    # Without punctuation after the letters, a line with none is as likely an option that lost its letter.
    loose = _LOOSE_LABEL.search(body) and (options or named or not marked)
    if (loose or (named and not options and not marked)) and (
        not options or any(map(_RUN_ON.search, options))
    ):
        return _mended(body)
    return stem, options


def _question(draft: Draft) -> tuple[str, list[str], str, str]:
    """Raises ValueError with the cause."""
    for entry in draft.entries:
        if draft.text("answer"):
            draft.texts.setdefault("explanation", []).append(entry.text)
        else:
            draft.field_name = "explanation" if entry.explains else "answer"
            draft.texts.setdefault(draft.field_name, [])
            draft.take(draft.last, entry.text)
    body, key, explanation = draft.text("body"), draft.text("answer"), draft.text("explanation")
    key = key or "".join(body[star.end()] for star in _STARRED.finditer(body))
    stem, options = (body, []) if draft.in_parts else _body(_STARRED.sub("", body), key, draft.marked)
    stem = _TAGS.sub("", stem).removesuffix("\n正确\n错误" if options else "")
    inside = [found for found in KEY_IN_STEM.finditer(stem) if options or not typed_letters(found[2])]
    if len(inside) == 1 and key in ("", inside[0][2]):
        key, stem = inside[0][2], KEY_IN_STEM.sub(r"\1 \3", stem)
    key = resolve_key(key, options)
    if options and not typed_letters(key) and (reasoned := _KEY_THEN_REASON.fullmatch(key)):
        key, explanation = resolve_key(reasoned[1], options), f"{reasoned[2]}\n{explanation}"
    if options and len(key) < 9 and max(typed_letters(key), default=0) >= len(options):
        raise ValueError(
            Message("its answer is {key}, but it has {count} options", key=key, count=len(options))
        )
    if not draft.marked and not key and (not options or _LOOSE_LABEL.search(body) or "answer" in draft.texts):
        raise ValueError(Message("it has no number, and its answer is missing"))
    if draft.passage and not stem:  # a gap in the passage, known only by its number
        stem = f"({draft.number})"
    return "\n".join([*(draft.passage.lines if draft.passage else ()), stem]), options, key, explanation


def read_text(
    text: str,
    source: Source,
    bank: BankFile,
    place: Callable[[Line], str],
    finish: Callable[[Question, Draft], Question] = lambda question, _: question,
) -> Outline:
    """`finish` adds what the document holds beyond its text."""
    outline = Outline(text)
    problems, read = outline.problems, {}
    for position, draft in enumerate(outline.drafts):
        try:
            read[position] = _question(draft)
        except ValueError as error:
            problems.append((draft.first, cause_of(error)))
            for neighbour in outline.drafts[max(0, position - 1) : position + 2] if not draft.marked else ():
                neighbour.doubts.append(STRAY_TEXT)
    for position, (stem, options, key, explanation) in read.items():
        draft = outline.drafts[position]
        stem, *options = (with_pictures(one, source.find_picture) for one in (stem, *options))
        question = Question(
            "",
            stem,
            tuple(options),
            key,
            explanation,
            place(draft.first),
            doubts=tuple(draft.doubts),
            number="" if draft.number is None else str(draft.number),
        )
        bank.add(
            finish(question, draft),
            ([*cuts(text, draft.first, draft.last), *draft.other_cuts], draft.entries),
        )
    for line, cause in sorted(problems):
        bank.report(place(line), cause)
    return outline


def read(source: Source, bank: BankFile) -> None:
    read_text(source.text, source, bank, lambda line: line_place(source.path, line.number))


def edits(part: Part, text: str) -> Iterator[Edit]:
    """The numbers that were typed stay as they are, so references to them still hold."""
    gone = part.gone()
    yield from (edit for spans, _ in gone for edit in spans)
    if entries := {entry for _, apart in gone for entry in apart}:
        yield from keysection.cuts(
            [entry for draft in Outline(text).drafts for entry in draft.entries], entries
        )


def write(parts: Sequence[Part]) -> bytes:
    def headed(part: Part) -> Iterator[Edit]:
        if part is not parts[0]:  # which ends the last passage and section of the bank before
            yield Edit(0, 0, f"--- {part.source.path.stem} ---\n\n")
        yield from edits(part, part.source.text)

    return joined(parts, headed)
