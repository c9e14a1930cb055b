"""A class as every essay task starts from it: its essays, language, prompts and model essays."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.essays.checks import screen
from comarker.essays.checks.screening import CHUNK, Screened
from comarker.essays.checks.topic.prompts import could_be_a_label
from comarker.formats.essays.reading import Columns
from comarker.jobs.read import EssaySource, File, gather, in_id_order, paths, read_text
from comarker.records import Essay, Scale
from comarker.runtime.chunks import spread
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder, TextEncoder
from comarker.text.languages import (
    Language,
    commonest_language,
    language_named,
    language_of,
)


@dataclass(frozen=True)
class EssayOptions:
    """The keyword arguments of the essay functions. docs/python.md describes each."""

    scale: str | Scale | None = None
    marks: File | Mapping[str, object] | None = None
    prompt: str | None = None
    prompt_file: File | None = None
    references: File | Iterable[File] | None = None
    language: str | None = None
    encoder: str | TextEncoder | None = None
    fast: bool = False
    columns: Columns = field(default_factory=Columns)
    traits: Mapping[str, str | Scale | None] = field(default_factory=dict)
    weights: Mapping[str, float] = field(default_factory=dict)
    jobs: int | None = None
    cluster: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "references", paths(self.references))
        if self.traits:  # so that a table's `score` or `grade` column is not taken for anything
            object.__setattr__(self, "columns", self.column(next(iter(self.traits))))
        if self.fast and self.encoder:
            raise ComarkerError("--fast uses no encoder. Leave out --fast or --encoder.")
        if self.prompt and self.prompt_file:
            raise ComarkerError("The prompt is given twice. Leave out --prompt or --prompt-file.")

    def column(self, header: str) -> Columns:
        """For reading one named column as the marks."""
        return replace(self.columns, mark=header, only_that_mark=True)

    def marks_files(self) -> list[Path]:
        return [] if isinstance(self.marks, Mapping) else paths(self.marks)

    def load_encoder(self, default: str) -> TextEncoder | None:
        if self.fast:
            return None
        encoder = self.encoder or default
        return Encoder(encoder) if isinstance(encoder, str) else encoder


@dataclass(frozen=True)
class Class:
    essays: list[Essay]
    """In order of id. Each one's `cohort` and `prompt` are those that the topic check should use."""
    files: list[Path]
    """Every input but the marks."""
    language: Language
    references: list[str]
    notices: Sequence[str] = ()

    def spread(self, options: EssayOptions) -> AbstractContextManager[None]:
        """Within it, the work on this class is cached and shared out as the options say."""
        return spread(len(self.essays) / CHUNK, options.jobs, options.cluster)

    def screen(self, encoder: TextEncoder | None) -> list[Screened]:
        """`encoder` is the one that scores. The topic check's own is used only beside a default one."""
        language = self.language
        default = encoder is not None and encoder.name in (language.essay_encoder, language.topic_encoder)
        return screen(self.essays, language, self.references, Executor(), default)


def read_class(source: EssaySource, options: EssayOptions, other_files: Sequence[Path] = ()) -> Class:
    beside = [*paths(options.references), *paths(options.prompt_file), *other_files]
    gathered = gather(source, options.columns, [*beside, *options.marks_files()])
    texts = [essay.text for essay in gathered.essays]
    language = language_named(options.language) if options.language else commonest_language(texts)
    references = []
    for path in paths(options.references):
        references.append(language.prepare(read_text(path)))
        if language_of(references[-1]) is not language:
            raise ComarkerError(f"{path} is not in {language.name}, as the essays are. Choose another.")
    prompt = read_text(Path(options.prompt_file)) if options.prompt_file else options.prompt or ""
    essays = in_id_order(_with_prompts(gathered.essays, prompt))
    inputs = [*gathered.files, *paths(options.references), *paths(options.prompt_file)]
    return Class(essays, inputs, language, sorted(references), gathered.notices)


def _with_prompts(essays: Sequence[Essay], given: str) -> list[Essay]:
    in_cohort: dict[str, set[str]] = defaultdict(set)
    for essay in essays:
        in_cohort[essay.cohort].update(filter(None, [essay.prompt]))

    def settled(essay: Essay) -> Essay:
        known = in_cohort[essay.cohort]
        # A sheet often has the prompt in a cohort's first row only.
        own = essay.prompt or (next(iter(known)) if len(known) == 1 else "")
        return replace(
            essay, cohort=essay.cohort or own, prompt=given if given and could_be_a_label(own) else own
        )

    return list(map(settled, essays))
