import json
import random
import zipfile
from pathlib import Path

import numpy as np
import pytest
from conftest import CLASS, write_csv

import comarker
from comarker import Essay
from comarker.text.languages import ENGLISH

torch = pytest.importorskip("torch")
pytest.importorskip("gensim")
pytest.importorskip("harper")

from comarker.essays.scoring.features import Texts  # noqa: E402
from comarker.essays.scoring.mlsn.doc2vec import Doc2Vec  # noqa: E402
from comarker.essays.scoring.mlsn.network import PARTS, Network  # noqa: E402
from comarker.essays.scoring.mlsn.shallow import shallow_features  # noqa: E402


def test_the_nine_shallow_features():
    text = "I recieve letters because Gardens grow. We dig."
    expected = [1, 8, 38, 4.75, 5.6875, 4, 4, 4, 1]
    assert np.expm1(shallow_features(Texts([text], ENGLISH))[0]) == pytest.approx(expected, rel=1e-4)


def test_a_network_of_the_first_release_gives_the_scores_that_it_gave():
    """It was trained on synthetic essays whose marks follow their errors."""
    released = Path(__file__).parent / "released" / "models"
    then = json.loads((released / "mlsn.json").read_bytes())
    now = comarker.score(
        [Essay(str(n), text) for n, text in enumerate(then)], model=released / "mlsn.comarker"
    )
    assert [result.estimate for result in now.results] == pytest.approx(list(then.values()), abs=1e-3)


def test_doc2vec_puts_a_prompt_near_the_essays_on_its_topic():
    dice = np.random.default_rng(0)
    documents = [(dice.integers(20, size=80) + 20 * (n % 2)).tolist() for n in range(60)]
    model = Doc2Vec.train(documents, 40)
    likeness = model.infer(documents) @ model.infer([[1, 2, 3, 4, 5]])[0]
    assert likeness[::2].min() > likeness[1::2].max()


def test_padding_changes_no_score():
    torch.manual_seed(0)
    network = Network(30, 8, PARTS).eval()
    torch.nn.init.normal_(network.output.weight)
    ids, values = torch.randint(1, 30, (1, 12)), (torch.zeros(1, 9), torch.zeros(1, 1))
    assert torch.allclose(
        network(ids, *values), network(torch.nn.functional.pad(ids, (0, 20)), *values), atol=1e-6
    )


def test_a_trained_network_is_repeatable_and_scores_like_any_model(cli, texts):
    dice, words = random.Random(0), "beans peas carrots roses herbs onions apples tulips".split()

    def essay(sentences):
        return " ".join(
            f"We grow {dice.choice(words)} and {dice.choice(words)} in bed {dice.randrange(999)} of the garden."
            for _ in range(sentences)
        )

    write_csv("e.csv", [{"id": n, "text": essay(2 + n % 6 * 2), "mark": n % 6} for n in range(90)])
    for name in ("a", "b"):
        assert (
            "Calibrated"
            in cli("train", "scorer", "e.csv", "--scale", "0-5", "--method", "mlsn", "--fast", "-o", name).err
        )
    assert zipfile.ZipFile("a").read("arrays.safetensors") == zipfile.ZipFile("b").read("arrays.safetensors")
    short, long = comarker.score(
        [Essay("1", essay(2)), Essay("2", essay(12))], model="a", feedback=True
    ).results
    assert (
        short.score <= 1
        and long.score >= 4
        and short.basis == "calibrated"
        and short.low <= short.score <= short.high
    )
    write_csv("m.csv", [{"id": "s01", "mark": 3}])
    cli(
        "train",
        "scorer",
        CLASS,
        "--marks",
        "m.csv",
        "--scale",
        "0-5",
        "--method",
        "mlsn",
        "--fast",
        "-o",
        "c",
    ).refused("50 marks")
