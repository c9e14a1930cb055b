"""What a run tells a bank's editor, in a few sentences."""

from collections import Counter
from collections.abc import Mapping, Sequence

from comarker.records import Pair, Problem
from comarker.reports.summary import counted

REMOVALS_LISTED = 10


def reading_summary(questions: int, problems: Sequence[Problem]) -> str:
    unread = f", and could not read {counted(len(problems), 'part')}" if problems else ""
    lines = [f"Not read: {problem.place}: {problem.cause}." for problem in problems]
    return "\n".join([*lines, f"Read {counted(questions, 'question')}{unread}."])


def pairs_summary(pairs: Sequence[Pair], removable: int) -> str:
    if not pairs:
        return "No two are alike."
    counts = Counter(pair.verdict for pair in pairs)
    lines = [
        f"Pairs: {counted(counts['conflict'], 'conflict')}, {counted(counts['duplicate'], 'duplicate')}, "
        f"{counts['unsure']:,} unsure, {counted(counts['variant'], 'variant')}. "
        f"{counted(removable, 'question')} can safely go."
    ]
    if any(pair.verdict != "variant" and not pair.decision and not pair.removed for pair in pairs):
        lines.append(
            "For the others, fill in `decision` (duplicate, keep a, keep b or keep both) and run again with --decisions."
        )
    return "\n".join(lines)


def removals_summary(removed: Mapping[str, str]) -> str:
    lines = [f"Removed {gone}, kept {kept}." for gone, kept in list(removed.items())[:REMOVALS_LISTED]]
    more = len(removed) - len(lines)
    return "\n".join([*lines, *[f"Removed {more:,} more."] * (more > 0)] or ["Nothing was removed."])
