"""One item of QTI 1.2."""

from collections import defaultdict
from collections.abc import Iterable

from comarker.formats.archives import Element, local_name
from comarker.formats.banks.bank import NOT_A_QUESTION
from comarker.formats.banks.fields import gaps
from comarker.formats.banks.fields.choices import letters
from comarker.formats.banks.programs.markup import inner_text, literal
from comarker.formats.documents.pictures import Finder, from_base64, picture, referenced, with_pictures

_RESPONSES = tuple(f"{{*}}response_{kind}" for kind in ("lid", "str", "num", "xy", "grp"))
_MEDIA = ("{*}matimage", "{*}mataudio", "{*}matvideo", "{*}matapplication")
_BOUNDS = {"vargte": "≥", "vargt": ">", "varlte": "≤", "varlt": "<"}
_TESTS = tuple(f"{{*}}{name}" for name in ("varequal", "varsubstring", "varsubset", "varinside", *_BOUNDS))


def field(item: Element, label: str) -> str:
    entries = item.iterfind("{*}itemmetadata//{*}qtimetadatafield")
    found = (one.findtext("{*}fieldentry", "") for one in entries if one.findtext("{*}fieldlabel") == label)
    return next(found, "").strip()


def material(holder: Element, find: Finder, without: Iterable[str] = ()) -> str:
    """The text and pictures in an element, apart from those inside the tags `without`."""
    outside = {inner for tag in without for part in holder.iter(tag) for inner in part.iter()}
    texts = []
    for one in holder.iter("{*}mattext", "{*}matemtext", "{*}mat_formattedtext", *_MEDIA):
        if one in outside:
            continue
        if not local_name(one).endswith("text"):
            texts.append(
                referenced(one.get("uri"), find) if one.get("uri") else picture(from_base64(one.text or ""))
            )
        elif len(one):
            texts.append(inner_text(one, find))
        else:
            plain = one.get("texttype") == "text/plain"
            texts.append(literal(one.text) if plain else with_pictures(one.text or "", find))
    return "\n".join(filter(None, map(str.strip, texts)))


def _score(condition: Element) -> float:
    scores = [float(condition.get("title") == "correct")]  # Blackboard scores by the title
    for change in condition.iterfind("{*}setvar"):
        try:
            scores.append(float(change.text or 0) * (-1 if change.get("action") == "Subtract" else 1))
        except ValueError:
            scores.append(float("max" in change.text))
    return max(scores)


def _right(item: Element, response: Element, only: bool) -> list[str]:
    """The values that score for a response: idents of choices, or text."""
    scored = defaultdict(list)
    for condition in item.iter("{*}respcondition"):
        for test in condition.iter(*_TESTS):
            negated = sum(1 for _ in test.iterancestors("{*}not")) % 2
            if not negated and (only or test.get("respident") == response.get("ident")):
                scored[_score(condition)].append(
                    _BOUNDS.get(local_name(test), "") + (test.text or "").strip()
                )
    scores = [score for score in scored if score > 0]
    if response.get("rcardinality", "Single") == "Single":
        scores = sorted(scores)[-1:]
    values = [*dict.fromkeys(value for score in scores for value in scored[score] if value)]
    return [value for value in values if value[0] not in _BOUNDS.values()] or values


def question(item: Element, find: Finder) -> tuple[str, list[str], str, str]:
    """The stem, options, key and explanation. Raises ValueError with the cause."""
    responses, shown = [*item.iter(*_RESPONSES)], item.find("{*}presentation")
    kind = field(item, "question_type")
    if shown is None or (not responses and kind in ("", "text_only_question")):
        raise ValueError(NOT_A_QUESTION)
    general = (
        one
        for one in item.iter("{*}itemfeedback")
        if one.get("ident", "").lower() in ("general_fb", "solution")
    )
    explanation = "\n".join(material(one, find) for one in general)
    only = len(responses) == 1
    lines = [material(shown, find, ["{*}response_label"] if only else _RESPONSES)]
    keys = [formula.text or "" for formula in item.iterfind(".//{*}formulas/{*}formula")]
    for response in responses:
        labels = {one.get("ident"): material(one, find) for one in response.iter("{*}response_label")}
        labels = labels if any(labels.values()) else {}
        right, ordered = _right(item, response, only), response.get("rcardinality") == "Ordered"
        typed = kind == "fill_in_multiple_blanks_question"  # its choices are the accepted answers
        if only and labels and not ordered and not typed:
            options = [*labels.values()]
            return (
                lines[0],
                options,
                letters((n for n, id in enumerate(labels) if id in right), options),
                explanation,
            )
        prompt = "" if only else material(response, find, ["{*}response_label"])
        if typed:  # Canvas names each blank, often at random
            lines[0], prompt = (
                lines[0].replace(f"[{response.get('ident', '').removeprefix('response_')}]", gaps.GAP),
                "",
            )
        else:
            lines.append(f"{prompt} {gaps.offered(labels.values())}".strip())
        values = labels.values() if typed and labels else [labels.get(value, value) for value in right]
        areas = [(one.text or "").strip() for one in response.iterfind(".//{*}response_label[@rarea]")]
        if key := (" → " if ordered else " | ").join(values or areas):
            keys.append(f"{prompt} → {key}" if prompt else key)
    return "\n".join(filter(None, lines)), [], "; ".join(keys), explanation
