"""Proofreading whole texts, with whatever their language and encoder allow."""

import pickle
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib.metadata import version

from comarker.essays.feedback.proofreading.chinese import chinese_mistakes
from comarker.essays.feedback.proofreading.edits import fitted_on, network_mistakes
from comarker.essays.feedback.proofreading.mistakes import Mistake, worth_marking
from comarker.essays.feedback.proofreading.plain import Plain
from comarker.essays.feedback.proofreading.rules import rule_mistakes
from comarker.runtime.cache import Seal
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder, TextEncoder
from comarker.text.languages import CHINESE, ENGLISH, Language
from comarker.wording import Message

METHOD_VERSION = 2
"""Part of every cache key. Raise it when the rules, the messages or the network's weights change."""


def english_mistakes(typed: str, encoder: Encoder | None) -> list[Mistake]:
    plain = Plain.of(typed)
    found = [*rule_mistakes(plain.text), *(network_mistakes(plain.text, encoder) if encoder else ())]
    return worth_marking(typed, map(plain.as_typed, found))


_CHECKERS: Mapping[str, Callable[[str, Encoder | None], list[Mistake]]] = {
    ENGLISH.code: english_mistakes,
    CHINESE.code: lambda text, _: chinese_mistakes(text),
}


@cache
def _versions() -> str:
    return f"{METHOD_VERSION} {version('harper-py')} {version('wordfreq')}"


def proofread(
    texts: Sequence[str], language: Language, encoder: TextEncoder | None, executor: Executor
) -> list[list[Mistake]]:
    """Each text's mistakes, in reading order and never overlapping. They depend on that text alone."""
    known = fitted_on(encoder)
    method = f"{_versions()} {language.code} {known.fingerprint if known else 'rules'}"
    # A suggestion gives away a student's word, so each record is sealed.
    seals = [Seal(b"mistakes", method.encode(), text.encode(errors="surrogatepass")) for text in texts]
    check = _CHECKERS[language.code]
    found = executor.each(
        lambda text: pickle.dumps(check(text, known)), texts, seals, Message("Proofreading")
    )
    return list(map(pickle.loads, found))
