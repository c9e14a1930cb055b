"""Examples for the topic models. Their labels come from how the cohorts were built."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import corpora
from benchmarks.classes import CLASS_SIZE, part, second_essay, shortened, three_point_tasks
from benchmarks.tasks import (
    ACEA_FOLD,
    Cohort,
    Task,
    all_tasks,
    built_cohort,
    ellipse_cohorts,
    fitted_part,
    others,
    padding,
)
from comarker.essays.checks.topic import evidence
from comarker.essays.checks.topic.background import Background
from comarker.essays.checks.topic.contents import Contents, cut_up, segment_spans
from comarker.essays.checks.topic.drift import Drift, usual_odds
from comarker.essays.checks.topic.support import Classmates
from comarker.logistic import Features, Weights, log_odds
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder
from comarker.text.languages import LANGUAGES, MULTILINGUAL_ENCODER, Language, Span
from comarker.text.tfidf import Vocabulary
from fitting.logistic import Examples, logistic

MAX_HONEST = 2 * CLASS_SIZE

# Model-written summaries of the ASAP prompts, for prompts in another language than the essays.
CHINESE_PROMPTS = (
    "给报社写一封信，谈谈电脑对人们的影响。",
    "图书馆是否应该撤下令人反感的书籍、音乐和电影？",
    "文中的环境对骑车人有什么影响？",
    "作者为什么以春天大雁归来、木槿发芽时再去考试来结束故事？",
    "描述作者在这篇关于移民家庭的回忆录中营造的氛围。",
    "帝国大厦的建造者想让飞艇停靠，遇到了哪些障碍？",
    "写一个关于耐心的故事。",
    "讲一个关于欢笑的真实故事。",
)


def opening_segments(text: str, language: Language) -> str:
    return text[: segment_spans(text, language)[:4][-1][1]].strip()


class RememberingDrift(Drift):
    """Most runs of segments come up again in every fold."""

    def passage_evidence(self, inside: np.ndarray, rest: np.ndarray, weight: float) -> Features:
        known, key = vars(self).setdefault("known", {}), (inside.tobytes(), rest.tobytes())
        if key not in known:
            known[key] = super().passage_evidence(inside, rest, weight)
        return {**known[key], "weight": float(np.log1p(weight))}


def topic_logistic(name: str, examples: Sequence[Examples], without: int) -> dict[str, float]:
    """Being more like the topic never counts against an essay, so the models carry over to other classes."""

    def sign(feature: str) -> int:
        if feature.endswith(("length", "best", "rest", "share", "ending", "excess")) or feature == "weight":
            return 0
        return 1 if name.startswith("united") else -1

    return logistic(examples, without, sign)


class Padded(NamedTuple):
    text: str
    padding: Span
    lender_fold: int


@dataclass
class Drifting:
    drift: Drift
    padded: np.ndarray
    """For each segment, whether it is mostly padding."""
    folds: np.ndarray
    task: Task


class Backgrounds:
    """What essays have in common, from every task but one fold's."""

    def __init__(self, data: Path, language: Language) -> None:
        tasks = [fitted_part(task) for task in all_tasks(data) if task.language is language]
        groups = [(task.fold, task.texts) for task in tasks if len(task.texts) >= 10]
        if language.code == "zh":
            groups += [(ACEA_FOLD, native_essays(data))] * 4  # as much weight as four of HSK's prompts
        encoder, self.parts = Encoder(language.topic_encoder, Executor()), []
        for fold, texts in groups:
            vectors = np.vstack([each.vectors for each in cut_up(texts[:100], Vocabulary(language), encoder)])
            users = Counter(term for text in texts for term in set(language.terms(text)))
            self.parts.append(
                (fold, {t: n / len(texts) for t, n in users.items()}, vectors.mean(axis=0), np.cov(vectors.T))
            )
        self.fit = cache(self._fit)

    def _fit(self, without: int) -> Background:
        _, shares, means, covariances = zip(*(part for part in self.parts if part[0] != without), strict=True)
        total, tasks = sum(map(Counter, shares), Counter()), Counter(term for own in shares for term in own)
        common = {
            t: share / len(shares)
            for t, share in sorted(total.items())
            if tasks[t] > 4 and share > 0.003 * len(shares)
        }
        spreads, axes = np.linalg.eigh(np.mean(covariances, axis=0))
        whitening = axes * np.sqrt(spreads.mean() / (spreads + spreads.mean()))
        return Background.from_arrays(Background(common, np.mean(means, axis=0), whitening).to_arrays())


def native_essays(data: Path) -> list[str]:
    """Chinese essays on many prompts, beside HSK's by learners."""
    return [*map(LANGUAGES["zh"].prepare, corpora.acea(data).texts[::8])]


class TopicData:
    """A task's examples are measured against the background of the other folds, as a user's will be."""

    def __init__(self, data: Path, fast: bool, backgrounds: dict[str, Backgrounds]) -> None:
        self.backgrounds = backgrounds
        self.data, self.fast, self.random = data, fast, np.random.default_rng(2)
        self.tasks = [fitted_part(task) for task in all_tasks(data)]
        self.examples: dict[str, list[Examples]] = defaultdict(list)
        self.drifting: dict[str, list[Drifting]] = defaultdict(list)
        for language in LANGUAGES.values():
            self._gather(language, [task for task in self.tasks if task.language is language])
        if not fast:
            self._across_languages()

    def _gather(self, language: Language, tasks: list[Task]) -> None:
        random, encoder = self.random, None if self.fast else Encoder(language.topic_encoder, Executor())
        native = native_essays(self.data) if language.code == "zh" else []
        padded = self._padded_classes(tasks)
        prompts = {task: language.prepare(task.prompt) for task in (*tasks, *padded)}
        texts = [*(text for task in tasks for text in task.texts), *native]
        short = {text: opening_segments(text, language) for text in texts}
        texts += [
            *short.values(),
            *prompts.values(),
            *(text for task in padded for text in task.texts),
            *(essay.text for essays in padded.values() for essay in essays),
        ]
        texts = list(dict.fromkeys(texts))
        vocabulary, background = Vocabulary(language), self.backgrounds[language.code].fit
        segments = dict(zip(texts, cut_up(texts, vocabulary, encoder), strict=True))
        idf = cache(lambda fold: background(fold).idf(vocabulary.words, language))

        def contents(task: Task, chosen: Sequence[str], short_share: float = 0) -> Contents:
            """The corpora's essays are long, and many classes' are not, so some are cut short."""
            chosen = [short[text] for text in chosen] if random.random() < short_share else chosen
            return Contents.weighed(
                [segments[text] for text in chosen], vocabulary, idf(task.fold), background(task.fold)
            )

        for cohort in self._cohorts(tasks):
            self._class(
                cohort,
                contents(cohort.task, cohort.texts, 0.15),
                contents(cohort.task, [prompts[cohort.task]]),
            )
        for task in tasks:
            for _ in range(4 if task.corpus == "ellipse" else 16):
                cohort = built_cohort(task, tasks, 12, 12, random)
                model, *essays = cohort.texts
                given = [[prompts[task]], [prompts[task]], [model], [prompts[task], model]][
                    random.integers(4)
                ]
                features = evidence.reference_evidence(contents(task, essays, 0.3), contents(task, given))
                self.examples[f"alone_{language.code}"].append(
                    Examples(features, cohort.off_topic[1:], cohort.folds[1:])
                )
        for task, extra in padded.items():
            essays = contents(task, [*task.texts, *(essay.text for essay in extra)])
            self._drift(task, extra, essays, contents(task, [prompts[task]]))
        for _ in range(400):
            task = tasks[random.integers(len(tasks))]
            chosen = random.permutation([task, *others(task, tasks)])[: random.integers(5, 30)]
            free = [each.texts[random.integers(len(each.texts))] for each in chosen]
            if native and random.random() < 0.5:
                free = random.choice(native, random.integers(5, 30), replace=False).tolist()
            features = evidence.unity_evidence(contents(task, free, 0.3))
            self.examples[f"united_{language.code}"].append(
                Examples(features, np.zeros(1), np.array([task.fold, ACEA_FOLD if native else task.fold]))
            )

    def _cohorts(self, tasks: list[Task]) -> Iterator[Cohort]:
        random = self.random
        yield from ellipse_cohorts(self.data) if tasks[0].language.code == "en" else []
        for task in (task for task in tasks if len(task.texts) >= 15):
            for _ in range(2 if task.corpus == "ellipse" else 12):
                yield built_cohort(task, tasks, random.integers(25, 60), random.integers(4), random)
                yield built_cohort(task, tasks, random.integers(5, 15), random.integers(2), random)
            for _ in range(1 if task.corpus == "ellipse" else 3):
                yield built_cohort(task, tasks, random.integers(20, 50), 5, random, alike=True)

    def _class(self, cohort: Cohort, essays: Contents, prompt: Contents) -> None:
        features = evidence.class_evidence(essays)
        referenceed = {**features, **evidence.reference_evidence_in_class(essays, prompt)}
        self.examples["class"].append(Examples(features, cohort.off_topic, cohort.folds))
        self.examples["class_and_references"].append(Examples(referenceed, cohort.off_topic, cohort.folds))
        united = Examples(evidence.unity_evidence(essays), np.ones(1), cohort.folds[0])
        self.examples[f"united_{cohort.task.language.code}"].append(united)

    def _padded_classes(self, tasks: list[Task]) -> dict[Task, list[Padded]]:
        """Honest essays on each task, long, short and on several points, with half as many padded ones."""
        found, random = {}, self.random
        long = [part(task, slice(MAX_HONEST)) for task in tasks if len(task.texts) >= 20]
        for task in (*long, *map(shortened, long), *three_point_tasks(tasks)):
            lenders = [
                other for other in tasks if other.name != task.name and other.prompt not in task.prompt
            ]
            found[task] = []
            for text in task.texts[::2]:
                at = len(text)
                if task not in long and random.random() < 0.6:
                    lender, extra = second_essay(task, lenders, random)
                else:
                    lender, extra = padding(
                        task, lenders, task.language.amount(text) * random.uniform(0.25, 0.9), random
                    )
                    if random.random() < 0.3:
                        at = random.choice([start for start, _ in task.language.sentence_spans(text)])
                whole = f"{text[:at]} {extra} {text[at:]}".rstrip()
                found[task].append(Padded(whole, (at, at + len(extra) + 1), lender.fold))
        return found

    def _drift(self, task: Task, padded: list[Padded], essays: Contents, prompt: Contents) -> None:
        by_class, by_prompt, honest = {}, {}, len(task.texts)
        for name, view in essays.views.items():
            centre = evidence.Centre.of_class(view[:honest])
            by_class[name] = replace(centre, members=np.pad(centre.members, (0, len(padded))))
            by_prompt[name] = evidence.Centre.of_references(view, prompt.views[name])
        classmates = Classmates.of(essays, by_class["words"].members)
        places = [((0, 0), task.fold)] * honest + [(span, fold) for _, span, fold in padded]
        for row, ((start, end), fold) in enumerate(places):
            inside = np.array([start <= (a + b) / 2 < end for a, b in essays.segments[row].spans])
            for setting, centres, support in (("class", by_class, classmates), ("alone", by_prompt, None)):
                drift = RememberingDrift(essays, row, centres, support)
                self.drifting[setting].append(Drifting(drift, inside, np.array([task.fold, fold]), task))

    def _across_languages(self) -> None:
        encoder, asap = (
            Encoder(MULTILINGUAL_ENCODER, Executor()),
            [task for task in self.tasks if task.corpus == "asap"],
        )
        for task, prompt in zip(asap, CHINESE_PROMPTS, strict=True):
            cohort = built_cohort(task, asap, 15, 15, np.random.default_rng(task.fold))
            features = evidence.similarity_across(cohort.texts, prompt, task.language, encoder)
            self.examples["across_languages"].append(Examples(features, cohort.off_topic, cohort.folds))

    @cached_property
    def _segments(self) -> dict[str, list[Examples]]:
        return {
            setting: [Examples(e.drift.segment_evidence, e.padded, e.folds) for e in essays if e.padded.any()]
            for setting, essays in self.drifting.items()
        }

    def fit(self, without: int) -> dict[str, dict[str, float]]:
        models = {name: topic_logistic(name, examples, without) for name, examples in self.examples.items()}
        for setting, essays in self.drifting.items():
            segment = models[f"segment_{setting}"] = topic_logistic(
                "segment", self._segments[setting], without
            )
            found = [essay.drift.candidates(segment) for essay in essays]
            passages = [
                [
                    Examples(features, np.array([e.padded[inside].mean() > 0.5]), e.folds)
                    for inside, features in own
                ]
                for e, own in zip(essays, found, strict=True)
            ]
            passage = models[f"passage_{setting}"] = topic_logistic("passage", [*chain(*passages)], without)
            if setting == "class":
                models["passage_against_class"] = logistic(
                    _against_class(essays, passages, passage), without, lambda _: 0
                )
        return models


def _against_class(
    essays: Sequence[Drifting], passages: Sequence[list[Examples]], weights: Weights
) -> list[Examples]:
    odds = [[float(log_odds(weights, each.features)) for each in own] for own in passages]
    clean = defaultdict(list)
    for essay, own in zip(essays, odds, strict=True):
        if not essay.padded.any():
            clean[essay.task].append(own)
    usual = {task: usual_odds(each) for task, each in clean.items()}
    return [
        replace(example, features={"own": own, "usual": usual[essay.task]})
        for essay, examples, own_odds in zip(essays, passages, odds, strict=True)
        for example, own in zip(examples, own_odds, strict=True)
    ]
