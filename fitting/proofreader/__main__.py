"""Fit the proofreader's models for --english or --chinese, and write them into the package."""

from pathlib import Path

from benchmarks.harness import arguments, write_arrays, write_fitted
from comarker.text.languages import CHINESE, ENGLISH
from fitting.proofreader import characters, choosers, examples, taggers
from fitting.proofreader.lexicon import fit_lexicon


def fit_english(data: Path) -> None:
    write_arrays("lexicon", fit_lexicon(data))
    choices = [*choosers.spelling_choices(data, held_out=False), *choosers.typing_choices(data)]
    write_arrays("chooser_en", choosers.fit_chooser(choices))
    taggers.write_tagger(ENGLISH, taggers.english_tagger(data))


def fit_chinese(data: Path) -> None:
    confused = characters.confusions(examples.sighan(data, "training"))
    write_fitted(
        "characters", {"sounds": characters.sounds(), "looks": characters.looks(), "confused": confused}
    )
    taggers.write_tagger(CHINESE, taggers.chinese_tagger(data))
    write_arrays("chooser_zh", choosers.fit_chooser(list(choosers.character_choices(data))))


if __name__ == "__main__":
    options = arguments(__doc__, "english", "chinese")
    if options.english or not options.chinese:
        fit_english(options.data)
    if options.chinese or not options.english:
        fit_chinese(options.data)
