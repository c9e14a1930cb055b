"""The groups and banks of a QTI package from which its quizzes draw questions at random."""

from collections import Counter, defaultdict

from comarker.formats.archives import Element, linked, local_name
from comarker.formats.banks.bank import Draw


class Pools:
    def __init__(self) -> None:
        self._members: dict[Element | str, list[int]] = defaultdict(list)
        """The questions in each section, in each bank by its ident, and in each file by its name."""
        self._draws: list[tuple[list[Element | str], int]] = []

    def add(self, name: str, item: Element, position: int) -> None:
        banks = (bank.get("ident") for bank in item.iterancestors("{*}objectbank"))
        for holder in (name, *banks, *item.iterancestors("{*}section")):
            self._members[holder].append(position)

    def note_draws(self, name: str, root: Element) -> None:
        from_banks: Counter[str] = Counter()
        for rule in root.iter("{*}selection"):
            section = rule.getparent()
            section = section.getparent() if local_name(section) == "selection_ordering" else section
            number = (rule.get("select") or rule.findtext("{*}selection_number", "")).strip()
            size = int(number) if number.isdecimal() else 0
            if bank := rule.findtext("{*}sourcebank_ref", "").strip():
                from_banks[bank] += size  # two groups of one quiz do not repeat a question
            elif size:
                files = (linked(name, one.get("href", "")) for one in section.iter("{*}assessmentItemRef"))
                self._draws.append(([section, *files], size))
        self._draws += [([bank], size) for bank, size in from_banks.items()]

    def draws(self) -> list[Draw]:
        return [
            Draw(sorted({position for holder in holders for position in self._members[holder]}), size)
            for holders, size in self._draws
        ]
