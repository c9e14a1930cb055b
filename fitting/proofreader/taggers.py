"""What each language's tagger learns from."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx

from benchmarks.harness import FITTED, write_fitted
from comarker.builtin import builtin
from comarker.essays.feedback.proofreading import edits
from comarker.essays.feedback.proofreading.lexicon import is_offensive, lexicon
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder
from comarker.text.encoder_store import GRAPH
from comarker.text.languages import CHINESE, ENGLISH, Language
from comarker.text.pieces import pieces
from comarker.text.tagger import Tagger, builtin_tagger
from fitting.proofreader import characters, examples, network
from fitting.proofreader.invented import invented
from fitting.proofreader.network import Encoded
from fitting.proofreader.targets import Labelled, labelled

MIN_USES = 8
"""An edit that is rarer than this in the examples counts as unknown."""


def english_sources(data: Path) -> list[list[Labelled]]:
    sentences = list(examples.jfleg(data))
    jfleg = [examples.joined(sentences[start : start + 8], " ") for start in range(0, len(sentences), 8)]
    sources = (examples.ellipse(data, held_out=False), jfleg, invented(data))
    return [[labelled(example, ENGLISH) for example in source] for source in sources]


def chinese_sources(data: Path) -> list[list[Labelled]]:
    sighan = examples.sighan(data, "training")
    learners = [examples.joined(run, "") for run in characters.passages(sighan)]
    natives = characters.with_wrong_characters(characters.native_texts(data), characters.confusions(sighan))
    return [[labelled(example, CHINESE) for example in source] for source in (learners, natives)]


def _english_edits(texts: Sequence[Labelled]) -> tuple[list[str], dict]:
    """The edits that are worth learning, the kinds of error that each cures, and the words that each replaced.

    Misspellings that are no words are the speller's.
    """
    kinds, replaced = defaultdict(Counter), defaultdict(Counter)
    for text in texts:
        spans = pieces(text.text)
        for place, (kind, edit) in text.targets.items():
            written = text.text[slice(*spans[place])]
            if kind and not is_offensive(edit) and (written in lexicon() or not written[0].isalpha()):
                kinds[edit][kind] += 1
                replaced[edit][written.lower()] += 1
    kept = sorted(edit for edit, uses in kinds.items() if uses.total() >= MIN_USES and edit != edits.UNKNOWN)
    return [edits.UNKNOWN, *kept], {
        "kinds": {
            e: sorted(kind for kind, n in kinds[e].items() if n >= 0.05 * kinds[e].total()) for e in kept
        },
        "replaced": {edit: sorted(replaced[edit]) for edit in kept if edit[0] == edits.INSTEAD},
    }


def _encoded(
    sources: Sequence[Sequence[Labelled]], encoder: Encoder, kinds: list[str], names: list[str]
) -> list[list[Encoded]]:
    numbers = {edit: number for number, edit in enumerate(names)}
    return [
        [Encoded.of(text, encoder, kinds, numbers, n) for text in texts] for n, texts in enumerate(sources)
    ]


def english_tagger(data: Path) -> Tagger:
    sources, encoder = english_sources(data), Encoder(ENGLISH.essay_encoder, Executor())
    kinds = sorted({target.kind for text in sources[0] for target in text.targets.values() if target.kind})
    names, seen = _english_edits([text for texts in sources for text in texts])
    ellipse, jfleg, made_up = _encoded(sources, encoder, kinds, names)
    epochs = [[*ellipse, *jfleg, *made_up]] * 3 + [[*ellipse, *jfleg, *made_up[n::2]] for n in range(2)] * 2
    return Tagger(network.fit(epochs, len(kinds), len(names)), kinds, names, 1, seen)


def _embeddings(encoder: Encoder, names: Sequence[str]) -> np.ndarray:
    """The encoder's own vectors for these characters, in their main directions."""
    stored = onnx.load(encoder.card.folder / GRAPH).graph.initializer
    table = onnx.numpy_helper.to_array(next(t for t in stored if t.data_type == onnx.TensorProto.FLOAT16))
    vectors = table[[encoder.tokens(name).ids[1] for name in names]].astype(np.float32)
    vectors -= vectors.mean(axis=0)
    main = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -network.EDIT_WIDTH :]
    return 0.15 * main / main.std()


def chinese_tagger(data: Path) -> Tagger:
    encoder, names = Encoder(CHINESE.essay_encoder, Executor()), [edits.UNKNOWN, *characters.common()]
    learners, natives = _encoded(chinese_sources(data), encoder, ["character"], names)
    graph = network.fit(
        [[*learners, *natives[n % 2 :: 2]] for n in range(9)], 1, len(names), _embeddings(encoder, names)
    )
    return Tagger(graph, ["character"], names, 30, {})


def write_tagger(language: Language, tagger: Tagger) -> None:
    (FITTED / f"tagger_{language.code}.onnx").write_bytes(tagger.graph)
    described = {name: getattr(tagger, name) for name in ("kinds", "edits", "edits_kept", "seen")}
    entry = {"encoder": Encoder(language.essay_encoder, Executor()).fingerprint, "tagger": described}
    write_fitted("taggers", builtin("taggers") | {language.code: entry})
    builtin.cache_clear()
    builtin_tagger.cache_clear()
