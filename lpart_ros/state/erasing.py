"""Erases removed labels for good: from the database, the snapshot and the backups."""

from __future__ import annotations

import math
import sqlite3
from collections.abc import Collection
from contextlib import closing, suppress
from pathlib import Path

from lpart_ros.errors import StateError
from lpart_ros.recognition.vectors import MEMORY_PART
from lpart_ros.state import database, migration
from lpart_ros.state.folders import BACKUPS, LABELS, MEMORY, STAGING, clear_leftovers
from lpart_ros.state.snapshot import saved_memory, write_snapshot


def erase_removed(connection: sqlite3.Connection, before: float = math.inf) -> int:
    """Erase the labels that were removed before a time, and return how many they were.

    Only the time at which each was given is kept.
    """
    chosen = "FROM labels WHERE removed < ?"
    if not connection.execute(f"SELECT 1 {chosen}", [before]).fetchone():
        return 0
    connection.execute(f"REPLACE INTO erased SELECT time {chosen} AND time", [before])
    return connection.execute(f"DELETE {chosen}", [before]).rowcount


def removal_times(connection: sqlite3.Connection) -> set[float]:
    """Return the time at which each removed or erased label was given. It is the same in a copy."""
    query = "SELECT time FROM erased UNION SELECT time FROM labels WHERE removed NOTNULL AND time"
    return {time for (time,) in connection.execute(query)}


def clean_snapshot(folder: Path, labels: Collection[str]) -> None:
    """Take all but these labels out of a state's snapshot, with no need of its encoder.

    If it has others, only the memory is kept. The next start rebuilds the other parts. A damaged
    snapshot is left as it is, and raises `StateError`.
    """
    with suppress(FileNotFoundError):
        snapshot = migration.read_any_snapshot(folder / MEMORY)
        if not (gone := {label_id for label_id, *_ in snapshot["labels"]}.difference(labels)):
            return
        memory, part = saved_memory(snapshot), snapshot["parts"][MEMORY_PART]
        memory.unteach(gone)
        part["tree"]["memory"] = memory.export()
        if arlet := part["tree"].get("arlet"):
            arlet["kept"] = [kept for kept in arlet["kept"] if kept[0] not in gone]
        left = [label for label in snapshot["labels"] if label[0] not in gone]
        write_snapshot(folder, snapshot | {"labels": left, "parts": {MEMORY_PART: part}})


def clean_files(folder: Path, labels: Collection[str], times: Collection[float]) -> list[Path]:
    """Keep only `labels` in the snapshot, and erase those given at `times` from every backup.

    Return the files that cannot be read. They are left as they are.
    """
    for partial in list(folder.glob(f"{BACKUPS}/**/{STAGING}*")):
        clear_leftovers(partial.parent)
    kept, unread = {folder: labels}, []
    for path in folder.glob(f"{BACKUPS}/**/{LABELS}"):
        try:
            kept[path.parent] = _clean_backup(path, times)
        except StateError:
            unread.append(path.parent)
    for state, label_ids in kept.items():
        try:
            clean_snapshot(state, label_ids)
        except StateError:
            unread.append(state / MEMORY)
    return unread


def _clean_backup(path: Path, times: Collection[float]) -> list[str]:
    """Erase labels from a database of any format, and return the ids that are left."""
    with closing(database.open_database(path, write=True, check=False)) as backup, backup:
        held = backup.execute("SELECT id, time FROM labels").fetchall()
        gone = [[label_id] for label_id, time in held if time in times]
        backup.executemany("DELETE FROM labels WHERE id = ?", gone)
    return [label_id for label_id, time in held if time not in times]
