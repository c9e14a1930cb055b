"""What the checks do to honest essays in classes of 35. Every essay counts, whatever its mark.

With --development, the classes are those that the checks' thresholds were chosen on.
"""

from collections import Counter
from collections.abc import Sequence

from benchmarks.classes import classes, development_tasks, reported_tasks, shortened, three_point_tasks
from benchmarks.harness import arguments, print_header, print_row
from benchmarks.tasks import Task
from comarker.essays.checks import Screened
from comarker.records import Essay
from fitting.checks import held_out_screen

TOPIC_OR_GIBBERISH = frozenset(["off_topic", "partly_off_topic", "gibberish"])


def screened(class_: Task, fast: bool, with_prompt: bool) -> list[Screened]:
    prompt = f"{class_.prompt}\n{class_.passage}".strip() if with_prompt else ""
    essays = [Essay(id_, text, prompt=prompt) for id_, text in zip(class_.ids, class_.texts, strict=True)]
    return held_out_screen(class_.language, class_.fold, fast)(essays)


def figures(essays: Sequence[Screened]) -> list[str]:
    flags = [{finding.flag for finding in essay.findings} for essay in essays]
    causes = Counter(finding.flag for essay in essays for finding in essay.findings if finding.withholds)
    counts = (
        sum(essay.withheld for essay in essays),
        sum(bool(found & TOPIC_OR_GIBBERISH) for found in flags),
        sum(bool(essay.topic_doubt) and not essay.findings for essay in essays),
    )
    return [
        f"{len(essays):,}",
        *(f"{count / len(essays):.2%}" for count in counts),
        ", ".join(f"`{flag}` {count}" for flag, count in causes.most_common()),
    ]


def main() -> None:
    args = arguments(__doc__, "fast", "development")
    tasks = (development_tasks if args.development else reported_tasks)(args.data)
    sets = {
        name: [task for task in tasks if task.corpus == name.lower()] for name in ("ELLIPSE", "ASAP", "HSK")
    }
    sets["ELLIPSE under 200 words"] = list(map(shortened, sets["ELLIPSE"]))
    sets["ELLIPSE on three points"] = list(three_point_tasks(tasks))
    print_header(
        ["Classes", "Essays", "Withheld", "Flagged for topic or gibberish", "Only `unsure`", "Withheld as"]
    )
    for name, chosen in sets.items():
        for with_prompt in (False, True) if chosen else ():
            essays = [
                e
                for task in chosen
                for class_ in classes(task)
                for e in screened(class_, args.fast, with_prompt)
            ]
            print_row(f"{name}, {'with the prompt' if with_prompt else 'no prompt'}", figures(essays))


if __name__ == "__main__":
    main()
