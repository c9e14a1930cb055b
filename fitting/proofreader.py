"""Fit the proofreader's network on good text with errors put in, and write it into the package."""

import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch

from benchmarks import corpora
from benchmarks.harness import FITTED, arguments, print_header, print_row
from comarker.essays.feedback.proofreading import forms
from comarker.essays.feedback.proofreading.mistakes import cased_like
from comarker.essays.feedback.proofreading.network import Edit, edit_probabilities, piece_vectors, pieces
from comarker.essays.feedback.proofreading.plain import Plain
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder
from comarker.text.languages import ENGLISH

ESSAY_WORDS = {"1": 70_000, "2": 90_000, "3": 10_000, "4": 15_000, "5": 15_000, "6": 15_000, "8": 25_000}
"""How much is taken from the best-marked essays on each ASAP prompt."""
SUBJECT_WORDS, ARC_WORDS = 30_000, 50_000
HELD_OUT = 0.05
PIECE_WIDTH, CONTEXT_WIDTH = 192, 128
# Set by the loss on the held-out texts.
EPOCHS, BATCH_WINDOWS, LEARNING_RATE, WEIGHT_DECAY, DROPOUT = 4, 16, 2e-3, 0.4, 0.25

ARTICLES = {"a", "an", "the"}
DETERMINERS = ARTICLES | set("my your his their its our every each some many any several no".split())
PREPOSITIONS = set("of in on at for with from by about into through between among without".split())
SUBJECTS = set("i you he she it we they who".split())
BEFORE_BASE_FORM = set("to can could will would should may might must cannot don't doesn't didn't".split())
BEFORE_PARTICIPLE = set("be been being is are was were has have had".split())


def _is_prose(sentence: str) -> bool:
    letters = sum(character.isalpha() or character == " " for character in sentence)
    whole = re.fullmatch(r"""["(]?[A-Z][^@_$\\=^]*[.?!]["')]*""", sentence)
    formula = "the following" in sentence  # of exam questions, and far too frequent in them
    return bool(whole) and not formula and len(sentence.split()) >= 6 and letters > 0.92 * len(sentence)


def _prose(texts: Iterable[str], words: int, used: set[str]) -> Iterator[str]:
    """The whole sentences of each text, each once and none with a masked name, up to so many words."""
    for text in texts:
        if words <= 0:
            return
        sentences = [s for s in ENGLISH.sentences(Plain.of(text).text) if _is_prose(s) and s not in used]
        used.update(sentences)
        if sentences:
            words -= sum(len(sentence.split()) for sentence in sentences)
            yield " ".join(sentences)


def good_texts(data: Path) -> list[str]:
    used: set[str] = set()
    folder = data / "essays" / "asap"
    texts = list(_prose((row["source_text"] for row in corpora.rows(folder / "prompts.csv")), 10**6, used))
    essays = sorted(corpora.rows(folder / "essays.csv"), key=lambda row: -float(row["domain1_score"]))
    for prompt, words in ESSAY_WORDS.items():
        texts += _prose((row["essay"] for row in essays if row["essay_set"] == prompt), words, used)
    subjects = defaultdict(list)
    for bank in ("mmlu", "arc"):
        for row in corpora.rows(data / "questions" / "banks" / f"{bank}.csv"):
            question = "\n\n".join([row["stem"], *json.loads(row["options"] or "[]")])
            subjects[row["subject"] if bank == "mmlu" else bank].append(question)
    for subject, questions in subjects.items():
        texts += _prose(questions, ARC_WORDS if subject == "arc" else SUBJECT_WORDS, used)
    return texts


class Usage:
    """Which words are nouns and which are verbs, from the words that they follow in good text."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.nouns, self.verbs, self.uses = Counter[str](), Counter[str](), Counter[str]()
        for text in texts:
            for before, word in pairwise(text[start:end].lower() for start, end in pieces(text)):
                base = forms.singular(word) or word
                self.uses[base] += 1
                self.nouns[base] += before in DETERMINERS or before == "of"
                self.verbs[base] += before in SUBJECTS or before in BEFORE_BASE_FORM - {"to"}

    def roles(self, before: str, word: str) -> tuple[bool, bool]:
        """Whether the word may be a noun here, and whether it may be a verb."""
        base = forms.singular(word) or word
        nouns, verbs = self.nouns[base], self.verbs[base]
        if before in DETERMINERS | PREPOSITIONS:
            return True, False
        if before in SUBJECTS | BEFORE_BASE_FORM - {"to"}:
            return False, verbs > 1
        return nouns > 0.05 * verbs or not verbs, verbs > 0.02 * nouns or nouns < 3

    def opens_noun_phrase(self, before: str, word: str) -> bool:
        base, verb = forms.singular(word) or word, forms.base_form(before) or before
        after_verb = self.verbs[verb] > self.nouns[verb] and verb not in ENGLISH.stop_words
        opening = before in PREPOSITIONS | {"", ".", ",", "that", "to", "is", "are", "have", "when", "if"}
        return (opening or after_verb) and self.nouns[base] > max(0.08 * self.uses[base], self.verbs[base])


@dataclass(frozen=True)
class Slip:
    chance: float
    written: str | None
    """What stands in place of the right word. If it is empty, the edits belong to the next piece."""
    edits: tuple[Edit, ...]
    """More than one where it is not known whether the word is a noun or a verb."""


def _article_slips(word: str, after: str) -> Iterator[Slip]:
    if word == "the":
        yield Slip(0.11, "", (Edit.ADD_THE,))
        yield Slip(0.015, forms.indefinite_article(after), (Edit.USE_THE,))
    else:
        yield Slip(0.16, "", (Edit.ADD_A,))
        yield Slip(0.04, "the", (Edit.USE_A,))


def _ending_slips(before: str, word: str, after: str, usage: Usage) -> Iterator[Slip]:
    noun, verb = usage.roles(before, word)
    if before in BEFORE_BASE_FORM and verb and not (before == "to" and noun and after not in DETERMINERS):
        for wrong in (forms.third_person(word), forms.participle(word), forms.with_ending(word, "ing")):
            yield Slip(0.02, wrong, (Edit.BASE_FORM,))
    elif before in BEFORE_PARTICIPLE and forms.participle(base := forms.base_form(word) or word) == word:
        yield Slip(0.08, base, (Edit.PARTICIPLE,))
    elif bare := forms.singular(word):
        yield Slip(0.14, bare, (Edit.PLURAL,) * noun + (Edit.THIRD_PERSON,) * verb)
    elif marked := forms.plural(word):
        # A word that seldom takes an s is an adjective or cannot be counted. Only the last ends a phrase.
        usual = ENGLISH.zipf.get(marked, 0) > ENGLISH.zipf.get(word, 9) - 1.2
        last = noun and not verb and (after in ENGLISH.stop_words or not after.isalpha())
        if usual or (last and marked in ENGLISH.zipf):
            edits = (Edit.SINGULAR,) * noun + (Edit.OTHER_PERSONS,) * verb
            yield Slip(0.035, marked, edits + (Edit.BASE_FORM,) * (verb and before not in SUBJECTS))


def _slips(before: str, word: str, after: str, usage: Usage) -> Iterator[Slip]:
    if word in ARTICLES:
        yield from _article_slips(word, after)
    elif before not in BEFORE_BASE_FORM and word in forms.AGREEING:
        yield Slip(0.08, forms.third_person(word), (Edit.OTHER_PERSONS,))
    elif word in forms.AGREEING.values():
        yield Slip(0.05, forms.other_persons(word), (Edit.THIRD_PERSON,))
    elif word.isalpha() and len(word) > 2 and word not in ENGLISH.stop_words:
        yield from _ending_slips(before, word, after, usage)
        if usage.opens_noun_phrase(before, word):
            yield Slip(0.08, f"the {word}", (Edit.DELETE,))
            yield Slip(0.015, f"{forms.indefinite_article(word)} {word}", (Edit.DELETE,))


def _distractions(word: str, chance: random.Random) -> Iterator[Slip]:
    """Errors that are not the network's to mark, so that it does not blame an article for every oddity."""
    if word in PREPOSITIONS | {"to"}:
        yield Slip(0.025, chance.choice(["of", "in", "on", "to", "for", "with", "at"]), (Edit.KEEP,))
    if word in PREPOSITIONS | {"to", ",", "is", "are", "be", "that", "it"}:
        yield Slip(0.1 if word == "," else 0.015, "", (Edit.KEEP,))
    if word.isalpha() and len(word) > 4:
        cut = chance.randrange(1, len(word) - 2)
        yield Slip(0.006, word[:cut] + word[cut + 1 :], (Edit.KEEP,))
        yield Slip(0.004, word[:cut] + word[cut + 1] + word[cut] + word[cut + 2 :], (Edit.KEEP,))


def with_errors(text: str, usage: Usage, chance: random.Random) -> tuple[str, dict[int, tuple[Edit, ...]]]:
    """The text with errors put in, and the edits that would undo each, by where its piece starts."""
    spans = pieces(text)
    words = ["", *(text[start:end].lower() for start, end in spans), ""]
    spoilt, edits, done, rest = "", {}, 0, 0
    for number, (start, end) in enumerate(spans):
        before, word, after = words[number : number + 3]
        name = text[start].isupper() and before not in ("", ".", "?", "!")
        slips = (
            []
            if name or number < rest
            else [*_slips(before, word, after, usage), *_distractions(word, chance)]
        )
        slips = [slip for slip in slips if slip.edits and slip.written not in (None, word)]
        chances = [slip.chance for slip in slips]
        slip = chance.choices([*slips, None], [*chances, 1 - sum(chances)])[0]
        if slip is None or (not after.isalpha() and not slip.written):
            continue
        spoilt += text[done:start]
        edits[len(spoilt)] = slip.edits
        if slip.written:
            spoilt += cased_like(text[start:end], slip.written)
            done, rest = end, number + 1
        elif word == ",":
            done, rest = end, number + 1
        else:
            following = spans[number + 1][0]
            spoilt += cased_like(text[start], text[following])
            done, rest = following + 1, number + 2
    return spoilt + text[done:], edits


@dataclass
class Window:
    vectors: np.ndarray
    right: np.ndarray
    """For each piece and edit, whether that edit would be right."""


def windows(texts: Sequence[str], usage: Usage, encoder: Encoder) -> list[Window]:
    chance, found = random.Random(0), []
    for text in texts:
        spoilt, edits = with_errors(text, usage, chance)
        right = np.zeros((len(spans := pieces(spoilt)), len(Edit)), bool)
        for row, (start, _) in zip(right, spans, strict=True):
            row[list(edits.get(start, [Edit.KEEP]))] = True
        found += [
            Window(v.astype(np.float16), right[numbers]) for numbers, v in piece_vectors(spoilt, encoder)
        ]
    return found


class Network(torch.nn.Module):
    """`network.edit_probabilities`, for several windows end to end."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.piece = torch.nn.Linear(width, PIECE_WIDTH)
        self.context = torch.nn.Linear(3 * PIECE_WIDTH, CONTEXT_WIDTH)
        self.edit = torch.nn.Linear(CONTEXT_WIDTH, len(Edit))

    def forward(self, vectors: torch.Tensor, opens_window: torch.Tensor) -> torch.Tensor:
        vectors = torch.dropout(vectors, DROPOUT, self.training)
        alone = torch.dropout(self.piece(vectors).relu(), DROPOUT, self.training)
        before, after = alone.roll(1, 0) * ~opens_window, (alone * ~opens_window).roll(-1, 0)
        return self.edit(self.context(torch.hstack([before, alone, after])).relu()).log_softmax(1)


def fit(training: Sequence[Window]) -> dict[str, np.ndarray]:
    torch.manual_seed(0)
    sample = torch.from_numpy(np.vstack([window.vectors for window in training[::20]])).float()
    mean, spread = sample.mean(0), sample.std(0)
    network = Network(len(mean))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY)
    batches = [b for _ in range(EPOCHS) for b in torch.randperm(len(training)).split(BATCH_WINDOWS)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, len(batches), pct_start=0.1)
    for numbers in batches:
        batch = [training[number] for number in numbers]
        vectors = torch.from_numpy(np.vstack([window.vectors for window in batch])).float()
        right = torch.from_numpy(np.vstack([window.right for window in batch]))
        opens = torch.cat([torch.arange(len(window.right)) == 0 for window in batch])[:, None]
        logs = network(vectors.sub_(mean).div_(spread), opens)
        optimiser.zero_grad()
        (-logs.masked_fill(~right, -torch.inf).logsumexp(1).mean()).backward()
        optimiser.step()
        schedule.step()
    weights = network.state_dict()
    weights["piece.weight"] = (weights["piece.weight"] / spread).half()
    weights["piece.bias"] -= weights["piece.weight"].float() @ mean
    weights["context.weight"] = weights["context.weight"].half()
    return {name: values.numpy() for name, values in weights.items()}


def print_accuracy(held_out: Sequence[Window], weights: dict[str, np.ndarray]) -> None:
    weights = {name: values.astype(np.float32) for name, values in weights.items()}
    found = np.vstack([edit_probabilities(w.vectors.astype(np.float32), weights) for w in held_out])
    right = np.vstack([window.right for window in held_out])
    print(f"Held-out loss: {-np.log((found * right).sum(axis=1)).mean():.4f}")
    levels = (0.5, 0.7, 0.9)
    print_header(["Edit", "errors", *(f"precision, recall at {level}" for level in levels)])
    for edit in list(Edit)[1:]:
        marks = [found[:, edit] >= level for level in levels]
        cells = [
            f"{right[m, edit].sum() / max(m.sum(), 1):.2f}, {m[right[:, edit]].mean():.2f}" for m in marks
        ]
        print_row(edit.name, [str(right[:, edit].sum()), *cells])


def main() -> None:
    texts = good_texts(arguments(__doc__).data)
    random.Random(0).shuffle(texts)
    usage, encoder, cut = (
        Usage(texts),
        Encoder(ENGLISH.essay_encoder, Executor()),
        round(HELD_OUT * len(texts)),
    )
    print(f"{sum(len(text.split()) for text in texts):,} words in {len(texts):,} texts")
    weights = fit(windows(texts[cut:], usage, encoder))
    print_accuracy(windows(texts[:cut], usage, encoder), weights)
    fingerprint = np.frombuffer(encoder.fingerprint.encode(), np.uint8)
    path = FITTED / "proofreader.safetensors"
    path.write_bytes(safetensors.numpy.save({**weights, "fingerprint": fingerprint}))
    print(f"Wrote {path}")


if __name__ == "__main__":
    main()
