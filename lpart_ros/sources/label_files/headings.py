"""The layout of a table that has a heading."""

from __future__ import annotations

import logging
import re
from collections.abc import Mapping, Sequence

from lpart_ros.errors import InputError
from lpart_ros.sources.label_files.cells import any_time
from lpart_ros.sources.label_files.layout import EXPECTED, RECORDING, Layout
from lpart_ros.sources.label_files.tables import Row, filled

MAX_TITLE_ROWS = 20
# Spellings, the preferred first: in lower case, and without spaces, punctuation and `FILLERS`.
OPENING = ("start", "begin", "from", "onset")
TIME_HEADINGS = {
    "start": (*OPENING, "time", "at", "timestamp", "stamp"),
    "end": ("end", "stop", "finish", "to", "until", "offset"),
    "duration": ("duration", "length", "dur", "delta"),
}
LABEL_HEADINGS = (
    *("label", "class", "name", "truth", "object", "sound", "event", "category"),
    *("eventlabel", "classname", "annotation", "commonname", "species"),
)
RECORDING_HEADINGS = ("filename", "file", "audiofilename", "recording", "segmentid")
NO_LABEL = re.compile(
    "view|tier|participant|annotator|scene.*|(note|comment|remark|description)s?|.*(file|path).*"
)
BOX_HEADINGS = {
    "left": ("xmin", "minx", "left", "xtl", "xoffset", "x0", "x1", "x"),
    "top": ("ymin", "miny", "top", "ytl", "yoffset", "y0", "y1", "y"),
    "right": ("xmax", "maxx", "right", "xbr", "x2", "x1"),
    "bottom": ("ymax", "maxy", "bottom", "ybr", "y2", "y1"),
    "x centre": ("xcenter", "centerx", "xcentre", "centrex", "cx", "xc"),
    "y centre": ("ycenter", "centery", "ycentre", "centrey", "cy", "yc"),
    "width": ("width", "w", "sizex"),
    "height": ("height", "h", "sizey"),
}
# Corners come first: a table that has them may give the frame's size as its width and height.
BOX_FORMS = (
    ("left", "top", "right", "bottom"),
    ("left", "top", "width", "height"),
    ("x centre", "y centre", "width", "height"),
)
FILLERS = {"time", "t", "s", "sec", "secs", "second", "seconds", "in", "px", "pixels"}
BOX = "(boundingbox|bbox|box|bb|roi|region)"
MILLISECONDS = ("ms", "msec", "millis", "milliseconds")

log = logging.getLogger(__name__)


def find_heading(rows: Sequence[Row]) -> Row | None:
    """Return the row that names the columns. Titles above it are passed over."""
    for row in rows[:MAX_TITLE_ROWS]:
        names = _names(row.cells)
        times = _time_columns(names)
        is_like = "start" in times and (len(times) > 1 or set(names) & set(LABEL_HEADINGS))
        if is_like and not _holds_span(row):
            return row
    return None


def headed_layout(heading: Row, table: Sequence[Row]) -> Layout:
    """Return the layout of the rows below a heading."""
    rows = [r for r in table if r.line > heading.line and r.cells != heading.cells and r.is_data]
    if not rows:
        raise InputError("it has a heading but no labels")
    if long := [row.line for row in rows if any(row.cells[len(heading.cells) :])]:
        raise InputError(
            f"line {long[0]} has more cells than the heading; put quotes around a cell with a "
            "comma in it"
        )
    names = _names(heading.cells)
    columns, box = _time_columns(names), _box_columns(heading, names, rows)
    milliseconds = frozenset(k for k, c in columns.items() if names[c].endswith(MILLISECONDS))
    others = {
        column: cells
        for column in range(len(names))
        if column not in (*columns.values(), *box.values()) and (cells := filled(rows, column))
    }
    if len(columns) == 1 and names[columns["start"]].startswith(OPENING):
        known = (*LABEL_HEADINGS, "width", "height")
        _check_for_end(heading, {c: cells for c, cells in others.items() if names[c] not in known})
    for column, cells in others.items():
        if names[column] in RECORDING_HEADINGS and _are_recordings(names[column], cells):
            columns.setdefault("recording", column)
    classes = {}
    if labels := [names.index(name) for name in LABEL_HEADINGS if name in names]:
        columns["label"] = next((column for column in labels if column in others), labels[0])
    elif flags := [c for c, cells in others.items() if set(cells) <= {"POS", "NEG", "UNK"}]:
        classes = {heading.cells[column]: column for column in flags}
    else:
        unknown = {c: cells for c, cells in others.items() if c not in columns.values()}
        columns["label"] = _only_text(heading, names, unknown)
    return Layout(rows, columns, milliseconds, box, classes)


def _holds_span(row: Row) -> bool:
    """Return whether a row has two times. Its label may be a word such as `start`."""
    return sum(any_time(cell) is not None for cell in "\t".join(row.cells).split("\t")) > 1


def _names(cells: Sequence[str]) -> list[str]:
    breaks = r"(?<=[a-z])(?=[A-Z]|time\b)|(h+:)?m+:ss(\.\w+)?|ss\.msec"
    words = [re.findall(r"[^\W_]+", re.sub(breaks, " ", cell).lower()) for cell in cells]
    return ["".join(w for w in cell if w not in FILLERS) or "time" * bool(cell) for cell in words]


def _columns(names: Sequence[str], headings: Mapping[str, Sequence[str]]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for meaning, spellings in headings.items():
        known = [names.index(name) for name in spellings if name in names]
        if free := [column for column in known if column not in columns.values()]:
            columns[meaning] = free[0]
    return columns


def _time_columns(names: Sequence[str]) -> dict[str, int]:
    unit = f"({'|'.join(MILLISECONDS)})$"
    plain = [re.sub(unit, "", name) or "time" * bool(name) for name in names]
    return _columns(plain, TIME_HEADINGS) | _columns(names, TIME_HEADINGS)


def _box_columns(heading: Row, names: Sequence[str], rows: Sequence[Row]) -> dict[str, int]:
    found = _columns([re.sub(f"^{BOX}", "", name) for name in names], BOX_HEADINGS)
    for form in BOX_FORMS:
        if found.keys() >= set(form):
            return {side: found[side] for side in form}
    packed = [
        column
        for column, name in enumerate(names)
        if re.fullmatch(BOX, name)
        and any(len(re.findall(r"[\d.]+", cell)) >= 4 for cell in filled(rows, column))
    ]
    given = ", ".join(heading.cells[column] for column in sorted([*found.values(), *packed]))
    problem = f"a box needs the four columns x, y, width and height, but the heading has {given}"
    if packed or len(found) > 2:
        raise InputError(problem)
    if found:  # They may be something else, such as the robot's position.
        log.warning("%s; the labels get no boxes", problem)
    return {}


def _are_recordings(name: str, cells: Sequence[str]) -> bool:
    """A `file` may also be each frame's picture."""
    return not name.startswith("file") or all(
        RECORDING.fullmatch(cell) or "." not in cell for cell in cells
    )


def _check_for_end(heading: Row, others: Mapping[int, Sequence[str]]) -> None:
    """Refuse starts beside times of no known meaning, rather than take them for moments."""
    for column, cells in others.items():
        if any(any_time(cell) is not None for cell in cells[:20]):
            raise InputError(
                f"if the column {heading.cells[column]!r} holds ends, call it `end`; {EXPECTED}"
            )


def _only_text(heading: Row, names: Sequence[str], others: Mapping[int, Sequence[str]]) -> int:
    """Return the one column of text. In Raven and ELAN, the user chooses its heading."""
    texts = [
        column
        for column, cells in others.items()
        if not NO_LABEL.fullmatch(names[column])
        and any(any_time(cell) is None and re.search(r"[^\W\d_]", cell) for cell in cells)
    ]
    if not texts:
        raise InputError("no names were found; call their column `label`")
    if len(texts) > 1:
        choice = " or ".join(repr(heading.cells[column]) for column in texts)
        raise InputError(f"the names may be in {choice}; call their column `label`")
    return texts[0]
