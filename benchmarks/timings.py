"""Every command, and the main actions of the app and the HTTP API, cold and warm.

Each figure is saved in build/timings.json as it is taken, and is not taken again. Delete that file to start afresh.
"""

import argparse
import json
import re
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median

from benchmarks.commands import clocked, empty_cache, scratch_home
from benchmarks.harness import print_header, print_row, seconds
from benchmarks.served import served
from benchmarks.timed_inputs import CLASS, EXAM, MARKS, Inputs
from comarker.jobs.encoders import download_encoders

SAVED = Path(__file__).parents[1] / "build" / "timings.json"
COLUMNS = list(product(("default", "fast"), ("en", "zh"), (CLASS, EXAM)))
LATER_MARKS = 5

Times = dict[str, list[float]]
"""By row of the table: seconds cold, and warm."""
Trial = Callable[[Inputs, bool], Times]

TRAIN = "train scorer marked.csv --scale {scale} -o model.comarker"
COMMANDS = {
    "`score`": "score class.csv --scale {scale} -o out.xlsx",
    "`score --report --handouts`": "score class.csv --scale {scale} -o out.xlsx --report out.html --handouts out.zip",
    "`score --method keywords`": "score class.csv --scale {scale} --method keywords --reference best.txt -o out.xlsx",
    "`offtopic`": "offtopic unmarked.csv -o out.xlsx",
    "`moderate`": "moderate marked.csv --scale {scale} --tolerance 1 --marker marker -o out.xlsx",
    "`evaluate`": "evaluate marked.csv --scale {scale} -o out.xlsx",
    "`dedupe`": "dedupe bank.csv -o out.xlsx",
    "`train matcher`": "train matcher pairs.csv -o out.comarker",
}
WITHOUT_ENCODER = {
    "`offtopic --method divergence`": "offtopic unmarked.csv --method divergence -o out.xlsx",
    "`train offtopic`": "train offtopic labelled.csv -o out.comarker",
    "`read essays`": "read essays class.csv -o out.xlsx",
    "`read questions`": "read questions bank.csv -o out.xlsx",
}
WITHOUT_INPUT = (
    "--help",
    "cache show",
    "cache clear",
    "encoders list",
    "encoders download en",
    "encoders export en.zip en",
    "encoders import en.zip",
)


def twice(work: Callable[[], object]) -> list[float]:
    return [seconds(work), seconds(work)]


def command(row: str, line: str, inputs: Inputs, fast: bool) -> Times:
    def run() -> None:
        for output in Path().glob("out.*"):
            output.unlink()
        clocked(*line.format(scale=inputs.scale).split(), *["--fast"] * fast)

    empty_cache()
    return {row: twice(run)}


def saved_model(inputs: Inputs, fast: bool) -> Times:
    trained = command("`train scorer`", TRAIN, inputs, fast)
    line = "score unmarked.csv --model model.comarker -o out.xlsx"
    return trained | command("`score --model`", line, inputs, fast)


def app_class(inputs: Inputs, fast: bool) -> Times:
    """A mark is cold if it is the class's first, and warm after 20."""
    marks = {row[0]: row[3] for row in inputs.essays}
    with served() as teacher:
        start = twice(partial(teacher.start_class, Path("unmarked.csv"), inputs.scale, fast))
        marking = [seconds(partial(teacher.mark, marks)) for _ in range(MARKS[CLASS] + LATER_MARKS)]
        fetched = {
            row: [seconds(partial(teacher.fetch, name)) for _ in range(2)]
            for row, name in (
                ("App: the class's table", "scores"),
                ("App: the scores as a workbook", "downloads/scores.xlsx"),
                ("App: the report", "downloads/report.html"),
            )
        }
    return {
        "App: upload to first essay": start,
        "App: a mark": [marking[0], median(marking[-LATER_MARKS:])],
        **fetched,
    }


def app_bank(inputs: Inputs, fast: bool) -> Times:
    with served() as editor:
        return {"App: upload to a bank's groups": twice(partial(editor.start_bank, Path("bank.csv"), fast))}


def request(name: str, inputs: Inputs, fast: bool) -> Times:
    rows = inputs.essays if name == "moderate" else inputs.partly_marked
    essays = [{"id": id_, "cohort": cohort, "text": text} for id_, cohort, text, _ in rows]
    marked = [essay | {"mark": row[3] or None} for essay, row in zip(essays, rows, strict=True)]
    body = {
        "score": {"essays": marked, "scale": inputs.scale},
        "offtopic": {"essays": essays},
        "moderate": {"essays": marked, "scale": inputs.scale, "tolerance": 1},
        "dedupe": {"questions": inputs.questions_as_sent},
    }[name]
    with served() as program:
        return {f"HTTP: `/{name}`": twice(partial(program.call, name, body | {"fast": fast}))}


def without_input() -> Times:
    commands = {f"`{line}`": [clocked(*line.split())] for line in WITHOUT_INPUT}
    start = time.perf_counter()
    with served():
        return commands | {"`serve`, to its first page": [time.perf_counter() - start]}


TRIALS: dict[str, Trial] = {
    **{row: partial(command, row, line) for row, line in (COMMANDS | WITHOUT_ENCODER).items()},
    "`train scorer`": saved_model,
    "App: class": app_class,
    "App: bank": app_bank,
    **{f"HTTP: {name}": partial(request, name) for name in ("score", "offtopic", "moderate", "dedupe")},
}


def key(trial: str, mode: str, language: str, size: int) -> str:
    return f"{mode} {language} {size} {trial.replace('`', '')}"


def shown(times: list[float]) -> str:
    return " / ".join(f"{value:.{0 if value >= 9.95 else 1 if value >= 0.095 else 2}f}" for value in times)


def print_table(saved: dict[str, Times]) -> None:
    print_header(["", *(f"{'`--fast` ' * (mode == 'fast')}{code} {size:,}" for mode, code, size in COLUMNS)])
    for trial in TRIALS:
        cells = [saved.get(key(trial, *column), {}) for column in COLUMNS]
        missing = ["" if trial in WITHOUT_ENCODER and mode == "fast" else "–" for mode, _, _ in COLUMNS]
        for row in dict.fromkeys(row for cell in cells for row in cell):
            print_row(row, (shown(c[row]) if c else gap for c, gap in zip(cells, missing, strict=True)))
    print("\n" + ", ".join(f"{row} {shown(times)}" for row, times in saved["without input"].items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda name: Path(name).resolve(), help="the folder of public corpora")
    parser.add_argument(
        "--only", default="", help="a regular expression over names such as 'fast zh 40 score'"
    )
    parser.add_argument("--seconds", type=float, default=float("inf"), help="start no trial after so long")
    args, start = parser.parse_args(), time.monotonic()
    download_encoders(["en", "zh"])
    SAVED.parent.mkdir(exist_ok=True)
    saved = json.loads(SAVED.read_bytes()) if SAVED.exists() else {}
    for mode, language, size in COLUMNS:
        names = {key(trial, mode, language, size): trial for trial in TRIALS}
        wanted = {
            name: trial
            for name, trial in names.items()
            if name not in saved and re.search(args.only, name)
            if mode == "default" or trial not in WITHOUT_ENCODER
        }
        if not wanted or time.monotonic() - start > args.seconds:
            continue
        with scratch_home():
            (inputs := Inputs.of(args.data, language, size)).write()
            saved["without input"] = saved.get("without input") or without_input()
            for name, trial in wanted.items():
                if time.monotonic() - start <= args.seconds:
                    empty_cache()
                    saved[name] = TRIALS[trial](inputs, mode == "fast")
                    SAVED.write_text(json.dumps(saved, indent=1), encoding="utf-8")
    print_table(saved)


if __name__ == "__main__":
    main()
