"""The encoders on this computer: fetching and building them, and carrying them to another."""

import hashlib
import json
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from comarker.errors import ComarkerError
from comarker.runtime.progress import tracked
from comarker.runtime.storage import encoders_folder, replacing
from comarker.runtime.worker import Supply
from comarker.text import hub
from comarker.wording import Message, either, listed

GRAPH, TOKENIZER, CARD = "model.onnx", "tokenizer.json", "encoder.json"
STAMPS = "stamps.json"
"""The size, time and checksum of the graph and the tokenizer as they were installed. Version 0.1 did not write it."""
SOURCE_FILES = ("config.json", TOKENIZER, "model.safetensors")
MAX_FILE_BYTES = 2 << 30  # the most that an ONNX file can hold
INFERENCE_ENCODER = "cross-encoder/nli-MiniLM2-L6-H768"
"""Of two English sentences: whether the second contradicts the first, follows from it, or neither."""


class Pin(NamedTuple):
    revision: str
    fingerprint: str


PINS = {
    "FacebookAI/roberta-base": Pin(
        "e2da8e2f811d1448a5b465c236feacd80ffbac7b", "06413cb066afd8a20776a686c02fcf7a"
    ),
    "google-bert/bert-base-chinese": Pin(
        "8f23c25b06e129b6c986331a13d8d025a92cf0ea", "a801b4d5cced367f195f8437ab4918ac"
    ),
    "sentence-transformers/all-MiniLM-L6-v2": Pin(
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", "0147dd92681809c0954171a67837492b"
    ),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": Pin(
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", "6a7b35dcfb881901089d2343e1533156"
    ),
    INFERENCE_ENCODER: Pin("b95119ce93d3e065de6214e38cd4a97b0f2f2c6d", "96732127d80f57f3595b0b42d95c89c3"),
}
"""The default encoders. The built-in models were fitted on these weights, and mean nothing on any others."""


@dataclass(frozen=True)
class EncoderCard(Supply):
    name: str
    layers: tuple[int, ...]
    width: int
    """The length of one layer's vector."""
    max_tokens: int
    fingerprint: str
    """Of the source's files. Vectors from encoders with different fingerprints do not mix."""

    @property
    def folder(self) -> Path:
        return _folder_for(self.name)

    def is_installed(self) -> bool:
        return _card_for(self.name) == self

    def parcel(self) -> Callable[[], None]:
        return partial(self._unpack, {file: (self.folder / file).read_bytes() for file in (GRAPH, TOKENIZER)})

    def _unpack(self, files: dict[str, bytes]) -> None:
        if not self.is_installed():
            with _installing(self) as folder:
                for file, data in files.items():
                    (folder / file).write_bytes(data)


def _folder_for(name: str) -> Path:
    return encoders_folder() / hashlib.sha256(name.encode()).hexdigest()[:16]


def _parse_card(data: bytes) -> EncoderCard:
    fields = json.loads(data)
    return EncoderCard(**{**fields, "layers": tuple(fields["layers"])})


def _stamp(file: Path, noted: Sequence[int] = ()) -> list[int]:
    """The file is read only if it has been written or copied since it was `noted`."""
    seen = [(status := file.stat()).st_size, status.st_mtime_ns]
    return [*noted] if noted[:2] == seen else [*seen, zlib.crc32(file.read_bytes())]


def _card_in(folder: Path) -> EncoderCard | None:
    """None if there is none, or if a file is lost or changed. The encoder is then built again."""
    with suppress(FileNotFoundError, ValueError, LookupError, TypeError, AttributeError):
        stamps = json.loads((folder / STAMPS).read_bytes()) if (folder / STAMPS).exists() else {}
        there = all((folder / file).is_file() for file in (GRAPH, TOKENIZER))
        if there and all(_stamp(folder / file, noted)[2] == noted[2] for file, noted in stamps.items()):
            return _parse_card((folder / CARD).read_bytes())
    return None


def _card_for(name: str) -> EncoderCard | None:
    return _card_in(_folder_for(name))


def _is_as_pinned(name: str, fingerprint: str) -> bool:
    return name not in PINS or PINS[name].fingerprint == fingerprint


def _check_as_pinned(name: str, fingerprint: str, place: Path) -> None:
    if not _is_as_pinned(name, fingerprint):
        raise ComarkerError(
            Message(
                "The copy of {name} in {place} is not the one that Comarker's built-in models need.",
                name=name,
                place=place,
            ),
            Message(
                "Delete it, and download the revision {revision} from Hugging Face.",
                revision=PINS[name].revision,
            ),
            "encoder",
        )


def installed() -> list[EncoderCard]:
    cards = filter(None, (_card_in(path.parent) for path in encoders_folder().glob(f"[!.]*/{CARD}")))
    return sorted(
        (card for card in cards if _is_as_pinned(card.name, card.fingerprint)), key=lambda card: card.name
    )


def install(name: str, afresh: bool = False) -> EncoderCard:
    """The encoder with this hub name or in this folder, downloaded and built if it is not here and whole."""
    if Path(name).is_dir():
        folder = Path(name).resolve()
        return _from_folder(folder, None if afresh else _card_for(str(folder)))
    if not afresh and (card := _card_for(name)) and _is_as_pinned(name, card.fingerprint):
        return card
    revision = PINS[name].revision if name in PINS else None
    if sources := hub.cached(name, SOURCE_FILES, revision):
        with suppress(ComarkerError):  # the hub client's copy may be damaged too
            return _from_hub(name, sources)
    return _from_hub(name, hub.download(name, SOURCE_FILES, revision))


def _from_hub(name: str, sources: Sequence[Path]) -> EncoderCard:
    fingerprint = _fingerprint(sources)
    _check_as_pinned(name, fingerprint, sources[0].parents[2])  # the hub client's folder for the model
    return _build(name, sources, fingerprint)


def _from_folder(folder: Path, built: EncoderCard | None) -> EncoderCard:
    sources = [folder / file for file in SOURCE_FILES]
    for source in sources:
        if not source.is_file():
            lack = Message(
                "{name} has no {file}. An encoder needs {files}.",
                name=folder,
                file=source.name,
                files=listed(SOURCE_FILES),
            )
            raise ComarkerError(lack, setting="encoder")
    fingerprint = _fingerprint(sources)
    return built if built and built.fingerprint == fingerprint else _build(str(folder), sources, fingerprint)


def _fingerprint(sources: Sequence[Path]) -> str:
    whole = hashlib.sha256()
    for source in sources:
        with source.open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()[:32]


def _layers(config: dict) -> tuple[int, ...]:
    """A language model describes style best in its middle; a sentence model is trained at its top."""
    depth = config["num_hidden_layers"]
    if any(name.endswith("ForMaskedLM") for name in config.get("architectures") or ()):
        return (max(1, depth // 3), max(1, 2 * depth // 3))
    return (depth,)


def _build(name: str, sources: Sequence[Path], fingerprint: str) -> EncoderCard:
    from safetensors import SafetensorError

    from comarker.text.graph import MODEL_TYPES, build_graph

    config_file, tokenizer, weights = sources
    try:
        config = json.loads(config_file.read_bytes())
        if config.get("model_type") not in MODEL_TYPES or config.get("hidden_act") != "gelu":
            raise ComarkerError(
                Message(
                    "{name} is not supported. Choose a {types} encoder.", name=name, types=either(MODEL_TYPES)
                ),
                setting="encoder",
            )
        positions = config["max_position_embeddings"] - 4  # two special tokens, and RoBERTa's offset
        card = EncoderCard(name, _layers(config), config["hidden_size"], positions, fingerprint)
        with _installing(card) as folder:
            for _ in tracked([name], Message("Preparing {name}", name=name), 1):
                (folder / GRAPH).write_bytes(build_graph(weights, config, card.layers))
            shutil.copyfile(tokenizer, folder / TOKENIZER)
    except (ValueError, KeyError, TypeError, SafetensorError) as error:
        raise ComarkerError(
            Message("The files of {name} cannot be read. Fetch them again.", name=name), setting="encoder"
        ) from error
    return card


@contextmanager
def _installing(card: EncoderCard) -> Iterator[Path]:
    """A folder to fill. The card moves in last, so half an encoder never counts as installed."""
    with tempfile.TemporaryDirectory(prefix=".", dir=encoders_folder()) as scratch:
        yield Path(scratch)
        Path(scratch, CARD).write_text(json.dumps(asdict(card)), encoding="utf-8")
        stamps = {file: _stamp(Path(scratch, file)) for file in (GRAPH, TOKENIZER)}
        Path(scratch, STAMPS).write_text(json.dumps(stamps), encoding="utf-8")
        card.folder.mkdir(exist_ok=True)
        for file in (GRAPH, TOKENIZER, STAMPS, CARD):
            with Path(scratch, file).open("r+b") as written:
                os.fsync(written.fileno())
            Path(scratch, file).replace(card.folder / file)


def export_encoders(cards: Sequence[EncoderCard], archive: Path) -> None:
    with replacing(archive) as scratch, zipfile.ZipFile(scratch, "w") as packed:
        for card in tracked(cards, Message("Packing encoders"), len(cards)):
            for file in (CARD, TOKENIZER, GRAPH):
                packed.write(card.folder / file, f"{card.folder.name}/{file}")


def is_export(archive: Path) -> bool:
    if not zipfile.is_zipfile(archive):
        return False
    with zipfile.ZipFile(archive) as packed:
        return any(name.endswith(f"/{CARD}") for name in packed.namelist())


def import_encoders(archive: Path) -> list[EncoderCard]:
    cards = []
    try:
        with zipfile.ZipFile(archive) as packed:
            entries = [name for name in packed.namelist() if name.endswith(f"/{CARD}")]
            if not entries or any(entry.file_size > MAX_FILE_BYTES for entry in packed.infolist()):
                raise zipfile.BadZipFile
            for entry in tracked(entries, Message("Unpacking encoders"), len(entries)):
                cards.append(_parse_card(packed.read(entry)))
                _check_as_pinned(cards[-1].name, cards[-1].fingerprint, archive)
                with _installing(cards[-1]) as folder:
                    for file in (GRAPH, TOKENIZER):
                        source = packed.open(entry.removesuffix(CARD) + file)
                        with source, (folder / file).open("wb") as copy:
                            shutil.copyfileobj(source, copy)
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, KeyError, TypeError) as error:
        raise ComarkerError(
            Message(
                "{path} is damaged or not from `comarker encoders export`. Export it again.", path=archive
            )
        ) from error
    return cards
