"""Wrong characters and miswritten idioms. The sentences are made up."""

import pytest
from conftest import default_encoder

from comarker.essays.feedback.proofreading import proofread
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder
from comarker.text.languages import CHINESE


@pytest.fixture(scope="module")
def encoder():
    default_encoder(CHINESE.essay_encoder)
    return Encoder(CHINESE.essay_encoder, Executor())


def marks(text, encoder=None, **options):
    (proof,) = proofread([text], CHINESE, encoder, **options)
    return [(text[m.start : m.end], m.suggestion, m.kind) for m in proof.mistakes]


@pytest.mark.parametrize(
    ("text", "written", "meant"),
    [
        ("我们因该每天认真学习。", "因", "应"),
        ("小的时侯，我常常去外婆家。", "时侯", "时候"),
        ("姓名：王小明\n　　昨天我和朋友一起去图书官看书。", "官", "馆"),
    ],
)
def test_a_wrong_character_is_marked_where_it_was_typed(encoder, text, written, meant):
    assert marks(text, encoder) == [(written, meant, "character")]


@pytest.mark.parametrize(("written", "meant"), [("再接再力", "再接再厉"), ("全神惯注", "全神贯注")])
def test_an_idiom_is_mended_whole_with_or_without_an_encoder(encoder, written, meant):
    text = f"老师希望我们{written}，取得更好的成绩。"
    assert marks(text) == marks(text, encoder) == [(written, meant, "idiom")]


@pytest.mark.parametrize(
    "text",
    [
        "春天来了，公园里的花都开了，我们高高兴兴地去放风筝。",
        "本子上写着名字，他激动得不能自已。",
        "他们钩心斗角，所以研究难以有新突破。",
        "這個週末，我們應該去圖書館看書，然後一起複習功課。",
    ],
)
def test_right_chinese_is_left_alone_and_so_are_traditional_characters(encoder, text):
    assert marks(text, encoder) == []


def test_the_prompt_s_own_pun_is_not_corrected(encoder):
    text = "我觉得再接再力这个题目很有意思。"
    assert marks(text, encoder) and not marks(text, encoder, given=["请以“再接再力”为题写一篇作文。"])
