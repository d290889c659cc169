"""The layout of a table with no heading, from what its columns hold.

| Written by | Columns                                                          |
| a person   | one or two times and the label, or the label first               |
| Audacity   | start, end, label                                                |
| DCASE      | [file, [scene,]] start, end, label, and perhaps more             |
| ELAN       | tier, participant, start, end, [duration,] each in several forms |
|            | of time, and then the label                                      |
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import Decimal

from lpart_ros.sensors.stamps import SECOND
from lpart_ros.sources.label_files.cells import any_time
from lpart_ros.sources.label_files.layout import RECORDING, Layout
from lpart_ros.sources.label_files.tables import Row, filled

SURVEY = 200  # Rows.
TIMECODE = re.compile(r"\d+:\d\d:\d\d[:;]\d\d")  # It counts frames at a rate that is not given.
ELAN_TIER = "default"


def positional_layout(table: Sequence[Row], length: int) -> Layout | None:
    """Return the layout of the labels for a recording of this length, if it is a known one."""
    rows = [row for row in table if row.is_data]
    cells = {
        column: found[:SURVEY]
        for column in range(max((len(row.cells) for row in rows), default=0))
        if (found := filled(rows, column)) and not TIMECODE.fullmatch(found[0])
    }
    times = [c for c, found in cells.items() if _mostly([any_time(x) is not None for x in found])]
    if not times:
        return None
    files = [c for c, found in cells.items() if all(map(RECORDING.fullmatch, found))]
    before = [column for column in cells if column < times[0]]
    is_elan = bool(before) and (times[0] - before[0] == 2 or set(cells[before[0]]) == {ELAN_TIER})
    if len(cells) <= 3 and not is_elan and not set(files) & set(before):
        columns = _short_row(rows[0], cells, times)
        return None if columns is None else Layout(rows, columns)

    start = times[0]
    end = next((c for c in times[1:] if not _repeats(rows, c, start)), None)
    if end is None:
        return None
    columns = {"start": start, "end": end} | ({"recording": files[0]} if files else {})
    after = [c for c in cells if c > end and c not in files]
    labels = [c for c in after if not (_repeats(rows, c, end) or _repeats(rows, c, end, start))]
    # Without a sign of the tool, the label may be first, or a box may follow it.
    if not files and (len(labels) > 1 or not (is_elan or labels != after)):
        return None
    is_whole = all(cell.isdecimal() for cell in cells[start] + cells[end])
    is_late = any((any_time(cell) or 0) * SECOND > length for cell in cells[end])
    unit = ("start", "end") if before and not files and is_whole and is_late else ()
    return Layout(rows, columns | ({"label": labels[0]} if labels else {}), frozenset(unit))


def _mostly(answers: Sequence[bool]) -> bool:
    return answers[0] or 2 * sum(answers) > len(answers)


def _short_row(first: Row, cells: dict[int, list[str]], times: list[int]) -> dict[str, int] | None:
    used = list(cells)
    if len(used) < 2:
        return None
    if len(used) == 2 and times == used:  # A time and a class's number, or a span with no name.
        last, has_third_cell = cells[used[1]], len(first.cells) > used[1] + 1
        are_times = all(any_time(cell) is not None for cell in last)
        if are_times and (has_third_cell or not all(map(str.isdecimal, last))):
            return {"start": used[0], "end": used[1]}
    for label, *rest in ([used[-1], *used[:-1]], used):
        if set(rest) <= set(times):
            return {"label": label, **dict(zip(("start", "end"), rest, strict=False))}
    return None


def _repeats(rows: Sequence[Row], column: int, time: int, since: int | None = None) -> bool:
    """Return whether a column only says again what another does, less the column `since`."""
    for row in rows[:SURVEY]:
        said, value, origin = (any_time(row.cell(c)) for c in (column, time, since))
        if value is None:
            continue
        value -= origin or 0
        if said is None or min(abs(said - value), abs(said / 1000 - value)) > Decimal("0.002"):
            return False
    return True
