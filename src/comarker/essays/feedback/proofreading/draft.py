"""One essay as the checks see it: plain text, its pieces, and what the tagger says of each."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from comarker.essays.feedback.proofreading.context import Context
from comarker.text.languages import Span
from comarker.text.pieces import pieces
from comarker.text.tagger import Tagger, Tags


@dataclass(frozen=True)
class Doubt:
    """Of one piece."""

    kinds: Mapping[str, float]
    edits: Mapping[str, float]
    """The likeliest first, each with its probability if the piece is wrong."""

    @cached_property
    def chance(self) -> float:
        return sum(self.kinds.values())


def doubts_of(tags: Tags, tagger: Tagger, places: Mapping[int, int]) -> dict[int, Doubt]:
    """`places` leads from the pieces of the text that was tagged to those of the draft."""
    rows = zip(*(part.tolist() for part in (tags.places, tags.kinds, tags.edits, tags.chances)), strict=True)
    return {
        places[place]: Doubt(
            dict(zip(tagger.kinds, kinds, strict=True)),
            {tagger.edits[edit]: chance for edit, chance in zip(edits, chances, strict=True)},
        )
        for place, kinds, edits, chances in rows
        if place in places
    }


@dataclass(frozen=True)
class Draft:
    text: str
    context: Context
    tagger: Tagger | None = None
    doubts: Mapping[int, Doubt] = field(default_factory=dict)
    """By the number of the piece. One that is all but surely right has none."""

    @cached_property
    def spans(self) -> list[Span]:
        return pieces(self.text)

    @cached_property
    def pieces(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]

    @cached_property
    def words(self) -> list[str]:
        """The pieces in small letters."""
        return list(map(str.lower, self.pieces))

    def doubt(self, place: int) -> float:
        return self.doubts[place].chance if place in self.doubts else 0

    @cached_property
    def all_doubt(self) -> float:
        """About how many errors it has."""
        return sum(doubt.chance for doubt in self.doubts.values())
