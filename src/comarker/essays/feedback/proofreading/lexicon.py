"""Which words English has, which of them go together, and which are never suggested."""

import re
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, cached_property

import numpy as np

from comarker.builtin import builtin_arrays

_OFFENSIVE = re.compile(
    r"""\b(?: \w*(?:fuck|shit|bitch|nigg|cunt|slut|whore|porn|dildo)\w* | wank\w* | (?:dumb|jack|smart)?(?:ass|arse)(?:hole)?
    | anal | anus | bastard | blowjob | bollock | boner | boob | bugger | butt | chink | clit | cock | coon | crap(?:py)?
    | cripple | cum | dago | damn | dick(?:head)? | douche | dyke | erection | fag(?:got)? | fart | gay | gook | gypsy | hoe
    | homo | honky | hooker | horny | idiot | incest | jap | jizz | kike | masturbat\w+ | moron | naked | nazi | negro | nipple
    | nude | orgasm | orgy | paki | pedo | penis | pimp | piss | poof | poop? | prick | prostitute | pubic | puss(?:y|ies)
    | queer | rap(?:e|ed|ing|ist) | retard | scum | semen | sexy? | shag | sissy | slag | spastic | sperm | spic(?!e) | squaw
    | ain't | gonna | gotta | wanna | kinda | stupid | suck | tit(?:ty|ties)? | tranny | turd | twat | vagina | wetback | wog | wop
    )(?:s|es|ed|ing|'s)?\b | [屎尿屁屌屄肏妓娼婊贱奸淫嫖骚]""",
    re.VERBOSE | re.IGNORECASE,
)


def is_offensive(text: str) -> bool:
    """Or slang, or so embarrassing, if the student did not mean it, that no suggestion is better."""
    return bool(_OFFENSIVE.search(text))


class Lexicon:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.usual, others = (
            zlib.decompress(arrays[n].tobytes()).decode().split() for n in ("usual", "others")
        )
        """The words that may be suggested, as they are written."""
        self._words = frozenset([*self.usual, *others])
        self._numbers = {word.lower(): number for number, word in enumerate(self.usual)}
        self._uses, self._pairs, self._counts = (arrays[name] for name in ("uses", "pairs", "counts"))
        self._total = int(self._uses.sum())

    def __contains__(self, word: str) -> bool:
        """Whether American or British English spells a word so. A name needs its capital."""
        word = word.removesuffix("'s")
        return word in self._words or word.lower() in self._words

    def suggestible(self, word: str) -> str | None:
        """The usual word that is this in small letters."""
        return self.usual[self._numbers[word]] if word in self._numbers else None

    @cached_property
    def by_initial(self) -> Mapping[str, Sequence[str]]:
        found = defaultdict[str, list[str]](list)
        for word in self._numbers:
            found[word[0]].append(word)
        return found

    def numbers(self, words: Sequence[str]) -> np.ndarray:
        """One past the last stands for every other word."""
        return np.array([self._numbers.get(word, len(self.usual)) for word in words], np.uint32)

    def uses(self, numbers: np.ndarray) -> np.ndarray:
        """In the students' writing that the pairs were counted in."""
        return self._uses[numbers]

    def together(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """How often the two stood side by side. Rare pairs count as never."""
        keys = first << 16 | second
        places = np.minimum(np.searchsorted(self._pairs, keys), len(self._pairs) - 1)
        return np.where(self._pairs[places] == keys, self._counts[places], 0).astype(float)

    def attraction(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The log of how much oftener than by chance they did."""
        by_chance = self.uses(first).astype(float) * self.uses(second) / self._total
        return np.log(self.together(first, second) + 1) - np.log(by_chance + 1)


@cache
def lexicon() -> Lexicon:
    return Lexicon(builtin_arrays("lexicon"))
