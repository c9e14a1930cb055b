"""The wrong characters that the proofreader finds in SIGHAN 2015, and what it marks in ACEA's best essays.

With --development: the passages and essays on which its thresholds were set.
"""

import random
from collections import Counter
from collections.abc import Sequence

from benchmarks import corpora
from benchmarks.harness import arguments, print_header, print_row
from comarker.essays.feedback.proofreading import Mistake, proofread
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder
from comarker.text.languages import CHINESE
from fitting.proofreader.characters import native_texts
from fitting.proofreader.examples import sighan

SHOWN = 50


def marks(texts: Sequence[str], encoder: Encoder | None) -> list[list[Mistake]]:
    proofs = proofread(texts, CHINESE, encoder)
    return [[mark for mark in proof.mistakes if mark.kind in ("character", "idiom")] for proof in proofs]


def changes(text: str, found: Sequence[Mistake]) -> dict[int, str | None]:
    """Each marked place, and the character that is suggested for it."""
    pairs = (enumerate(mark.suggestion or [None] * (mark.end - mark.start), mark.start) for mark in found)
    return {place: meant for each in pairs for place, meant in each if meant != text[place]}


def main() -> None:
    options = arguments(__doc__, "development")
    passages = sighan(options.data, "development" if options.development else "test")
    encoder, counts = Encoder(CHINESE.essay_encoder, Executor()), Counter[str]()
    for passage, found in zip(passages, marks([p.text for p in passages], encoder), strict=True):
        ours, theirs = changes(passage.text, found), {c.start: c.replacement for c in passage.corrections}
        both = ours.keys() & theirs.keys()
        counts.update(marked=len(ours), wrong=len(theirs), found=len(both))
        counts.update(
            suggested=sum(bool(ours[n]) for n in both), right=sum(ours[n] == theirs[n] for n in both)
        )
    print_header(["SIGHAN", "Share", "Of"])
    for name, part, whole in (
        ("Marked characters that are wrong", "found", "marked"),
        ("Wrong characters that are marked", "found", "wrong"),
        ("Of those, with a suggestion", "suggested", "found"),
        ("Of those, the annotator's", "right", "suggested"),
    ):
        print_row(name, [counts[part] / counts[whole], str(counts[whole])])

    best = [
        row["text"]
        for row in corpora.rows(options.data / "essays/acea/essays.csv")
        if row["overall"] == "Great"
    ]
    texts = native_texts(options.data, held_out=True) if options.development else best
    found = [(text, mark) for text, each in zip(texts, marks(texts, encoder), strict=True) for mark in each]
    size = sum(len(CHINESE.units(text)) for text in texts)
    print(
        f"\nACEA: {len(found)} marks in {len(texts)} essays, {1000 * len(found) / size:.2f} in 1,000 characters"
    )
    for text, mark in random.Random(0).sample(found, min(SHOWN, len(found))):
        before, after = text[max(0, mark.start - 10) : mark.start], text[mark.end : mark.end + 10]
        print(*f"{before}[{text[mark.start : mark.end]}→{mark.suggestion or '?'}]{after}".split())


if __name__ == "__main__":
    main()
