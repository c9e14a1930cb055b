"""The published off-topic methods as a check that can be saved, loaded and run on a cohort."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from comarker.builtin import builtin
from comarker.essays.checks.topic.check import Verdict
from comarker.essays.checks.topic.divergence import MIN_COHORT, Background, Line, score_cohort
from comarker.modelfile import open_model, write_model
from comarker.text.encoder import TextEncoder
from comarker.text.languages import LANGUAGES, Language

KIND = "offtopic"


@dataclass(frozen=True)
class PublishedCheck:
    method: str
    language: Language
    background: Background
    line: Line

    @classmethod
    def built_in(cls, method: str, language: Language, encoder: TextEncoder) -> "PublishedCheck":
        line = Line(**builtin("divergence")[language.code][method])
        return cls(method, language, Background.general(language, encoder), line)

    def __call__(self, texts: Sequence[str], ids: Sequence[str]) -> list[Verdict]:
        if len(texts) < MIN_COHORT:
            return [Verdict("unsure", f"This method needs {MIN_COHORT} or more essays in a cohort.")] * len(
                texts
            )
        cohort = score_cohort(texts, self.language, self.background)
        threshold = self.line.threshold(cohort)
        reason = f"Compared with the most typical essay, {ids[cohort.model_essay]}. Divergence {cohort.divergence:.3f}."
        return [
            Verdict("yes" if score < threshold else "no", reason, score, threshold)
            for score in cohort.scores.tolist()
        ]

    def save(self, path: Path) -> None:
        background = self.background
        settings = {"method": self.method, "language": self.language.code, "line": asdict(self.line)}
        arrays = {"idf": background.idf, "neighbours": background.neighbours}
        write_model(path, KIND, {**settings, "words": background.words}, arrays)

    @classmethod
    def load(cls, path: Path) -> "PublishedCheck":
        with open_model(path, KIND) as (settings, arrays):
            background = Background(settings["words"], arrays["idf"], arrays["neighbours"])
            if not len(background.words) == len(background.idf) == len(background.neighbours):
                raise ValueError("the arrays' sizes disagree")
            return cls(
                settings["method"], LANGUAGES[settings["language"]], background, Line(**settings["line"])
            )
