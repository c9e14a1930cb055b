"""The networks that choose what a misspelt word or a wrong character stands for."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import torch
from rapidfuzz.distance import OSA

from benchmarks import corpora
from comarker.essays.feedback.proofreading import characters, speller
from comarker.essays.feedback.proofreading.alike import alike
from comarker.essays.feedback.proofreading.context import Context, lowered
from comarker.essays.feedback.proofreading.draft import Draft, doubts_of
from comarker.essays.feedback.proofreading.lexicon import lexicon
from comarker.essays.feedback.proofreading.plain import Plain
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder
from comarker.text.languages import CHINESE, ENGLISH
from comarker.text.pieces import WORD, pieces
from fitting.proofreader import examples
from fitting.proofreader.characters import confusions, native_texts, with_wrong_characters
from fitting.proofreader.targets import labelled

HIDDEN, STEPS, PENALTY = 12, 100, 2e-3
CLASS_SIZE, TYPING_SLIPS = 30, 1200

Choice = tuple[np.ndarray, int]
"""The candidates' measures, and the row of the right one, or -1 if none is."""


def fit_chooser(choices: Sequence[Choice]) -> dict[str, np.ndarray]:
    torch.manual_seed(0)
    measures = torch.tensor(np.vstack([rows for rows, _ in choices]), dtype=torch.float32)
    mean, spread = measures.mean(0), measures.std(0).clamp(min=1e-3)
    sizes = torch.tensor([len(rows) for rows, _ in choices])
    present, scaled = torch.arange(int(sizes.max())) < sizes[:, None], (measures - mean) / spread
    right = torch.tensor([row for _, row in choices]) + 1
    shapes = {
        "hidden": (len(mean), HIDDEN),
        "bias": (HIDDEN,),
        "score": (HIDDEN,),
        "direct": (len(mean),),
        "none": (1,),
    }
    weights = {name: (0.1 * torch.randn(shape)).requires_grad_() for name, shape in shapes.items()}
    optimiser = torch.optim.LBFGS(
        weights.values(), max_iter=STEPS, history_size=20, line_search_fn="strong_wolfe"
    )

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        scores = (scaled @ weights["hidden"] + weights["bias"]).tanh() @ weights["score"] + scaled @ weights[
            "direct"
        ]
        table = torch.full(present.shape, -1e4).masked_scatter(present, scores)
        misfit = torch.nn.functional.cross_entropy(
            torch.hstack([weights["none"].expand(len(table), 1), table]), right
        )
        total = misfit + PENALTY * sum(weights[name].square().sum() for name in ("hidden", "score", "direct"))
        total.backward()
        return total

    optimiser.step(loss)
    hidden, bias, score, direct, none = (values.detach() for values in weights.values())
    shift = mean / spread
    unscaled = hidden / spread[:, None], bias - shift @ hidden, score, direct / spread, none + shift @ direct
    return {name: values.numpy() for name, values in zip(shapes, unscaled, strict=True)}


def _right(written: str, correction: str, others: list[str]) -> int:
    """A correction often mends the grammar too, as "activities," does for "activty". The spelling is what counts."""
    words = WORD.findall(correction.lower())
    if " ".join(words) in others and len(words) > 1:
        return others.index(" ".join(words))
    stems = set(map(ENGLISH.stem, words))
    akin = [other for other in others if other in words or ENGLISH.stem(other) in stems]
    nearest = min(akin, key=lambda o: OSA.distance(written, o) - 1.5 * (o in words), default=None)
    return others.index(nearest) if nearest else -1


def spelling_choices(data: Path, held_out: bool) -> Iterator[Choice]:
    """Essays are taken as classes, some of one essay. A writer's repeated misspelling counts once."""
    essays = examples.ellipse(data, held_out)
    for start in range(0, len(essays), CLASS_SIZE):
        class_ = Context((), [Plain.of(essay.text).text for essay in essays[start : start + CLASS_SIZE]])
        for number, essay in enumerate(essays[start : start + CLASS_SIZE]):
            context = class_ if number % 4 else Context((), [Plain.of(essay.text).text])
            words, seen = lowered(essay.text), set()
            for first, last, meant, kind in essay.corrections:
                written = essay.text[first:last].lower()
                if kind != "spelling" or not WORD.fullmatch(written) or written in seen or not meant:
                    continue
                seen.add(written)
                place, others = len(lowered(essay.text[:first])), speller.candidates(written, context)
                if others and words[place : place + 1] == [written]:
                    yield speller.measures(words, place, others, context), _right(written, meant, others)


def typing_choices(data: Path) -> Iterator[Choice]:
    """Invented slips of the finger in science questions, since ELLIPSE's writers use few rare words."""
    chance = random.Random(0)
    for row in chance.sample(corpora.rows(data / "questions/banks/arc.csv"), TYPING_SLIPS):
        words = lowered(row["stem"])
        places = [n for n, word in enumerate(words) if len(word) > 5 and lexicon().suggestible(word) == word]
        if not places:
            continue
        meant = words[place := min(chance.choices(places, k=2), key=lambda n: speller.frequency(words[n]))]
        cut, key = chance.randrange(1, len(meant) - 1), chance.choice(ascii_lowercase)
        one, two = meant[cut : cut + 2]
        written = words[place] = (
            meant[:cut] + chance.choice([two, two + one, key + two, one + key + two]) + meant[cut + 2 :]
        )
        if written not in lexicon() and (others := speller.candidates(written, Context())):
            yield (
                speller.measures(words, place, others, Context()),
                others.index(meant) if meant in others else -1,
            )


def character_choices(data: Path) -> Iterator[Choice]:
    """For each character that the tagger doubts, right or wrong, in texts that it has not seen."""
    encoder, confused = (
        Encoder(CHINESE.essay_encoder, Executor()),
        confusions(examples.sighan(data, "training")),
    )
    natives = with_wrong_characters(native_texts(data, held_out=True), confused, rate=0.005)
    texts = [labelled(example, CHINESE) for example in (*examples.sighan(data, "development"), *natives)]
    for (text, targets), tags in zip(
        texts, encoder.encode_and_tag([text for text, _ in texts])[1], strict=True
    ):
        doubts = doubts_of(tags, encoder.tagger, dict(enumerate(range(len(pieces(text))))))
        draft = Draft(text, Context(), encoder.tagger, doubts)
        for place in doubts:
            if draft.pieces[place] in alike().sounds and (others := characters.candidates(draft, place)):
                meant = targets[place].edit if place in targets else ""
                yield (
                    characters.measures(draft, place, others),
                    others.index(meant) if meant in others else -1,
                )
