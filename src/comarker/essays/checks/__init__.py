"""What is wrong with an essay: screening for copying, gibberish and topic."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from comarker.essays.checks.gibberish import WordOrder, builtin_word_order
from comarker.essays.checks.handwriting import to_screen, without_blame
from comarker.essays.checks.screening import Screen, Screened
from comarker.essays.checks.topic.background import Background, builtin_background
from comarker.essays.checks.topic.check import TopicCheck, TopicModels, builtin_topic_models
from comarker.records import Essay
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder
from comarker.text.languages import MULTILINGUAL_ENCODER, Language

__all__ = ["CheckModels", "Screened", "screen"]


@dataclass(frozen=True)
class CheckModels:
    """The fitted parts of the checks, for one language, with or without its topic encoder."""

    word_order: WordOrder
    topic: TopicModels
    background: Background

    @classmethod
    def built_in(cls, language: Language, with_encoder: bool) -> "CheckModels":
        code = language.code
        return cls(builtin_word_order(code), builtin_topic_models(with_encoder), builtin_background(code))


def screen(
    essays: Sequence[Essay],
    language: Language,
    references: Sequence[str],
    executor: Executor,
    with_encoder: bool,
    models: CheckModels | None = None,
) -> list[Screened]:
    """What is wrong with each essay of a run. Its `prompt` and `cohort` say what it is compared with.

    `references` are prepared model essays. Without an encoder, topics are judged by their words alone.
    """
    models = models or CheckModels.built_in(language, with_encoder)
    check = TopicCheck(
        language,
        Encoder(language.topic_encoder, executor) if with_encoder else None,
        models.topic,
        models.background,
        partial(Encoder, MULTILINGUAL_ENCODER, executor) if with_encoder else None,
    )
    found = Screen(language, models.word_order, check, references)([*map(to_screen, essays)], executor)
    return [*map(without_blame, essays, found)]
