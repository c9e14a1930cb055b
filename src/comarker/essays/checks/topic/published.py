"""The published off-topic methods as a check that can be saved, loaded and run on a cohort."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from comarker.builtin import builtin
from comarker.essays.checks.topic.check import Verdict
from comarker.essays.checks.topic.divergence import MIN_COHORT, Lexicon, Line, score_cohort
from comarker.modelfile import check_replaceable, open_model, write_model
from comarker.text.languages import LANGUAGES, Language
from comarker.wording import Message

KIND = "offtopic"


@dataclass(frozen=True)
class OffTopicModel:
    method: str
    language: Language
    lexicon: Lexicon
    line: Line

    @classmethod
    def built_in(cls, method: str, language: Language) -> "OffTopicModel":
        line = Line(**builtin("divergence")[language.code][method])
        return cls(method, language, Lexicon.built_in(language), line)

    def __call__(self, texts: Sequence[str], ids: Sequence[str]) -> list[Verdict]:
        if len(texts) < MIN_COHORT:
            reason = Message("This method needs {count} or more essays in a cohort.", count=MIN_COHORT)
            return [Verdict("unsure", reason)] * len(texts)
        cohort = score_cohort(texts, self.language, self.lexicon)
        threshold = self.line.threshold(cohort)
        reason = Message(
            "Compared with the most typical essay, {id}. Divergence {divergence:.3f}.",
            id=ids[cohort.model_essay],
            divergence=cohort.divergence,
        )
        return [
            Verdict("yes" if score < threshold else "no", reason, score, threshold)
            for score in cohort.scores.tolist()
        ]

    def save(self, path: str | os.PathLike[str]) -> None:
        check_replaceable(Path(path))
        lexicon = self.lexicon
        settings = {"method": self.method, "language": self.language.code, "line": asdict(self.line)}
        arrays = {"idf": lexicon.idf, "neighbours": lexicon.neighbours}
        write_model(Path(path), KIND, {**settings, "words": lexicon.words}, arrays)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "OffTopicModel":
        with open_model(Path(path), KIND) as (settings, arrays):
            lexicon = Lexicon(settings["words"], arrays["idf"], arrays["neighbours"])
            if not len(lexicon.words) == len(lexicon.idf) == len(lexicon.neighbours):
                raise ValueError(Message("the arrays' sizes disagree"))
            return cls(settings["method"], LANGUAGES[settings["language"]], lexicon, Line(**settings["line"]))
