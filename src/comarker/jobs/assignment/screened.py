"""A class as every essay job starts from it: its essays, language, prompts and what the checks found."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from comarker.errors import ComarkerError
from comarker.essays.checks import Screened, screen
from comarker.essays.checks.sources import SideBySide, side_by_side
from comarker.essays.checks.topic.prompts import could_be_a_label
from comarker.formats.essays.reading import Columns
from comarker.jobs.assignment.settings import Settings
from comarker.jobs.read import gather, in_id_order
from comarker.records import Essay
from comarker.runtime.executor import Executor
from comarker.text.languages import commonest_language, language_named, language_of
from comarker.wording import Message


class ScreenedClass:
    """Making one is quick. The checks run when `screened` is first wanted."""

    def __init__(self, essays: Sequence[Essay], settings: Settings, executor: Executor) -> None:
        self.settings, self.executor = settings, executor
        given = _with_prompts(gather(essays, Columns()).essays, settings.prompt)
        self.given_order = [essay.id for essay in given]
        self.essays = in_id_order(given)
        """In order of id. Each one's `cohort` and `prompt` are those that the topic check uses."""
        code = settings.model.language.code if settings.model else settings.language
        self.language = language_named(code) if code else commonest_language([e.text for e in essays])
        references = list(map(self.language.prepare, settings.references))
        for number, text in enumerate(references, 1):
            if language_of(text) is not self.language:
                cause = Message(
                    "Model essay {number} is not in {language}, as the essays are. Choose another.",
                    number=number,
                    language=Message.term(self.language.name),
                )
                raise ComarkerError(cause, setting="references")
        self.references = sorted(references)

    @cached_property
    def with_encoder(self) -> bool:
        """The checks' own encoder is used only beside a default one."""
        language = self.language
        return self.settings.encoder_name(language) in (language.essay_encoder, language.topic_encoder)

    @cached_property
    def screened(self) -> list[Screened]:
        """In the order of `essays`."""
        return screen(
            self.essays,
            self.language,
            self.references,
            self.executor,
            self.with_encoder,
            self.settings.checks,
        )

    @cached_property
    def order(self) -> list[int]:
        """Methods see the essays in an order that only their text decides, so the order of a file cannot matter.

        A *row* is a place in that order: the sound essays, then the withheld, then those with no text.
        """

        def key(place: int) -> tuple[bool, bool, bytes, str]:
            found = self.screened[place]
            return (
                found.withheld,
                not found.whole,
                hashlib.sha256(found.text.encode()).digest(),
                self.essays[place].id,
            )

        return sorted(range(len(self.essays)), key=key)

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each essay's row, by id, in the order of the rows."""
        return {self.essays[place].id: row for row, place in enumerate(self.order)}

    def copies(self, id_: str) -> list[SideBySide]:
        """An essay beside each text that it is flagged for copying."""
        place = self.order[self.rows[id_]]
        found, prompt = self.screened[place], self.language.prepare(self.essays[place].prompt)
        compared = []
        for finding in found.findings:
            match finding.flag:
                case "copies_peer":
                    sources, given = [self.screened[self.order[self.rows[finding.peer]]].whole], prompt
                case "copies_reference":
                    sources, given = self.references, prompt
                case "copies_prompt":
                    sources, given = [prompt], ""
                case _:
                    continue
            compared.append(
                side_by_side(finding.flag, finding.peer, found.whole, sources, given, self.language)
            )
        return compared

    @cached_property
    def sound(self) -> int:
        return sum(not found.withheld for found in self.screened)

    @cached_property
    def with_text(self) -> int:
        return sum(bool(found.whole) for found in self.screened)


def _with_prompts(essays: Sequence[Essay], given: str) -> list[Essay]:
    in_cohort: dict[str, set[str]] = defaultdict(set)
    for essay in essays:
        in_cohort[essay.cohort].update(filter(None, [essay.prompt]))

    def settled(essay: Essay) -> Essay:
        known = in_cohort[essay.cohort]
        # A sheet often has the prompt in a cohort's first row only.
        prompt = essay.prompt or (next(iter(known)) if len(known) == 1 else "")
        return replace(
            essay,
            cohort=essay.cohort or prompt,
            prompt=given if given and could_be_a_label(prompt) else prompt,
        )

    return list(map(settled, essays))
