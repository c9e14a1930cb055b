"""Refusing a reading in which most questions are broken, since its pairs would mislead."""

from collections import defaultdict

from comarker.errors import ComarkerError
from comarker.formats.banks.bank import NO_QUESTIONS_HERE, NOT_A_QUESTION, BankFile, stray_text
from comarker.formats.banks.fields.number_keys import COUNT_OR_TEXT, ZERO_OR_ONE
from comarker.wording import Message, joined

FEWEST_BROKEN = 3
_PLACES_NAMED = 3
_ONE_OPTION = Message("it has only one option")
_STRANGE_KEY = Message("its key is none of its options")


def check_sound(bank: BankFile) -> None:
    """A missing key, or missing options, may be all that the file has. Stray text is no question."""
    places: dict[str, list[str]] = defaultdict(list)
    causes: dict[str, str] = {}
    sound = 0
    for question in bank.questions:
        options = question.options
        if len(options) == 1:
            places[_ONE_OPTION].append(question.place)
        elif (
            options
            and question.answer
            and not question.chosen
            and not {COUNT_OR_TEXT, ZERO_OR_ONE} & {*question.doubts}
        ):
            places[_STRANGE_KEY].append(question.place)
        else:
            sound += 1
    for problem in bank.problems:
        kind = problem.cause.template if isinstance(problem.cause, Message) else problem.cause
        if kind not in (NOT_A_QUESTION, NO_QUESTIONS_HERE, stray_text("").template):
            places[causes.setdefault(kind, problem.cause)].append(problem.place)
    broken = sum(map(len, places.values()))
    if broken >= FEWEST_BROKEN and broken > sound:
        cause = max(places, key=lambda cause: len(places[cause]))
        raise ComarkerError(
            Message(
                "{path} is not used, because {broken:,} of its {total:,} questions come out broken. "
                "The commonest cause is that {cause}: see {places}.",
                path=bank.path,
                broken=broken,
                total=broken + sound,
                cause=cause,
                places=joined(places[cause][:_PLACES_NAMED], "; "),
            ),
            Message("Mend those, or type the questions in one of the usual ways."),
        )
