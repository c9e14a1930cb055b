"""What a run tells a bank's editor, in a few sentences."""

from collections import Counter
from collections.abc import Mapping, Sequence

from comarker.records import Pair, Problem
from comarker.reports.summary import counted
from comarker.wording import Message, joined

REMOVALS_LISTED = 10


def reading_summary(questions: int, problems: Sequence[Problem]) -> str:
    unread = Message(", and could not read {parts}", parts=counted(len(problems), "part")) if problems else ""
    lines = [Message("Not read: {cause}.", cause=f"{problem.place}: {problem.cause}") for problem in problems]
    return joined(
        [
            *lines,
            Message("Read {questions}{unread}.", questions=counted(questions, "question"), unread=unread),
        ],
        "\n",
    )


def findings(pairs: Sequence[Pair], removable: int) -> str:
    if not pairs:
        return Message("No two are alike.")
    counts = Counter(pair.verdict for pair in pairs)
    return Message(
        "Pairs: {conflict}, {duplicate}, {unsure:,} unsure, {variant}. {removable} can safely go.",
        **{verdict: counted(counts[verdict], verdict) for verdict in ("conflict", "duplicate", "variant")},
        unsure=counts["unsure"],
        removable=counted(removable, "question"),
    )


def pairs_summary(pairs: Sequence[Pair], removable: int) -> str:
    lines = [findings(pairs, removable)]
    if any(pair.verdict != "variant" and not pair.decision and not pair.removed for pair in pairs):
        lines.append(
            "For the others, fill in `decision` (duplicate, keep a, keep b or keep both) and run again with --decisions."
        )
    return "\n".join(lines)


def removals_summary(removed: Mapping[str, str]) -> str:
    lines = [f"Removed {gone}, kept {kept}." for gone, kept in list(removed.items())[:REMOVALS_LISTED]]
    more = len(removed) - len(lines)
    return "\n".join([*lines, *[f"Removed {more:,} more."] * (more > 0)] or ["Nothing was removed."])
