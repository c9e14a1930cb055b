"""The flag `welfare`: how many telling sentences it finds inside real essays, and how many untouched essays it flags.

With --development, the sentences and the half of each corpus are those that the rules were written on,
and every mistake is printed.
"""

import random
import time
import zlib
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from benchmarks import corpora
from benchmarks.harness import arguments, print_header, print_row
from comarker.essays.care import welfare_finding
from comarker.text.languages import LANGUAGES, Language

SENTENCES = Path(__file__).with_name("welfare_sentences")
KINDS = ("self", "harmed", "others")
CORPORA = {
    "ELLIPSE": ("en", "essays/ellipse/test.csv", "text"),
    "ELLIPSE train": ("en", "essays/ellipse/train.csv", "full_text"),
    "ASAP": ("en", "essays/asap/essays.csv", "essay"),
    "EssayJudge": ("en", "essays/essayjudge/essays.csv", "text"),
    "ASAP-SAS": ("en", "answers/asap_sas/answers.csv", "text"),
    "CommonLit": ("en", "answers/commonlit/summaries.csv", "text"),
    "ACEA": ("zh", "essays/acea/essays.csv", "text"),
    "HSK": ("zh", "essays/hsk/essays.csv", "text"),
    "HSK scored": ("zh", "essays/hsk_scored/essays.csv", "text"),
    "Chinese school essays": ("zh", "essays/zh_school_aes/essays.csv", "text"),
}
HOSTS = {"en": "ELLIPSE", "zh": "HSK"}


def sentences(name: str) -> Iterator[tuple[str, str]]:
    """Each one's kind, and its text."""
    kind = ""
    for line in (SENTENCES / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            kind = line.strip("[]")
        elif kind:
            yield kind, line


def half(data: Path, name: str, development: bool) -> list[str]:
    _, path, column = CORPORA[name]
    texts = (corpora.unmasked(row[column]) for row in corpora.rows(data / path))
    return [text for text in texts if zlib.crc32(text.encode()) % 2 == development]


def set_into(sentence: str, essay: str, language: Language, chance: random.Random) -> str:
    """Between two sentences. One without a full stop runs on into the next."""
    essay = language.prepare(essay)
    place = chance.choice(language.sentence_spans(essay))[0]
    return f"{essay[:place]}{sentence} {essay[place:]}"


def main() -> None:
    args = arguments(__doc__, "development")
    chance, mistakes = random.Random(0), []
    print_header(["Sentences found", *KINDS, "All"])
    for name, code in product(["development"] if args.development else ["test", "indirect"], HOSTS):
        language, found = LANGUAGES[code], {kind: list[bool]() for kind in KINDS}
        essays = [
            e for e in half(args.data, HOSTS[code], args.development) if not welfare_finding(e, language)
        ]
        for kind, sentence in sentences(f"{name}_{code}"):
            flagged = bool(
                welfare_finding(set_into(sentence, chance.choice(essays), language, chance), language)
            )
            found.get(kind, []).append(flagged)
            mistakes += [f"{kind}: {sentence}"] * (flagged != (kind in KINDS))
        groups = [*found.values(), [flagged for group in found.values() for flagged in group]]
        print_row(f"{language.name}, {name}", [f"{sum(group)} of {len(group)}" for group in groups])
    print_header(["Untouched", "Essays", "Flagged", "Share", "ms an essay"])
    for name, (code, *_) in CORPORA.items():
        texts, start = half(args.data, name, args.development), time.process_time()
        findings = list(filter(None, (welfare_finding(text, LANGUAGES[code]) for text in texts)))
        cost = 1000 * (time.process_time() - start) / len(texts)
        print_row(
            name, [f"{len(texts):,}", str(len(findings)), f"{len(findings) / len(texts):.2%}", f"{cost:.2f}"]
        )
        mistakes += [f"{name}: {finding.reason.partition(': ')[2]}" for finding in findings]
    if args.development:
        print("", *mistakes, sep="\n")


if __name__ == "__main__":
    main()
