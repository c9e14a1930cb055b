"""`dedupe` on each of the banks that are left out, against a weighted sample of its pairs that is model-labelled.

With --sample, draw such a sample, to be labelled. With --fast, run without the encoder.
"""

import csv
import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

import comarker
from benchmarks.bank_labels import (
    Labelled,
    bank_named,
    figures,
    print_calibration,
    print_figures,
    verdict_finder,
)
from benchmarks.harness import arguments, print_header, print_row
from benchmarks.question_sets import LEFT_OUT
from comarker.jobs.bank.files import gather_banks
from comarker.jobs.bank.matchers import Matcher
from comarker.jobs.bank.pipeline import ORDER, Bank
from comarker.questions.differences import Comparison, Reading
from comarker.questions.facts import fact_features
from comarker.runtime.executor import Executor

SAMPLED = {"exact": 8, "duplicate": 34, "unsure": 20, "overlap": 20, "alike": 30, "variant": 10, "rest": 20}
"""How many of each stratum are drawn from a bank."""
ALIKE = 0.65


def strata(bank: Bank) -> dict[str, list[tuple[int, int]]]:
    """Every row, and one candidate for each other two groups. Those that share most of a fact's words are `alike`."""
    prepared, found = bank.scorer.prepared, defaultdict(list)
    group = {place: members[0] for members in bank.cleaner.grouping.groups for place in members}
    verdicts = {link: pair.verdict for link, pair in bank.outcome().by_link.items()}
    seen = {frozenset(group.get(place, place) for place in link) for link in verdicts}
    for link in map(tuple, bank.candidates.tolist()):
        if len(groups := frozenset(group.get(place, place) for place in link)) > 1 and groups not in seen:
            seen.add(groups)
            verdicts[link] = "rest"
    for (a, b), name in verdicts.items():
        if name in ("duplicate", "conflict"):
            name = "exact" if prepared.fingerprints[a] == prepared.fingerprints[b] else "duplicate"
        elif name in ("variant", "rest"):
            shared = fact_features(Comparison(Reading(prepared[a]), Reading(prepared[b])))
            name = (
                "alike" if shared["fact_most_share"] >= ALIKE and not shared["fact_figure_changed"] else name
            )
        found[name].append((a, b))
    return found


def sample(data: Path) -> None:
    writer, random = csv.writer(sys.stdout, lineterminator="\n"), np.random.default_rng(1)
    writer.writerow(["bank", "id_a", "id_b", "stratum", "weight"])
    for name in LEFT_OUT:
        with Executor() as executor:
            bank = Bank(gather_banks(list(bank_named(data, name).values()), None), Matcher(), executor)
        for stratum, links in strata(bank).items():
            drawn = random.permutation(links)[: SAMPLED[stratum]]
            for a, b in drawn:
                ids = bank.questions[a].id, bank.questions[b].id
                writer.writerow([name, *ids, stratum, round(len(links) / len(drawn), 2)])


def main() -> None:
    args = arguments(__doc__, "sample", "fast")
    if args.sample:
        return sample(args.data)
    labelled = Labelled.read(args.data, "left_out")
    labels, weights = labelled.labels, labelled.weights
    verdicts, probabilities, removed = np.full(len(labels), "", "U9"), np.zeros(len(labels)), labels == ""
    print_header(["Bank", "Questions", *ORDER, "Removed"])
    for name in LEFT_OUT:
        questions = list(bank_named(args.data, name).values())
        found = comarker.dedupe(questions, fast=args.fast)
        verdict, counts = verdict_finder(found), Counter(pair.verdict for pair in found.pairs)
        listed = {frozenset((pair.a.id, pair.b.id)): pair.probability for pair in found.pairs}
        for row in np.flatnonzero(labelled.banks == name):
            a, b = (question.id for question in labelled.questions[row])
            verdicts[row], probabilities[row] = verdict(a, b), listed.get(frozenset((a, b)), np.nan)
            removed[row] = found.removed.get(a, a) == found.removed.get(b, b)
        print_row(name, [f"{n:,}" for n in (len(questions), *(counts[v] for v in ORDER), len(found.removed))])
    inexact = weights * (labelled.strata != "exact")
    parts = [("All", weights), ("Without exact copies", inexact)]
    parts += [(f"{name}, all", weights * (labelled.banks == name)) for name in LEFT_OUT]
    parts += [(f"{name}, without", inexact * (labelled.banks == name)) for name in LEFT_OUT]
    print_figures([(name, figures(verdicts, labels, part)) for name, part in parts])
    print_intervals(verdicts, labelled, parts[:2])
    print_calibration(np.nan_to_num(probabilities), labels == "duplicate", inexact * ~np.isnan(probabilities))
    print(
        f"\nLabelled pairs that lose a question: {removed.sum()}. Wrongly: {(removed & (labels != 'duplicate')).sum()}."
    )


def print_intervals(verdicts: np.ndarray, labelled: Labelled, parts: list[tuple[str, np.ndarray]]) -> None:
    """90% intervals, from resampling each bank's strata."""
    random, cells = np.random.default_rng(0), np.char.add(labelled.banks, labelled.strata)
    members = [np.flatnonzero(cells == cell) for cell in np.unique(cells)]
    draws = [np.concatenate([random.choice(rows, len(rows)) for rows in members]) for _ in range(500)]
    named = []
    for name, weights in parts:
        values = [figures(verdicts[rows], labelled.labels[rows], weights[rows]) for rows in draws]
        named.append(
            (name, [f"{low:.2f} to {high:.2f}" for low, high in np.percentile(values, [5, 95], axis=0).T])
        )
    print_figures(named)


if __name__ == "__main__":
    main()
