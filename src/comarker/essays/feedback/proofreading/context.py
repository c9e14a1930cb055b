"""What the task and the class show about words: their terms are meant, and the task's phrases are right."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from comarker.text.pieces import WORD, pieces

PHRASE = 4
"""So many pieces in a row are the task's phrase, and not a chance likeness."""
SHARED_BY, SHARED_BY_SHARE = 3, 0.05


def lowered(text: str) -> list[str]:
    return [text[start:end].lower() for start, end in pieces(text)]


class Context:
    def __init__(
        self, given: Sequence[str] = (), texts: Sequence[str] = (), names: Sequence[str] = ()
    ) -> None:
        """In plain text: what the students were given, what they wrote, and what they are called."""
        self.names = {word for name in names for word in lowered(name)}
        self._given = list(map(lowered, given))
        self._written = {word for text in given for word in WORD.findall(text)}
        self.given = {word for words in self._given for word in words}
        self.users = Counter(word for text in set(texts) for word in set(lowered(text)))
        """How many essays use each word."""
        self.size = max(len(texts), 1)

    def written(self, word: str) -> str:
        """With its capital, if the task always gives it one."""
        return word.capitalize() if word in self.given and word not in self._written else word

    def is_shared(self, word: str) -> bool:
        return self.users[word] >= max(SHARED_BY, SHARED_BY_SHARE * self.size)

    @cached_property
    def terms(self) -> list[str]:
        """Words that a misspelling may stand for, whether or not the dictionary has them."""
        return sorted(
            w for w in self.given.union(filter(self.is_shared, self.users)) if w.isalpha() and len(w) > 3
        )

    @cached_property
    def _phrases(self) -> set[tuple[str, ...]]:
        sizes = (PHRASE - 1, PHRASE)
        return {
            tuple(words[n : n + size]) for words in self._given for size in sizes for n in range(len(words))
        }

    def quotes(self, words: Sequence[str], place: int) -> bool:
        """Whether this piece is in a phrase of the task's. One on each side of it will do."""
        runs = [(start, start + PHRASE) for start in range(place - PHRASE + 1, place + 1)]
        runs.append((place - 1, place + 2))
        return any(a >= 0 and b <= len(words) and tuple(words[a:b]) in self._phrases for a, b in runs)
