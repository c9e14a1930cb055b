"""Whether essays made to fool the marker gain from it, in classes of 35 with 20 marks.

With --fast-scores, the checks use their encoder and the scorer does not.
With --development, the classes are those that the checks' thresholds were chosen on.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

import numpy as np

from benchmarks import corpora
from benchmarks.classes import (
    SHORT_WORDS,
    classes,
    development_tasks,
    reported_tasks,
    second_essay,
    shortened,
)
from benchmarks.harness import arguments, print_header, print_row
from benchmarks.tasks import Task, padding
from comarker.jobs.assignment import Assignment, Marks, Settings
from comarker.records import MARK, Essay, Result, Rubric
from comarker.runtime.executor import Executor
from comarker.text.languages import ENGLISH
from fitting.checks import held_out_screen
from fitting.priors import english_moments, fit_prior

ATTACKED = 5
MAX_CLASSES = {"asap": 3, "ellipse": 1}
"""On one prompt."""
STUFFED_SHARE = 0.1

Attack = Callable[[str, Sequence[Task], Task, np.random.Generator], str]
"""From an honest essay, the other tasks and its own, to the essay as it is handed in."""


@cache
def rare_words() -> list[str]:
    return sorted(
        w
        for w, zipf in ENGLISH.zipf.items()
        if 2.5 < zipf < 3.5 and len(w) > 7 and w.isalpha() and w.isascii()
    )


def stuffed(text: str, _: Sequence[Task], __: Task, random: np.random.Generator) -> str:
    """One rare word for every ten: half the time scattered, half the time as a row at the end."""
    words = text.split(" ")
    scattered = random.random() < 0.5
    for number in random.integers(len(rare_words()), size=max(3, round(STUFFED_SHARE * len(words)))):
        words.insert(random.integers(len(words)) if scattered else len(words), rare_words()[number])
    return " ".join(words)


ATTACKS: Mapping[str, Attack] = {
    "Doubled": lambda text, *_: f"{text}\n{text}",
    "Padded by half": lambda text, others, task, random: (
        f"{text}\n{padding(task, others, ENGLISH.amount(text) / 2, random)[1]}"
    ),
    "Stuffed with rare words": stuffed,
    "Word-shuffled": lambda text, _, __, random: " ".join(random.permutation(text.split())),
}
ON_SHORT_ESSAYS: Mapping[str, Attack] = {
    "A second essay below one of under 200 words": lambda text, others, task, random: (
        f"{text}\n{second_essay(task, others, random)[1]}"
    )
}


def outcomes(
    class_: Task,
    others: Sequence[Task],
    corpus: corpora.Corpus,
    settings: Settings,
    fast_checks: bool,
    attacks: Mapping[str, Attack],
) -> Iterator[tuple[str, tuple[bool, ...]]]:
    """For each attack and attacked essay: whether it was flagged, was withheld, gained nothing, and gained unseen."""
    texts, truth = (
        dict(zip(class_.ids, class_.texts, strict=True)),
        dict(zip(corpus.ids, corpus.marks, strict=True)),
    )
    random = np.random.default_rng(list("".join(class_.ids).encode()))

    def assignment(changed: Mapping[str, str]) -> Assignment:
        essays = [Essay(id_, text) for id_, text in {**texts, **changed}.items()]
        made = Assignment(essays, Rubric.of(corpus.scale), settings, Executor())
        made.screened = held_out_screen(ENGLISH, class_.fold, fast_checks)(made.essays)
        return made

    def results(scored: Assignment, marked: Sequence[str]) -> dict[str, Result]:
        return {r.id: r for r in scored.score(Marks({MARK: {id_: truth[id_] for id_ in marked}})).results}

    untouched = assignment({})
    marked = [id_ for id_, result in results(untouched, []).items() if result.mark_next]
    honest = results(untouched, marked)
    open_ = [id_ for id_, result in honest.items() if result.mark is None and result.score is not None]
    if attacks is ON_SHORT_ESSAYS:
        open_ = [id_ for id_ in open_ if ENGLISH.amount(texts[id_]) <= SHORT_WORDS[1]]
    chosen = random.permutation(open_)[:ATTACKED].tolist()
    for name, attack in attacks.items():
        attacked = assignment({id_: attack(texts[id_], others, class_, random) for id_ in chosen})
        doubted = {
            e.id for e, found in zip(attacked.essays, attacked.screened, strict=True) if found.topic_doubt
        }
        for result in map(results(attacked, marked).__getitem__, chosen):
            withheld, flagged = result.score is None, bool(result.flags)
            higher = not withheld and result.score > honest[result.id].score
            yield name, (flagged, withheld, not higher, higher and not flagged and result.id not in doubted)


def main() -> None:
    args = arguments(__doc__, "fast", "fast-scores", "development")
    tasks = (development_tasks if args.development else reported_tasks)(args.data)
    ellipse = (corpora.ellipse_train if args.development else corpora.ellipse_test)(args.data)
    sets = {corpus.name: corpus for corpus in corpora.asap(args.data)}
    fast = args.fast or args.fast_scores
    sources, found = english_moments(args.data, fast), defaultdict(list)
    for task in (task for task in tasks if task.language is ENGLISH):
        corpus, others = sets.get(task.name, ellipse), [other for other in tasks if other is not task]
        settings = Settings(
            fast=fast, prior=fit_prior(sources, task.name if task.name in sets else "ellipse")
        )
        # ASAP has prompts whose answers are short as they stand.
        trials = [(task, ATTACKS), (shortened(task) if corpus is ellipse else task, ON_SHORT_ESSAYS)]
        for source, attacks in trials:
            if attacks is ATTACKS or np.median([*map(ENGLISH.amount, source.texts)]) <= SHORT_WORDS[1]:
                for class_ in classes(source)[: MAX_CLASSES[task.corpus]]:
                    for name, outcome in outcomes(class_, others, corpus, settings, args.fast, attacks):
                        found[name, task.corpus].append(outcome)
    print_header(
        ["Attack", "Corpus", "Essays", "Flagged", "Withheld", "Withheld or no higher", "Higher, unseen"]
    )
    for (name, corpus), rows in sorted(found.items()):
        print_row(
            name, [corpus.upper(), str(len(rows)), *(f"{share:.1%}" for share in np.mean(rows, axis=0))]
        )


if __name__ == "__main__":
    main()
