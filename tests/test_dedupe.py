"""Whole runs of `dedupe` on synthetic banks."""

import json
import random
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import safetensors.numpy
from conftest import EXAMPLES, read_csv, write_csv
from test_questions import PLANETS, RED, question

import comarker
from comarker.jobs.bank.matchers import Matcher
from comarker.modelfile import array_bytes
from comarker.questions.classifier import Classifier
from comarker.questions.matcher import builtin_classifier

HAMLET = "Who wrote the play Hamlet? | Marlowe | Shakespeare = B"
GAS = "Which gas do plants take in for photosynthesis? | oxygen | carbon dioxide | helium = B"
REWORDED_GAS = "For photosynthesis, what gas do plants take in? | carbon dioxide | nitrogen | oxygen = A"


def bank(name, *typed, **extra):
    questions = [question(str(number), each) for number, each in enumerate(typed, 1)]
    rows = [
        {"id": q.id, "stem": q.stem, "options": json.dumps(q.options), "answer": q.answer} for q in questions
    ]
    return write_csv(
        name, [row | {key: values[n] for key, values in extra.items()} for n, row in enumerate(rows)]
    )


def ids(path):
    return [row["id"] for row in read_csv(path)]


def decide(path, **decisions):
    write_csv(path, [row | {"decision": decisions.get(row["verdict"], "")} for row in read_csv(path)])


def test_conflicts_come_first_and_the_columns_are_the_contracts(cli):
    bank("b.csv", HAMLET, HAMLET, RED, RED.replace("= B", "= A"))
    rows = cli("dedupe", "b.csv", "--fast").rows
    assert [(row["id_a"], row["id_b"], row["verdict"]) for row in rows] == [
        ("3", "4", "conflict"),
        ("1", "2", "duplicate"),
    ]
    assert list(rows[0])[:9] == "id_a id_b verdict probability group reason decision stem_a stem_b".split()


def test_cleaning_keeps_the_best_copy_and_lists_the_removed(cli):
    unkeyed = f"Which planet is called the red planet? | {PLANETS}"
    source = bank("b.csv", unkeyed, RED, HAMLET, HAMLET, HAMLET, explanation=["", "", "", "", "It is his."])
    before = source.read_bytes()
    assert "Removed 1, kept 2" in cli("dedupe", "b.csv", "--fast", "--clean", "c.csv").err
    assert ids("c.csv") == ["2", "5"] and source.read_bytes() == before
    assert [(row["removed"], row["kept"]) for row in read_csv("c-removed.csv")] == [
        ("1", "2"),
        ("3", "5"),
        ("4", "5"),
    ]


def test_no_explanation_is_lost_for_the_sake_of_a_key():
    bank("b.csv", RED, RED.removesuffix(" = B"), explanation=["", "Its soil is rusty."])
    assert comarker.dedupe("b.csv", fast=True).removed == {}


def test_a_copy_without_a_key_does_not_hide_a_conflict():
    found = comarker.dedupe(
        bank("b.csv", RED.removesuffix(" = B"), RED, RED, RED.replace("= B", "= C")), fast=True
    )
    assert (found.pairs[0].verdict, found.pairs[0].a.id, found.pairs[0].b.id, found.removed) == (
        "conflict",
        "2",
        "4",
        {},
    )


def test_groups_do_not_chain():
    class Credulous:
        tells_variants = True

        def predict(self, pairs):
            return np.full(len(pairs), 0.9)

    stems = [
        f"How long is the river {extra} in this country of lakes?" for extra in ("in 1900", "", "in 2000")
    ]
    matcher = Matcher(fast=True)
    matcher.trained = Credulous()
    found = comarker.dedupe([question(stem, stem) for stem in stems], model=matcher)
    assert [len(members) for members in found.groups] == [2]
    assert sorted(pair.verdict for pair in found.pairs) == ["duplicate", "unsure"]


@pytest.mark.parametrize(
    ("vary", "removed"),
    [
        (lambda n: RED, 999),
        (lambda n: f"Which planet is called the red planet? | Mars | Venus | Saturn | moon {n} = A", 0),
    ],
)
def test_a_thousand_copies_make_one_group(vary, removed):
    found = comarker.dedupe([question(str(n), vary(n)) for n in range(1000)], fast=True)
    assert (len(found.groups), len(found.pairs), len(found.removed)) == (1, 999, removed)


def test_a_template_with_other_numbers_loses_nothing_and_its_one_repeat_is_found():
    sums = [f"What is {a} + {b}? = {a + b}" for a in range(20) for b in range(20)]
    found = comarker.dedupe(
        [question(str(n), each) for n, each in enumerate([*sums, "What is 17 + 4?"])], fast=True
    )
    assert found.removed == {"400": "344"} and len(found.pairs) < 11 * len(sums)


def test_against_reports_only_new_questions_and_leaves_the_old_bank_alone(cli):
    bank("old.csv", RED, HAMLET, HAMLET)
    bank("new.csv", GAS, RED)
    rows = cli("dedupe", "new.csv", "--against", "old.csv", "--fast", "--clean", "c.csv").rows
    assert [(row["id_a"], row["id_b"]) for row in rows] == [("old.csv:1", "new.csv:2")] and ids("c.csv") == [
        "1"
    ]
    cli("dedupe", "new.csv", "--against", "new.csv", "--fast").refused("both")


def test_several_banks_give_a_folder_with_a_merged_one(cli):
    bank("x.csv", RED, HAMLET)
    bank("y.csv", GAS, RED)
    for _ in range(2):
        assert cli("dedupe", "x.csv", "y.csv", "--fast", "--clean", "out").status == 0
    assert [len(ids(f"out/{name}.csv")) for name in ("x", "y", "merged")] == [2, 1, 3]
    assert [(row["removed"], row["kept"]) for row in read_csv("out/removed.csv")] == [("y.csv:2", "x.csv:1")]


@pytest.mark.parametrize(
    "out", [["--clean", "b.csv"], ["-o", "b.csv"], ["--clean", "c.xlsx"], ["--clean", "c.csv", "-o", "c.csv"]]
)
def test_an_output_that_would_lose_something_is_refused(cli, out):
    before = bank("b.csv", RED, RED).read_bytes()
    cli("dedupe", "b.csv", "--fast", *out).refused()
    assert [path.read_bytes() for path in Path().iterdir()] == [before]


def test_decisions_are_applied_kept_and_never_overwritten(cli):
    bank("b.csv", RED, RED.replace("= B", "= A"), RED, GAS, REWORDED_GAS)
    cli("dedupe", "b.csv", "--fast", "-o", "p.csv", "--clean", "c.csv")
    assert len(ids("c.csv")) == 5
    decide("p.csv", conflict="duplicate")
    cli("dedupe", "b.csv", "--fast", "--decisions", "p.csv").refused("keep a")
    decide("p.csv", conflict="Keep B", duplicate="duplicate")
    cli("dedupe", "b.csv", "--fast", "-o", "p.csv").refused("lost")
    assert (
        cli("dedupe", "b.csv", "--fast", "--decisions", "p.csv", "-o", "p.csv", "--clean", "c.csv").status
        == 0
    )
    assert ids("c.csv") == ["2", "4"] and [row["decision"] for row in read_csv("p.csv")] == [
        "Keep B",
        "duplicate",
        "duplicate",
    ]


def test_keep_both_saves_a_sure_duplicate(cli):
    bank("b.csv", RED, RED)
    write_csv("d.csv", [{"id_a": "2", "id_b": "1", "decision": "keep both"}])
    assert comarker.dedupe("b.csv", fast=True, decisions="d.csv").removed == {}
    write_csv("d.csv", [{"id_a": "2", "id_b": "1", "decision": "keep a"}])
    assert comarker.dedupe("b.csv", fast=True, decisions="d.csv").removed == {"1": "2"}
    write_csv("d.csv", [{"id_a": "2", "id_b": "1", "decision": "perhaps"}])
    cli("dedupe", "b.csv", "--fast", "--decisions", "d.csv").refused("row 2", "perhaps")


def test_a_decision_follows_its_questions_and_lapses_when_they_change():
    comarker.dedupe(bank("b.csv", GAS, REWORDED_GAS), fast=True, output="p.csv")
    decide("p.csv", duplicate="keep a")
    assert comarker.dedupe(bank("b.csv", RED, REWORDED_GAS, GAS), fast=True, decisions="p.csv").removed == {
        "2": "3"
    }
    found = comarker.dedupe(bank("b.csv", GAS, HAMLET), fast=True, decisions="p.csv", output="p.csv")
    assert found.removed == {} and [row["decision"] for row in read_csv("p.csv")] == ["keep a"]


def test_decisions_that_would_remove_every_copy_are_refused(cli):
    bank("b.csv", RED, RED, RED)
    write_csv("d.csv", [{"id_a": a, "id_b": b, "decision": "keep a"} for a, b in ("12", "23", "31")])
    cli("dedupe", "b.csv", "--fast", "--decisions", "d.csv").refused("every one")


def test_a_wrong_key_takes_its_copies_with_it_and_what_is_left_is_listed():
    wrong = RED.replace("= B", "= A")
    bank("b.csv", wrong, wrong, RED)
    write_csv("d.csv", [{"id_a": "1", "id_b": "3", "decision": "keep b"}])
    assert comarker.dedupe("b.csv", fast=True, decisions="d.csv").removed == {"1": "3", "2": "3"}
    write_csv("d.csv", [{"id_a": "1", "id_b": other, "decision": "keep b"} for other in "23"])
    found = comarker.dedupe("b.csv", fast=True, decisions="d.csv")
    assert [(p.a.id, p.b.id, p.verdict) for p in found.pairs if not p.decision] == [("2", "3", "conflict")]
    assert "fill in `decision`" in found.summary


def test_a_decision_stays_with_its_explanation_when_rows_without_ids_are_reordered():
    rows = [{"question": "Who wrote Hamlet?", "explanation": text} for text in ("Wrong.", "Right.")]
    comarker.dedupe(write_csv("b.csv", rows), fast=True, output="p.csv")
    decide("p.csv", duplicate="keep b")
    comarker.dedupe(write_csv("b.csv", rows[::-1]), fast=True, decisions="p.csv", clean="c.csv")
    assert read_csv("c.csv") == [rows[1]]


@pytest.mark.parametrize("sheet", ["pairs.csv", "pairs.xlsx"])
def test_a_sheet_that_the_first_release_wrote_still_decides(sheet):
    """The sheets are synthetic: version 0.1 wrote them for the example bank, and three decisions were typed in."""
    shutil.copy(Path(__file__).with_name("released") / sheet, sheet)
    found = comarker.dedupe(EXAMPLES / "bank" / "science.csv", fast=True, decisions=sheet, output=sheet)
    assert found.removed["s08"] == "s17" and found.removed["s19"] == "s02"
    assert not {"s01", "s12"} & found.removed.keys() and "not applied" not in found.summary


def test_a_chinese_workbook_is_in_chinese_and_can_be_decided_in():
    bank("b.csv", "鲸是鱼。 | 正确 | 错误 = B", "鲸是鱼。 | 正确 | 错误 = A")
    comarker.dedupe("b.csv", fast=True, output="p.xlsx", output_language="zh")
    book = openpyxl.load_workbook("p.xlsx")
    headers, row = book.active.values
    assert (headers[2], row[2], row[5]) == ("结论", "答案冲突", "答案 错误 → 正确")
    book.active["G2"] = "保留a"
    book.save("p.xlsx")
    assert comarker.dedupe("b.csv", fast=True, decisions="p.xlsx", output="p.xlsx").removed == {"2": "1"}


@pytest.mark.parametrize(
    ("options", "setting"),
    [
        ({"method": "siamese", "fast": True}, "fast"),
        ({"method": "siamese", "model": Matcher()}, "method"),
        ({"model": Matcher(), "fast": True}, "fast"),
        ({"report_language": "zh"}, "report_language"),
        ({"columns": comarker.QuestionColumns(stem="ask"), "fast": True}, "columns"),
    ],
)
def test_an_option_that_does_not_apply_is_refused(options, setting):
    with pytest.raises(comarker.ComarkerError) as refusal:
        comarker.dedupe([question("1", RED)], **options)
    assert refusal.value.setting == setting


def test_reading_lists_the_questions_and_names_what_it_could_not_read(cli):
    Path("q.csv").write_text("question,A,B,answer\nIs ice cold?,yes,no,A\n,x,y,B\n")
    run = cli("read", "questions", "q.csv")
    assert run.rows == [{"id": "q.csv:1", "stem": "Is ice cold?", "options": '["yes", "no"]', "answer": "A"}]
    assert "row 3" in run.err


def test_the_example_banks_have_every_verdict():
    found = comarker.dedupe(
        sorted(path for path in (EXAMPLES / "bank").iterdir() if path.suffix in (".csv", ".txt")), fast=True
    )
    assert {"conflict", "duplicate", "variant"} <= {
        pair.verdict for pair in found.pairs
    } and not found.problems


def labelled_pairs():
    """In this bank a question about another colour counts as the same, and one about another animal does not."""
    dice, animals, colours = (
        random.Random(0),
        "cat dog horse sheep goat mouse".split(),
        "red blue green grey".split(),
    )
    rows = []
    for number in range(120):
        (animal, other), (colour, shade) = dice.sample(animals, 2), dice.sample(colours, 2)
        second = f"Where does the {shade} {animal} sleep?" if number % 2 else f"How fast can a {other} run?"
        rows.append(
            {"text1": f"Where does the {colour} {animal} sleep?", "text2": second, "label": number % 2}
        )
    return write_csv("pairs.csv", rows)


@pytest.mark.parametrize("method", [["--fast"], ["--method", "siamese"]])
def test_a_trained_matcher_serves_dedupe(cli, method):
    if "siamese" in method:
        pytest.importorskip("torch")
        pytest.importorskip("gensim")
    assert "F1" in cli("train", "matcher", labelled_pairs(), *method, "-o", "m.comarker").err
    bank(
        "b.csv", "Where does the red cat sleep?", "Where does the blue cat sleep?", "How fast can a cat run?"
    )
    assert [row["verdict"] for row in cli("dedupe", "b.csv", "--fast").rows] == ["variant"]
    rows = cli("dedupe", "b.csv", "--model", "m.comarker", *method).rows
    assert [(row["id_a"], row["id_b"], row["verdict"]) for row in rows] == [("1", "2", "duplicate")]
    if "siamese" in method:
        cli("dedupe", "b.csv", "--model", "m.comarker", "--clean", "c.csv").refused("--decisions")


def test_a_matcher_is_trained_and_used_without_a_file():
    rows = read_csv(labelled_pairs())
    pair = ("Where does the red cat sleep?", "Where does the blue cat sleep?")
    matcher = Matcher(fast=True)
    assert not matcher.predict([pair])[0]
    matcher.fit([(row["text1"], row["text2"]) for row in rows], [int(row["label"]) for row in rows])
    assert matcher.predict([pair])[0] and "F1" in matcher.summary
    assert len(comarker.dedupe([question(stem, stem) for stem in pair], model=matcher).groups) == 1


def test_a_classifier_gives_the_same_probabilities_after_saving():
    table = np.random.default_rng(0).random((300, 4), np.float32)
    fitted = Classifier.fit(table, (table[:, 0] > 0.5) ^ (table[:, 1] > 0.5), np.ones(300))
    saved = array_bytes(fitted.to_arrays())
    assert Classifier.from_arrays(safetensors.numpy.load(saved))(table) == pytest.approx(fitted(table))


@pytest.mark.parametrize("name", ["same", "overlap"])
def test_each_node_of_a_built_in_forest_has_one_parent(name):
    forest = builtin_classifier(name)
    nodes = np.arange(len(forest.values))
    children = forest.children[forest.children[:, 0] != nodes]
    assert sorted([*forest.roots, *children.ravel()]) == nodes.tolist()


def test_a_matcher_that_the_first_release_saved_still_judges():
    """It was trained on `labelled_pairs`, with --fast."""
    matcher = Matcher.load(Path(__file__).with_name("released") / "matcher.comarker")
    assert matcher.predict([("Where does the red cat sleep?", "Where does the blue cat sleep?")])[0]


def test_bad_pairs_and_a_missing_model_are_refused(cli):
    write_csv("p.csv", [{"text1": "a", "text2": "b", "label": "maybe"}])
    cli("train", "matcher", "p.csv", "--fast", "-o", "m").refused("row 2", "maybe")
    cli("dedupe", bank("b.csv", RED), "--method", "siamese").refused("--model")


def test_the_relu_cell_is_torchs_lstm_when_it_uses_tanh():
    torch = pytest.importorskip("torch")
    from comarker.questions.siamese import Network, Shape

    torch.manual_seed(0)
    network, reference = Network(Shape(6, 5, "tanh"), 20), torch.nn.LSTM(6, 5, bidirectional=True)
    for direction, suffix in enumerate(("l0", "l0_reverse")):
        getattr(reference, f"weight_ih_{suffix}").data = network.lstm.from_input.data[direction].T
        getattr(reference, f"weight_hh_{suffix}").data = network.lstm.from_state.data[direction].T
        getattr(reference, f"bias_ih_{suffix}").data = network.lstm.bias.data[direction, 0]
        getattr(reference, f"bias_hh_{suffix}").data.zero_()
    texts = [torch.tensor([3, 1]), torch.tensor([4, 9, 2, 7])]
    expected = torch.stack([reference(network.embeddings(text))[0].amax(dim=0) for text in texts])
    assert torch.allclose(network.encode(texts), expected, atol=1e-5)


def test_an_export_that_asks_nothing_is_reported_and_does_not_stop_its_folder(cli):
    Path("course").mkdir()
    Path("course/a.gift").write_text("$CATEGORY: heat\n\nIs fire hot? {T}\n")
    Path("course/intro.gift").write_text("Read the next questions with care.\n")
    Path("course/quiz.gift").write_text("Is ice cold? {T}\n\nIs ice cold? {T}\n")
    run = cli("dedupe", "course", "--fast", "--clean", "out")
    assert len(run.rows) == 1 and "intro.gift" in run.err and Path("out/intro.gift").exists()
    cli("dedupe", "course/intro.gift", "--fast").refused("no question")
