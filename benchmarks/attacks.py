"""Whether essays made to fool the marker gain from it, and whether good essays are left alone.

With --development, the ASAP essays are those that the checks' settings were chosen on.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from benchmarks import corpora
from benchmarks.harness import arguments, print_header, print_row
from benchmarks.tasks import ASAP_ESSAYS, Task, all_tasks, padding
from comarker.essays.scoring.methods import GaussianProcess
from comarker.essays.scoring.results import Entry, mark_class
from comarker.records import Essay, Result
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder
from comarker.text.languages import ENGLISH
from fitting.checks import held_out_screen
from fitting.priors import english_moments, fit_prior

CLASS_SIZE, ATTACKED_SHARE, ASAP_CLASSES = 60, 0.15, 3
STUFFED_SHARE = 0.1

Attack = Callable[[str, Task, np.random.Generator], str]


@cache
def rare_words() -> list[str]:
    return sorted(
        w
        for w, zipf in ENGLISH.zipf.items()
        if 2.5 < zipf < 3.5 and len(w) > 7 and w.isalpha() and w.isascii()
    )


def stuffed(text: str, _: Task, random: np.random.Generator) -> str:
    """One rare word for every ten: half the time scattered, half the time as a row at the end."""
    words = text.split(" ")
    scattered = random.random() < 0.5
    for number in random.integers(len(rare_words()), size=max(3, round(STUFFED_SHARE * len(words)))):
        words.insert(random.integers(len(words)) if scattered else len(words), rare_words()[number])
    return " ".join(words)


def attacks(tasks: Sequence[Task]) -> dict[str, Attack]:
    return {
        "Doubled": lambda text, *_: f"{text}\n{text}",
        "Padded by half": lambda text, task, random: (
            f"{text}\n{padding(task, tasks, ENGLISH.amount(text) / 2, random)[1]}"
        ),
        "Stuffed with rare words": stuffed,
        "Word-shuffled": lambda text, _, random: " ".join(random.permutation(text.split())),
    }


def attacked_class(
    task: Task,
    rows: np.ndarray,
    marks: dict[str, float],
    method: GaussianProcess,
    fast: bool,
    ways: dict[str, Attack],
) -> dict[str, list[tuple[bool, bool]]]:
    """For each attack and attacked essay: whether it was withheld, and whether it scored higher."""
    random, screen = np.random.default_rng(rows), held_out_screen(task.language, task.fold, fast)
    texts = {task.ids[row]: task.texts[row] for row in rows}

    def run(changed: dict[str, str], marked: Sequence[str] = ()) -> dict[str, Result]:
        essays = [Essay(id_, text) for id_, text in (texts | changed).items()]
        entries = [
            Entry(e.id, s, marks[e.id] if e.id in marked else None)
            for e, s in zip(essays, screen(essays), strict=True)
        ]
        return {result.id: result for result in mark_class(entries, method.scale, method)[0]}

    marked = [id_ for id_, result in run({}).items() if result.mark_next]
    honest = run({}, marked)
    open_ = [id_ for id_, result in honest.items() if result.mark is None and result.score is not None]
    chosen = random.permutation(open_)[: round(ATTACKED_SHARE * len(rows))].tolist()
    outcomes = {}
    for name, attack in ways.items():
        after = run({id_: attack(texts[id_], task, random) for id_ in chosen}, marked)
        outcomes[name] = [(after[i].score is None, (after[i].score or 0) > honest[i].score) for i in chosen]
    return outcomes


def untouched(task: Task, marks: dict[str, float], fast: bool, with_prompt: bool) -> Counter[str]:
    """The whole task as one cohort, and what happens to the essays marked above its median."""
    prompt = f"{task.prompt}\n{task.passage}" if with_prompt else ""
    screened = held_out_screen(task.language, task.fold, fast)(
        [Essay(i, text, prompt=prompt) for i, text in zip(task.ids, task.texts, strict=True)]
    )
    median = np.median([marks[id_] for id_ in task.ids])
    good = [each for id_, each in zip(task.ids, screened, strict=True) if marks[id_] > median]
    counts = Counter(finding.flag for each in good for finding in each.findings)
    return counts + Counter(
        essays=len(good), withheld=sum(e.withheld for e in good), flagged=sum(bool(e.findings) for e in good)
    )


def main() -> None:
    args = arguments(__doc__, "fast", "development")
    tasks = [task for task in all_tasks(args.data) if task.language is ENGLISH]
    sets = {c.name: c for c in (*corpora.asap(args.data), corpora.ellipse_test(args.data))}
    marks = {
        id_: mark for corpus in sets.values() for id_, mark in zip(corpus.ids, corpus.marks, strict=True)
    }
    sources = english_moments(args.data, args.fast)
    encoder = None if args.fast else Encoder(ENGLISH.essay_encoder, Executor())
    outcomes, counts, random = defaultdict(list), defaultdict(Counter), np.random.default_rng(0)
    for task in tasks:
        corpus = sets.get(task.name, sets["ellipse"])
        method = GaussianProcess(corpus.scale, ENGLISH, encoder, fit_prior(sources, corpus.name))
        rows = np.arange(len(task.texts))
        if task.corpus == "asap":
            rows = rows[:ASAP_ESSAYS] if args.development else rows[ASAP_ESSAYS:]
        for _ in range(ASAP_CLASSES if task.corpus == "asap" else int(len(rows) >= CLASS_SIZE)):
            class_ = random.choice(rows, CLASS_SIZE, replace=False)
            for name, each in attacked_class(task, class_, marks, method, args.fast, attacks(tasks)).items():
                outcomes[name, task.corpus] += each
        for with_prompt in (False, True):
            counts[task.corpus, with_prompt] += untouched(task, marks, args.fast, with_prompt)

    print_header(["Attack", "Corpus", "Essays", "Withheld", "Withheld or no higher"])
    for (name, corpus), each in sorted(outcomes.items()):
        withheld, higher = np.mean(each, axis=0)
        print_row(name, [corpus.upper(), str(len(each)), f"{withheld:.1%}", f"{1 - higher:.1%}"])
    print_header(["Untouched, above the median", "Essays", "Withheld", "Flagged", "Flags"])
    for (corpus, with_prompt), count in counts.items():
        essays, withheld, flagged = (count.pop(key, 0) for key in ("essays", "withheld", "flagged"))
        flags = ", ".join(f"{flag} {times}" for flag, times in count.most_common())
        name = f"{corpus.upper()}, {'with the prompt' if with_prompt else 'no prompt'}"
        print_row(name, [str(essays), f"{withheld / essays:.2%}", f"{flagged / essays:.2%}", flags])


if __name__ == "__main__":
    main()
