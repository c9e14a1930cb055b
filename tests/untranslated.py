"""Finds, without running it, the text in a source file that a Chinese reader would get in English."""

import ast
import inspect
import re
import string
from dataclasses import dataclass, field
from functools import cache

import jinja2
from jinja2 import nodes

from comarker.wording import Message, catalogue, has_words

EXEMPTION = "# not translated"
"""On a line whose text no user reads."""
MAKERS = {"Message", "term", "joined", "listed", "either", "counted", "cause_of"}
WORDED_ATTRIBUTES = {"message", "hint", "reason", "cause"}
SHOWN = {
    "ComarkerError": {0: "message", 1: "hint"},
    "ValueError": {0: ""},
    "Problem": {0: "place", 1: "cause"},
    "Finding": {1: "reason"},
    "Steps": {0: "task"},
    "tracked": {1: "task"},
    "map": {2: "task"},
    "joined": {0: "parts"},
    "listed": {0: "parts"},
    "either": {0: "parts"},
}
"""The arguments that users read, by position and by keyword."""
IN_EVERY_FRONT_END = {"ComarkerError", "ValueError", "Problem", "Finding"}
WORD, PHRASE = re.compile("[A-Za-z]{2}"), re.compile("[a-z]{2} [a-z]{2}")
SENTENCE = re.compile(r"(?:^|\{\} )[A-Z]?[a-z]+(?: [\w{}'`,;:.()-]+){2,}[.?]$")
SAME_IN_CHINESE = re.compile(r"<(script|style|kbd|code)\b.*?</\1>|<[^>]*>|&\w+;|Comarker|English", re.DOTALL)


@dataclass
class Reading:
    templates: set = field(default_factory=set)
    literals: set = field(default_factory=set)
    """Any of them may be a code that reaches `Message.term`."""
    faults: set = field(default_factory=set)

    def need(self, template, line):
        self.templates.add(template)
        if has_words(template) and template not in catalogue("zh"):
            self.faults.add((line, f"no Chinese for {template!r}"))


def fields(template):
    return {name for _, name, _, _ in string.Formatter().parse(template) if name} - {"plural"}


def called(node):
    return isinstance(node, ast.Call) and (getattr(node.func, "id", "") or getattr(node.func, "attr", ""))


def is_text(node):
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def spelt(node):
    if isinstance(node, ast.JoinedStr):
        return "".join(part.value if is_text(part) else "{}" for part in node.values)
    return node.value if is_text(node) else ""


def sources(node, names, followed=frozenset()):
    """The expressions that a value may come from, through names, choices and lists."""
    match node:
        case ast.Name(id=name) if name in names and name not in followed:
            inner, followed = names[name], followed | {name}
        case ast.IfExp():
            inner = [node.body, node.orelse]
        case ast.BoolOp() | ast.Dict():
            inner = node.values
        case ast.List() | ast.Tuple():
            inner = node.elts
        case ast.ListComp() | ast.GeneratorExp():
            inner = [node.elt]
        case ast.Starred() | ast.Subscript(slice=ast.Name()):
            inner = [node.value]
        case _:
            return [node]
    return [source for part in inner for source in sources(part, names, followed)]


def is_plain(node, names, words=WORD):
    for source in sources(node, names):
        if isinstance(source, ast.BinOp) and is_plain(ast.List([source.left, source.right]), {}, words):
            return True
        if called(source) == "format" or words.search(spelt(source)):
            return True
    return False


def is_message(node, names):
    return any(
        called(source) in MAKERS or (isinstance(source, ast.Attribute) and source.attr in WORDED_ATTRIBUTES)
        for source in sources(node, names)
    )


def flattened(node):
    """The values that this expression turns into ordinary text."""
    if isinstance(node, ast.FormattedValue):
        return [node.value]
    if called(node) == "join" and is_text(getattr(node.func, "value", None)):
        return node.args
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        sides = [node.left, node.right]
        return [side for side in sides if called(side) in MAKERS or any(map(spelt, sides))]
    return []


def scoped(node, names):
    """Every node, with what each name is assigned in the function or module round it."""
    if isinstance(node, ast.Module | ast.FunctionDef | ast.AsyncFunctionDef):
        inside = node.body if isinstance(node, ast.Module) else list(ast.walk(node))
        names = names | {argument.arg: [] for argument in inside if isinstance(argument, ast.arg)}
        assigned = {}
        for part in inside:
            if isinstance(part, ast.Assign | ast.AnnAssign | ast.NamedExpr) and part.value:
                target = part.targets[0] if isinstance(part, ast.Assign) else part.target
                assigned.setdefault(getattr(target, "id", ""), []).append(part.value)
        names |= assigned
    yield node, names
    for child in ast.iter_child_nodes(node):
        yield from scoped(child, names)


def call_faults(call, names, is_command):
    name, keywords = called(call), {keyword.arg: keyword.value for keyword in call.keywords}
    if name == "Message":
        if not is_text(call.args[0]):
            yield "the template is not a literal: write each out, or use Message.term for a code"
        elif None not in keywords and fields(call.args[0].value) - set(keywords):
            yield "a field of the template has no value"
        if any(is_plain(value, names, PHRASE) for value in keywords.values()):
            yield "a value of the Message is plain English"
    for position, keyword in SHOWN.get(name, {}).items():
        argument = call.args[position] if position < len(call.args) else keywords.get(keyword)
        if is_plain(argument, names, PHRASE if keyword == "parts" else WORD):
            yield f"{name} is given plain text, not a Message"
        if name in IN_EVERY_FRONT_END and keyword != "hint" and argument and not is_command:
            texts = [spelt(part) for source in sources(argument, names) for part in ast.walk(source)]
            if re.search(r"(?<![\w-])--[a-z]", " ".join(texts)):
                yield "an --option is named outside the hint"


def help_in(node):
    """The command line looks up its help by paragraph: `help=`, and the docstring of a command."""
    if isinstance(node, ast.keyword) and node.arg in ("help", "rich_help_panel") and is_text(node.value):
        yield node.value
    has_docstring = isinstance(node, ast.FunctionDef) and ast.get_docstring(node)
    if has_docstring and re.search(r"@app\.|@with_options|Annotated", ast.unparse(node)):
        yield node.body[0].value


def read_python(source, is_command=False):
    reading, lines, exempt = Reading(), source.splitlines(), set()
    for node, names in scoped(ast.parse(source), {}):
        faults = []
        if isinstance(node, ast.Expr):
            exempt.add(node.value)  # a docstring
        for text in help_in(node) if is_command else ():
            exempt.add(text)
            for paragraph in inspect.cleandoc(text.value).split("\n\n"):
                if not re.match(r"(\d\. )?comarker ", paragraph):
                    reading.need(paragraph, text.lineno)
        if isinstance(node, ast.JoinedStr):
            exempt.update(node.values)
        if isinstance(node, ast.Call):
            faults += call_faults(node, names, is_command)
            position = {"Message": 0, "term": 0, "Finding": 0, "counted": 1}.get(called(node), len(node.args))
            for template in filter(is_text, sources(ast.List(node.args[position : position + 1]), {})):
                exempt.add(template)
                words = template.value if called(node) == "Message" else Message.term(template.value)
                reading.need(words, node.lineno)
        if any(is_message(value, names) for value in flattened(node)):
            faults.append("a Message is turned into plain text: nest it, or use joined")
        if node not in exempt and (text := spelt(node)):
            reading.literals.add(text.replace("_", " "))
            if SENTENCE.search(text):
                faults.append("a sentence is not a Message")
        if faults and not any(EXEMPTION in line for line in lines[node.lineno - 1 : node.end_lineno]):
            reading.faults |= {(node.lineno, fault) for fault in faults}
    return reading


def read_page(source):
    reading, tree = Reading(), jinja2.Environment().parse(source)

    def is_translation(node):
        return isinstance(node, nodes.Call) and getattr(node.node, "name", "") == "_"

    for call in filter(is_translation, tree.find_all(nodes.Call)):
        if isinstance(call.args[0], nodes.Const):
            reading.need(call.args[0].value, call.lineno)
        else:
            reading.faults.add((call.lineno, "the template is not a literal: use _.term(code) for a code"))
    for concatenation in tree.find_all(nodes.Concat):
        if any(map(is_translation, concatenation.nodes)):
            reading.faults.add((concatenation.lineno, "a Message is turned into plain text by ~"))
    reading.literals = {str(constant.value).replace("_", " ") for constant in tree.find_all(nodes.Const)}
    markup = " ".join(data.data for data in tree.find_all(nodes.TemplateData))
    read_aloud = re.findall(r'\b(?:title|alt|placeholder|aria-label)="([^"]*)"', markup)
    for words in re.findall(
        "[A-Za-z]{3,}(?: [A-Za-z]+)*", SAME_IN_CHINESE.sub("|", "|".join([markup, *read_aloud]))
    ):
        reading.faults.add((source.count("\n", 0, source.find(words)) + 1, f"{words!r} is outside _()"))
    return reading


@cache
def read_file(path):
    source = path.read_text(encoding="utf-8")
    if path.suffix == ".html":
        return read_page(source)
    reading = read_python(source, is_command=path.parent.name == "cli")
    if path.name == "wording.py":  # it alone builds templates
        reading.faults = {fault for fault in reading.faults if "not a literal" not in fault[1]}
    return reading
