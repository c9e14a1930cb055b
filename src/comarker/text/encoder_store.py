"""The encoders on this computer: fetching and building them, and carrying them to another."""

import hashlib
import json
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.runtime.progress import tracked
from comarker.runtime.setting import Delivery, Lacking
from comarker.runtime.storage import encoders_folder, replacing

GRAPH, TOKENIZER, CARD = "model.onnx", "tokenizer.json", "encoder.json"
SOURCE_FILES = ("config.json", TOKENIZER, "model.safetensors")
HUB_TIMEOUT_SECONDS = 8
MAX_FILE_BYTES = 2 << 30  # the most that an ONNX file can hold


@dataclass(frozen=True)
class EncoderCard:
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


def _folder_for(name: str) -> Path:
    return encoders_folder() / hashlib.sha256(name.encode()).hexdigest()[:16]


def _parse_card(data: bytes) -> EncoderCard:
    fields = json.loads(data)
    return EncoderCard(**{**fields, "layers": tuple(fields["layers"])})


def installed() -> list[EncoderCard]:
    cards = (_parse_card(path.read_bytes()) for path in encoders_folder().glob(f"[!.]*/{CARD}"))
    return sorted(cards, key=lambda card: card.name)


def install(name: str) -> EncoderCard:
    """The encoder with this hub name or in this folder, downloaded and built if it is not yet here."""
    local = Path(name).is_dir()
    if local:
        name = str(Path(name).resolve())
    card_file = _folder_for(name) / CARD
    card = _parse_card(card_file.read_bytes()) if card_file.exists() else None
    if card and not local:
        return card
    sources = [Path(name, file) for file in SOURCE_FILES] if local else _download(name)
    for source in sources:
        if not source.is_file():
            raise ComarkerError(f"{name} has no {source.name}. An encoder needs {', '.join(SOURCE_FILES)}.")
    fingerprint = _fingerprint(sources)
    return card if card and card.fingerprint == fingerprint else _build(name, sources, fingerprint)


def held(name: str, fingerprint: str | None) -> EncoderCard:
    """The encoder as a worker has it."""
    for card in installed():
        if card.name == name and fingerprint in (None, card.fingerprint):
            return card
    raise Lacking(name, partial(_parcel, name))


def _parcel(name: str) -> Delivery:
    card = install(name)
    return partial(_unpack, card, {file: (card.folder / file).read_bytes() for file in (GRAPH, TOKENIZER)})


def _unpack(card: EncoderCard, files: dict[str, bytes]) -> None:
    if card not in installed():
        with _installing(card) as folder:
            for file, data in files.items():
                (folder / file).write_bytes(data)


def _fingerprint(sources: Sequence[Path]) -> str:
    whole = hashlib.sha256()
    for source in sources:
        with source.open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()[:32]


def _download(name: str) -> list[Path]:
    import huggingface_hub as hub

    try:
        cached = [hub.try_to_load_from_cache(name, file) for file in SOURCE_FILES]
        if all(isinstance(path, str) for path in cached):
            return [Path(str(path)) for path in cached]
        # A download retries for minutes. One plain request first tells us at once if it cannot work.
        hub.get_hf_file_metadata(hub.hf_hub_url(name, SOURCE_FILES[-1]), timeout=HUB_TIMEOUT_SECONDS)
        return [Path(hub.hf_hub_download(name, file)) for file in SOURCE_FILES]
    except Exception as error:  # the client raises its HTTP library's errors, which vary with its version
        raise ComarkerError(
            f"The encoder {name} could not be downloaded ({type(error).__name__}). Check its name and the "
            "network, set HF_ENDPOINT to a mirror, bring it from another computer with "
            "`comarker encoders import`, or use --fast, which needs no encoder."
        ) from error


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
            raise ComarkerError(f"{name} is not supported. Choose a {' or '.join(MODEL_TYPES)} encoder.")
        positions = config["max_position_embeddings"] - 4  # two special tokens, and RoBERTa's offset
        card = EncoderCard(name, _layers(config), config["hidden_size"], positions, fingerprint)
        with _installing(card) as folder:
            for _ in tracked([name], f"Preparing {name}", 1):
                (folder / GRAPH).write_bytes(build_graph(weights, config, card.layers))
            shutil.copyfile(tokenizer, folder / TOKENIZER)
    except (ValueError, KeyError, TypeError, SafetensorError) as error:
        raise ComarkerError(f"The files of {name} cannot be read ({error}). Fetch them again.") from error
    return card


@contextmanager
def _installing(card: EncoderCard) -> Iterator[Path]:
    """A folder to fill. The card moves in last, so half an encoder never counts as installed."""
    with tempfile.TemporaryDirectory(prefix=".", dir=encoders_folder()) as scratch:
        yield Path(scratch)
        Path(scratch, CARD).write_text(json.dumps(asdict(card)), encoding="utf-8")
        card.folder.mkdir(exist_ok=True)
        for file in (GRAPH, TOKENIZER, CARD):
            with Path(scratch, file).open("r+b") as written:
                os.fsync(written.fileno())
            Path(scratch, file).replace(card.folder / file)


def export_encoders(cards: Sequence[EncoderCard], archive: Path) -> None:
    with replacing(archive) as scratch, zipfile.ZipFile(scratch, "w") as packed:
        for card in tracked(cards, "Packing encoders", len(cards)):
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
                raise ValueError("no encoder in it")
            for entry in tracked(entries, "Unpacking encoders", len(entries)):
                cards.append(_parse_card(packed.read(entry)))
                with _installing(cards[-1]) as folder:
                    for file in (GRAPH, TOKENIZER):
                        source = packed.open(entry.removesuffix(CARD) + file)
                        with source, (folder / file).open("wb") as copy:
                            shutil.copyfileobj(source, copy)
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, KeyError, TypeError) as error:
        raise ComarkerError(
            f"{archive} is damaged or not from `comarker encoders export` ({error}). Export it again."
        ) from error
    return cards
