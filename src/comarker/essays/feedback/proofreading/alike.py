"""Which simplified Chinese characters are taken for which."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

from comarker.builtin import builtin

_BLURS = re.compile(r"(?<=[zcs])h|(?<=n)g")


def _blurred(syllable: str) -> str:
    """Many speakers do not tell zh from z, -ng from -n, or n from l."""
    return re.sub("^n", "l", _BLURS.sub("", syllable))


class Alike:
    def __init__(
        self, sounds: Mapping[str, Sequence[str]], looks: Mapping[str, str], confused: Mapping[str, int]
    ) -> None:
        """Each character's readings without tones, its look-alikes, and how often learners wrote one for another."""
        self.sounds, self._looks, self._confused = sounds, looks, confused
        self._by_sound, self._meant = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
        for character in looks:
            for sound in sounds[character]:
                self._by_sound[_blurred(sound)].add(character)
        for pair in confused:
            self._meant[pair[0]].add(pair[1])

    def same_sound(self, one: str, other: str) -> bool:
        return not set(self.sounds.get(one, ())).isdisjoint(self.sounds.get(other, ()))

    def near_sound(self, one: str, other: str) -> bool:
        return any(other in self._by_sound[_blurred(sound)] for sound in self.sounds.get(one, ()))

    def same_look(self, one: str, other: str) -> bool:
        return other in self._looks.get(one, "") or one in self._looks.get(other, "")

    def confusions(self, written: str, meant: str) -> int:
        return self._confused.get(written + meant, 0)

    def to(self, written: str) -> set[str]:
        by_sound = (self._by_sound[_blurred(sound)] for sound in self.sounds.get(written, ()))
        return self._meant[written].union(self._looks.get(written, ""), *by_sound) - {written}


@cache
def alike() -> Alike:
    return Alike(**builtin("characters"))
