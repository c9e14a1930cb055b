"""What a run tells a bank's editor, in a few sentences."""

from collections import Counter
from collections.abc import Mapping, Sequence

from comarker.records import Pair, Problem
from comarker.wording import Message, counted, joined

REMOVALS_LISTED = 10
HOW_TO_DECIDE = Message(
    "For the others, fill in `decision` (duplicate, keep a, keep b or keep both) and run again with --decisions."
)


def reading_summary(questions: int, problems: Sequence[Problem]) -> str:
    unread = Message(", and could not read {parts}", parts=counted(len(problems), "part")) if problems else ""
    lines = [
        Message("Not read: {place}: {cause}.", place=problem.place, cause=problem.cause)
        for problem in problems
    ]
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
    line = Message(
        "Pairs: {conflict}, {duplicate}, {unsure:,} unsure, {overlap}, {variant}. {removable} can safely go.",
        conflict=counted(counts["conflict"], "conflict"),
        duplicate=counted(counts["duplicate"], "duplicate"),
        overlap=counted(counts["overlap"], "overlap"),
        variant=counted(counts["variant"], "variant"),
        unsure=counts["unsure"],
        removable=counted(removable, "question"),
    )
    if disagreeing := sum(pair.disagree for pair in pairs):
        return joined([line, Message("Overlaps whose keys disagree: {count:,}.", count=disagreeing)])
    return line


def decisions_summary(carried: int, lapsed: int) -> str:
    if not lapsed:
        return Message("Earlier decisions: {carried:,} carried over, and none lapsed.", carried=carried)
    return Message(
        "Earlier decisions: {carried:,} carried over, and {lapsed:,} lapsed because a question has changed or gone.",
        carried=carried,
        lapsed=lapsed,
    )


def removals_summary(removed: Mapping[str, str]) -> str:
    shown = list(removed.items())[:REMOVALS_LISTED]
    lines = [Message("Removed {gone}, kept {kept}.", gone=gone, kept=kept) for gone, kept in shown]
    if more := len(removed) - len(lines):
        lines.append(Message("Removed {count:,} more.", count=more))
    return joined(lines, "\n") or Message("Nothing was removed.")
