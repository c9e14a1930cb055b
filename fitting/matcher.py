"""Fit the built-in matchers to the exam pairs, and write them into the package."""

from safetensors.numpy import save_file

from benchmarks.harness import FITTED, arguments
from benchmarks.question_sets import Pairs, exam_pairs
from comarker.questions.matcher import DifferenceMatcher, compared
from comarker.text.encoder import Encoder
from comarker.text.languages import MULTILINGUAL_ENCODER


def fit_matcher(pairs: Pairs, fast: bool) -> DifferenceMatcher:
    encoder = None if fast else Encoder(MULTILINGUAL_ENCODER)
    return DifferenceMatcher([]).taught(compared(pairs.forms, encoder), pairs.same)


def main() -> None:
    pairs = exam_pairs(arguments(__doc__).data)
    for name, fast in (("words", True), ("encoder", False)):
        save_file(fit_matcher(pairs, fast).classifiers[0].to_arrays(), FITTED / f"matcher_{name}.safetensors")


if __name__ == "__main__":
    main()
