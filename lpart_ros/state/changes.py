"""The history of changes to the labels, which `undo` and `redo` walk along.

A change is one edit for each label that it touches. A robot undoes only its own changes; with no
robot's name, any change is undone.
"""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Sequence
from typing import NamedTuple

from lpart_ros.errors import InputError
from lpart_ros.memory.checks import Spellings
from lpart_ros.recognition.records import LabelRecord
from lpart_ros.state.rows import insert_label

OWN = "? IN ('', robot)"


class Edit(NamedTuple):
    """A label's name before and after a change. None says that the label is not there."""

    label: str
    old: str | None
    new: str | None


def add(database: sqlite3.Connection, record: LabelRecord) -> None:
    """Add a label, as a change by its robot."""
    insert_label(database, record)
    _log(database, [Edit(record.id, None, record.name)], record.robot)


def make(database: sqlite3.Connection, edits: Sequence[Edit], robot: str) -> None:
    """Remove or rename labels, as one change."""
    _apply(database, edits)
    _log(database, edits, robot)


def undo(database: sqlite3.Connection, robot: str) -> str:
    """Reverse the last change, and say what that did."""
    query = f"SELECT change FROM edits WHERE NOT undone AND {OWN} ORDER BY change DESC"
    for (change,) in dict.fromkeys(database.execute(query, [robot])):
        if edits := _possible(database, change, "new, old"):
            order = "SELECT max(undone) + 1 FROM edits"
            (undone,) = database.execute(order).fetchone()
            database.execute("UPDATE edits SET undone = ? WHERE change = ?", [undone, change])
            return _apply(database, edits)
    raise InputError(f"there is no change {'by this robot ' * bool(robot)}to undo")


def redo(database: sqlite3.Connection, robot: str) -> str:
    """Reverse the last undo, and say what that did."""
    query = f"SELECT change FROM edits WHERE undone AND {OWN} ORDER BY undone DESC"
    for (change,) in dict.fromkeys(database.execute(query, [robot])):
        if edits := _possible(database, change, "old, new"):
            database.execute("UPDATE edits SET undone = 0 WHERE change = ?", [change])
            return _apply(database, edits)
    raise InputError(f"there is no change {'by this robot ' * bool(robot)}to redo")


def _log(database: sqlite3.Connection, edits: Sequence[Edit], robot: str) -> None:
    database.execute(f"DELETE FROM edits WHERE undone > 0 AND {OWN}", [robot])
    (change,) = database.execute("SELECT coalesce(max(change), 0) + 1 FROM edits").fetchone()
    rows = [(change, robot, *edit) for edit in edits]
    database.executemany("INSERT INTO edits VALUES (?, ?, 0, ?, ?, ?)", rows)


def _possible(database: sqlite3.Connection, change: int, direction: str) -> list[Edit]:
    """Return those edits of a change that another robot's changes have not overtaken."""
    query = (
        f"SELECT label, {direction}, name, removed IS NULL FROM edits "
        "JOIN labels ON label = id WHERE change = ? ORDER BY number"
    )
    return [
        Edit(label, old and name, new if old else name)
        for label, old, new, name, is_there in database.execute(query, [change])
        if is_there == bool(old) and (not (old and new) or name == old)
    ]


def _apply(database: sqlite3.Connection, edits: Sequence[Edit]) -> str:
    ids = [edit.label for edit in edits]
    remove = "UPDATE labels SET removed = ? WHERE id = ?"
    database.executemany(remove, [(time.time(), label) for label in ids])
    others = database.execute("SELECT DISTINCT name FROM labels WHERE removed IS NULL")
    spellings = Spellings(name for (name,) in others)
    database.executemany(
        "UPDATE labels SET removed = NULL, name = ? WHERE id = ?",
        [(spellings.spell(edit.new), edit.label) for edit in edits if edit.new],
    )
    _, old, new = edits[0]
    which = f"the label {ids[0]}" if len(ids) == 1 else f"{len(ids)} labels"
    if old and new:
        return f"renamed {which} from {old!r} to {new!r}"
    return f"removed {which} of {old!r}" if old else f"restored {which} of {new!r}"
