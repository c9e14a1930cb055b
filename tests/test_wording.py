import ast
import copy
import re
import string
from pathlib import Path

import comarker
from comarker.wording import Message, catalogue, joined, translated

SOURCE = Path(comarker.__file__).parent


def templates():
    for path in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if (
                isinstance(node, ast.Call)
                and getattr(node.func, "id", "") == "Message"
                and isinstance(node.args[0], ast.Constant)
            ):
                yield node.args[0].value
    for path in SOURCE.rglob("*.html"):
        yield from re.findall(r'\b_\("([^"]+)"', path.read_text(encoding="utf-8"))


def fields(template):
    return {name for _, name, _, _ in string.Formatter().parse(template) if name} - {"plural"}


def test_every_sentence_has_a_translation_with_the_same_values():
    chinese = catalogue("zh")
    assert not set(templates()) - set(chinese)
    assert all(fields(english) == fields(text) for english, text in chinese.items())


def test_a_users_braces_stay_text_and_values_are_translated_too():
    words = joined([Message("It is not in {language}.", language=Message("English")), "{0} {x}"])
    assert words == "It is not in English. {0} {x}"
    assert translated(copy.deepcopy(words), "zh") == "这篇作文不是用英语写的。 {0} {x}"
