"""A label file's rows as spans of time."""

from __future__ import annotations

import csv
import logging
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from decimal import Decimal
from pathlib import Path, PureWindowsPath

from lpart_ros.errors import InputError
from lpart_ros.memory.checks import check_label
from lpart_ros.sensors.images import Region
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.sources.label_files.cells import (
    DECIMAL_MARKS,
    any_time,
    as_cell,
    as_seconds,
    read_pixels,
    read_time,
)
from lpart_ros.sources.label_files.headings import find_heading, headed_layout
from lpart_ros.sources.label_files.layout import EXPECTED, TIMES, Layout
from lpart_ros.sources.label_files.positions import positional_layout
from lpart_ros.sources.label_files.tables import Row, read_tables, write_table

OVERHANG = 2 * SECOND  # Past the last message, which may be a long chunk of sound.
MAX_PIXELS = 1_000_000
BOX_COLUMNS = ("x", "y", "width", "height")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Span:
    """A label from `start` up to `end`, in nanoseconds. For a moment they are the same."""

    start: int
    end: int
    label: str
    region: Region | None = None


def read_spans(path: Path, length: int, recording: str = "") -> list[Span]:
    """Read the spans of a recording of this length and name. A repeated row counts once."""
    try:
        layout = _of_recording(_layout(read_tables(path), length), recording)
        _check_rows(layout)
        if not (named := [row for row in layout.rows if layout.names(row)]):
            raise InputError(f"no row has a name; {EXPECTED}")
        spans = _spans(replace(layout, rows=named), length)
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None
    if unnamed := [row.line for row in layout.rows if not layout.names(row)]:
        log.warning(
            "%s: line %d has no name; %d such lines are left out", path, unnamed[0], len(unnamed)
        )
    if late := [line for line, span in spans if not _fits(span, length)]:
        problem = f"{path}: line {late[0]} is past the bag's end at {length / SECOND:.1f} s"
        if len(late) == len(spans):
            raise InputError(f"{problem}; give seconds from the bag's start")
        log.warning("%s; %d such lines are left out", problem, len(late))
    kept = (replace(s, end=min(s.end, length + OVERHANG)) for _, s in spans if _fits(s, length))
    return list(dict.fromkeys(kept))


def write_spans(path: Path, spans: Sequence[Span]) -> None:
    """Write what `read_spans` reads. No spans are no file."""
    if not spans:
        path.unlink(missing_ok=True)
        return
    box = BOX_COLUMNS if any(span.region for span in spans) else ()
    rows = []
    for span in spans:
        sides = astuple(span.region) if span.region else [""] * len(box)
        rows.append([as_seconds(span.start), as_seconds(span.end), as_cell(span.label), *sides])
    write_table(path, [["start", "end", "label", *box], *rows])


def _fits(span: Span, length: int) -> bool:
    return span.start <= length + OVERHANG


def _layout(tables: Sequence[Sequence[Row]], length: int) -> Layout:
    """Take the delimiter that gives the earliest heading, since a name may look like one."""
    if headed := [(heading, rows) for rows in tables if (heading := find_heading(rows))]:
        return headed_layout(*min(headed, key=lambda table: table[0].line))
    for rows in tables:
        if layout := positional_layout(rows, length):
            return layout
    raise InputError(f"no times and labels were found; {EXPECTED}")


def _of_recording(layout: Layout, name: str) -> Layout:
    """Keep the rows of one recording. A table of DCASE's lists many."""
    recordings: dict[str, list[Row]] = {}
    current = ""
    for row in layout.rows:
        current = row.cell(layout.columns.get("recording")) or current
        recordings.setdefault(current, []).append(row)
    if len(recordings) == 1:
        return layout
    own = [file for file in recordings if PureWindowsPath(file).stem in (name, Path(name).stem)]
    if len(own) != 1:
        first, second, *_ = recordings
        raise InputError(
            f"it labels {len(recordings)} recordings, such as {first!r} and {second!r}; keep only "
            "the rows of this one, or give the bag the same name as its file"
        )
    return replace(layout, rows=recordings[own[0]])


def _check_rows(layout: Layout) -> None:
    """Refuse rows that were split wrongly, rather than take them for rows with no name."""
    for row in layout.rows:
        if row.has_open_quote:
            raise InputError(f"a cell runs on to line {row.line}; is a quote left open?")
        start = row.cell(layout.columns["start"])
        if start and not layout.names(row) and any_time(start) is None:
            raise InputError(f"line {row.line}: {start[:30]!r} is no time, and has no name")


def _spans(layout: Layout, length: int) -> list[tuple[int, Span]]:
    """Return each span with its line.

    All rows are read with a decimal point, and all with a decimal comma. Only one may make sense.
    """
    named = [(row, name) for row in layout.rows for name in layout.names(row)]
    readings, errors = [], []
    for mark in DECIMAL_MARKS:
        spans: list[Span] = []
        try:
            spans += (_span(layout, row, name, mark) for row, name in named)
            readings.append(spans)
        except InputError as error:
            errors.append((named[len(spans)][0].line, error))
    if not readings:
        raise InputError("line {}: {}".format(*max(errors, key=lambda failure: failure[0])))
    readings = [r for r in readings if all(_fits(span, length) for span in r)] or readings[:1]
    for (row, _), one, other in zip(named, readings[0], readings[-1], strict=True):
        if one != other and (unclear := [cell for cell in layout.numbers(row) if "," in cell]):
            raise InputError(
                f"line {row.line}: the comma in {unclear[0]!r} may mark decimals or thousands; "
                "write the numbers with a decimal point and no commas"
            )
    return [(row.line, span) for (row, _), span in zip(named, readings[0], strict=True)]


def _span(layout: Layout, row: Row, label: str, mark: str) -> Span:
    times = {}
    for name in TIMES:
        if (cell := row.cell(layout.columns.get(name))) or name == "start":
            if (time := read_time(cell, mark)) is None:
                raise InputError(
                    f"the {name} {cell[:30]!r} is no time like the others; give seconds from the "
                    "bag's start, such as 75.5 or 1:15.5"
                )
            times[name] = round(time * (SECOND // 1000 if name in layout.milliseconds else SECOND))
    start = times["start"]
    end = times.get("end", start + times.get("duration", 0))
    if end < start:
        raise InputError("the span ends before it starts")
    return Span(start, end, check_label(label), _region(layout, row, mark))


def _region(layout: Layout, row: Row, mark: str) -> Region | None:
    """Return a row's box, less what lies above or left of the frame. Zeros or blanks are none."""
    cells = {side: row.cell(column) for side, column in layout.box.items()}
    if not any(cells.values()):
        return None
    box: dict[str, Decimal] = {}
    for side, cell in cells.items():
        if (pixels := read_pixels(cell, mark)) is None or abs(pixels) > MAX_PIXELS:
            raise InputError(f"the box's {side} is {cell[:30]!r}; give a number of pixels")
        box[side] = pixels
    if not any(box.values()):
        return None
    if max(box.values()) <= 1:
        raise InputError("the box is in shares of the frame; give it in pixels")
    x, width = _extent(box, "left", "right", "x centre", "width")
    y, height = _extent(box, "top", "bottom", "y centre", "height")
    if min(width, height) < 1:
        raise InputError("the box has no pixel in the frame")
    return Region(x, y, width, height)


def _extent(
    box: dict[str, Decimal], low: str, high: str, centre: str, size: str
) -> tuple[int, int]:
    first = box[low] if low in box else box[centre] - box[size] / 2
    last = box[high] if high in box else first + box[size]
    return max(round(first), 0), round(last) - max(round(first), 0)
