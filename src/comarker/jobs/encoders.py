"""The `comarker encoders` tasks."""

from collections.abc import Sequence
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.formats.tables.writing import Cell, Output
from comarker.runtime.storage import check_writable
from comarker.text.encoder_store import (
    GRAPH,
    INFERENCE_ENCODER,
    EncoderCard,
    export_encoders,
    install,
    installed,
    is_export,
)
from comarker.text.languages import ENGLISH, LANGUAGES, MULTILINGUAL_ENCODER
from comarker.wording import Message, joined

DEFAULTS = {
    "questions": {MULTILINGUAL_ENCODER: Message("questions in banks")},
    **{
        code: {
            language.essay_encoder: Message("{language} essays", language=Message.term(language.name)),
            language.topic_encoder: Message("{language} topics", language=Message.term(language.name)),
        }
        for code, language in LANGUAGES.items()
    },
}
"""For each kind of work, the encoders that it uses, and what for."""
DEFAULTS[ENGLISH.code][INFERENCE_ENCODER] = Message("contradictions in English")


def encoder_table() -> Output:
    uses = {
        name: joined((kind[name] for kind in DEFAULTS.values() if name in kind), ", ")
        for names in DEFAULTS.values()
        for name in names
    }
    sizes = {card.name: round((card.folder / GRAPH).stat().st_size / 1e6) for card in installed()}
    rows: list[dict[str, Cell]] = [
        {
            "name": n,
            "default_for": uses.get(n),
            "installed": "yes" if n in sizes else "no",
            "megabytes": sizes.get(n),
        }
        for n in {**uses, **sizes}
    ]
    return Output(list(rows[0]), rows)


def download_encoders(names: Sequence[str]) -> list[EncoderCard]:
    wanted = [encoder for name in names or DEFAULTS for encoder in DEFAULTS.get(name, [name])]
    return [install(name) for name in dict.fromkeys(wanted)]


def pack_encoders(archive: Path, names: Sequence[str]) -> list[EncoderCard]:
    check_writable(archive)
    if archive.exists() and not is_export(archive):
        raise ComarkerError(
            Message("{path} exists and is not a file of encoders. Choose another name.", path=archive)
        )
    cards = download_encoders(names) if names else installed()
    if not cards:
        raise ComarkerError(
            Message("No encoder is on this computer yet. Run `comarker encoders download` first.")
        )
    export_encoders(cards, archive)
    return cards
