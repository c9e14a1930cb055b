"""The fact that a question tests, which is its stem with its key filled in, and how two such facts compare."""

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel, LCSseq

from comarker.questions.differences import FRAME, GENERIC, Comparison, Reading, stem_of, weight, words
from comarker.questions.normalising import Tokens
from comarker.text.languages import CHINESE

LETTERS_PER_CHARACTER = 2.5
IDLE_WEIGHT = 0.1


class Fact:
    def __init__(self, reading: Reading) -> None:
        self.reading, question = reading, reading.question
        answer = [word for part in sorted(question.key) for word in words(part)] if reading.answer else []
        self.answer = {stem_of(word): weight(word) for word in answer}
        self.weights = reading.weights | self.answer
        self.tokens = question.with_key() if reading.answer else question.stem
        self.text = "".join(map(stem_of, self.tokens))


def _held(weights: dict[str, float], holder: dict[str, float], text: str) -> float:
    """How much of some words another text has. Chinese words count by the character, as they are cut unevenly."""
    return sum(
        value
        if stem in holder or (len(stem) > 1 and stem >= "\u3400" and stem in text)
        else value * 0.7 * sum(char in text for char in stem) / len(stem) * (stem >= "\u3400")
        for stem, value in weights.items()
    )


def _gives_away(teller: Fact, asker: Fact) -> float:
    """The share of one's answer that stands in the other's stem, and not in its own."""
    secret = {stem: value for stem, value in asker.answer.items() if stem not in asker.reading.weights}
    return _held(secret, teller.reading.weights, teller.reading.text) / (sum(secret.values()) + 0.05)


def _gist(sequence: Tokens) -> str:
    return "".join(stem_of(word) for word in words(sequence) if word not in FRAME)


def _is_denied(reading: Reading) -> bool:
    return reading.is_statement and reading.key in ("false", "b")


def _states_another_answer(teller: Fact, asker: Fact) -> bool:
    """Whether one says all that the other asks, with a rejected option or another figure where the answer goes."""
    asked, question = asker.reading, asker.reading.question
    if len(question.key) != 1 or _held(asked.weights, teller.weights, teller.text) < 0.9 * asked.total:
        return False
    (answer,) = question.key
    told, own = ("\n".join(["", *part, ""]) for part in (teller.tokens, question.stem))
    figures = [{t for t in part if t[:1].isdigit()} for part in (teller.tokens, question.stem, answer)]
    if "\n".join(["", *answer, ""]) in told or not figures[1] <= figures[0]:
        return False
    if figures[2]:
        return bool(figures[0] - figures[1] - figures[2] and figures[2] - figures[0])
    rejected = ("\n".join(["", *option, ""]) for option in question.options)
    return any(option in told and option not in own for option in rejected)


def is_filled_in(pair: Comparison) -> bool:
    """Whether one is the other's sentence, with something in its blank, to be judged true or false."""
    if pair.a.is_statement == pair.b.is_statement:
        return False
    teller, asker = (pair.a, pair.b) if pair.a.is_statement else (pair.b, pair.a)
    told, asked = (
        "".join(stem for stem in side.stems if side.weights[stem] > IDLE_WEIGHT) for side in (teller, asker)
    )
    return (
        asker.total > GENERIC and len(told) <= 2 * len(asked) and LCSseq.similarity(told, asked) == len(asked)
    )


def contradict(pair: Comparison) -> bool:
    """Of two questions that test one fact: whether their keys cannot both be right."""
    a, b = pair.a, pair.b
    if not all(side.answer or (side.is_statement and side.key) for side in (a, b)):
        return False
    x, y, negated = Fact(a), Fact(b), bool(pair.features["negation"])
    if a.is_statement and b.is_statement:
        if negated:
            return len(pair.edits) == 1 and sum(map(len, pair.edits[0])) <= 2 and a.key == b.key
        lone_figure = len(pair.edits) == 1 and all(pair.unshared_numbers)
        return (lone_figure or bool(pair.opposites)) and not (_is_denied(a) or _is_denied(b))
    if negated:
        return False
    if _is_denied(a) or _is_denied(b):
        return _gist(x.tokens) == _gist(y.tokens)
    return any(
        asker.reading.answer and _states_another_answer(teller, asker) for teller, asker in ((x, y), (y, x))
    )


def fact_features(pair: Comparison) -> dict[str, float]:
    a, b = pair.a, pair.b
    x, y = Fact(a), Fact(b)
    totals = [sum(fact.weights.values()) + 1e-6 for fact in (x, y)]
    held = [_held(x.weights, y.weights, y.text), _held(y.weights, x.weights, x.text)]
    shares = sorted(part / total for part, total in zip(held, totals, strict=True))
    lost = sorted(max(total - part, 0) for part, total in zip(held, totals, strict=True))
    stems = sorted(
        [_held(a.weights, y.weights, y.text) / a.total, _held(b.weights, x.weights, x.text) / b.total]
    )
    given = sorted([_gives_away(x, y), _gives_away(y, x)])
    answers = [
        _held(one.answer, other.weights, other.text) / sum(one.answer.values())
        for one, other in ((x, y), (y, x))
        if one.answer
    ] or [0.5]
    answered = bool(a.answer and b.answer)
    same_answer = pair.same_answer
    statements = a.is_statement + b.is_statement
    likeness = Indel.normalized_similarity(x.text, y.text)
    figures = [{token for token in fact.tokens if token[:1].isdigit()} for fact in (x, y)]
    short, long = sorted((a.text, b.text), key=len)
    runs = [block.size for block in Indel.editops(x.text, y.text).as_matching_blocks()]
    shortest = max(min(len(x.text), len(y.text)), 1)
    letters = 1 if a.question.language is CHINESE else LETTERS_PER_CHARACTER
    asked = [[stem for stem, value in side.weights.items() if value > IDLE_WEIGHT] for side in (a, b)]
    lacked = sorted(len(side.keys() - FRAME) for side in pair.unshared)
    return {
        "longest_run": min(max(runs) / letters, 36) ** 0.5,
        "in_long_runs": sum(run for run in runs if run >= 4 * letters) / shortest,
        "stem_within": LCSseq.similarity(short, long) / max(len(short), 1),
        "asked_likeness": Indel.normalized_similarity(*map("".join, asked)),
        "least_words_lacked": min(lacked[0], 6) ** 0.5,
        "most_words_lacked": min(lacked[1], 12) ** 0.5,
        "same_figures": float(bool(a.numbers) and sorted(a.numbers) == sorted(b.numbers)),
        "same_options": float(bool(a.options) and a.options == b.options),
        "other_options": float(
            bool(a.options and b.options) and pair.options_likeness[1] < 0.5 and not same_answer
        ),
        "fact_likeness": likeness,
        "fact_gain": likeness - pair.stem_likeness,
        "fact_contained": fuzz.partial_ratio(x.text[-120:], y.text[-120:]) / 100,
        "fact_least_share": shares[0],
        "fact_most_share": shares[1],
        "fact_least_lost": min(lost[0], 4) ** 0.5,
        "fact_most_lost": min(lost[1], 8) ** 0.5,
        "fact_shared": min(*held, 12) ** 0.5,
        "stem_least_in_fact": stems[0],
        "stem_most_in_fact": stems[1],
        "least_given_away": given[0],
        "most_given_away": given[1],
        "least_answer_held": min(answers),
        "most_answer_held": max(answers),
        "fact_figure_changed": float(bool(figures[0] - figures[1] and figures[1] - figures[0])),
        "figures": min(*map(len, figures), 4) / 4,
        "same_answer": float(same_answer),
        "other_answer": float(answered and not same_answer),
        "same_figure": float(same_answer and a.answer[0].isdigit()),
        "answer_weight": same_answer * min(sum(x.answer.values()), 3) / 3,
        "one_statement": float(statements == 1),
        "two_statements": float(statements == 2),
        "other_truth": float(statements == 2 and pair.keys == "clash"),
        "denied": float(_is_denied(a) or _is_denied(b)),
        "other_kind": float((a.question.kind == "multiple") != (b.question.kind == "multiple")),
        "lettered": float(a.is_lettered or b.is_lettered),
        "other_blanks": float(len(a.question.blanks) != len(b.question.blanks)),
        "length_ratio": min(len(a.text), len(b.text)) / max(len(a.text), len(b.text), 1),
    }
