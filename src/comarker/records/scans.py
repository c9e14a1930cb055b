"""What is known of an essay that was read from paper."""

from collections.abc import Iterable
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

Span = tuple[int, int]

MOST_DOUBT = 1 / 6
"""With more of its letters in doubtful words, writing is hard to read. Set with `benchmarks.scans --development`."""


def doubtful_share(text: str, spans: Iterable[Span]) -> float:
    """Of the text's letters and digits."""
    doubtful = sum(sum(map(str.isalnum, text[start:end])) for start, end in spans)
    return doubtful / max(sum(map(str.isalnum, text)), 1)


@dataclass(frozen=True)
class Scan:
    pages: tuple[str, ...] = ()
    """Each page's key: a hash of its file, and its number there."""
    doubtful: tuple[Span, ...] = ()
    """The words of the essay's `text` that may not be what the student wrote, in order."""
    hard: bool = False
    """Whether a page was read too badly for a score, however little of the whole is doubtful."""
    proposed_id: str = ""
    proposed_name: str = ""
    """Whose it seems to be. Nothing acts on these two until a person confirms them."""
    top: tuple[str, ...] = ()
    """The short lines at the top, one of which may be a name without a label."""
    printed: tuple[str, ...] = ()
    """The lines that were left out because every page has them."""
    loose: bool = False
    """Whether its pages came with no platform or folder to say whose they are."""

    def share(self, text: str) -> float:
        return doubtful_share(text, self.doubtful)

    def doubts(self, span: Span) -> bool:
        """Whether a doubtful word lies in this part of the text."""
        return any(start < span[1] and span[0] < end for start, end in self.doubtful)

    def doubtful_in(self, text: str, derived: str) -> list[Span]:
        """Where the doubtful words of `text` stand in what was made of it by tidying it and cutting passages."""
        blocks = Levenshtein.opcodes(text, derived).as_matching_blocks() if self.doubtful else []
        return [
            (block.b + first - block.a, block.b + last - block.a)
            for start, end in self.doubtful
            for block in blocks
            if (first := max(start, block.a)) < (last := min(end, block.a + block.size))
        ]
