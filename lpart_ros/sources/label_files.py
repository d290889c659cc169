"""CSV files that say what a bag shows when, as people type them and spreadsheets save them."""

from __future__ import annotations

import csv
import io
import logging
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

import webencodings

from lpart_ros.errors import InputError
from lpart_ros.files import replacing
from lpart_ros.memory.checks import check_label
from lpart_ros.sensors.stamps import SECOND

MAX_BYTES = 20_000_000
OVERHANG = 2 * SECOND  # Past the last message, which may be a long chunk of sound.
DELIMITERS = "\t;|,"
FORMULA = tuple("=+-@\t\r")  # A spreadsheet runs a cell that begins so.
OPENING = ("start", "begin", "from", "onset")
HEADINGS = {
    "start": (*OPENING, "time", "at", "timestamp", "stamp"),
    "end": ("end", "stop", "finish", "to", "until", "offset"),
    "duration": ("duration", "length", "dur"),
    "label": ("label", "class", "name", "truth", "object", "sound", "event", "category"),
}
FILLERS = {"time", "t", "s", "sec", "secs", "second", "seconds", "in"}
EXPECTED = "its first row should be `start,end,label` or `time,label`"

Row = tuple[int, list[str]]
"""A line's number and its cells."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Span:
    """A label from `start` up to `end`, in nanoseconds. For a moment they are the same."""

    start: int
    end: int
    label: str


def read_spans(path: Path, length: int) -> list[Span]:
    """Read the spans of a bag that is so long."""
    try:
        columns, rows = _table(_text(path))
        spans = _spans(columns, rows, length)
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None
    late = [line for (line, _), span in zip(rows, spans, strict=True) if not _fits(span, length)]
    if late:
        problem = f"{path}: line {late[0]} is past the bag's end at {length / SECOND:.1f} s"
        if len(late) == len(spans):
            raise InputError(f"{problem}; give seconds from the bag's start")
        log.warning("%s; %d such lines are left out", problem, len(late))
    return [replace(s, end=min(s.end, length + OVERHANG)) for s in spans if _fits(s, length)]


def write_spans(path: Path, spans: Sequence[Span]) -> None:
    """Write what `read_spans` reads. No spans are no file."""
    if not spans:
        path.unlink(missing_ok=True)
        return
    rows = ([as_seconds(span.start), as_seconds(span.end), as_cell(span.label)] for span in spans)
    write_table(path, [["start", "end", "label"], *rows])


def write_table(path: Path, rows: Iterable[Sequence[object]]) -> int:
    """Write a heading and rows as spreadsheets open them, and return the number of those rows."""
    with replacing(path) as partial, partial.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        return sum(bool(writer.writerow(row)) for row in rows) - 1


def as_seconds(time: int) -> str:
    """Return nanoseconds as seconds, exactly."""
    whole, rest = divmod(max(time, 0), SECOND)
    return f"{whole}.{rest:09}".rstrip("0").removesuffix(".")


def as_cell(text: str) -> str:
    """Return text that a spreadsheet will not run. `read_spans` undoes it."""
    return f"'{text}" if text.lstrip("'").startswith(FORMULA) else text


def _from_cell(cell: str) -> str:
    return cell.removeprefix("'") if cell.lstrip("'").startswith(FORMULA) else cell


def _fits(span: Span, length: int) -> bool:
    return span.start <= length + OVERHANG


def _text(path: Path) -> str:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"it is over {MAX_BYTES // 10**6} MB, the limit for labels")
    try:
        return str(webencodings.decode(data, "utf-8", errors="strict")[0])
    except UnicodeDecodeError:
        raise InputError("it is not Unicode text; save it as CSV UTF-8") from None


def _table(text: str) -> tuple[dict[str, int], list[Row]]:
    """Return the columns' places, and the rows of data. Titles above a heading are passed over."""
    tables = [_rows(text, delimiter) for delimiter in DELIMITERS]
    for rows in tables:
        for index, (_, cells) in enumerate(rows[:20]):
            if {"start", "label"} <= (columns := _columns(cells)).keys():
                data = [row for row in rows[index + 1 :] if row[1] != cells and _is_data(row)]
                if long := [line for line, row in data if any(row[len(cells) :])]:
                    raise InputError(
                        f"line {long[0]} has more cells than the heading; put quotes around a cell "
                        "with a comma in it"
                    )
                _check_for_end(cells, columns, data)
                return columns, data
    for rows in tables:
        rows = list(filter(_is_data, rows))
        if rows and (columns := _unnamed_columns(rows)):
            return columns, rows
    raise InputError(f"no times and labels were found; {EXPECTED}")


def _check_for_end(heading: Sequence[str], columns: dict[str, int], rows: Sequence[Row]) -> None:
    """Refuse starts beside times of no known meaning, rather than take them for moments."""
    if columns.keys() & {"end", "duration"} or _names(heading)[columns["start"]] not in OPENING:
        return
    for place in set(range(len(heading))) - set(columns.values()):
        if any(_is_time(cell) for _, cells in rows[:20] for cell in cells[place : place + 1]):
            raise InputError(
                f"if the column {heading[place]!r} holds ends, call it `end`; {EXPECTED}"
            )


def _is_time(cell: str) -> bool:
    return _time(cell, ".") is not None or _time(cell, ",") is not None


def _rows(text: str, delimiter: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows = [(reader.line_num, [cell.strip().strip("\0") for cell in cells]) for cells in reader]
    return [row for row in rows if any(row[1])]


def _is_data(row: Row) -> bool:
    return not re.match(r"#(\s|$)|sep=", row[1][0])


def _names(cells: Sequence[str]) -> list[str]:
    spaced = (re.sub("(?<=[a-z])(?=[A-Z])|(h+:)?m+:ss", " ", cell).lower() for cell in cells)
    words = [re.findall(r"[^\W_]+", cell) for cell in spaced]
    return [" ".join(w for w in cell if w not in FILLERS) or "time" * bool(cell) for cell in words]


def _columns(cells: Sequence[str]) -> dict[str, int]:
    names, columns = _names(cells), {}
    for column, spellings in HEADINGS.items():
        if known := [name for name in spellings if name in names]:
            columns[column] = names.index(known[0])
    return columns


def _unnamed_columns(rows: Sequence[Row]) -> dict[str, int]:
    """With no heading, a row is one or two times and then a label, or the label first."""
    used = sorted({place for _, cells in rows for place, cell in enumerate(cells) if cell})
    first = dict(enumerate(rows[0][1]))
    if len(used) not in (2, 3):
        return {}
    for label, *times in ([used[-1], *used[:-1]], used):
        cells = [first.get(times[0], ""), first.get(times[-1]) or "0"]
        if all(map(_is_time, cells)):
            return {"label": label, **dict(zip(("start", "end"), times, strict=False))}
    return {}


def _spans(columns: dict[str, int], rows: Sequence[Row], length: int) -> list[Span]:
    """Read all rows with a decimal point, and all with a decimal comma. Only one may make sense."""
    if not rows:
        raise InputError("it has a heading but no labels")
    readings, errors = [], []
    for mark in ".,":
        spans: list[Span] = []
        try:
            spans += (_span(columns, row, mark) for row in rows)
            readings.append(spans)
        except InputError as error:
            errors.append((len(spans), error))
    if not readings:
        raise max(errors, key=lambda failure: failure[0])[1]
    readings = [r for r in readings if all(_fits(span, length) for span in r)] or readings[:1]
    for (line, cells), one, other in zip(rows, readings[0], readings[-1], strict=True):
        if one != other and any("," in cells[place] for place in _time_places(columns, cells)):
            raise InputError(
                f"line {line}: a comma in {cells[columns['start']]!r} or its end may mark "
                "decimals or thousands; write the times with a decimal point and no commas"
            )
    return readings[0]


def _time_places(columns: dict[str, int], cells: Sequence[str]) -> list[int]:
    return [place for name, place in columns.items() if name != "label" and place < len(cells)]


def _span(columns: dict[str, int], row: Row, mark: str) -> Span:
    line, cells = row
    given = {name: cells[place] for name, place in columns.items() if cells[place : place + 1]}
    times = {}
    for name in ("start", "end", "duration"):
        if (cell := given.get(name, "")) or name == "start":
            if (time := _time(cell, mark)) is None:
                raise InputError(
                    f"line {line}: the {name} {cell[:30]!r} is no time like the others; give "
                    "seconds from the bag's start, such as 75.5 or 1:15.5"
                )
            times[name] = time
    start = times["start"]
    end = times.get("end", start + times.get("duration", 0))
    if end < start:
        raise InputError(f"line {line}: the span ends before it starts")
    if re.search("[\r\n]", given.get("label", "")):
        raise InputError(f"line {line}: the label runs over several lines; is a quote left open?")
    try:
        return Span(start, end, check_label(_from_cell(given.get("label", ""))))
    except InputError as error:
        raise InputError(f"line {line}: {error}") from None


def _time(cell: str, mark: str) -> int | None:
    """Read seconds, or h:mm:ss or m:ss, with this decimal mark."""
    group = "[ '’" + ("," if mark == "." else ".") + "]"
    whole = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}}){{1,3}}|\d{{0,12}}"
    number = rf"(?=.?\d)({whole})(?:[{mark}](\d{{0,30}}))?([eE][+-]?\d\d?)?"
    cell = unicodedata.normalize("NFKC", cell)
    if not (match := re.fullmatch(rf"['+]?((?:\d{{1,6}}:){{0,2}}){number} ?s?", cell)):
        return None
    minutes = 0
    for part in match[1].split(":")[:-1]:
        minutes = 60 * minutes + int(part)
    seconds = Decimal(f"0{re.sub(group, '', match[2])}.{match[3] or 0}{match[4] or ''}")
    return round((60 * minutes + seconds) * SECOND)
