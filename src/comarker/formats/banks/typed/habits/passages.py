"""Passages that no instruction announces."""

import re
from collections.abc import Iterator
from itertools import takewhile

from comarker.formats.banks.fields.choices import split_options
from comarker.formats.banks.typed.drafts import PASSAGE_LABEL
from comarker.formats.banks.typed.habits.habit import Page
from comarker.formats.banks.typed.habits.respelling import Change
from comarker.formats.banks.typed.habits.signs import OTHER_NUMBER

_CITES_TEXT = re.compile(
    r"(?i:\bthe (?:passage|text|author|writer|article|story|poem)\b)|本文|文中|选文|上文|短文|材料|作者"
)
_PASSAGE_TITLE = re.compile(
    r"[(（\[【]?[A-H][)）\]】]?|(?i:text|reading) \w{1,5}\W*|[【\[]?材料[一二三四五六\d][】\]:：]*"
)
_SHORTEST_PASSAGE = 60
"""In bytes, since a Chinese character says more than a letter."""
_MOST_TITLES = 20
"""Between two questions."""


def lettered_passages(page: Page) -> Iterator[Change]:
    """A long text under a bare letter or a title such as `Text 2`, outside any question."""
    titled = {at for at in page.matching(_PASSAGE_TITLE.fullmatch) if len(page.texts[at]) < 16}
    for block in re.finditer("^[^n]+|n[^n]*", page.roles if titled else ""):
        span = range(*block.span())
        titles = [at for at in span if at in titled]
        for at in titles[:_MOST_TITLES]:
            under = takewhile(lambda later: page.roles[later] == "t", range(at + 1, block.end()))
            texts = takewhile(
                lambda text: not OTHER_NUMBER.match(text), (page.lines[later].text for later in under)
            )
            long = sum(len(text.encode()) for text in texts) >= _SHORTEST_PASSAGE
            if long and (block[0][0] != "n" or _ends_question(page, span, at, set(titles))):
                yield page.rewritten(at, PASSAGE_LABEL)


def _ends_question(page: Page, question: range, at: int, titles: set[int]) -> bool:
    """Whether a title under a question's number is not its option's letter, nor in its stem or explanation."""
    above, below = (
        "".join(page.roles[n] for n in part if n not in titles)
        for part in (range(question.start, at), range(at, question.stop))
    )
    if re.search("[ao]", below):
        return False
    if page.roles[at] == "t":
        return bool(re.search("[akh]", above)) and "e" not in above.rpartition("h")[2]
    options = split_options("\n".join(line.text for line in page.lines[question.start : at]))[1]
    letters = "".join(page.lines[title].text.strip("(（[【")[0] for title in sorted(titles))
    if "a" in above:
        return "k" in above or (len(options) > 1 and letters[0] != chr(ord("A") + len(options)))
    return bool(re.search("[kh]", above)) or not letters.startswith("AB")


def untitled_passages(page: Page) -> Iterator[Change]:
    """A long text that belongs to no question, before questions that speak of one."""
    for run in re.finditer(r"(?<!t)t++(?=n)", page.roles):
        lines, ahead = page.lines[run.start() : run.end()], page.lines[run.end() : run.end() + 15]
        if sum(len(line.text) for line in lines) > 150 and any(
            _CITES_TEXT.search(line.text) for line in ahead
        ):
            loose = [line for line in lines if line.start in page.outline.loose]
            if sum(len(line.text) for line in loose) > 150:
                yield Change(loose[0].start, loose[0].start, f"{PASSAGE_LABEL}\n")
