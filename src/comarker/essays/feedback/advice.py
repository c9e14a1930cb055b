"""Two strengths and two things to work on, from an essay's own measurements against its class."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from comarker.essays.care.length import WordLimit, in_units
from comarker.essays.feedback.proofreading import Mistake
from comarker.essays.scoring.surface import surface_features
from comarker.text.languages import Language
from comarker.wording import Message, joined

POINTS, MIN_CLASS = 2, 5
MIN_WORDS = 10
LONG_SENTENCE = 40


@dataclass(frozen=True)
class Aspect:
    name: str
    value: float
    """Higher is better."""
    usual: float
    spread: float
    """With `usual`, a rough stand-in for a class, where there is none."""
    fact: str
    praise: str
    advice: str
    sound: bool = False
    """Whether there is too little wrong to give advice on, however the class compares."""
    required: bool = False
    """Whether the task demands it. Unless it is sound, it then comes first, however the class compares."""


@dataclass(frozen=True)
class Advice:
    strengths: tuple[str, ...] = ()
    work_on: tuple[str, ...] = ()


def _length(count: int, limit: WordLimit | None, language: Language) -> Aspect:
    length, more = in_units(count, language), Message("Add a reason or an example to each main point.")
    if limit is None:
        return Aspect(
            Message("Development"), math.log(max(count, 1) / language.units_per_word), 5.3, 0.45,
            Message("You wrote {length}.", length=length),
            Message("You give your ideas room."),
            more,
        )  # fmt: skip
    place = limit.place(count)
    return Aspect(
        Message("Length"), place == "within", 0.8, 1,
        Message("You wrote {length}, and the task asks for {limit}.", length=length, limit=limit.described(language)),
        Message("Your essay is about the right length."),
        Message("Cut what you repeat, and what your main points do not need.") if place == "over" else more,
        sound=place == "within",
        required=True,
    )  # fmt: skip


def _writing(text: str, language: Language) -> list[Aspect]:
    features, words = surface_features(text, language), language.words(text)
    sentences = [own for sentence in language.sentences(text) if (own := language.words(sentence))]
    lengths, paragraphs = [len(sentence) for sentence in sentences], text.count("\n") + 1
    links = [
        w for w in words if w in language.word_classes["connectives"] | language.word_classes["subordinators"]
    ]
    vague = [word for word in words if word in language.word_classes["vague"]]
    favourite, uses = Counter([w for w in words if w not in language.stop_words] or words).most_common(1)[0]
    too_long, openings = sum(length > LONG_SENTENCE for length in lengths), len({own[0] for own in sentences})
    return [
        Aspect(
            Message("Vocabulary"), features["word_variety"], 0.78, 0.06,
            Message("You used {count} different words.", count=len(set(words))),
            Message("You vary your words."),
            Message("Try not to repeat words: look at “{word}” ({uses}×).", word=favourite, uses=uses),
            uses < 3,
        ),
        Aspect(
            Message("Word choice"), -features["vague"], -0.12, 0.06,
            Message("Vague words: {count}.", count=len(vague)),
            Message("You choose exact words."),
            Message("Replace words such as “{word}” with more exact ones.", word=Counter(vague or [""]).most_common(1)[0][0]),
            len(vague) < 2,
        ),
        Aspect(
            Message("Sentence length"), -features["run_on_sentences"], -0.2, 0.3,
            Message("Your longest sentence has {count} words.", count=max(lengths)),
            Message("Your sentences are easy to follow."),
            Message("Split very long sentences, so that each says one thing."),
            not too_long,
        ),
        Aspect(
            Message("Sentence openings"), (openings + 2) / (len(sentences) + 4) + 0.12 * math.log(len(sentences)), 0.95, 0.12,
            Message("Different first words: {count}. Sentences: {sentences}.", count=openings, sentences=len(sentences)),
            Message("You start your sentences in different ways."),
            Message("Start your sentences in more different ways."),
            openings >= 0.8 * len(sentences),
        ),
        Aspect(
            Message("Linking"), math.sqrt(len(set(links))), 1.8, 0.6,
            Message("Different linking words: {count}.", count=len(set(links))),
            Message("You show how your ideas connect."),
            Message("Show how your ideas connect, with words such as “because”, “however” and “for example”."),
        ),
        Aspect(
            Message("Paragraphs"), min(paragraphs, 4), 3, 1.5,
            Message("Paragraphs: {count}.", count=paragraphs),
            Message("You arrange your ideas in paragraphs."),
            Message("Give each main idea a paragraph of its own."),
            paragraphs >= 4,
        ),
    ]  # fmt: skip


def _accuracy(words: int, mistakes: Sequence[Mistake], kinds: Sequence[str]) -> list[Aspect]:
    counts = Counter[str]("grammar" if each.kind in ("article", "number") else each.kind for each in mistakes)
    wording = {
        "spelling": (
            Message("Spelling"),
            Message("You spell with care."),
            Message("Learn the spellings that are marked in your essay."),
        ),
        "grammar": (
            Message("Grammar"),
            Message("Few grammar mistakes were found."),
            Message("Look at the marked places, and work out the rule for each."),
        ),
        "punctuation": (
            Message("Punctuation"),
            Message("Your punctuation is tidy."),
            Message("Check the marked punctuation, and read each sentence aloud."),
        ),
    }
    return [
        Aspect(
            name,
            -math.sqrt(counts[kind] / words),
            -0.08,
            0.08,
            Message("Places marked: {count}.", count=counts[kind]),
            praise,
            advice,
            counts[kind] < 2,
        )
        for kind, (name, praise, advice) in wording.items()
        if kind in kinds
    ]


def advise(
    texts: Sequence[str],
    mistakes: Sequence[Sequence[Mistake]],
    language: Language,
    limit: WordLimit | None,
    counts: Sequence[int],
) -> list[Advice]:
    """For each prepared text, and the word count of its whole essay. One of only a few words gets none."""
    sizes = [len(language.words(text)) for text in texts]
    rows = [row for row, size in enumerate(sizes) if size >= MIN_WORDS]
    aspects = [
        [
            _length(counts[row], limit, language),
            *_writing(texts[row], language),
            *_accuracy(sizes[row], mistakes[row], language.proofread_for),
        ]
        for row in rows
    ]
    if not rows:
        return [Advice()] * len(texts)
    values = np.array([[aspect.value for aspect in own] for own in aspects])
    usual, spread = np.array([(aspect.usual, aspect.spread) for aspect in aspects[0]]).T
    if len(rows) >= MIN_CLASS:
        usual, spread = values.mean(axis=0), np.maximum(values.std(axis=0), spread / 2)
    found = {
        row: _advice(own, standing)
        for row, own, standing in zip(rows, aspects, (values - usual) / spread, strict=True)
    }
    return [found.get(row, Advice()) for row in range(len(texts))]


def _advice(aspects: Sequence[Aspect], standing: np.ndarray) -> Advice:
    ranked = np.argsort(standing, kind="stable").tolist()
    faulty = [place for place in ranked if not aspects[place].sound]
    weakest = sorted(faulty, key=lambda place: not aspects[place].required)[:POINTS]
    strongest = [place for place in reversed(ranked) if place not in weakest][:POINTS]

    def point(place: int, *sentences: str) -> str:
        return Message("{aspect} – {comment}", aspect=aspects[place].name, comment=joined(sentences))

    earned = [aspect.required or above > 0 for aspect, above in zip(aspects, standing, strict=True)]
    modest = Message("This is one of the better parts of your essay.")
    return Advice(
        tuple(point(n, aspects[n].praise if earned[n] else modest, aspects[n].fact) for n in strongest),
        tuple(point(n, aspects[n].fact, aspects[n].advice) for n in weakest),
    )
