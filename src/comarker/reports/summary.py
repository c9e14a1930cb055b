"""What a run tells the teacher, in a few sentences."""

from collections import Counter
from collections.abc import Iterator, Sequence

from comarker.essays.scoring.estimates import MIN_CALIBRATION_MARKS, Closeness
from comarker.essays.scoring.methods import first_round
from comarker.essays.scoring.standard.agreement import Agreement
from comarker.records import MARK, Result, Scale
from comarker.wording import Message, counted, joined, listed

MAX_NAMED = 20


def under_trait(name: str, text: str) -> str:
    return text if name == MARK else Message("{aspect} – {comment}", aspect=name, comment=text)


def closeness_sentence(closeness: Closeness, scale: Scale, with_earlier: bool = False) -> str:
    digits = 1 if closeness.error >= 0.5 else 2
    error, low, high = (
        f"{e:.{digits}f}" for e in (closeness.error, closeness.error_low, closeness.error_high)
    )
    distance = Message(
        "on average {error} {unit} from your mark (likely between {low} and {high})",
        error=error,
        unit=Message("grades") if scale.labels else Message("points"),
        low=low,
        high=high,
    )
    if with_earlier:
        return Message(
            "Calibrated on these marks and your earlier ones: a score is {distance}.", distance=distance
        )
    if closeness.calibrated:
        return Message(
            "Calibrated on {marks:,} marks: a score is {distance}.", marks=closeness.marks, distance=distance
        )
    return Message(
        "The scorer is no good on these {marks:,} marks: it is {distance}, which is no better than giving everyone the average. Its scores stay provisional. Do not use them as grades.",
        marks=closeness.marks,
        distance=distance,
    )


def standing(
    results: Sequence[Result],
    closeness: Closeness | None,
    scale: Scale,
    on_other_task: int = 0,
    saved_model: bool = False,
    agreement: Agreement | None = None,
    separator: str = "\n",
) -> str:
    """How much is scored, and how well."""
    marked, unscored = sum(r.mark is not None for r in results), sum(r.score is None for r in results)
    by_machine = len(results) - marked - unscored
    lines: list[str] = [
        Message(
            "{essays}: {marked:,} marked by you, {scored:,} scored{rest}.",
            essays=counted(len(results), "essay"),
            marked=marked,
            scored=by_machine,
            rest=Message(", {count:,} without a score", count=unscored) if unscored else "",
        )
    ]
    if agreement:
        lines.append(_against_standard(agreement, marked, closeness, scale))
    if closeness:
        lines.append(closeness_sentence(closeness, scale, bool(agreement) and closeness.marks > marked))
    elif by_machine and not on_other_task:
        lines.append(
            Message(
                "The scores are provisional: the ranking is useful, but they are not grades until {count} or more essays are marked.",
                count=max(
                    min(first_round(agreement), MIN_CALIBRATION_MARKS),
                    MIN_CALIBRATION_MARKS * (marked >= first_round(agreement)),
                ),
            )
        )
    elif any(result.basis == "none" and result.mark_next for result in results):
        lines.append(
            Message("No built-in model is good enough for this language, so scoring needs your marks.")
        )
    if on_other_task:
        lines.append(_other_task(counted(on_other_task, "essay"), saved_model))
    return joined(lines, separator)


def _against_standard(agreement: Agreement, marked: int, closeness: Closeness | None, scale: Scale) -> str:
    tasks = counted(agreement.tasks, "earlier task")
    if agreement.differs:
        return Message(
            "Your marks here do not follow your standard from {tasks}, so only these marks count.",
            tasks=tasks,
        )
    if agreement.shift:
        return Message(
            "You mark this task about {distance:.1f} {unit} {way} than your standard from {tasks}. The scores follow your new marks.",
            distance=abs(agreement.shift) * scale.span,
            unit=Message("grades") if scale.labels else Message("points"),
            way=Message("higher") if agreement.shift > 0 else Message("lower"),
            tasks=tasks,
        )
    if closeness and closeness.calibrated and marked >= first_round(agreement):
        return Message(
            "Your marks agree with your standard from {tasks}. More marks would change little.", tasks=tasks
        )
    return Message("The scores start from your standard, from {tasks}.", tasks=tasks)


def _other_task(essays: str, saved_model: bool) -> str:
    if saved_model:
        return Message(
            "For {essays}, the task seems to differ from the one that the saved model learnt. Those scores are provisional: do not use them as grades. Mark some of this task, and score it without the model.",
            essays=essays,
        )
    return Message(
        "For {essays}, the task seems to differ from the one that you marked. Those scores stay provisional until a few of them are marked.",
        essays=essays,
    )


def next_steps(results: Sequence[Result], with_traits: bool) -> Iterator[str]:
    """For someone who works with the sheet."""
    calibrated = any(result.basis == "calibrated" for result in results)
    if first := [result.id for result in results if "welfare" in result.open_flags]:
        ids = listed(first[:MAX_NAMED])
        yield Message("Read {ids} first: the writer may need help. `reason` quotes the sentence.", ids=ids)
    if flags := Counter(flag for result in results for flag in result.open_flags):
        counts = (
            Message("{count:,} {flag}", count=n, flag=Message.term(flag)) for flag, n in sorted(flags.items())
        )
        yield Message("Flagged: {flags}.", flags=joined(counts, ", "))
    if calibrated and (review := sum(result.review for result in results)):
        yield Message(
            "Look at {essays} with `review` yes; `reason` says why.", essays=counted(review, "essay")
        )
    if any("changed_since_marked" in result.open_flags for result in results):
        yield Message("To confirm the mark of an essay that has changed, clear its row's `check` cell.")
    if wanted := sum(result.mark_next is not None for result in results):
        yield Message(
            "{lead}, fill in {column} for the {rows} that `mark_next` numbers, and run again with --marks.",
            lead=Message("To come closer still") if calibrated else Message("To go on"),
            column=Message("each trait") if with_traits else Message("`mark`"),
            rows=counted(wanted, "row"),
        )


def training_summary(results: Sequence[Result], closeness: Closeness | None, scale: Scale) -> str:
    few = Message(
        "With fewer than {count} marks, this model's scores will be provisional.", count=MIN_CALIBRATION_MARKS
    )
    flagged = [
        Message("{id}: {reason}", id=r.id, reason=r.reason) for r in results if r.mark is not None and r.flags
    ]
    more = [Message("More of the marked essays are flagged: {count:,}.", count=len(flagged) - 10)] * (
        len(flagged) > 10
    )
    return joined([closeness_sentence(closeness, scale) if closeness else few, *flagged[:10], *more], "\n")
