"""What the columns of a table mean."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from lpart_ros.sources.label_files.cells import from_cell
from lpart_ros.sources.label_files.tables import Row

EXPECTED = "its first row should be `start,end,label` or `time,label`"
TIMES = ("start", "end", "duration")
RECORDING = re.compile(
    r".+\.(wav|flac|mp3|ogg|opus|aiff?|m4a|mp4|mov|avi|mkv|webm|bag|mcap|db3|eaf)", re.IGNORECASE
)


@dataclass(frozen=True)
class Layout:
    """A table's rows of data, and its columns by their meaning."""

    rows: list[Row]
    columns: dict[str, int]
    """Those of `TIMES`, the `label` and the `recording`."""
    milliseconds: frozenset[str] = frozenset()
    """Which of `TIMES` are not in seconds."""
    box: dict[str, int] = field(default_factory=dict)
    """Two of `left`, `right`, `x centre` and `width`, and two such for the height; or none."""
    classes: dict[str, int] = field(default_factory=dict)
    """In DCASE's few-shot tables, each class has a column that says POS, NEG or UNK."""

    def names(self, row: Row) -> list[str]:
        """Return the names in a row."""
        if self.classes:
            return [name for name, column in self.classes.items() if row.cell(column) == "POS"]
        return [from_cell(cell)] if (cell := row.cell(self.columns.get("label"))) else []

    def numbers(self, row: Row) -> list[str]:
        """Return the cells of a row's times and box."""
        return [row.cell(column) for column in (*map(self.columns.get, TIMES), *self.box.values())]
