"""Every essay in these tests is synthetic. Tests use the examples and a tiny encoder with random weights."""

import csv
import io
import json
import os
import shutil
import string
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from comarker import ComarkerError, Essay
from comarker.cli import main
from comarker.text.encoder_store import install

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

EXAMPLES = Path(__file__).parent.parent / "examples"
CLASS = EXAMPLES / "class" / "essays"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COMARKER_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("COMARKER_LANGUAGE", "en")
        yield


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_csv(path, rows, encoding="utf-8", **dialect):
    with Path(path).open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return Path(path)


@pytest.fixture(scope="session")
def texts():
    return {path.stem: path.read_text(encoding="utf-8").strip() for path in sorted(CLASS.iterdir())}


@pytest.fixture(scope="session")
def marks():
    return {row["id"]: int(row["mark"]) for row in read_csv(CLASS.parent / "marks.csv")}


@pytest.fixture(scope="session")
def twenty(marks):
    return dict(list(marks.items())[:20])


@pytest.fixture(scope="session")
def essays(texts):
    return [Essay(id_, text) for id_, text in texts.items()]


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return list(csv.DictReader(io.StringIO(self.out)))

    @property
    def by_id(self):
        return {row["id"]: row for row in self.rows}

    def refused(self, *words):
        assert (self.status, len(self.err.splitlines())) == (2, 1), self.err
        assert all(word in self.err for word in words), self.err


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return Run(stop.value.code, *capsys.readouterr())

    return run


def default_encoder(name):
    """Some tests need a real encoder, and so the network the first time."""
    try:
        install(name)
    except ComarkerError as error:
        pytest.skip(str(error))


def make_encoder(folder, model_type="bert", seed=0):
    """Three layers, 32 wide, with one token for each character."""
    width, inner, positions, random = 32, 64, 66, np.random.default_rng(seed)
    letters = string.ascii_lowercase + string.digits + string.punctuation
    vocabulary = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", *letters, *(f"##{letter}" for letter in letters)]
    tokenizer = Tokenizer(models.WordPiece({t: n for n, t in enumerate(vocabulary)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    tokenizer.enable_truncation(16)  # as sentence models ship, and as Comarker must not
    shapes = {
        "embeddings.word_embeddings.weight": (len(vocabulary), width),
        "embeddings.position_embeddings.weight": (positions + 2, width),
        "embeddings.token_type_embeddings.weight": (2, width),
    }
    parts = {"embeddings.LayerNorm": (width,)}
    for layer in (f"encoder.layer.{number}" for number in range(3)):
        parts |= {f"{layer}.attention.{p}": (width, width) for p in ("self.query", "self.key", "self.value")}
        parts |= {f"{layer}.attention.output.dense": (width, width), f"{layer}.output.dense": (width, inner)}
        parts |= {f"{layer}.intermediate.dense": (inner, width)}
        parts |= {f"{layer}.{p}.LayerNorm": (width,) for p in ("attention.output", "output")}
    for name, shape in parts.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    weights = {n: random.normal("Norm.weight" in n, 0.2, s).astype(np.float32) for n, s in shapes.items()}
    config = {
        "model_type": model_type,
        "architectures": ["RobertaForMaskedLM" if model_type == "roberta" else "BertModel"],
        "hidden_act": "gelu",
        "hidden_size": width,
        "intermediate_size": inner,
        "num_attention_heads": 4,
        "num_hidden_layers": 3,
        "layer_norm_eps": 1e-12,
        "max_position_embeddings": positions + 2 * (model_type == "roberta"),
        "pad_token_id": 1,
        "type_vocab_size": 2,
        "vocab_size": len(vocabulary),
    }
    name = "embeddings.position_embeddings.weight"
    weights[name] = weights[name][: config["max_position_embeddings"]]
    folder.mkdir(exist_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"))
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    (folder / "config.json").write_text(json.dumps(config))
    return str(folder)


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return make_encoder(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("Chromium is not installed.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """A tab that fails its test if a dialog opens, a script breaks, or anything is asked of another machine."""
    faults = []
    with browser.new_context(viewport={"width": 1200, "height": 900}) as context:
        tab = context.new_page()
        tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        tab.on("pageerror", faults.append)
        tab.on(
            "request",
            lambda r: r.url.startswith(("file:", "data:", "http://127.0.0.1:")) or faults.append(r.url),
        )
        yield tab
    assert not faults
