"""One item of QTI 2.x."""

from comarker.formats.archives import Element, local_name
from comarker.formats.banks.bank import NOT_A_QUESTION
from comarker.formats.banks.fields import gaps
from comarker.formats.banks.fields.choices import letters
from comarker.formats.banks.programs.markup import inner_text
from comarker.formats.documents.pictures import Finder

_CHOICES = ("simpleChoice", "inlineChoice", "simpleAssociableChoice", "gapText", "gapImg")
_HIDDEN = ("feedbackInline", "feedbackBlock", "rubricBlock", "endAttemptInteraction")
_TARGETS = ("hottext", "gap", "hotspotChoice", "associableHotspot")
_IN_A_LINE = ("textEntryInteraction", "inlineChoiceInteraction")


def _right(declaration: Element) -> list[str]:
    values = [value.text or "" for value in declaration.iterfind("{*}correctResponse/{*}value")]
    if not values or declaration.get("baseType") == "string":
        entries = declaration.iter("{*}mapEntry")
        mapped = [gaps.Answer(one.get("mapKey", ""), float(one.get("mappedValue", "0"))) for one in entries]
        least = (
            max((one.weight for one in mapped), default=0)
            if declaration.get("cardinality") == "single"
            else 0
        )
        values += [one.text for one in mapped if one.weight > 0 and one.weight >= least]
    return [*dict.fromkeys(value.strip() for value in values)]


def question(item: Element, find: Finder) -> tuple[str, list[str], str, str]:
    """The stem, options, key and explanation. Raises ValueError with the cause."""
    body = item.find("{*}itemBody")
    named = [(local_name(one), one) for one in ([] if body is None else body.iter("{*}*"))]
    interactions = [one for name, one in named if name.endswith("Interaction") and name not in _HIDDEN]
    if not interactions:
        raise ValueError(NOT_A_QUESTION)
    plain_choice = len(interactions) == 1 and local_name(interactions[0]) in (
        "choiceInteraction",
        _IN_A_LINE[1],
    )

    def choices(holder: Element) -> dict[str, str]:
        found = holder.iter(*(f"{{*}}{name}" for name in _CHOICES))
        return {one.get("identifier"): inner_text(one, find, special) for one in found}

    def special(element: Element) -> str | None:
        name = local_name(element)
        if name == "rubricBlock" and "candidate" in element.get("view", ""):
            return None
        if name == "feedbackBlock" and any(element in one.iterancestors() for one in interactions):
            return None  # a stage of an adaptive item
        if name in (*_CHOICES, *_HIDDEN):
            return ""
        if name in ("gap", "printedVariable"):
            return gaps.GAP if name == "gap" else f"{{{element.get('identifier')}}}"
        if not name.endswith("Interaction"):
            return None
        offer = "" if plain_choice else gaps.offered(choices(element).values())
        if name in _IN_A_LINE:
            return f"{gaps.GAP} {offer}".strip()
        return f"\n{inner_text(element, find, special)}\n{offer}\n"

    keys, options = [], []
    for declaration in item.iterfind("{*}responseDeclaration"):
        own = [one for one in interactions if one.get("responseIdentifier") == declaration.get("identifier")]
        texts = {
            id: text for one in (interactions if plain_choice else own) for id, text in choices(one).items()
        }
        right = _right(declaration)
        if plain_choice:
            options = [*texts.values()]
            keys += [letters((n for n, id in enumerate(texts) if id in right), options)] if own else []
            continue
        for number, one in enumerate((one for name, one in named if name in _TARGETS), 1):
            texts[one.get("identifier")] = inner_text(one, find) or one.get("coords") or f"gap {number}"
        paired = declaration.get("baseType", "").lower().endswith("pair")
        values = [
            " → ".join(texts.get(id, id) for id in (value.split() if paired else [value])) for value in right
        ]
        ordered = declaration.get("cardinality") == "ordered"
        keys.append(
            " → ".join(values) if ordered else "; ".join(sorted(values)) if paired else " | ".join(values)
        )
    options = options or ([*choices(interactions[0]).values()] if plain_choice else [])
    feedback = "\n".join(inner_text(one, find) for one in item.iterfind("{*}modalFeedback"))
    return inner_text(body, find, special), options, "; ".join(filter(None, keys)), feedback
