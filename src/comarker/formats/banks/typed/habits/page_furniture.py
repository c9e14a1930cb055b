"""Page numbers and running titles, which text copied from pages has in the middle of its questions."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from comarker.formats.banks.typed.habits.habit import Page
from comarker.formats.banks.typed.habits.respelling import Change
from comarker.wording import Message

_PAGE_NUMBER = re.compile(
    r"第\s*\d+\s*页(?:[\s,，/(（]*共\s*\d+\s*页[)）]?)?|共\s*\d+\s*页[\s,，/]*第\s*\d+\s*页"
    r"|(?i:page) \d+(?: ?(?:of|/) ?\d+)?|[-—–]\s*\d+\s*[-—–]"
)
_CONTENT = re.compile(r"[;{}=<>\[\\_]|[(（]\s*[)）]|[。？?:：，,]$|\w\(|[\U000f0000-\U000f007f]")
"""Code, formulas, pictures and pieces of sentences recur too."""
_OWN_NUMBER = re.compile(r"(?<![图表])(?<!ure)(?<!ble)(?<!ig\.)\s+\d{1,3}$|^\d{1,3}\s+")
_SHORTEST, _LONGEST = 5, 80
_MOST_TOGETHER = 50
_WRAPPED = 60
"""After a line of this many bytes, the next may be the rest of it."""


def _slot(page: Page, above: int, below: int) -> str:
    """What a line between these two would be if it were no page title."""
    around = (page.roles[above] if above >= 0 else "h") + (page.roles[below : below + 1] or "n")
    text = page.lines[above].text
    wrapped = above >= 0 and len(text.encode()) > _WRAPPED
    if around[1] == "a" and around[0] in "hkaoe":
        return "stem"
    if around[0] in "ao" and around[1] in "ok" and not wrapped:
        return "among options"
    if around[1] in "nh" and around[0] in "hkao" and not wrapped:
        return "between questions"
    return "in a stem" if around[0] in "nt" and around[1] in "at" else "elsewhere"


def _is_running(page: Page, positions: Sequence[int], skipped: set[int]) -> bool:
    """A page breaks anywhere, so its title turns up in places that no one part of a question could have."""
    slots, after, own = Counter[str](), {}, set(positions)
    for position in (position for position in positions if position - 1 not in own):
        above, below = position - 1, position + 1
        while above in skipped and position - above < _MOST_TOGETHER:
            above -= 1
        while below in skipped and below - position < _MOST_TOGETHER:
            below += 1
        if above not in after:
            after[above] = slot = _slot(page, above, below)
            slots[slot] += 1
    among = [above for above, slot in after.items() if slot == "among options"]
    if slots["stem"] or any("n" not in page.roles[a:b] for a, b in pairwise(among)):
        return False
    if not among and len({_PAGE_NUMBER.sub("", page.lines[position].text) for position in positions}) > 1:
        return False  # the numbers may be what tells the questions apart
    if among and slots["between questions"]:
        return True
    unlike = len({page.lines[above].text for above in among})
    return len(positions) > 2 and (
        unlike > 1 or bool(slots["in a stem"] and (among or slots["between questions"]))
    )


def page_numbers(page: Page) -> Iterator[Change]:
    lines = (page.lines[position] for position in page.matching(_PAGE_NUMBER.fullmatch))
    return (Change(line.start, line.end, stays=True) for line in lines)


def running_titles(page: Page) -> Iterator[Change]:
    recurring, notes = defaultdict(list), dict[int, str]()
    for position, line in enumerate(page.lines):
        if (
            page.roles[position] == "t"
            and _SHORTEST <= len(line.text) <= _LONGEST
            and not _CONTENT.search(line.text)
        ):
            recurring[_OWN_NUMBER.sub("", _PAGE_NUMBER.sub("", line.text))].append(position)
    repeated = [positions for positions in recurring.values() if len(positions) > 1]
    # A footer and the next page's header stand together, so each is judged with the other out of the way.
    for positions in repeated:
        fellows = {
            position + step
            for step in (-1, 1)
            if len({page.lines[n + step].text for n in positions if 0 <= n + step < len(page.lines)}) == 1
            for position in positions
            if page.roles[position + step : position + step + 1] == "t"
        }
        if _is_running(page, positions, {*positions, *fellows}):
            text = page.lines[positions[0]].text[:40]
            notes |= dict.fromkeys(positions, "")
            notes[positions[0]] = Message(
                "this line recurs, and was taken for a page title: {text}", text=text
            )
    for position, note in notes.items():
        yield Change(page.lines[position].start, page.lines[position].end, stays=True, note=note)
