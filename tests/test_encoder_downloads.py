"""Fetching an encoder from a mirror on loopback: what goes wrong is named, and what is damaged is built again."""

import errno
import http.server
import os
import socket
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from huggingface_hub import close_session, constants, file_download
from served import serving

from comarker import ComarkerError
from comarker.errors import unloadable
from comarker.runtime.cache import Cache
from comarker.runtime.executor import Executor
from comarker.text import encoder_store
from comarker.text.encoder import Encoder

NAME = "test/tiny"


@pytest.fixture
def mirror(tiny, monkeypatch):
    """It passes on the hub's Xet headers, as real mirrors do. `refusal` is a status and headers to give instead."""
    state = SimpleNamespace(asked=[], refusal=None)

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            state.asked.append(self.path)
            file = Path(tiny, self.path.rsplit("/")[-1])
            body = file.read_bytes() if file.is_file() else b""
            sound = {"ETag": f'"{len(body)}"', "X-Repo-Commit": "0" * 40, "X-Xet-Hash": "a" * 64}
            sound["X-Xet-Refresh-Route"] = f"http://{state.host}/xet"
            status, headers = state.refusal or (200 if body else 403, sound)
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, value)
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        state.host = f"127.0.0.1:{server.server_port}"
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HF_ENDPOINT", f"http://{state.host}/")
        monkeypatch.setenv("COMARKER_HOME", str(Path("home").resolve()))
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(Path("hub").resolve()))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
        close_session()  # so that it reads the proxies again
        yield state
        close_session()
        server.shutdown()


@pytest.fixture
def unanswered():
    """An address that is ours, and where nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


def cause(name=NAME):
    with pytest.raises(ComarkerError) as failure:
        encoder_store.install(name)
    return failure.value.message


def vector():
    Cache().clear()
    return Encoder(NAME, Executor()).encode(["dig the garden"])


def test_every_byte_comes_from_the_mirror(mirror):
    assert encoder_store.install(NAME).name == NAME
    assert all(path.startswith(f"/{NAME}/resolve/") for path in mirror.asked)


@pytest.mark.parametrize(
    ("status", "headers", "said"),
    [
        (401, {"X-Error-Code": "RepoNotFound"}, "has no such model"),
        (404, {}, "has no such model"),
        (404, {"X-Error-Code": "EntryNotFound"}, "lacks a file"),
        (403, {"X-Error-Code": "GatedRepo"}, "accepted its terms"),
        (503, {}, "refused, with the status 503"),
        (200, {}, "is not a model hub"),
    ],
)
def test_a_refusal_is_named(mirror, status, headers, said):
    mirror.refusal = status, headers
    assert said in (found := cause()) and mirror.host in found


def test_a_silent_host_and_a_mistyped_name_are_named(mirror, unanswered, monkeypatch):
    assert "neither a folder nor the name" in cause("my models/old/bert")
    monkeypatch.setenv("HF_ENDPOINT", f"http://{unanswered}")
    assert f"{unanswered} did not answer" in cause()


def test_a_proxy_is_named_without_its_password(mirror, unanswered, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"http://teacher:secret@{unanswered}")
    assert f"the proxy {unanswered} did not pass" in (found := cause()) and "secret" not in found


def test_a_full_disk_is_named(mirror, monkeypatch):
    def write(*_, **__):
        raise OSError(errno.ENOSPC, "full")

    monkeypatch.setattr(file_download, "http_get", write)
    assert f"cannot be saved in {Path('hub').resolve()} (No space left on device)" in cause()


@pytest.mark.parametrize("file", [encoder_store.GRAPH, encoder_store.TOKENIZER, encoder_store.CARD])
@pytest.mark.parametrize("left", [0.5, 1, None])
def test_a_damaged_encoder_is_built_again_without_the_network(mirror, file, left):
    right, path = vector(), encoder_store.install(NAME).folder / file
    mirror.asked.clear()
    path.write_bytes(bytes(int(path.stat().st_size * left))) if left else path.unlink()
    assert np.array_equal(vector(), right) and not mirror.asked


def test_an_encoder_with_no_checksums_is_built_again_when_it_does_not_load(mirror):
    right, folder = vector(), encoder_store.install(NAME).folder
    (folder / encoder_store.STAMPS).unlink()
    (folder / encoder_store.GRAPH).write_bytes(b"cut short")
    assert np.array_equal(vector(), right)


def test_a_damaged_download_is_fetched_again(mirror):
    right = vector()
    (encoder_store.install(NAME).folder / encoder_store.GRAPH).unlink()
    next(Path("hub").rglob("model.safetensors")).write_bytes(b"cut short")
    assert np.array_equal(vector(), right)


def test_a_library_that_does_not_load_gives_one_line(cli, tiny, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    card = encoder_store.install(tiny)
    monkeypatch.setattr(encoder_store, "install", lambda _: card)
    Path("one.txt").write_text("An essay that no other test has, about digging the garden in the spring.")
    cli("score", "one.txt", "--scale", "0-15", "--encoder", tiny).refused("onnxruntime", "Install Comarker")
    with serving("data") as user:
        page = user.set_task(user.upload("classes", [Path("one.txt")]), fast="")
    assert page.status == 400 and "Install Comarker again" in page.text
    on_windows = ImportError("DLL load failed while importing onnxruntime_pybind11_state: not found.")
    assert "Visual C++ runtime" in unloadable(on_windows).message
