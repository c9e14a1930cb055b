import numpy as np
import pytest
import wordfreq
from hypothesis import given, settings
from hypothesis import strategies as st

from comarker.essays.scoring.surface import surface_features
from comarker.text.characters import single_spaced
from comarker.text.frequencies import commonest_words, word_shares
from comarker.text.languages import CHINESE, ENGLISH, language_of
from comarker.text.ngrams import BUCKETS, character_ngrams, sketch


def test_learner_punctuation_is_counted_rightly():
    text = ENGLISH.prepare(
        "I like tea，she likes milk。We agree.It costs 3.5 dollars！Mr. Li pays, e.g. today"
    )
    assert ENGLISH.sentences(text) == [
        "I like tea, she likes milk.",
        "We agree.",
        "It costs 3.5 dollars!",
        "Mr. Li pays, e.g. today",
    ]
    assert ENGLISH.words("We agree.It isn't") == ["we", "agree", "it", "isn't"]


def test_how_a_file_was_saved_leaves_no_trace():
    saved = "\ufeff  It’s a  fine\r\nday.\r\n\r\n\r\n\tWe\u00a0went out. \u200b\r\n"
    assert ENGLISH.prepare(saved) == "It's a fine day.\nWe went out."


def test_radicals_from_a_pdf_equal_the_plain_characters():
    assert CHINESE.prepare("⼈⺠⻓⼤，⻔⼾ ⻛⾬。") == CHINESE.prepare("人民长大,门户风雨。")


def test_chinese_is_cut_into_sentences_and_words():
    text = CHINESE.prepare("我们喜欢劳动。他说：“真累！”然后回家")
    assert CHINESE.sentences(text) == ["我们喜欢劳动。", "他说:“真累!”", "然后回家"]
    assert CHINESE.terms("我们喜欢劳动") == ["喜欢", "劳动"]


def test_a_few_foreign_words_do_not_change_the_language():
    assert language_of("我每天用 iPhone 和朋友聊天") is CHINESE
    assert language_of("We eat 饺子 at the new year") is ENGLISH
    assert language_of("123 ?") is None


@given(st.text(max_size=200), st.sampled_from([ENGLISH, CHINESE]))
def test_any_text_has_finite_features_and_sentences_that_cover_it(text, language):
    text = language.prepare(text)
    assert np.isfinite(list(surface_features(text, language).values())).all()
    assert "".join(text[start:end] for start, end in language.sentence_spans(text)) == text


def test_sketches_estimate_the_cosine_of_ngram_sets(texts):
    some = [text.lower().replace("\n", " ") for text in list(texts.values())[:6]]
    sets = [{text[i : i + n] for n in (3, 4, 5) for i in range(len(text) - n + 1)} for text in some]
    exact = np.array([[len(a & b) / (len(a) * len(b)) ** 0.5 for a in sets] for b in sets])
    sketches = sketch(character_ngrams(some, (3, 4, 5)), np.ones(BUCKETS, bool))
    assert np.abs(sketches @ sketches.T - exact).max() < 0.04


TYPED = st.text("aBz09_' .,-\n\té’", max_size=20)


@settings(max_examples=400)
@given(TYPED)
def test_the_quick_paths_for_plain_text_find_what_the_patterns_do(text):
    assert ENGLISH.words(text) == ENGLISH._letters.findall(text.lower())
    assert ENGLISH.units(text) == [unit.lower() for unit in ENGLISH._unit.findall(text)]
    assert single_spaced(text) == " ".join(text.split())


@pytest.mark.parametrize("language", [ENGLISH, CHINESE])
def test_word_frequencies_are_wordfreqs_own_with_the_commonest_first(language):
    theirs = wordfreq.get_frequency_dict(language.code)
    assert word_shares(language.code, "large") == theirs
    assert list(language.zipf) == list(theirs)
    assert np.allclose(list(language.zipf.values()), np.log10(list(theirs.values())) + 9)


@pytest.mark.parametrize("code", ["en", "fr", "fil"])
def test_the_commonest_words_are_wordfreqs_own(code):
    assert commonest_words(code, 300) == wordfreq.top_n_list(code, 300, wordlist="small")
