"""The checks on an essay that was read from paper, where a fault may be the reader's and not the writer's."""

from dataclasses import replace

from comarker.essays.checks.screening import Screened
from comarker.records import Essay, Finding
from comarker.wording import Message

HARD_TO_READ = Finding(
    "hard_to_read",
    Message(
        "The handwriting could not be read well enough for a score. Mark it yourself, or correct its transcript."
    ),
    True,
)


def to_screen(essay: Essay) -> Essay:
    """A scrawl's transcript is compared with nothing, and gets no estimate."""
    return replace(essay, unreadable=HARD_TO_READ.reason) if essay.hard_to_read else essay


def without_blame(essay: Essay, found: Screened) -> Screened:
    if not (essay.scan and (essay.scan.hard or essay.scan.doubtful)):
        return found
    findings = [HARD_TO_READ if f.flag in ("unreadable", "gibberish") else f for f in found.findings]
    return replace(found, findings=findings)
