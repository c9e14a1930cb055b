"""A Chinese reader gets no English. One file or folder is checked with, say, `-k formats/banks`."""

import copy
import errno
import tomllib
from functools import cache
from pathlib import Path

import pytest
from untranslated import fields, read_file, read_page, read_python

import comarker
from comarker.errors import cause_of
from comarker.wording import Message, counted, either, joined, listed, translated

PACKAGE = Path(comarker.__file__).parent
SOURCES = sorted([*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.html")])
CATALOGUES = sorted(PACKAGE.glob("locale/zh/*.toml"))


def short_name(path):
    return path.relative_to(PACKAGE).as_posix()


@cache
def entries(path):
    return tomllib.loads(path.read_text(encoding="utf-8"))


@pytest.mark.parametrize("path", SOURCES, ids=short_name)
def test_what_users_read_is_translated(path):
    if faults := sorted(read_file(path).faults):
        pytest.fail("\n".join(f"{short_name(path)}:{line}: {fault}" for line, fault in faults), pytrace=False)


@pytest.mark.parametrize("path", CATALOGUES, ids=short_name)
def test_each_translation_is_used_has_the_same_fields_and_is_the_only_one(path):
    used = set().union(*(read_file(source).templates | read_file(source).literals for source in SOURCES))
    faults = []
    for english, chinese in entries(path).items():
        faults += [f"unused: {english!r}"] * (english not in used)
        faults += [f"other fields: {english!r}"] * (fields(english) != fields(chinese))
        others = [other.name for other in CATALOGUES if entries(other).get(english, chinese) != chinese]
        faults += [f"translated otherwise in {name}: {english!r}" for name in others]
    if faults:
        pytest.fail("\n".join(f"{short_name(path)}: {fault}" for fault in faults), pytrace=False)


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        ('Message("Nobody wrote this")', "no Chinese"),
        ('counted(2, "unicorn")', "no Chinese"),
        ('Finding("new_flag", reason)', "no Chinese"),
        ('Message(f"row {n}")', "not a literal"),
        ('Message("{place}: {cause}", place=place)', "has no value"),
        ('Message("{cause}", cause="it is damaged")', "plain English"),
        ('ComarkerError(f"{path} is gone")', "plain text"),
        ('ComarkerError(words, hint="Retry")', "plain text"),
        ('CAUSE = "damaged"\ndef read(): raise ValueError(CAUSE)', "plain text"),
        ('Problem(f"row {n}", cause)', "plain text"),
        ('Finding("empty", "blank" if blank else reason)', "plain text"),
        ('executor.map(work, chunks, "Working", 3)', "plain text"),
        ('def say():\n place = Message("English")\n return f"{place}: {n}"', "turned into plain text"),
        ('", ".join(finding.reason for finding in findings)', "turned into plain text"),
        ('ComarkerError(Message("Give --scale"))', "outside the hint"),
        ('lines.append(f"Wrote {path} for you.")', "not a Message"),
    ],
)
def test_the_check_sees_each_way_to_lose_a_translation(source, fault):
    assert any(fault in found for _, found in read_python(source).faults)


@pytest.mark.parametrize(
    "page",
    [
        '{{ _("Nobody wrote this") }}',
        "{{ _(flag) }}",
        "<p>Hello</p>",
        '<img alt="Chart">',
        '{{ _("English") ~ n }}',
    ],
)
def test_the_check_sees_english_in_a_page(page):
    assert read_page(page).faults


def test_a_users_braces_stay_text_and_values_are_translated_too():
    words = joined([Message("It is not in {language}.", language=Message("English")), "{0} {x}", "y"])
    assert words == "It is not in English. {0} {x} y"
    assert translated(copy.deepcopy(words), "zh") == "这篇作文不是用英语写的。{0} {x} y"


@pytest.mark.parametrize(
    ("words", "english", "chinese"),
    [
        (listed("abc"), "a, b and c", "a、b、c"),
        (listed("a"), "a", "a"),
        (either("abc"), "a, b or c", "a、b 或 c"),
        (joined("ab", "; "), "a; b", "a；b"),
        (Message("{cell!r}: {size:,}", cell="a", size=1200), "'a': 1,200", "'a'：1,200"),
        (counted(1200, "essay"), "1,200 essays", "1,200 篇作文"),
        (Message.term("off_topic"), "off topic", "离题"),
        (
            Message("{path}: {cause}.", path="a. b.csv", cause=cause_of(OSError(errno.ENOSPC, "full"))),
            "a. b.csv: No space left on device.",
            "a. b.csv：磁盘已满。",
        ),
    ],
)
def test_lists_and_punctuation_follow_the_language(words, english, chinese):
    assert (words, translated(words, "en"), translated(words, "zh")) == (english, english, chinese)
