"""The difference between two questions, in words for an editor."""

from comarker.questions.differences import Comparison, Reading, weight
from comarker.questions.normalised import FALSE, NONE_OF_THEM, TRUE
from comarker.questions.normalising import PICTURE, shown
from comarker.wording import Message, joined

EDITS_SHOWN, SHOWN_CHARACTERS = 3, 40
SAME_TEXT = Message("the same, apart from any numbering, markup or punctuation")


def shortened(text: str) -> str:
    return text if len(text) <= SHOWN_CHARACTERS else f"{text[:SHOWN_CHARACTERS]}…"


def added(text: str, is_new: bool) -> str:
    return Message("{text} added", text=text) if is_new else Message("{text} removed", text=text)


def _naming_pictures(text: str) -> Message:
    """Their hashes mean nothing to an editor."""
    first, *rest = map(shortened, PICTURE.split(text))
    picture = Message("[{name}]", name=Message.term("picture"))
    return joined([first, *(part for after in rest for part in (picture, after))], "")


def changed(old: str, new: str) -> str:
    if PICTURE.search(old + new):
        named = [_naming_pictures(text) for text in (old, new) if text]
        return joined(named, " → ") if old and new else added(named[0], bool(new))
    before, after = shortened(old), shortened(new)
    return f"{before} → {after}" if old and new else added(f"“{after or before}”", bool(new))


def edits_shown(pair: Comparison, only: list[str] | None = None) -> str:
    edits = [edit for edit in pair.edits if only is None or not set(only).isdisjoint(edit[0] + edit[1])]
    heaviest = sorted(edits, key=lambda edit: -max(map(weight, edit[0] + edit[1])))[:EDITS_SHOWN]
    return joined((changed(*map(shown, edit)) for edit in edits if edit in heaviest), "; ")


def forms_shown(forms: list[tuple[str, str]]) -> str:
    return joined((changed(*form) for form in forms[:EDITS_SHOWN]), "; ")


def overlap_reason(pair: Comparison, disagree: bool) -> str:
    if disagree:
        return Message("they test one fact, and their keys disagree about it")
    if pair.a.is_statement != pair.b.is_statement:
        return Message("they test one fact, and one of them is true/false")
    return joined(filter(None, [Message("they test one fact"), edits_shown(pair)]), "; ")


def _key(reading: Reading) -> str:
    question = reading.question
    if reading.is_lettered:
        return reading.key.upper()
    if question.key in ({TRUE}, {FALSE}):
        return Message("true") if question.key == {TRUE} else Message("false")
    if question.key == {NONE_OF_THEM}:
        return Message("none of these")
    return shortened(" + ".join(sorted(map(shown, question.key))))


def reason(pair: Comparison) -> str:
    a, b = pair.a.question, pair.b.question
    parts: list[str] = []
    if pair.keys in ("clash", "unrelated"):
        parts.append(Message("key {old} → {new}", old=_key(pair.a), new=_key(pair.b)))
    if a.stem != b.stem:
        parts.append(edits_shown(pair) or forms_shown(pair.forms) or Message("word forms differ"))
    if sorted(a.options) == sorted(b.options):
        parts += [Message("options reordered")] * (a.options != b.options)
    elif a.options and b.options:
        replaced = max(len(set(a.options) - set(b.options)), len(set(b.options) - set(a.options)))
        parts.append(
            Message(
                "{changed} of {total} options changed",
                changed=replaced,
                total=max(len(a.options), len(b.options)),
            )
        )
    else:
        parts.append(Message("only one has options"))
    if bool(a.key) != bool(b.key):
        parts.append(Message("only one has a key"))
    return joined(parts, "; ") or SAME_TEXT
