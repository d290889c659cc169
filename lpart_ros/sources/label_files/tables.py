"""Delimited text as rows of cells."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import webencodings

from lpart_ros.errors import InputError
from lpart_ros.files import replacing

MAX_BYTES = 20_000_000
DELIMITERS = "\t;|,"
# A comment, Excel's delimiter, ELAN's media file, or the frequencies below a label of Audacity's.
NO_DATA = re.compile(r"#(\s|$)|sep=|#file:|\\$")
SWALLOWED_ROW = re.compile(r"[\r\n][^\r\n\t]*\t")  # Between the quotes of two different names.


@dataclass(frozen=True)
class Row:
    """A line's number and its cells."""

    line: int
    cells: list[str]
    has_open_quote: bool = False

    def cell(self, column: int | None) -> str:
        """Return a cell. One that the row lacks is empty."""
        return "" if column is None or column >= len(self.cells) else self.cells[column]

    @property
    def is_data(self) -> bool:
        """Whether it may hold a label."""
        return not NO_DATA.match(self.cells[0])


def read_tables(path: Path) -> list[list[Row]]:
    """Return a file's rows that are not empty, as each of `DELIMITERS` splits them."""
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"it is over {MAX_BYTES // 10**6} MB, the limit for labels")
    try:
        text = webencodings.decode(data, "utf-8", errors="strict")[0].rstrip("\0\x1a")
    except UnicodeDecodeError:
        raise InputError("it is not Unicode text; save it as CSV UTF-8") from None
    return [_rows(text, delimiter) for delimiter in DELIMITERS]


def filled(rows: Iterable[Row], column: int) -> list[str]:
    """Return the cells of a column that are not empty."""
    return [cell for row in rows if (cell := row.cell(column))]


def write_table(path: Path, rows: Iterable[Sequence[object]]) -> int:
    """Write a heading and rows as spreadsheets open them, and return the number of those rows."""
    with replacing(path) as partial, partial.open("w", encoding="utf-8-sig", newline="") as file:
        return sum(bool(file.write(",".join(map(_quoted, row)) + "\r\n")) for row in rows) - 1


def _quoted(value: object) -> str:
    """Quote for every delimiter. `csv.writer` quotes for one, but spreadsheets split at others."""
    text = "" if value is None else str(value)
    return '"' + text.replace('"', '""') + '"' if set(text) & set(f'{DELIMITERS}"\r\n') else text


def _rows(text: str, delimiter: str) -> list[Row]:
    with suppress(csv.Error):
        rows = _split(text, delimiter, strict=True)
        if delimiter != "\t" or not any(SWALLOWED_ROW.search(c) for r in rows for c in r.cells):
            return rows
    # Audacity, Raven and ELAN put tabs between cells, and do not quote them.
    quoting = csv.QUOTE_NONE if delimiter == "\t" else csv.QUOTE_MINIMAL
    rows = _split(text, delimiter, quoting=quoting)
    return [Row(r.line, r.cells, any(set(c) & set("\r\n") for c in r.cells)) for r in rows]


def _split(text: str, delimiter: str, **dialect: Any) -> list[Row]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, **dialect)
    rows = (Row(reader.line_num, [cell.strip("\0").strip() for cell in cells]) for cells in reader)
    return [row for row in rows if any(row.cells)]
