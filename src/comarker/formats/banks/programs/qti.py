"""Banks in QTI: one XML file, or a package in a zip or a folder."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from comarker.errors import cause_of
from comarker.formats.archives import Element, edited_xml, is_clutter, linked, local_name, parse_xml, zipped
from comarker.formats.banks.bank import BankFile, Content, Part, Source, line_place
from comarker.formats.banks.fields.kinds import kind_named
from comarker.formats.banks.programs import qti1, qti2
from comarker.formats.banks.programs.qti_draws import Pools
from comarker.formats.documents.pictures import Finder
from comarker.records import Question
from comarker.wording import Message

MANIFEST = "imsmanifest.xml"
ROOTS = ("questestinterop", "assessmentItem")
_FULL_COPIES = "non_cc_assessments/"
"""Where a Canvas cartridge holds each quiz again, with the kinds of question that the standard lacks."""
_ALONE = ""
"""The name under which a bank that is one XML file stands in for a package."""
_NAMESPACE = re.compile(rb"""(\sxmlns:\w+="[^"<>\s]*)\s[^"<>]*""")


def _parsed(data: bytes) -> Element:
    """New Quizzes writes two addresses, with a space between, as the name of a namespace that it never uses."""
    return parse_xml(_NAMESPACE.sub(rb"\1", data[:2000]) + data[2000:])


def _files(source: Source, bank: BankFile) -> Mapping[str, bytes]:
    return {_ALONE: source.data} if bank.format == "qti" else source.files


def _documents(files: Mapping[str, bytes]) -> list[str]:
    names = (n for n in files if n == _ALONE or (n.lower().endswith((".xml", ".qti")) and not is_clutter(n)))
    return sorted(names, key=lambda name: (_FULL_COPIES not in name, name))


def _items(root: Element) -> list[Element]:
    return {"questestinterop": [*root.iter("{*}item")], "assessmentItem": [root]}.get(local_name(root), [])


def _finder(source: Source, files: Mapping[str, bytes], name: str) -> Finder:
    def find(reference: str) -> bytes | None:
        bare = reference.rpartition("FILEBASE$/")[2]
        if name == _ALONE:
            return source.find_picture(bare)
        places = [place for place in (linked(name, bare), bare, f"web_resources/{bare}") if place in files]
        if not places and len(ending := [place for place in files if place.endswith(f"/{bare}")]) == 1:
            places = ending
        return files[places[0]] if places else None

    return find


def _question(
    item: Element, by_ident: Mapping[str, Element], find: Finder
) -> tuple[str, list[str], str, str]:
    if local_name(item) == "assessmentItem":
        return qti2.question(item, find)
    stem, options, key, explanation = qti1.question(item, find)
    sections = reversed([*item.iterancestors("{*}section")])
    passages = [one for section in sections for one in section.iterfind("{*}presentation_material")]
    if (stimulus := by_ident.get(qti1.field(item, "parent_stimulus_item_ident"))) is not None:
        passages.append(stimulus)
    return "\n".join([*(qti1.material(one, find) for one in passages), stem]), options, key, explanation


def read(source: Source, bank: BankFile) -> None:
    """Canvas writes one question into its bank and twice into each quiz. Its anchor lists every copy."""
    files = _files(source, bank)
    copies: dict[tuple[str, str], int] = {}
    pools = Pools()
    for name in _documents(files):
        file = Message("{path}, {name}", path=source.path, name=name) if name else str(source.path)
        try:
            root = _parsed(files[name])
        except ValueError as error:
            bank.report(file, cause_of(error))
            bank.obstacle = Message(
                "{name} cannot be read, and may refer to questions that would be removed", name=name
            )
            continue
        find, items = _finder(source, files, name), _items(root)
        by_ident = {item.get("ident"): item for item in items}
        met: dict[tuple[str, str], int] = {}
        for position, item in enumerate(items):
            place, id = line_place(file, item.sourceline), item.get("ident") or item.get("identifier", "")
            try:
                question = _question(item, by_ident, find)
            except ValueError as error:
                bank.report(place, cause_of(error))
                continue
            original = qti1.field(item, "assessment_question_identifierref") or id
            quiz = next((one.get("ident", "") for one in item.iterancestors("{*}assessment")), "")
            linked_copy = (original, repr(question))
            twin = (
                copies.get(linked_copy, copies.get((id, quiz)))
                if MANIFEST in files and item is not root
                else None
            )
            if twin is None:
                twin = len(bank.questions)
                stem, options, key, explanation = question
                kind = kind_named(qti1.field(item, "question_type"))
                read = Question(id, stem, tuple(options), key, explanation, place, stated_kind=kind)
                bank.add(read, [], _bank_title(item))
            if twin < len(bank.questions):
                bank.anchors[twin].append((name, position))
                pools.add(name, item, twin)
                full = [(id, quiz), (original, quiz)] if _FULL_COPIES in name and quiz else []
                met |= dict.fromkeys([linked_copy, *full], twin)
        copies |= met
        pools.note_draws(name, root)
        for resource in root.iterfind("{*}resources/{*}resource[@href]"):
            if "qti" in resource.get("type", "") and linked(name, resource.get("href")) not in files:
                bank.report(
                    file, Message("it lists {name}, which is not in the package", name=resource.get("href"))
                )
    bank.reserve(pools.draws())


def _bank_title(item: Element) -> str:
    entries = (
        one for holder in item.iterancestors("{*}objectbank") for one in holder.iterfind("{*}qtimetadata/*")
    )
    return next(
        (
            one.findtext("{*}fieldentry", "")
            for one in entries
            if one.findtext("{*}fieldlabel") == "bank_title"
        ),
        "",
    )


def _check_unreferenced(root: Element, removed: set[Element], ids: set[str]) -> None:
    for element in root.iter("{*}itemref", "{*}bankentry_item", "{*}branchRule", "{*}variable"):
        values = {value.partition(".")[0] for value in element.attrib.values()} | {*element.attrib.values()}
        if values & ids and removed.isdisjoint(element.iterancestors()):
            raise ValueError(
                Message("a quiz refers to the question {id}, which would be removed", id=min(values & ids))
            )


def _pointing(name: str, root: Element, files: set[str]) -> Iterator[Element]:
    """The entries of a manifest or a test that stand for one of these files."""
    for element in root.iter("{*}resource", "{*}assessmentItemRef", "{*}file"):
        own = element.get("href") or next((one.get("href") for one in element.iterfind("{*}file")), "")
        if own and linked(name, own) in files:
            yield element


def _cleaned(part: Part) -> dict[str, bytes]:
    files = dict(_files(part.source, part.bank))
    roots = {name: _parsed(files[name]) for name in _documents(files)}
    items = {name: _items(root) for name, root in roots.items()}
    gone = {items[name][position] for name, position in chain(*part.gone())}
    whole = {name for name, root in roots.items() if root in gone}
    if _ALONE in whole:
        raise ValueError(Message("its only question is a duplicate, and a QTI 2 file cannot be empty"))
    entries = {entry for name, root in roots.items() for entry in _pointing(name, root, whole)}
    resources = {entry.get("identifier") for entry in entries if local_name(entry) == "resource"}
    ids = {
        one.get("ident") or one.get("identifier") for one in gone | entries if one.get("href") or one in gone
    }
    for name, root in roots.items():
        removed = {one for one in root.iter("{*}*") if one in gone or one in entries}
        removed |= {
            one for one in root.iterfind(".//*[@identifierref]") if one.get("identifierref") in resources
        }
        if name in whole:
            del files[name]
            continue
        if local_name(root) != "assessmentItem":
            _check_unreferenced(root, removed, ids - {None})
        if removed:
            files[name] = edited_xml(files[name], root, removed)
    return files


def _joined(first: bytes, second: bytes, path: str) -> bytes:
    """The first document, with the children that the second has at `path` after its own."""
    root, other = parse_xml(first), parse_xml(second)
    into, added = root.find(path), other.find(path)
    if root.tag != other.tag or local_name(root) == "assessmentItem" or into is None or added is None:
        raise ValueError(Message("they are single QTI 2 items, or follow different versions of the standard"))
    if path == ".":
        # The schema allows one assessment or one object bank in a file, but any number of sections.
        ours, theirs = (
            one.xpath("*[local-name()='assessment' or local-name()='objectbank']") for one in (root, other)
        )
        if ours or theirs:
            if len(ours) != 1 or len(theirs) != 1 or ours[0].tag != theirs[0].tag:
                raise ValueError(Message("one is a quiz or an object bank, and another is not"))
            into, added = ours[0], [*theirs[0].iterchildren("{*}section", "{*}item")]
        idents = {item.get("ident") for item in root.iter("{*}item")}
        clash = idents & {item.get("ident") for item in other.iter("{*}item")}
    else:
        clash = ({one.get("identifier") for one in into} & {one.get("identifier") for one in added}) - {None}
        if other.find("{*}organizations//*[@identifierref]") is not None:
            raise ValueError(Message("a package after the first has an outline of its own"))
    if clash:
        raise ValueError(Message("two of them use the identifier {id}", id=min(clash)))
    return edited_xml(first, root, (), into, added)


def write(parts: Sequence[Part]) -> Content:
    files = _cleaned(parts[0])
    for part in parts[1:]:
        for name, data in _cleaned(part).items():
            if name == _ALONE or (name in files and posixpath.basename(name) == MANIFEST):
                files[name] = _joined(files[name], data, "{*}resources" if name else ".")
            elif files.setdefault(name, data) != data and not is_clutter(name):
                raise ValueError(Message("two of them hold different files named {name}", name=name))
    format = parts[0].bank.format
    return files[_ALONE] if format == "qti" else zipped(files) if format == "qti-zip" else files
