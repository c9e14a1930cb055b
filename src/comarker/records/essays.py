"""An essay as it was read."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from comarker.records.scans import MOST_DOUBT, Scan


@dataclass(frozen=True)
class HandedIn:
    """One of the files in which a student handed work in."""

    name: str
    text: str
    unreadable: str = ""
    scan: Scan | None = None


@dataclass(frozen=True)
class Essay:
    id: str
    text: str
    mark: str = ""
    """A person's mark, as typed. Never a machine's."""
    cohort: str = ""
    prompt: str = ""
    name: str = ""
    off_topic: str = ""
    """A person's yes or no, for training."""
    place: str = ""
    """Where it was read, for messages: a file and perhaps a row."""
    unreadable: str = ""
    """Why there is no text, if its file could not be read."""
    remarks: tuple["Finding", ...] = ()
    """What reading it showed, such as that the student handed in several files."""
    cells: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    """Its whole row, by header, for traits, raters and groups."""
    files: tuple[HandedIn, ...] = field(default=(), compare=False, repr=False)
    """Each of the student's files, if there were several. The first is the one that `text` is from."""
    identified: bool = field(default=True, compare=False, repr=False)
    """False if `id` only tells it from the others in its file: a running number, a row's place or a hash."""
    out_of: float | None = field(default=None, compare=False, repr=False)
    """The maximum of `mark`, if it is a grade from a gradebook."""
    platform: str = field(default="", compare=False, repr=False)
    """`moodle`, `canvas` or `brightspace`, if `id` is that platform's own number, which means nothing elsewhere."""
    scan: Scan | None = field(default=None, repr=False)
    """If it was on paper. `text` is then its transcript."""

    @property
    def hard_to_read(self) -> bool:
        return bool(self.scan and (self.scan.hard or self.scan.share(self.text) > MOST_DOUBT))

    @property
    def work(self) -> str:
        """What a mark is given for: the text, or else the pages, however they are transcribed."""
        return " ".join(self.scan.pages) if self.scan and self.scan.pages else self.text


@dataclass(frozen=True)
class Finding:
    """Something about an essay that a person should see."""

    flag: str
    reason: str
    withholds: bool = False
    """Whether it makes a machine's score meaningless."""
    peer: str = ""
    """The id of the essay that this one is too like."""
