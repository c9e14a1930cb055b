"""How often the keyword method puts an essay on the topic above one on another, by where its IDF comes from."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from benchmarks.classes import CLASS_SIZE, reported_tasks
from benchmarks.harness import arguments, print_header, print_row
from benchmarks.tasks import built_cohort
from comarker.essays.scoring.features import Texts
from comarker.essays.scoring.keywords import KeywordScorer
from comarker.records import Scale
from comarker.text.languages import Language
from fitting.checks import held_out_models

STRANGERS = 4


class RunIdf:
    """The baseline, in a background's place: log((N + 1) / (df + 0.5)) over the run's own essays."""

    def __init__(self, texts: Sequence[str], language: Language) -> None:
        self.essays = len(texts)
        self.users = Counter(term for text in texts for term in set(language.terms(text)))

    def idf(self, words: Sequence[str], language: Language) -> np.ndarray:
        return np.log((self.essays + 1) / (np.array([self.users[language.stem(w)] for w in words]) + 0.5))


def main() -> None:
    tasks, random = reported_tasks(arguments(__doc__).data), np.random.default_rng(0)
    shares = defaultdict(list)
    for task in (task for task in tasks if len(task.texts) > CLASS_SIZE):
        cohort, language = built_cohort(task, tasks, CLASS_SIZE + 1, STRANGERS, random), task.language
        (model, *texts), stranger = cohort.texts, cohort.off_topic[1:]
        row = []
        for background in (held_out_models(language, task.fold, False).background, RunIdf(texts, language)):
            scorer = KeywordScorer(Scale(0, 1), Texts([model], language), background)
            values = scorer.similarities(texts)
            row.append(np.mean(np.sign(values[~stranger, None] - values[stranger]) + 1) / 2)
        shares[task.corpus].append(row)
    print_header(["Corpus", "Tasks", "Built-in IDF", "Its worst task", "The run's IDF", "Its worst task"])
    for corpus, rows in shares.items():
        figures = (f"{summary(column):.1%}" for column in np.array(rows).T for summary in (np.mean, np.min))
        print_row(corpus.upper(), [str(len(rows)), *figures])


if __name__ == "__main__":
    main()
