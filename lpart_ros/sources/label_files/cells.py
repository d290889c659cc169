"""Times, numbers and names as the cells of a table."""

from __future__ import annotations

import re
import unicodedata
from decimal import Decimal

from lpart_ros.sensors.stamps import SECOND

DECIMAL_MARKS = ".,"
FORMULA = tuple("=+-@\t\r＝＋－＠")  # A spreadsheet runs a cell that begins with one of these.


def as_seconds(time: int) -> str:
    """Return nanoseconds as seconds, exactly."""
    whole, rest = divmod(max(time, 0), SECOND)
    return f"{whole}.{rest:09}".rstrip("0").removesuffix(".")


def as_cell(text: str) -> str:
    """Return text that a spreadsheet will not run. `from_cell` undoes it."""
    return f"'{text}" if text.lstrip("'").startswith(FORMULA) else text


def from_cell(cell: str) -> str:
    """Return the text that `as_cell` was given."""
    return cell.removeprefix("'") if cell.lstrip("'").startswith(FORMULA) else cell


def read_time(cell: str, mark: str) -> Decimal | None:
    """Read seconds, m:ss or h:mm:ss, with this decimal mark."""
    pattern = r"['+]?((?:\d{1,6}:){0,2})(.*?) ?s?"
    match = re.fullmatch(pattern, unicodedata.normalize("NFKC", cell))
    if not match or (seconds := _unsigned(match[2], mark)) is None:
        return None
    minutes = 0
    for part in match[1].split(":")[:-1]:
        minutes = 60 * minutes + int(part)
    return 60 * minutes + seconds


def any_time(cell: str) -> Decimal | None:
    """Read a time with a decimal point, or else with a decimal comma."""
    times = (read_time(cell, mark) for mark in DECIMAL_MARKS)
    return next((time for time in times if time is not None), None)


def read_pixels(cell: str, mark: str) -> Decimal | None:
    """Read a coordinate or a size, with this decimal mark."""
    match = re.fullmatch(r"['+]?([-−]?)(.*?) ?(?:px)?", unicodedata.normalize("NFKC", cell))
    if not match or (number := _unsigned(match[2], mark)) is None:
        return None
    return -number if match[1] else number


def _unsigned(text: str, mark: str) -> Decimal | None:
    group = "[ '’" + ("," if mark == "." else ".") + "]"
    whole = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}}){{1,3}}|\d{{0,12}}"
    number = rf"(?=.?\d)({whole})(?:[{mark}](\d{{0,30}}))?([eE][+-]?\d\d?)?"
    if not (match := re.fullmatch(number, text)):
        return None
    return Decimal(f"0{re.sub(group, '', match[1])}.{match[2] or 0}{match[3] or ''}")
