"""The teacher's loop on two synthetic tasks. Arguments, such as --fast, go to `comarker score`."""

import csv
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def comarker(essays, sheet, *arguments):
    command = ["score", essays, "--scale", "0-15", "--standard", "demo/my.standard", *arguments, "-o", sheet]
    print("\n$ comarker", *command, *sys.argv[1:], flush=True)
    if status := subprocess.call([sys.executable, "-m", "comarker", *command, *sys.argv[1:]], cwd=ROOT):
        sys.exit(status)
    return read(sheet)


def read(path):
    with (ROOT / path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def mark_task(essays, marks_file, sheet):
    marks, rows = {row["id"]: row["mark"] for row in read(marks_file)}, comarker(essays, sheet)

    print("\nTyping the example's marks into the rows that mark_next numbers...")
    with (ROOT / sheet).open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows({**row, "mark": marks[row["id"]] if row["mark_next"] else ""} for row in rows)
    rows = comarker(essays, sheet, "--marks", sheet)

    print("\nThe essays that were not marked:\n\nid    score  interval  the mark that was held back")
    for row in rows:
        if not row["mark"]:
            print(
                f"{row['id']}   {row['score']:>5}  {row['low']:>3} - {row['high']:<2}  {marks[row['id']]:>3}"
            )


(ROOT / "demo").mkdir(exist_ok=True)
for name in ("my.standard", "first.csv", "next.csv"):
    (ROOT / "demo" / name).unlink(missing_ok=True)
mark_task("examples/class/essays", "examples/class/marks.csv", "demo/first.csv")
mark_task("examples/next-task/essays.csv", "examples/next-task/marks.csv", "demo/next.csv")
print("\nThe essays are synthetic and their marks model-labelled: docs/benchmarks.md has real figures.")
