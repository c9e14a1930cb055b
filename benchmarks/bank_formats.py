"""Read every sample bank, compare its count with one made another way, and clean a copy of it."""

import csv
import json
import re
import tempfile
import time
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import arguments, print_header, print_row
from comarker.errors import ComarkerError
from comarker.formats.banks import BankFile, QuestionColumns, read_bank, write_cleaned

STATED = {
    "banking": 593,
    "powergrid": 8500,
    "quiz_contest": 300,
    "linux_tiny": 4,
    "party_knowledge": 807,
    "infosec_chaoxing": 300,
    "lab_safety": 1333,
}
"""From the data's own description."""
DAMAGED = (
    "aiken_errors.txt",
    "broken_cloze_questions.xml",
    "campus_safety_ocr",
    "fib.xml",
    "fib_str.xml",
    "item_no_title.xml",
    "choice_vary_points_by_answer.xml",
    "choice_vary_points_by_answer_zero_points.xml",
)
QTI_ITEM = re.compile(rb"<item\s[^>]*\bident\s*=.*?</item>|<assessmentItem\s", re.DOTALL)
REFERENCE = re.compile(rb"identifierref</fieldlabel>\s*<fieldentry>([^<]+)")


def samples(data: Path) -> Iterator[tuple[str, Path]]:
    formats = data / "formats"
    packages = [manifest.parent for manifest in formats.rglob("imsmanifest.xml")]
    files = (p for p in formats.glob("*/**/*") if p.is_file() and not any(map(p.is_relative_to, packages)))
    for path in sorted([*packages, *(file for file in files if file.suffix != ".json")]):
        yield path.relative_to(formats).parts[0], path
    yield from (("banks", path) for path in sorted(data.glob("questions/banks/*.csv")))


def qti_count(path: Path) -> int:
    """Items, without texts that ask nothing, and with a cartridge's copies of one question counted once."""
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            texts = [archive.read(name) for name in archive.namelist() if name.endswith(".xml")]
    else:
        files = [*path.glob("non_cc_assessments/*")] or [*path.rglob("*.xml")] or [path]
        texts = [file.read_bytes() for file in files]
    items = [item for text in texts for item in QTI_ITEM.findall(text) if b"text_only_question" not in item]
    idents = {ident for item in items for ident in re.findall(rb'^<item [^>]*ident="([^"]+)', item)}
    return sum(idents.isdisjoint(REFERENCE.findall(item)) for item in items)


def expected_count(group: str, path: Path) -> int:
    if group == "banks":
        with path.open(encoding="utf-8", newline="") as file:
            return sum(1 for _ in csv.DictReader(file))
    if group.startswith("zh"):
        return STATED[path.parent.name]
    if group.startswith("qti"):
        return qti_count(path)
    if path.with_suffix(".json").exists():
        return len(expected_parses(path))
    text = path.read_text("latin-1")
    if group == "gift":
        blocks = re.split(r"\n\s*\n", re.sub(r"(?m)^[ \t]*//.*", "//", text))
        return sum(bool(re.search(r"(?<!\\)\{", block)) for block in blocks)
    return len(re.findall(r'^ANSWER:|<question type="(?!category|description)', text, re.MULTILINE))


def expected_parses(path: Path) -> list[dict]:
    parses = json.loads(path.with_suffix(".json").read_text("utf-8"))
    return [parse for parse in parses if parse["type"] not in ("Category", "Description")]


def differences(bank: BankFile) -> Iterator[str]:
    """From another GIFT parser's results, in the stem, the options, and the key of a choice or a truth."""

    def bare(text: str) -> str:
        return re.sub(r"<img[^>]*>|\[missing picture[^]]*]|[\s_]", "", text)

    for question, parse in zip(bank.questions, expected_parses(bank.path), strict=False):
        found, wanted = [bare(question.stem)], [bare(parse["stem"]["text"])]
        if parse["type"] == "Matching":
            found = [found[0][: len(wanted[0])]]
        elif parse["type"] == "TF":
            found, wanted = [*found, question.answer], [*wanted, str(parse["isTrue"]).lower()]
        elif parse["type"] == "MC":
            choices = parse["choices"]
            right = [one["isCorrect"] for one in choices]
            right = right if any(right) else [(one["weight"] or 0) > 0 for one in choices]
            found += [*map(bare, question.options), question.answer]
            wanted += [bare(one["text"]["text"]) for one in choices]
            wanted.append("".join(chr(ord("A") + n) for n, is_right in enumerate(right) if is_right))
        if found != wanted:
            yield f"{question.place}: read as {found}, expected {wanted}"


def main() -> None:
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    notes: list[str] = []
    for group, path in samples(arguments(__doc__).data):
        started = time.process_time()
        try:
            bank = read_bank(path, QuestionColumns())
        except ComarkerError:
            bank = BankFile(path, "")
        seconds, found = time.process_time() - started, len(bank.questions)
        if path.name in DAMAGED or path.parent.name in DAMAGED:
            notes.append(f"{path}: damaged; {found} read, {len(bank.problems) if found else 'all'} reported")
            continue
        expected = expected_count(group, path)
        totals[group].update(files=1, right=found == expected, found=found, expected=expected)
        totals[group]["doubted"] += sum(bool(question.doubts) for question in bank.questions)
        totals[group]["ms"] += round(1000 * seconds)
        if found != expected:
            notes.append(f"{path}: {found} found, {expected} expected")
        if group == "gift" and path.with_suffix(".json").exists():
            notes += differences(bank)
        if found:
            removed = range(bank.format == "qti" and group == "qti21", found, 3)
            try:
                with tempfile.TemporaryDirectory() as folder:
                    # This reads the copy back, and refuses unless it gives the kept questions exactly.
                    write_cleaned(bank, removed, Path(folder) / path.name)
                totals[group]["cleaned"] += 1
            except ComarkerError as error:
                totals[group]["refused"] += 1
                notes.append(str(error))
    columns = ("files", "right", "found", "expected", "doubted", "cleaned", "refused", "ms")
    print_header(
        [
            "Samples",
            "Files",
            "Right count",
            "Found",
            "Expected",
            "In doubt",
            "Cleaned",
            "Refused",
            "Read (ms)",
        ]
    )
    for group, total in totals.items():
        print_row(group, (f"{total[column]:,}" for column in columns))
    print("", *notes, sep="\n")


if __name__ == "__main__":
    main()
