"""Keys that have no label, or an unusual one."""

import re
from collections.abc import Callable, Iterator
from itertools import islice, takewhile

from comarker.formats.banks.fields.choices import split_options, typed_letters
from comarker.formats.banks.typed import keysection
from comarker.formats.banks.typed.drafts import KEY_IN_STEM
from comarker.formats.banks.typed.habits.habit import Page, spelling
from comarker.formats.banks.typed.habits.respelling import Change
from comarker.formats.banks.typed.habits.signs import TRUTH, is_asking, is_key
from comarker.formats.banks.typed.numbering import number_in
from comarker.records.questions import TRUTHS

_BARE_KEY = re.compile(rf"[A-H]+|{TRUTH}")
_MOST_TITLES = 20
_DIGITS = re.compile(r"\d{1,6}")
_NUMBERED_ANSWER = re.compile(r"(?:答案?|A|(?i:ans(?:wer)?))\s?(\d{1,6})\s?[:：.．、)]")
_LONGEST_TITLE = 40


def usual_key(pattern: str, template: str) -> Callable[[Page], Iterator[Change]]:
    """A way of showing keys that counts only if most questions have it, and with several letters.

    A few may end in `int *`, or in a blank before the unit A.
    """
    compiled = re.compile(pattern)

    def changes(page: Page) -> Iterator[Change]:
        questions = page.roles.count("a")
        if 2 * page.roles.count("k") < questions:
            found = {at: key for at, text in enumerate(page.texts) if (key := compiled.match(text))}
            spread = len({page.roles.rfind("a", 0, at + 1) for at in found})
            if 3 * spread >= 2 * questions and len({key["key"] for key in found.values()}) > 1:
                yield from (page.rewritten(at, key.expand(template)) for at, key in found.items())

    return changes


def numbered_answers(page: Page) -> Iterator[Change]:
    """`A3:` or `答案3：` in question 3."""
    for position in page.matching(_NUMBERED_ANSWER.match):
        found, above = _NUMBERED_ANSWER.match(page.texts[position]), page.roles.rfind("n", 0, position)
        number = number_in(page.texts[above]) if above >= 0 else None
        if found and number and number.value == int(found[1]):
            yield page.rewritten(position, f"答案：{found.string[found.end() :]}")


def _is_bare_key(above: list[str], key: str) -> bool | None:
    """Whether the last line of a question is its key. None if only the other questions can tell."""
    stem, options = split_options("\n".join(above))
    if KEY_IN_STEM.search(stem) or is_asking(key) or key.endswith("]") or keysection.is_title(key):
        return False
    if options:
        return key.isupper() and 0 <= max(typed_letters(key), default=-1) < len(options)
    if len(above) > 1 or split_options(f"{stem}\n{key}")[1] or stem.endswith((":", "：")):
        return False
    return key.casefold() in TRUTHS or is_asking(stem) or None


def keys_on_the_next_line(page: Page) -> Iterator[Change]:
    """Where most questions of a section are followed by one line that asks nothing, that line is the key."""
    for section in re.finditer("[^h]+", page.roles):
        keyless = [b for b in re.compile("n[^n]*").finditer(page.roles, *section.span()) if "k" not in b[0]]
        signs = {
            block.end() - 1: _is_bare_key(
                [line.text for line in page.lines[block.start() : block.end() - 1]],
                page.lines[block.end() - 1].text,
            )
            for block in keyless
            if re.fullmatch("n[ao]+[ato]|nt", block[0])
        }
        found = [at for at, sign in signs.items() if sign is not False]
        if 3 * len(found) >= 2 * len(keyless) and 2 * sum(map(bool, signs.values())) >= len(found):
            yield from (page.rewritten(at, f"答案：{page.lines[at].text}") for at in found)


def dialogue(page: Page) -> Iterator[Change]:
    """`Q:` and `A:`, or questions and answers in turn with no labels at all."""
    texts = page.texts
    for run in re.finditer("[nt]a(?![ao])", page.roles):
        if texts[run.start()][0] == "Q" and re.match("A[:：]", texts[run.start() + 1]):
            yield page.rewritten(run.start() + 1, f"Answer:{texts[run.start() + 1][2:]}")
    if (
        len(texts) > 3
        and re.fullmatch("(?:tt)+", page.roles)
        and all(map(is_asking, texts[::2]))
        and not any(map(is_asking, texts[1::2]))
    ):
        yield from (
            page.rewritten(at, ("Question: ", "Answer: ")[at % 2] + text) for at, text in enumerate(texts)
        )


def untitled_keys(page: Page) -> Iterator[Change]:
    """The numbers start again, and now keys follow them. Whatever short line stands above is their title."""
    first = page.roles.find("n")
    opening = number_in(page.lines[first].text) if first >= 0 else None
    for position in page.matching(_DIGITS.match):
        line = page.lines[position]
        digits = _DIGITS.match(line.text)
        if position <= first or not opening or not digits or int(digits[0]) > opening.value:
            continue
        if not (entries := keysection.entries_in(line.text, 0)):
            continue
        text, below = entries[0].text, page.roles[position + 1 : position + 2]
        if not (is_key(text) or (not text and below == "k")) or below == "a":
            continue
        while page.roles[position - 1] == "h" and not keysection.is_title(page.lines[position - 1].text):
            position -= 1
        above = page.lines[position - 1]
        if keysection.is_title(above.text):
            continue
        titled = page.roles[position - 1] == "t" and len(above.text) <= _LONGEST_TITLE
        titled &= above.start in page.outline.loose or bool(
            re.search("答|解|(?i:answer|key|solution)", above.text)
        )
        start = above.start if titled else page.lines[position].start
        yield Change(start, above.end if titled else start, "参考答案\n", stays=titled)


def unnumbered_keys(page: Page) -> Iterator[Change]:
    """Under the title of the answers, a bare key for each question in turn."""
    for title in islice(page.matching(keysection.is_title), _MOST_TITLES):
        lines = range(title + 1, len(page.texts))
        keys = [*takewhile(lambda at: _BARE_KEY.fullmatch(page.texts[at]), lines)]
        if len(keys) > 1 and len(keys) == page.roles.count("n", 0, title):
            numbers = (number_in(page.texts[at]) for at in range(title) if page.roles[at] == "n")
            for at, number in zip(keys, filter(None, numbers), strict=True):
                yield page.rewritten(at, f"{number.value}. {page.texts[at]}")


def trivia(page: Page) -> Iterator[Change]:
    """`#Q` before a question and `^` before its key, as in OpenTriviaQA."""
    if "#Q " in page.text and re.search(r"(?m)^\^ ", page.text):
        yield from spelling(r"^#Q ", "Question: ")(page)
        yield from spelling(r"^\^ ", "Answer: ")(page)
