"""Fit the built-in matchers to the exam pairs, and write them into the package."""

from safetensors.numpy import save_file

from benchmarks.harness import FITTED, arguments
from benchmarks.question_sets import Pairs, exam_pairs
from comarker.jobs.bank.matchers import Matcher
from comarker.questions.matcher import DifferenceMatcher


def fit_model(pairs: Pairs, fast: bool) -> DifferenceMatcher:
    """From nothing, where a user's matcher builds on the built-in one."""
    return DifferenceMatcher([]).fit(Matcher(fast=fast).comparisons(pairs.questions), pairs.same)


def main() -> None:
    pairs = exam_pairs(arguments(__doc__).data)
    for name, fast in (("words", True), ("encoder", False)):
        save_file(fit_model(pairs, fast).classifiers[0].to_arrays(), FITTED / f"matcher_{name}.safetensors")


if __name__ == "__main__":
    main()
