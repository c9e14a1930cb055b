"""Proofreading whole texts, with whatever their language and encoder allow."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.metadata import version

from comarker.essays.feedback.proofreading.cache import cache_mistakes, cached_mistakes
from comarker.essays.feedback.proofreading.chinese import chinese_mistakes
from comarker.essays.feedback.proofreading.edits import fitted_on, network_mistakes
from comarker.essays.feedback.proofreading.mistakes import Mistake, worth_marking
from comarker.essays.feedback.proofreading.plain import Plain
from comarker.essays.feedback.proofreading.rules import rule_mistakes
from comarker.runtime.executor import Executor
from comarker.runtime.progress import tracked
from comarker.runtime.setting import cores
from comarker.text.encoder import SAVE_EVERY, Encoder, TextEncoder
from comarker.text.languages import CHINESE, ENGLISH, Language

METHOD_VERSION = 1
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
    texts: Sequence[str], language: Language, encoder: TextEncoder | None, executor: Executor | None = None
) -> list[list[Mistake]]:
    """Each text's mistakes, in reading order and never overlapping. They depend on that text alone."""
    known = fitted_on(encoder)
    method = f"{_versions()} {language.code} {known.fingerprint if known else 'rules'}"
    found = cached_mistakes(method, texts)
    missing = [text for text in dict.fromkeys(texts) if text not in found]
    if known and missing:
        known.tokens("")  # loaded once, before the threads want it
    unsaved: dict[str, list[Mistake]] = {}
    pool = ThreadPoolExecutor(cores())
    try:
        results = pool.map(lambda text: _CHECKERS[language.code](text, known), missing)
        for text, mistakes in zip(missing, tracked(results, "Proofreading", len(missing)), strict=True):
            found[text] = unsaved[text] = mistakes
            if len(unsaved) == SAVE_EVERY or text == missing[-1]:
                cache_mistakes(method, unsaved)
                unsaved = {}
    finally:
        pool.shutdown(cancel_futures=True)
    return [list(found[text]) for text in texts]
