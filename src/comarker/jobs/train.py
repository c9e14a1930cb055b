"""Training a scorer to keep."""

from collections import Counter
from pathlib import Path
from typing import Any

from comarker.errors import ComarkerError
from comarker.essays.checks.topic.prompts import names_a_topic
from comarker.essays.scoring.methods import Method, NetworkTraining
from comarker.essays.scoring.saved import SavedScorer, new_network
from comarker.essays.scoring.scorer import Scorer
from comarker.jobs.assignment.inputs import EssayOptions, read_class
from comarker.jobs.assignment.marks import read_rubric
from comarker.jobs.assignment.methods import choose_method
from comarker.jobs.assignment.results import Marking, mark_traits
from comarker.jobs.read import EssaySource, File
from comarker.modelfile import check_replaceable
from comarker.runtime.storage import check_writable
from comarker.text.word_vectors import read_word2vec


def train_scorer(
    essays: EssaySource, output: File, *, method: str = "gp", vectors: File | None = None, **options: Any
) -> Marking:
    """Fit a scorer to marked essays and save it for `score(..., model=output)`."""
    chosen, path = EssayOptions(**options), Path(output)
    if method not in ("gp", "mlsn"):
        raise ComarkerError(f"There is no method {method!r}. Choose gp or mlsn.")
    if (vectors and method == "gp") or (chosen.encoder and method == "mlsn"):
        raise ComarkerError("--vectors is for mlsn, and --encoder for gp. Leave one out.")
    class_ = read_class(essays, chosen, [path])
    rubric, language = read_rubric(class_, chosen), class_.language
    check_writable(path, class_.files)
    check_replaceable(path)
    methods: dict[str, Method] = {}
    word_vectors = read_word2vec(Path(vectors)) if vectors else None
    prompt = Counter(essay.prompt for essay in class_.essays).most_common(1)[0][0]
    for name, carried in rubric.carried.items():
        if not carried.marks:
            raise ComarkerError(
                f"No essay has a mark to train on. Add a `{name or 'mark'}` column, or --marks FILE."
            )
        if method == "gp":
            methods[name], encoder = choose_method("auto", class_, chosen, len(carried.marks), name)
        else:
            wording = language.prepare(prompt) if names_a_topic(prompt) else ""
            methods[name] = NetworkTraining(new_network(carried.scale, language), wording, word_vectors)
            encoder = chosen.load_encoder(language.topic_encoder)
    with class_.spread(chosen):
        marking, opinions = mark_traits(class_, rubric, methods, encoder)
    scorers = {name: opinion.scorer for name, opinion in opinions.items() if opinion.scorer}
    if len(scorers) < len(methods) or any(
        isinstance(each, Scorer) and not each.marks_ for each in scorers.values()
    ):
        raise ComarkerError("Every marked essay is empty or flagged, so there is nothing to train on.")
    named = (encoder.name, encoder.fingerprint) if encoder else (None, None)
    SavedScorer(scorers, rubric.weights, language, *named).save(path)
    return marking
