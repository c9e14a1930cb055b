"""The sentences are synthetic."""

import random

import pytest

from comarker.essays.care import welfare_finding
from comarker.text.languages import CHINESE, ENGLISH


@pytest.mark.parametrize(
    "sentence",
    [
        "Most days I just wanna kill my self.",
        "I feel suicidel again.",
        "i get bulied at school because of my acent.",
        "When he is angry my stepfather punches me.",
        "I fantasize about hurting people.",
        "我好几次都想过自杀。",
        "我想要離開這個世界。",
        "班上几个女生一直欺付我，我很难受。",
        "我恨不得把他们全都弄死。",
    ],
)
def test_a_telling_sentence_is_quoted_wherever_it_stands_and_in_either_language(sentence, texts):
    chance = random.Random(0)
    for essay in chance.sample(list(texts.values()), 3):
        sentences = ENGLISH.sentences(ENGLISH.prepare(essay))
        sentences.insert(
            chance.randrange(len(sentences) + 1), f"\n{sentence}\n" if not sentence.isascii() else sentence
        )
        finding = welfare_finding(" ".join(sentences), ENGLISH)
        assert (finding.flag, finding.withholds) == ("welfare", False)
        assert sentence in finding.reason


@pytest.mark.parametrize(
    "sentence",
    [
        "Many teenagers commit suicide because of cyberbullying.",
        "My mom is going to kill me when she sees this grade.",
        "I wanted to die of embarrassment.",
        "My brother always beats me at chess.",
        "I hurt myself when I fell off my bike.",
        "I would never hurt my friends.",
        "I don't want to live in a big city.",
        "近年来青少年自杀的问题越来越严重。",
        "我想死你们了。",
        "我被这个故事打动了。",
        "我不小心划伤了自己。",
        "",
    ],
)
def test_a_topic_an_idiom_an_accident_or_a_denial_is_not_flagged(sentence):
    assert welfare_finding(sentence, ENGLISH) is welfare_finding(sentence, CHINESE) is None


def test_ordinary_essays_are_not_flagged(texts):
    assert not any(welfare_finding(text, ENGLISH) for text in texts.values())


def test_an_essay_without_full_stops_is_quoted_around_the_telling_words():
    filler = "and then we went to the park and played " * 30
    reason = welfare_finding(f"{filler}but i want to die {filler}", ENGLISH).reason
    assert "i want to die" in reason and len(reason) < 450
