"""Tables with a row for each option, as databases export them: the question is repeated, and a column says which is right."""

import json
from collections.abc import Sequence
from dataclasses import replace

from comarker.formats.banks.tables.cells import IS_RIGHT
from comarker.formats.banks.tables.rows import Layout, Record
from comarker.formats.tables.columns import header_key

_FLAGS = {"", "true", "false", "1", "0", "yes", "no", "y", "n", "是", "否", "正确", "错误", "x", "√", "correct", "incorrect"}  # fmt: skip


def gathered(layout: Layout, records: Sequence[Record]) -> tuple[Layout, Sequence[Record]]:
    """With one record for each question, if the table is of this kind. Otherwise as it is."""
    roles, width = layout.roles, len(layout.headers)
    flag = next(
        (n for n, header in enumerate(layout.headers) if IS_RIGHT.fullmatch(header_key(header))), None
    )
    text = roles.get("options", roles.get("answer"))
    if flag is None or text in (None, flag) or "option 0" in roles:
        return layout, records
    assert text is not None
    groups: list[list[Record]] = []
    for record in records:
        cells = record.cells + [""] * (width - len(record.cells))
        if cells[flag].casefold() not in _FLAGS or any(cells[width:]):
            return layout, records
        group = groups[-1] if groups else []
        same_stem = group and cells[roles["stem"]] in ("", group[0].cells[roles["stem"]])
        # An option that comes again begins a copy of the question.
        if not same_stem or any(cells[text] == above.cells[text] for above in group[:26]):
            groups.append([])
        groups[-1].append(record._replace(cells=cells))
    if 2 * sum(len(group) > 1 for group in groups) <= len(groups):
        return layout, records
    questions = []
    for group in groups:
        cells = [*group[0].cells]
        options = [{"text": one.cells[text], "correct": one.cells[flag]} for one in group if one.cells[text]]
        cells[text] = json.dumps(options, ensure_ascii=False)
        questions.append(group[0]._replace(anchor=[cut for one in group for cut in one.anchor], cells=cells))
    others = {role: column for role, column in roles.items() if column not in (text, flag)}
    return replace(layout, roles=others | {"options": text}), questions
