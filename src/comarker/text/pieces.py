"""What the error tagger judges: words, numbers, punctuation marks and Chinese characters."""

import re
import unicodedata

from rapidfuzz.distance import Levenshtein

from comarker.text.characters import HAN

WORD = re.compile(rf"[^\W\d_{HAN}]+(?:'[^\W\d_{HAN}]+)*")
_PIECE = re.compile(rf"{WORD.pattern}|\d+|\S")


def pieces(text: str) -> list[tuple[int, int]]:
    return [found.span() for found in _PIECE.finditer(text)]


def shared_pieces(text: str, other: str) -> dict[int, int]:
    """For two forms of one text, such as typed and prepared: from each piece's number in one to that in the other."""
    one, two = ([unicodedata.normalize("NFKC", piece) for piece in _PIECE.findall(t)] for t in (text, other))
    blocks = Levenshtein.opcodes(one, two).as_matching_blocks()
    return {block.a + step: block.b + step for block in blocks for step in range(block.size)}
