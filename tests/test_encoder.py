import http.server
import os
import pickle
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from conftest import CLASS, default_encoder, make_encoder

from comarker import ComarkerError
from comarker.builtin import builtin
from comarker.runtime.executor import Executor
from comarker.runtime.progress import watched_by
from comarker.text import encoder_store
from comarker.text.encoder import Encoder
from comarker.text.languages import ENGLISH, LANGUAGES


def cosine(a, b):
    return (a * b).sum(axis=-1) / np.linalg.norm(a, axis=-1) / np.linalg.norm(b, axis=-1)


@pytest.mark.parametrize("source", ["bert", "roberta", ENGLISH.essay_encoder])
def test_vectors_match_transformers(source, texts, tmp_path):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    name = source if "/" in source else make_encoder(tmp_path / source, source)
    encoder, model = Encoder(name, Executor()), transformers.AutoModel.from_pretrained(name).eval()
    tokens = []
    for window in encoder.windows(texts["s06"]):
        with torch.no_grad():
            states = model(torch.tensor(window)[None], output_hidden_states=True).hidden_states
        tokens.append(np.hstack([states[layer][0] for layer in encoder.card.layers]))
        assert cosine(encoder.token_vectors(window), tokens[-1]).mean() > 0.97
    assert cosine(encoder.encode([texts["s06"]])[0], np.vstack(tokens).mean(axis=0)) > 0.995


def test_the_inference_model_gives_the_classes_that_transformers_gives():
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    default_encoder(name := encoder_store.INFERENCE_ENCODER)
    pairs = [
        ("The shop is open.", other)
        for other in ("The shop is closed.", "A shop is not shut.", "It sells tea.")
    ]
    model = transformers.AutoModelForSequenceClassification.from_pretrained(name).eval()
    tokens = transformers.AutoTokenizer.from_pretrained(name)(pairs, padding=True, return_tensors="pt")
    with torch.no_grad():
        expected = model(**tokens).logits.softmax(dim=1).numpy()
    assert np.abs(np.array(Encoder(name, Executor()).classify(pairs)) - expected).max() < 0.1
    assert model.config.id2label[0] == "contradiction"


def test_a_long_essay_is_read_whole_in_even_windows(tiny):
    encoder, text = Encoder(tiny, Executor()), "dig " * 3000
    sizes = [len(window) - 2 for window in encoder.windows(text)]
    assert sum(sizes) == 9000 and max(sizes) - min(sizes) <= 1
    assert not np.array_equal(*encoder.encode([text + "one end " * 20, text + "two tip " * 20]))


def test_a_vector_does_not_depend_on_its_neighbours_or_the_cache(tiny, texts, monkeypatch):
    some = list(texts.values())[:5]
    together = Encoder(tiny, Executor()).encode(some)
    monkeypatch.setenv("COMARKER_HOME", "elsewhere")
    assert np.array_equal(Encoder(tiny, Executor()).encode(some[2:3])[0], together[2])


def test_only_new_texts_are_encoded_and_none_is_stored(tiny, monkeypatch):
    monkeypatch.setenv("COMARKER_HOME", "home")
    encoder, seen = Encoder(tiny, Executor()), []
    encoder.encode(["a private thought", "another"])
    with watched_by(lambda task, done, total: seen.append((done, total))):
        encoder.encode(["another", "a third", "a private thought"])
    assert seen == [(0, 1), (1, 1)]
    assert b"private" not in Path("home/cache/vectors.sqlite").read_bytes()


def test_new_weights_in_the_same_folder_give_new_vectors(tmp_path):
    before = Encoder(make_encoder(tmp_path / "e", seed=1), Executor()).encode(["hello"])
    assert not np.allclose(
        before, Encoder(make_encoder(tmp_path / "e", seed=2), Executor()).encode(["hello"])
    )


def test_a_copy_of_an_encoder_never_reads_other_weights(tmp_path):
    packed = pickle.dumps(Encoder(make_encoder(tmp_path / "e", seed=1), Executor()))
    Encoder(make_encoder(tmp_path / "e", seed=2), Executor())
    with pytest.raises(ComarkerError, match="changed while it was in use"):
        pickle.loads(packed).encode(["unseen"])


def test_every_default_is_pinned_to_the_weights_that_the_built_in_models_know():
    defaults = {
        name for language in LANGUAGES.values() for name in (language.essay_encoder, language.topic_encoder)
    }
    assert set(encoder_store.PINS) == defaults | {encoder_store.INFERENCE_ENCODER}
    pinned = {code: encoder_store.PINS[each.essay_encoder].fingerprint for code, each in LANGUAGES.items()}
    assert builtin("priors")["fingerprint"] == pinned["en"]
    assert {code: tagger["encoder"] for code, tagger in builtin("taggers").items()} == pinned


def test_other_weights_under_a_defaults_name_are_replaced_or_refused(tiny, tmp_path, monkeypatch, cli):
    monkeypatch.setenv("COMARKER_HOME", "home")
    right, name = encoder_store.install(tiny).fingerprint, "test/default"
    served = {"folder": make_encoder(tmp_path / "other", seed=5)}
    monkeypatch.setattr(
        encoder_store.hub,
        "download",
        lambda *_: [Path(served["folder"], f) for f in encoder_store.SOURCE_FILES],
    )
    assert cli("encoders", "export", "other.zip", name).status == 0
    monkeypatch.setitem(encoder_store.PINS, name, encoder_store.Pin("0" * 40, right))
    assert name not in [card.name for card in encoder_store.installed()]
    cli("encoders", "download", name).refused("not the one", "0" * 40)
    served["folder"] = tiny
    assert encoder_store.install(name).fingerprint == right
    cli("encoders", "import", "other.zip").refused("not the one")
    served.clear()
    assert encoder_store.install(name).fingerprint == right


def test_a_folder_that_is_not_an_encoder_is_refused(tmp_path):
    with pytest.raises(ComarkerError, match=r"config\.json"):
        Encoder(str(tmp_path), Executor())


@pytest.fixture
def hub(tiny):
    """A hub on loopback that has one model, `test/tiny`, and records what it is asked."""
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self.path)
            known = self.path.startswith("/test/tiny/resolve/")
            body = Path(tiny, self.path.rsplit("/")[-1]).read_bytes() if known else b""
            self.send_response(200 if known else 503)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", f'"{len(body)}"')
            self.send_header("X-Repo-Commit", "0" * 40)
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def run(computer, *arguments):
            endpoint = f"http://127.0.0.1:{server.server_port}"
            env = {
                **os.environ,
                "HF_ENDPOINT": endpoint,
                "HF_HOME": f"{computer}/hub",
                "COMARKER_HOME": computer,
            }
            command = [sys.executable, "-m", "comarker", *map(str, arguments)]
            return subprocess.run(command, env=env, capture_output=True, text=True, encoding="utf-8")

        yield run, requests
        server.shutdown()


def test_after_one_download_no_computer_needs_the_network(hub):
    run, requests = hub
    score = ("score", CLASS / "s01.txt", "--scale", "0-15", "--encoder", "test/tiny")
    first = run("online", *score)
    assert first.returncode == 0, first.stderr
    assert requests and all(path.startswith("/test/tiny/resolve/") for path in requests)
    requests.clear()
    assert run("online", "encoders", "export", "encoders.zip").returncode == 0
    assert run("offline", "encoders", "import", "encoders.zip").returncode == 0
    assert "test/tiny,,yes" in run("offline", "encoders", "list").stdout
    assert run("offline", *score).stdout == first.stdout
    assert not requests


def test_a_failed_download_is_not_retried_and_names_the_ways_on(hub):
    run, requests = hub
    failed = run("online", "score", CLASS, "--scale", "0-15")
    assert (failed.returncode, len(failed.stderr.splitlines()), len(requests), failed.stdout) == (2, 1, 1, "")
    assert all(way in failed.stderr for way in ("HF_ENDPOINT", "comarker encoders import", "--fast"))
    assert any(f"/resolve/{pin.revision}/" in requests[0] for pin in encoder_store.PINS.values())


def test_a_damaged_export_installs_nothing(cli, tiny, monkeypatch):
    assert cli("encoders", "export", "e.zip", tiny).status == 0
    data = bytearray(Path("e.zip").read_bytes())
    data[len(data) // 2] ^= 255
    Path("e.zip").write_bytes(data)
    monkeypatch.setenv("COMARKER_HOME", "other")
    cli("encoders", "import", "e.zip").refused("damaged")
    assert {row["installed"] for row in cli("encoders", "list").rows} == {"no"}


def test_telemetry_is_off_before_either_library_loads_and_torch_never_does(tiny):
    program = f"""
import os, sys
def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ["ORT_DISABLE_TELEMETRY"])
sys.addaudithook(watch)
from comarker.text.encoder import Encoder, Executor
Encoder({tiny!r}, Executor()).encode(["telemetry"])
from huggingface_hub import constants
print(constants.HF_HUB_DISABLE_TELEMETRY, "torch" in sys.modules)
"""
    env = {**os.environ, "ORT_DISABLE_TELEMETRY": "0", "HF_HUB_DISABLE_TELEMETRY": "0"}
    assert subprocess.check_output([sys.executable, "-c", program], env=env, text=True).split() == [
        "1",
        "True",
        "False",
    ]
