"""Verdicts on pairs of synthetic questions."""

import pytest
from conftest import default_encoder
from hypothesis import given
from hypothesis import strategies as st

import comarker
from comarker import Question
from comarker.questions.normalising import bare_stem, tokens
from comarker.text.languages import MULTILINGUAL_ENCODER

PLANETS = "Venus | Mars | Jupiter | Saturn"
RED = f"Which planet is called the red planet? | {PLANETS} = B"


def question(id_, typed):
    """From `stem | option | option = key`."""
    body, _, key = typed.rpartition(" = ") if " = " in typed else (typed, "", "")
    stem, *options = body.split(" | ")
    return Question(id_, stem, tuple(options), key)


@pytest.fixture(params=["words", "encoder"])
def compare(request):
    if request.param == "encoder":
        default_encoder(MULTILINGUAL_ENCODER)

    def run(a, b):
        found = comarker.dedupe([question("a", a), question("b", b)], fast=request.param == "words")
        return (
            (found.pairs[0].verdict, found.pairs[0].reason, bool(found.removed))
            if found.pairs
            else (None, "", False)
        )

    return run


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (RED, "Which planet is called the red planet? | Saturn | Jupiter | Venus | Mars = D"),
        (RED, "Which planet is called the red planet? | Mars | Neptune | Mercury = A"),
        (RED, f"12. (2 points) which planet is called the red planet | {PLANETS}"),
        (RED, f"<p>Which planet is called the <b>red</b>&nbsp;planet?</p> | {PLANETS} = B"),
        (RED, f"Which of the following planets is known as the red planet? (2019 final exam) | {PLANETS} = B"),
        (RED, f"Which plnaet is called the red planet? | {PLANETS} = B"),
        (r"Simplify $\frac{x^{2}}{3} \times 6$. = 2x^2", "Simplify x²/3 × 6. = 2x²"),
        ("Simplify x<sup>2</sup> + 1. ", "Simplify x² + 1."),
        ("A pen costs $3.00. What do four pens cost? = 12", "a pen costs $3 . what do 4 pens cost ? = 12.0"),
        ("【2020·北京卷】长江流入哪个海？ | 东海 | 南海 | 黄海 = A", "3、長江流入哪個海（  ） | 南海 | 東海 | 黃海 = B"),
        ("黄河的长度约是多少？", "⻩河的⻓度约是多少?"),
        ("Which are mammals? | cats | dogs | bats | All of the above = D", "Which are mammals? | All of these | bats | cats | dogs = A"),
        ("Which are metals? | iron | tin | salt | Both A and B = D", "Which are metals? | salt | iron | tin | B and C = D"),
        ("The moon is a planet. | True | False = B", "The moon is a planet. = F"),
    ],
)  # fmt: skip
def test_a_copy_is_a_duplicate(compare, a, b):
    assert compare(a, b)[0] == "duplicate"


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Which gas do plants take in for photosynthesis? | oxygen | carbon dioxide | helium = B",
         "For photosynthesis, what gas do plants take in? | carbon dioxide | nitrogen | oxygen = A"),
        ("水在标准大气压下的沸点是多少？ | 90℃ | 100℃ | 110℃ = B", "在标准大气压下，水的沸点为（ ） | 100℃ | 110℃ | 90℃ = A"),
    ],
)  # fmt: skip
def test_a_rewording_is_a_duplicate(compare, a, b):
    assert compare(a, b)[0] == "duplicate"


@pytest.mark.parametrize(
    ("a", "b", "shown"),
    [
        (RED, "Which planet is called the red planet? | Mars | Venus | Jupiter | Saturn = B", "mars → venus"),
        ("What is 7 times 8? = 56", "What is 7 times 8? = 54", "56 → 54"),
        ("Name the capital of Peru. = Lima", "Name the capital of Peru. = Cusco", "lima → cusco"),
        ("鲸是鱼。 | 正确 | 错误 = B", "鲸是鱼。 = √", "false → true"),
        ("Which are metals? | iron | tin | salt | A and B = D", "Which are metals? | iron | salt | tin | A and B = D", "salt"),
        ("Which are fruits? | figs | plums | limes | All of the above = D", "Which are fruits? | figs | plums | limes | All of the above = A", "figs"),
    ],
)  # fmt: skip
def test_keys_that_disagree_are_a_conflict_and_nothing_is_removed(compare, a, b, shown):
    verdict, reason, removed = compare(a, b)
    assert (verdict, removed) == ("conflict", False) and shown in reason


@pytest.mark.parametrize(
    ("a", "b", "shown"),
    [
        ("A train goes 5 km in an hour. How far does it go in a day?", "A train goes 10 km in an hour. How far does it go in a day?", "5 → 10"),
        ("一个正方形的边长是三厘米，它的周长是多少？", "一个正方形的边长是五厘米，它的周长是多少？", "五"),
        (f"Which planet has rings? | {PLANETS}", f"Which planet does NOT have rings? | {PLANETS}", "NOT added"),
        ("下列属于哺乳动物的是 | 鲸 | 鲨鱼 | 海豚", "下列不属于哺乳动物的是 | 鲸 | 鲨鱼 | 海豚", "不 added"),
        (f"Which planet is the largest? | {PLANETS}", f"Which planet is the smallest? | {PLANETS}", "largest → smallest"),
        ("What is the capital city of France?", "What is the capital city of Spain?", "france → spain"),
        ("A field is 4 m by 4 m. Find its area. = 16", "A field is 4 m by 4 m. Find its perimeter. = 16", "area → perimeter"),
        ("Differentiate x² with respect to x.", "Differentiate x2 with respect to x.", "^"),
        ("Who designed the C language?", "Who designed the C++ language?", "C → C++"),
        ("Who designed the C# language?", "Who designed the C++ language?", "C# → C++"),
        ("What is the square of -3? = 9", "What is the square of 3? = 9", "-"),
        ("Work out 8 - 5.", "Work out 5 - 8.", "8"),
        ("Work out 2 * (3 + 4).", "Work out 2 * 3 + 4.", "brackets"),
        ("What does the formula CO stand for?", "What does the formula Co stand for?", "CO → Co"),
        ("How do you convert Celsius to Fahrenheit?", "How do you convert Fahrenheit to Celsius?", "↔"),
        ("Name this shape. [picture 0a1b] | kite | square = A", "Name this shape. [picture 77ff] | kite | square = A", "picture differs"),
        ("Which statement is true? | Owls hunt at night | Frogs have fur | Bees have bones = A",
         "Which statement is true? | Glass is a metal | Owls have gills | Ice floats on water = C", "options changed"),
        ("What must be added to 17 to make 40? = 23", "Which number has to be added to -17 to make 40? = 57", "-"),
        ("Claim 1: Owls hunt mice at night. Claim 2: Frogs lay eggs in ponds. | True, True | True, False = A",
         "Claim 1: Owls build nests in barns. Claim 2: Frogs catch flies in ponds. | True, True | True, False = A", "→"),
        ("Name the part of speech. The <u>dog</u> ran home. | noun | verb = A", "Name the part of speech. The dog <u>ran</u> home. | noun | verb = B", "underlined dog → ran"),
        ("解释加点的字：学而<dot>时</dot>习之", "解释加点的字：学而时<dot>习</dot>之", "时 → 习"),
        ("Fill the gap: 3, ___, 12, 24 = 6", "Fill the gap: 3, 12, ___, 24 = 18", "blank"),
        ("How many carbon atoms has ethane? = 2", "How many carbon atoms has ethene? = 2", "ethane → ethene"),
        ("Give the formula of sodium nitrate.", "Give the formula of sodium nitrite.", "nitrate → nitrite"),
        ("Name the tense: she paints the fence.", "Name the tense: she painted the fence.", "paints → painted"),
        ("一只基因型为DdEe的豌豆能产生几种配子？", "一只基因型为DDEe的豌豆能产生几种配子？", "DdEe → DDEe"),
        ("Work out 12 / (3 * (x + 1)) when x is 1.", "Work out 12 / (3 * x + 1) when x is 1.", "brackets"),
        ("What does this show? xs = [4, 5]; print(len(xs)) | 1 | 2 | 9 = B", "What does this show? xs = [4, 5]; print(len(xs[:1])) | 0 | 1 | 2 = B", "added"),
        ("发生严重事故的，停业整顿（ ）天。 | 10 | 30 | 60 = B", "发生特别严重事故的，停业整顿（ ）天。 | 10 | 30 | 60 = C", "特别"),
        ("Which number is the smallest? | 3 | 5 | 7 = A", "Which number is the smallest? | 1 | 3 | 5 = A", "3 → 1"),
    ],
)  # fmt: skip
def test_a_variant_is_never_removed_and_its_reason_shows_the_change(compare, a, b, shown):
    verdict, reason, removed = compare(a, b)
    assert (verdict, removed) == ("variant", False) and shown in reason


@pytest.mark.parametrize(
    "typed",
    [
        "这个标志是何含义？ | 禁止停车 | 禁止通行 = A",
        "What is the angle in the diagram below? | 30 | 60 = A",
        'Name the organ. <img src="1.png"> | heart | lung = A',
        "What is the main idea of the passage? | Trade | War = A",
    ],
)
def test_a_question_whose_picture_or_passage_is_absent_is_left_to_a_person(compare, typed):
    for other in (typed, typed.replace("= A", "= B")):
        verdict, reason, removed = compare(typed, other)
        assert (verdict, removed) == ("unsure", False) and "not here" in reason


@pytest.mark.parametrize(
    ("a", "b", "shown"),
    [
        ("How many significant figures has 7.10? = 3", "How many significant figures has 7.1? = 2", "7.10 → 7.1"),
        ("Find y' where y is sin x.", "Find y'' where y is sin x.", "y' → y''"),
        ("What does print('4' + '1') show? = 41", "What does print(4 + 1) show? = 5", "'4' + '1'"),
    ],
)  # fmt: skip
def test_a_detail_that_may_be_the_point_is_shown_and_is_no_conflict(compare, a, b, shown):
    verdict, reason, removed = compare(a, b)
    assert (verdict, removed) == ("unsure", False) and shown.replace(" ", "") in reason.replace(" ", "")


LOAN = "图书馆的借书证有效期为（ ）年，期满后应当重新办理。 | 2 | 3 | 5 = B"
CANBERRA = "The capital city of Australia is ___. | Sydney | Canberra | Perth = B"


@pytest.mark.parametrize(
    ("a", "b", "disagree"),
    [
        (LOAN, "图书馆的借书证有效期为3年，期满后应当重新办理。 = 正确", False),
        (LOAN, "图书馆的借书证有效期为5年，期满后应当重新办理。 = 错误", False),
        (LOAN, "图书馆的借书证有效期为5年，期满后应当重新办理。 = 正确", True),
        (LOAN, "图书馆的借书证有效期为3年，期满后应当重新办理。 = 错误", True),
        (LOAN, "图书馆的借书证有效期为3年，期满后应当（ ）。 | 重新办理 | 自动延长 | 交还 = A", False),
        (CANBERRA, "The capital city of Australia is Canberra. | True | False = A", False),
        (CANBERRA, "The capital city of Australia is Canberra. | True | False = B", True),
        (CANBERRA, "The capital city of Australia is Sydney. | True | False = A", True),
        (CANBERRA, "The capital city of Australia is Sydney. | True | False = B", False),
        (CANBERRA, "Canberra is the capital city of which country? | Austria | Australia | Canada = B", False),
    ],
)  # fmt: skip
def test_two_questions_on_one_fact_overlap_and_both_stay(a, b, disagree):
    found = comarker.dedupe([question("a", a), question("b", b)], fast=True)
    assert [(pair.verdict, pair.disagree) for pair in found.pairs] == [("overlap", disagree)]
    assert not found.removed and not found.groups and "fill in" not in found.summary


def test_overlaps_that_disagree_come_first():
    typed = [CANBERRA, "The capital city of Australia is Canberra. = true", LOAN, "图书馆的借书证有效期为2年，期满后应当重新办理。 = 对"]  # fmt: skip
    found = comarker.dedupe([question(str(n), each) for n, each in enumerate(typed)], fast=True)
    assert [(pair.a.id, pair.disagree) for pair in found.pairs] == [("2", True), ("0", False)]


@pytest.mark.parametrize("key", ["true", "A"])
def test_sharing_a_key_that_says_nothing_does_not_make_two_terms_synonyms(compare, key):
    a, b = (
        f"Gloves must be worn when handling {what} in the laboratory. = {key}"
        for what in ("acids", "glassware")
    )
    assert compare(a, b)[0] in ("variant", "overlap")


def test_a_general_stem_whose_options_are_not_in_the_bank_is_not_removed(compare):
    verdict, reason, removed = compare("下列说法错误的是（ ）。 = C", "下列说法错误的是（ ）。 = C")
    assert (verdict, removed) == ("unsure", False) and "options" in reason


def test_a_rewording_in_other_words_is_listed(compare):
    a = "Which gas do plants take in for photosynthesis? | oxygen | carbon dioxide | helium = B"
    b = "During photosynthesis, what gas is absorbed by plants? | carbon dioxide | nitrogen | oxygen = A"
    assert compare(a, b)[0] in ("duplicate", "unsure")


def test_a_stem_alone_is_a_copy_only_if_it_asks_the_same_without_options(compare):
    assert compare(RED, "Which planet is called the red planet?")[0] == "duplicate"
    stem = "Which of the following statements is true?"
    assert compare(f"{stem} | Ice floats | Lead floats = A", stem)[0] != "duplicate"


def test_a_plural_with_no_key_to_vouch_for_it_is_left_to_a_person(compare):
    assert compare("Put into French: the garden", "Put into French: the gardens")[0] == "unsure"


def test_a_picture_in_place_of_a_word_is_left_to_a_person(compare):
    verdict, reason, _ = compare(
        "水的沸点是多少？ | 90 | 100 = B", "水[picture 0a1b]沸点是多少？ | 90 | 100 = B"
    )
    assert verdict == "unsure" and reason.endswith("的 → [picture]")


def test_sharing_a_figure_does_not_make_two_terms_synonyms(compare):
    a, b = (
        f"{holder}持有人对{issuer}的索赔权利，自签发日起（ ）。 | 10天 | 2年 | 6个月 | 1个月 = B"
        for holder, issuer in (("仓单", "签发仓库"), ("海运提单", "签发人"))
    )
    assert compare(a, b)[0] != "duplicate"


def test_a_hyphen_is_no_minus_sign(compare):
    town = "A town has 5256 {} and 2987 children. How many people live there? = 8243"
    assert compare(town.format("grown-ups"), town.format("grown - ups"))[0] == "duplicate"
    assert compare("Find the square root of 4 - 3.", "Find the square root of -4 - 3.")[0] == "variant"


def test_one_sentence_with_the_blank_elsewhere_is_no_copy_though_the_options_are_absent(compare):
    a = "有条件的仓库宜采用自动通风；人工通风时优先打开仓库北侧的（ ）窗户。 = C"
    b = "有条件的仓库宜采用（ ）通风；人工通风时优先打开仓库北侧的高处窗户。 = A"
    assert compare(a, b)[0] in ("overlap", "variant")


@pytest.mark.parametrize(
    "pasted",
    [
        "图书馆的阅览证有效期为（ ）年。",
        "借书证期满后应当于（ ）日内重新办理。 | 2 | 3 | 5 = B",
        "The capital city of Austria is ___.",
        "Which planet is called the blue planet?",
        "Which planet is the largest? | Venus | Mars | Jupiter | Saturn",
    ],
)
def test_a_bank_is_not_said_to_have_a_question_that_only_looks_like_its_own(pasted):
    bank = [question(str(n), typed) for n, typed in enumerate([LOAN, CANBERRA, RED])]
    found = comarker.dedupe([question("new", pasted)], against=bank, fast=True)
    assert not {pair.verdict for pair in found.pairs} & {"duplicate", "conflict"}


def test_a_grammar_question_in_another_tense_is_not_removed(compare):
    assert not compare("He said that he ___ it. | has | had", "He says that he ___ it. | has | had")[2]
    assert not compare("There is ___ in it. | water | stones", "There are ___ in it. | water | stones")[2]


def test_unrelated_questions_are_not_reported(compare):
    assert compare(RED, "Who wrote the play Hamlet? | Marlowe | Shakespeare = B")[0] is None


def test_options_that_differ_only_in_punctuation_stay_apart(compare):
    stem = "Which is punctuated correctly? | Yes, I do. | Yes I, do."
    assert compare(f"{stem} = A", f"{stem} = B")[0] == "conflict"


@given(
    st.text("0123456789 +-xy()", min_size=1, max_size=12),
    st.sampled_from(["7. ", "(2分)", "Question 4: ", "【单选】"]),
)
def test_a_label_changes_nothing_and_no_figure_is_lost(sum_, label):
    stem = f"Work out {sum_}"
    assert tokens(bare_stem(label + stem)) == tokens(bare_stem(stem))
    assert "".join(filter(str.isdigit, "".join(tokens(bare_stem(stem))))) == "".join(
        filter(str.isdigit, sum_)
    )


_ANY = st.one_of(
    st.text(max_size=12),
    st.text("\\{}$^_()[]<>/ fracA1.图", max_size=16),
    st.sampled_from(["A and B", "all", "1/0"]),
)


@given(
    st.lists(
        st.tuples(_ANY, st.lists(_ANY, max_size=3), st.sampled_from(["", "A", "BC", "7", "?"])),
        min_size=1,
        max_size=6,
    )
)
def test_any_bank_keeps_one_copy_of_everything(rows):
    bank = [Question(str(n), stem, tuple(options), key) for n, (stem, options, key) in enumerate(rows * 2)]
    removed = comarker.dedupe(bank, fast=True).removed
    assert not removed.keys() & set(removed.values()) and len(removed) < len(bank)
