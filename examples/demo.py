"""The teacher's loop on the synthetic class. Arguments, such as --fast, go to `comarker score`."""

import csv
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHEET = Path("demo/class.csv")


def comarker(*arguments):
    command = [
        "score",
        "examples/class/essays",
        "--scale",
        "0-15",
        *arguments,
        "-o",
        str(SHEET),
        *sys.argv[1:],
    ]
    print("\n$ comarker", *command, flush=True)
    if status := subprocess.call([sys.executable, "-m", "comarker", *command], cwd=ROOT):
        sys.exit(status)
    return read(SHEET)


def read(path):
    with (ROOT / path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


(ROOT / SHEET).parent.mkdir(exist_ok=True)
(ROOT / SHEET).unlink(missing_ok=True)
marks = {row["id"]: row["mark"] for row in read("examples/class/marks.csv")}

rows = comarker()

print("\nTyping the example's marks into the rows that mark_next numbers...")
with (ROOT / SHEET).open("w", encoding="utf-8-sig", newline="") as file:
    writer = csv.DictWriter(file, rows[0])
    writer.writeheader()
    writer.writerows({**row, "mark": marks[row["id"]] if row["mark_next"] else ""} for row in rows)

rows = comarker("--marks", str(SHEET))

print("\nThe essays that were not marked:\n\nid    score  interval  the mark that was held back")
for row in rows:
    if not row["mark"]:
        print(f"{row['id']}   {row['score']:>5}  {row['low']:>3} - {row['high']:<2}  {marks[row['id']]:>3}")
print("\nThe essays are synthetic and their marks model-labelled: docs/benchmarks.md has real figures.")
